import { InputError } from "../../errors.js";

const CONVERT = "Save it as JSON Lines, CSV or Parquet.";
const UNPACK = "Unpack it first: only gzip is read directly.";

// What people hand over by mistake, known by its first bytes.
const FOREIGN: [starts: string[], what: string][] = [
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
