import type { AsyncBuffer, Compressors, FileMetaData } from "hyparquet";
import { InputError, importPeer, messageOf, RollgradeError } from "../../errors.js";
import { isRecord } from "../../json.js";
import type { Bytes } from "./content.js";
import type { Row, Rows } from "./lines.js";

/** A file is read one row group at a time. A stream is held whole, because Parquet's index is at its end. */
export async function* readParquetRows(source: string | Bytes, name: string): Rows {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } = await import("hyparquet");
  const file = typeof source === "string" ? await asyncBufferFromFile(source) : await collect(source);
  try {
    const metadata = await parquetMetadataAsync(file);
    const compressors = await compressorsFor(metadata);
    let done = 0;
    for (const group of metadata.row_groups) {
      const rowEnd = done + Number(group.num_rows);
      for (const row of await parquetReadObjects({ file, metadata, compressors, rowStart: done, rowEnd })) {
        yield [{ row: plain(row) as Row, where: `${name}, row ${++done}` }];
      }
    }
  } catch (cause) {
    if (cause instanceof RollgradeError) throw cause;
    const fault = `${name} cannot be read as Parquet (${messageOf(cause)}).`;
    throw new InputError(`${fault} It may be cut off: copy or download it again.`, { cause });
  }
}

async function collect(bytes: Bytes): Promise<AsyncBuffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of bytes) chunks.push(chunk);
  return new Uint8Array(Buffer.concat(chunks)).buffer;
}

async function compressorsFor(metadata: FileMetaData): Promise<Compressors | undefined> {
  const codec = metadata.row_groups
    .flatMap((group) => group.columns.map((column) => column.meta_data?.codec))
    .find((each) => each !== undefined && each !== "UNCOMPRESSED" && each !== "SNAPPY");
  if (!codec) return undefined;
  const load = () => import("hyparquet-compressors");
  return (await importPeer(`Parquet compressed with ${codec}`, "hyparquet-compressors", load)).compressors;
}

/** The value as JSON would hold it. */
function plain(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value as unknown[], plain);
  if (!isRecord(value)) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, plain(inner)]));
}
