import { pipeline } from "node:stream";
import { TextDecoder } from "node:util";
import { createGunzip } from "node:zlib";
import { InputError } from "../../errors.js";
import { decoderFor } from "../../file-io.js";

export type Bytes = AsyncIterable<Buffer>;

/** A stream, with a look at its first bytes. `bytes` still starts at the start. */
export interface Content {
  head: Buffer;
  bytes: Bytes;
}

const HEAD_SIZE = 1 << 16;

async function peek(source: Bytes): Promise<Content> {
  const iterator = source[Symbol.asyncIterator]();
  const chunks: Buffer[] = [];
  for (let size = 0; size < HEAD_SIZE; ) {
    const next = await iterator.next();
    if (next.done) break;
    chunks.push(next.value);
    size += next.value.length;
  }
  const head = Buffer.concat(chunks);
  async function* bytes(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, bytes: bytes() };
}

export function startsWith(head: Buffer, magic: string): boolean {
  return head.toString("latin1", 0, magic.length) === magic;
}

/** Unpacks gzip, whatever the file is called. */
export async function unpacked(source: Bytes): Promise<Content & { gzipped: boolean }> {
  const content = await peek(source);
  if (!startsWith(content.head, "\x1f\x8b")) return { ...content, gzipped: false };
  // A fault in either stream comes out of the last one as it is read.
  return { ...(await peek(pipeline(content.bytes, createGunzip(), () => {}))), gzipped: true };
}

/** The content as UTF-8. */
export async function asUtf8(content: Content, name: string, encoding?: string): Promise<Content> {
  const { head } = content;
  // Without its mark, UTF-16 would pass for UTF-8 that is full of zeros.
  const unmarked =
    head[0] === 0 && head[2] === 0 ? "utf-16be" : head[1] === 0 && head[3] === 0 ? "utf-16le" : encoding;
  const decoder = await decoderFor(head, unmarked).catch((cause: unknown) => {
    const message = `Unknown encoding "${encoding}". Give one such as windows-1252, shift_jis or gbk.`;
    throw new InputError(message, { cause, field: "encoding" });
  });
  return decoder.encoding === "utf-8" ? content : peek(transcode(content.bytes, decoder, name));
}

async function* transcode(bytes: Bytes, decoder: TextDecoder, name: string): Bytes {
  const decode = (chunk?: Buffer): Buffer => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch (cause) {
      const cure = "Save it as UTF-8, or name its real encoding.";
      throw new InputError(`${name} is not valid ${decoder.encoding} text. ${cure}`, { cause });
    }
  };
  for await (const chunk of bytes) yield decode(chunk);
  yield decode();
}

export const NOT_UTF8 =
  "the text is not in the UTF-8 encoding. Save the file as UTF-8, or name its encoding, as in --encoding windows-1252 (Excel's plain CSV in Western Europe and the Americas).";

// Each call drops a byte-order mark, which files that were joined end to end have at the start of each part.
const UTF8 = new TextDecoder("utf-8", { fatal: true });

/** Undefined if the bytes are not UTF-8. Guessing another encoding would garble the text with no warning. */
export function decodeUtf8(bytes: Buffer): string | undefined {
  try {
    return UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}

const CONVERT = "Save it as JSON Lines, CSV or Parquet.";
const UNPACK = "Unpack it first: only gzip is read directly.";

// What people hand over by mistake, known by its first bytes.
const FOREIGN: [starts: string[], what: string][] = [
  [["\xff\xfe\0\0", "\0\0\xfe\xff"], "in the UTF-32 encoding. Save it as UTF-8."],
  [["PK\x03\x04"], "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV UTF-8."],
  [["\xd0\xcf\x11\xe0"], "an Excel workbook. Save the sheet as CSV UTF-8."],
  [["\x28\xb5\x2f\xfd"], `compressed with zstd. ${UNPACK}`],
  [["\xfd7zXZ"], `compressed with xz. ${UNPACK}`],
  [["BZh91AY"], `compressed with bzip2. ${UNPACK}`],
  [["ARROW1", "\xff\xff\xff\xff"], `an Arrow file. ${CONVERT}`],
  [["\x80\x04\x95", "\x80\x05\x95"], `a Python pickle. ${CONVERT}`],
  [["%PDF-", "{\\rtf"], `a document, not plain text. ${CONVERT}`],
  [["version https://git-lfs"], "a Git LFS pointer, not the data. Run: git lfs pull"],
  [["<!DOCTYPE html", "<!doctype html", "<html"], "a web page, not data. Download the raw file."],
];

export function refuseForeignFile(head: Buffer, name: string): void {
  const start = head.toString("latin1", 0, 512);
  const what = FOREIGN.find(([starts]) => starts.some((magic) => start.startsWith(magic)))?.[1];
  if (what) throw new InputError(`${name} is ${what}`);
  if (start.startsWith("ustar", 257)) throw new InputError(`${name} is a tar archive. Unpack it first.`);
}
