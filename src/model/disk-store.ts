import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import { ModelError } from "./errors.js";
import type { CacheStore } from "./types.js";

/** A batch looks up all its calls at once, which could use up the process's file descriptors. */
const OPEN_FILES = 16;

/** One file per entry, renamed into place whole: safe for several processes, and for a kill in mid-write. */
export function diskStore(directory: string): CacheStore {
  const root = resolve(directory);
  const pathOf = (key: string): string => join(root, key.slice(0, 2), `${key}.json`);
  const [reading, writing] = [pLimit(OPEN_FILES), pLimit(OPEN_FILES)];
  return {
    get: (key) =>
      reading(() => readFile(pathOf(key), "utf8")).catch((error: NodeJS.ErrnoException) => {
        if (error.code === "ENOENT") return undefined;
        if (error.code !== "ENOTDIR") throw error;
        throw new ModelError("setup", `The cache ${directory} is not a directory. Name a directory.`);
      }),

    set: (key, value) =>
      writing(async () => {
        const path = pathOf(key);
        const draft = `${path}.${randomUUID()}.tmp`;
        await mkdir(dirname(path), { recursive: true });
        try {
          await writeFile(draft, value);
          await rename(draft, path);
        } catch (error) {
          await rm(draft, { force: true });
          throw error;
        }
      }),
  };
}
