// Measures a JSON body as it arrives, so that one over a limit is never built, and then builds it a slice at a time.
// A large reply is written in slices too, so that other requests are answered meanwhile.
import { randomUUID } from "node:crypto";
import { InputError, messageOf } from "../errors.js";
import { isRecord, MAX_NESTING, parseJson } from "../json.js";
import { JsonScanner } from "../json-scanner.js";
import { createPause } from "../model/abort.js";

/** The fields, over all routes, that hold one item for each rollout. */
const BATCH_FIELD = /"(rollouts|query|prompts|labels)"\s*:\s*$/;
const SLICE_BYTES = 2 ** 20;

const [COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from(",[]{}");

/** A batch field's array. `cuts` has the offsets of its brackets, and of some commas between them. */
interface Batch {
  field: string;
  items: number;
  cuts: number[];
}

const fault = (message: string): InputError => new InputError(`body: ${message}`, { field: "body" });

export class JsonBody {
  bytes = 0;
  /** Counted by commas and opening brackets. */
  values = 0;
  /** The most values in one rollout, or in all that stands outside the batch. */
  mostInOne = 0;
  /** The batch field with the most items so far. */
  longest = { field: "rollouts", items: 0 };
  readonly #chunks: Buffer[] = [];
  readonly #batches: Batch[] = [];
  #open: Batch | undefined;
  #depth = 0;
  readonly #scanner = new JsonScanner();
  #inItem = 0;
  #outside = 0;
  /** The last bytes before the present chunk, in which a field's name may begin. */
  #tail = "";

  add(chunk: Buffer): void {
    const scanner = this.#scanner;
    for (let at = scanner.next(chunk, 0); at < chunk.length; at = scanner.next(chunk, at + 1)) {
      const byte = chunk[at];
      if (byte === COMMA) this.#next(this.bytes + at);
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) this.#enter(chunk, at);
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT)
        this.#leave(this.bytes + at, byte === CLOSE_ARRAY);
    }
    this.#tail = this.#textBefore(chunk, chunk.length);
    this.#chunks.push(chunk);
    this.bytes += chunk.length;
  }

  async parse(): Promise<Record<string, unknown>> {
    if (this.#depth !== 0) throw fault("is not JSON in UTF-8 (its brackets do not match; was it cut off?)");
    const bytes = Buffer.concat(this.#chunks.splice(0));
    // A batch that needs slicing is left out of the body, and a mark holds its place.
    const sliced = new Map<unknown, Batch>();
    const frame: Buffer[] = [];
    let from = 0;
    for (const batch of this.#batches.filter(({ cuts }) => cuts.length > 2)) {
      const mark = randomUUID();
      sliced.set(mark, batch);
      frame.push(bytes.subarray(from, batch.cuts[0]), Buffer.from(`"${mark}"`));
      from = (batch.cuts.at(-1) as number) + 1;
    }
    const body = parseBytes(from > 0 ? [...frame, bytes.subarray(from)] : [bytes]);
    if (!isRecord(body)) throw fault("expected a JSON object; /openapi.json shows its fields");
    for (const [field, value] of Object.entries(body)) {
      const batch = sliced.get(value);
      if (batch) body[field] = await parseInSlices(bytes, batch.cuts);
    }
    return body;
  }

  #enter(chunk: Buffer, at: number): void {
    // Deeper JSON can be parsed, but not written out again to the log or the queue.
    if (++this.#depth > MAX_NESTING) throw fault(`is nested more than ${MAX_NESTING} deep; flatten it`);
    this.#count();
    if (this.#depth !== 2 || chunk[at] !== OPEN_ARRAY) return;
    const field = BATCH_FIELD.exec(this.#textBefore(chunk, at))?.[1];
    if (field) this.#open = { field, items: 1, cuts: [this.bytes + at] };
  }

  #next(offset: number): void {
    this.#count();
    const batch = this.#open;
    if (!batch || this.#depth !== 2) return;
    this.#inItem = 0;
    if (++batch.items > this.longest.items) this.longest = batch;
    if (offset - (batch.cuts.at(-1) as number) >= SLICE_BYTES) batch.cuts.push(offset);
  }

  #leave(offset: number, isArray: boolean): void {
    if (this.#depth-- !== 2 || !this.#open) return;
    if (isArray) this.#batches.push({ ...this.#open, cuts: [...this.#open.cuts, offset] });
    this.#open = undefined;
  }

  #count(): void {
    this.values++;
    this.mostInOne = Math.max(this.mostInOne, this.#open ? ++this.#inItem : ++this.#outside);
  }

  #textBefore(chunk: Buffer, at: number): string {
    return (this.#tail + chunk.toString("latin1", Math.max(0, at - 64), at)).slice(-64);
  }
}

async function parseInSlices(bytes: Buffer, cuts: readonly number[]): Promise<unknown[]> {
  const pause = createPause();
  const slices: unknown[][] = [];
  for (const [at, end] of cuts.slice(1).entries()) {
    const slice = bytes.subarray((cuts[at] as number) + 1, end);
    const items = parseBytes([Buffer.from("["), slice, Buffer.from("]")]) as unknown[];
    if (items.length === 0) throw fault("is not JSON in UTF-8 (a comma has no item beside it)");
    slices.push(items);
    await pause();
  }
  return slices.flat();
}

const ITEMS_PER_SLICE = 512;

/** What JSON.stringify gives, as bytes. */
export async function jsonBytes(reply: unknown): Promise<Buffer<ArrayBuffer>> {
  const isLong = (value: unknown): value is unknown[] =>
    Array.isArray(value) && value.length > ITEMS_PER_SLICE;
  if (!isRecord(reply) || !Object.values(reply).some(isLong)) return Buffer.from(JSON.stringify(reply));
  const pause = createPause();
  const parts: Buffer[] = [];
  const write = (text: string): unknown => parts.push(Buffer.from(text));
  for (const [field, value] of Object.entries(reply).filter(([, each]) => each !== undefined)) {
    write(
      `${parts.length > 0 ? "," : "{"}${JSON.stringify(field)}:${isLong(value) ? "" : JSON.stringify(value)}`,
    );
    if (!isLong(value)) continue;
    for (let from = 0; from < value.length; from += ITEMS_PER_SLICE) {
      write((from > 0 ? "," : "[") + JSON.stringify(value.slice(from, from + ITEMS_PER_SLICE)).slice(1, -1));
      await pause();
    }
    write("]");
  }
  write("}");
  return Buffer.concat(parts);
}

function parseBytes(parts: readonly Buffer[]): unknown {
  try {
    const bytes = parts.length === 1 ? parts[0] : Buffer.concat(parts);
    return parseJson(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw fault(`is not JSON in UTF-8 (${messageOf(error)})`);
  }
}
