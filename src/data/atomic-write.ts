import { randomBytes } from "node:crypto";
import { constants } from "node:fs";
import { access, mkdir, open, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError } from "../errors.js";
import { explainFileError } from "./files/file-error.js";

/** A file in the making. Nothing at its path changes until `commit`. */
export interface Draft {
  /** The path is a device or a pipe, which is written directly and cannot be read back. */
  readonly direct: boolean;
  /** A file is already there. */
  readonly replaces: boolean;
  write(data: string | Uint8Array): Promise<void>;
  /** Puts the file in place, or under another name in the same folder. */
  commit(elsewhere?: string): Promise<void>;
  /** Does nothing after `commit`. */
  discard(): Promise<void>;
}

/** Fails at once if `path` cannot be written, so that callers can find out before they pay for the content. */
export async function openDraft(path: string): Promise<Draft> {
  try {
    return await begin(path);
  } catch (cause) {
    throw explainFileError("write", path, cause);
  }
}

async function begin(path: string): Promise<Draft> {
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory() || /(^|[\\/])$/.test(path)) {
    throw new InputError(`Cannot write ${path || '""'}: give the name of a file, not of a folder.`);
  }
  const direct = existing !== undefined && (!existing.isFile() || /^\/dev\/(?:std|fd\/)/.test(path));
  // A link stays a link: it is the file behind it that is replaced.
  const target = existing && !direct ? await realpath(path) : path;
  if (existing) await access(target, constants.W_OK);
  else await mkdir(dirname(target), { recursive: true });
  const temporary = join(dirname(target), `.rollgrade-${randomBytes(6).toString("hex")}.tmp`);
  const file = await (direct ? open(target, "a") : open(temporary, "wx", existing?.mode));
  return {
    direct,
    replaces: existing !== undefined && !direct,
    write: (data) => file.appendFile(data),
    async commit(elsewhere) {
      if (!direct) await file.sync();
      await file.close();
      if (!direct) await rename(temporary, elsewhere ?? target);
    },
    async discard() {
      await file.close();
      await rm(temporary, { force: true });
    },
  };
}

const WRITE_SIZE = 1 << 16;

/** Writes all of `content` or nothing: a reader, a failure or a kill never meets half a file. */
export async function writeAtomically(
  path: string,
  content: string | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>,
): Promise<void> {
  const draft = await openDraft(path);
  try {
    let waiting = "";
    for await (const piece of typeof content === "string" ? [content] : content) {
      if (typeof piece === "string") waiting += piece;
      if (typeof piece === "string" && waiting.length < WRITE_SIZE) continue;
      await draft.write(waiting);
      waiting = "";
      if (typeof piece !== "string") await draft.write(piece);
    }
    await draft.write(waiting);
    await draft.commit();
  } finally {
    await draft.discard();
  }
}
