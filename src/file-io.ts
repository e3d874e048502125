import { randomBytes } from "node:crypto";
import { constants } from "node:fs";
import { access, mkdir, open, readFile, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { TextDecoder } from "node:util";
import { InputError } from "./errors.js";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file. Check the path.",
  ENOTDIR: "a part of that path is a file, not a folder.",
  EEXIST: "a part of that path is a file, not a folder.",
  EISDIR: "it is a folder. Give the name of a file.",
  ENAMETOOLONG: "the name is too long.",
  EACCES: "permission denied.",
  EPERM: "permission denied.",
  EROFS: "the file system is read-only.",
  Z_BUF_ERROR: "the gzip data is cut off. Copy or download the file again.",
  Z_DATA_ERROR: "the gzip data is damaged. Copy or download the file again.",
};

/** An InputError in plain words for a fault that the user can mend; any other error as it is. */
export function explainFileError(action: "read" | "write", path: string, cause: unknown): unknown {
  const explanation = CAUSES[(cause as NodeJS.ErrnoException | undefined)?.code ?? ""];
  return explanation ? new InputError(`Cannot ${action} ${path}: ${explanation}`, { cause }) : cause;
}

/** A strict decoder for text that starts with `head`. A byte-order mark outranks `encoding`. */
export async function decoderFor(head: Uint8Array, encoding = "utf-8"): Promise<TextDecoder> {
  const { getBOMEncoding } = await import("@exodus/bytes/encoding-lite.js");
  return new TextDecoder(getBOMEncoding(head) ?? encoding, { fatal: true });
}

/** A whole file in UTF-8, or in the encoding that its byte-order mark names. */
export async function readTextFile(path: string): Promise<string> {
  const bytes = await readFile(path);
  const decoder = await decoderFor(bytes);
  try {
    return decoder.decode(bytes);
  } catch (cause) {
    throw new InputError("it is not UTF-8. Save it in that encoding.", { cause });
  }
}

/** A file in the making. Nothing at its path changes until `commit`. */
export interface AtomicFile {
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
export async function openAtomicFile(path: string): Promise<AtomicFile> {
  try {
    return await begin(path);
  } catch (cause) {
    throw explainFileError("write", path, cause);
  }
}

async function begin(path: string): Promise<AtomicFile> {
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
  const file = await openAtomicFile(path);
  try {
    let waiting = "";
    for await (const piece of typeof content === "string" ? [content] : content) {
      if (typeof piece === "string") waiting += piece;
      if (typeof piece === "string" && waiting.length < WRITE_SIZE) continue;
      await file.write(waiting);
      waiting = "";
      if (typeof piece !== "string") await file.write(piece);
    }
    await file.write(waiting);
    await file.commit();
  } finally {
    await file.discard();
  }
}
