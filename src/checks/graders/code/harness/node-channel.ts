// How the tests and a JavaScript answer talk: lines of JSON, from which only plain data is ever built.
export const NODE_CHANNEL = String.raw`
const fs = require("node:fs");
const [FROM_PEER, TO_PEER, REPORT, CLOCK, STDERR] = [3, 4, 5, 6, 9];
const { parse, stringify } = JSON;
const exit = process.reallyExit.bind(process);
const ERRORS = { Error, TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError };
const BINARY = { Buffer, Uint8Array, Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array, Float32Array, Float64Array };
const SHELLS = { array: () => [], object: () => ({}), map: () => new Map(), set: () => new Set() };
// Methods that would let an object say for itself that it is right.
const VERDICTS = ["every", "some", "includes", "startsWith", "endsWith", "equals"];
const lent = [], handleOfLent = new Map(), borrowed = new Map(), handleOfBorrowed = new Map(), made = new Set();
const side = {};
let uses = 0;
// The list that was last read from a field, as [owner, key, list, copy]. It is written back if it is then changed.
let field;

const describe = (error) => String(error instanceof Error ? error.name + ": " + error.message : error).slice(0, 300);
const put = (target, key, value) =>
  Reflect.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });

function shapeOf(value) {
  if (Array.isArray(value)) return "array";
  if (value instanceof Map) return "map";
  if (value instanceof Set) return "set";
  return typeof value === "object" && side.isCopied(value) ? "object" : undefined;
}

/** Objects are numbered in the list that a call and its reply share, so that cycles and changes to arguments survive. */
function pack(root, objects) {
  const numbers = new Map(objects.map((each, number) => [each, number]));
  function encode(value) {
    if (value === undefined) return ["undefined"];
    if (typeof value === "bigint") return ["bigint", String(value)];
    if (typeof value === "symbol") return ["symbol", value.description];
    if (typeof value === "number" && (!Number.isFinite(value) || Object.is(value, -0))) return ["number", value === 0 ? "-0" : String(value)];
    if (Object(value) !== value) return value;
    if (handleOfBorrowed.has(value)) return ["yours", handleOfBorrowed.get(value)];
    if (value instanceof Date) return ["date", encode(value.getTime())];
    if (value instanceof RegExp) return ["regexp", value.source, value.flags];
    if (ArrayBuffer.isView(value)) return ["binary", value.constructor.name, Array.from(value, encode)];
    if (shapeOf(value)) {
      if (!numbers.has(value)) numbers.set(value, objects.push(value) - 1);
      return ["object", numbers.get(value)];
    }
    if (!handleOfLent.has(value)) handleOfLent.set(value, lent.push(value) - 1);
    if (!(value instanceof Error)) return ["mine", handleOfLent.get(value), typeof value];
    const base = Object.keys(ERRORS).findLast((name) => value instanceof ERRORS[name]);
    return ["error", handleOfLent.get(value), base, encode({ ...value, name: value.name, message: value.message })];
  }
  const packed = encode(root), contents = [];
  for (const each of objects) {
    const shape = shapeOf(each);
    const items = shape === "object" ? Object.entries(each).flat() : shape === "map" ? [...each].flat() : each;
    contents.push([shape, Array.from(items, encode)]);
  }
  return [packed, contents];
}

function unpack([root, contents], objects) {
  const errors = [];
  function decode(packed) {
    if (Object(packed) !== packed) return packed;
    const [tag, first, second, third] = packed;
    if (tag === "object") return objects[Number(first)];
    if (tag === "yours") return lent[Number(first)];
    if (tag === "mine") return borrow(first, second);
    if (tag === "number") return Number(first);
    if (tag === "bigint") return BigInt(first);
    if (tag === "symbol") return first === "Symbol.iterator" ? Symbol.iterator : Symbol.for(first);
    if (tag === "date") return new Date(decode(first));
    if (tag === "regexp") return new RegExp(first, second);
    if (tag === "binary" && Object.hasOwn(BINARY, first)) return BINARY[first].from(second.map(decode));
    if (tag !== "error" || !Object.hasOwn(ERRORS, second)) return undefined;
    const error = new ERRORS[second]();
    handleOfBorrowed.set(error, first);
    errors.push([error, decode(third)]);
    return error;
  }
  for (const [shape] of contents.slice(objects.length)) objects.push(Object.hasOwn(SHELLS, shape) ? SHELLS[shape]() : {});
  for (const [number, [, packed]] of contents.entries()) {
    const target = objects[number], shape = shapeOf(target), items = packed.map(decode);
    if (shape === "array") Reflect.set(target, "length", items.length);
    else if (shape === "object") for (const key of Object.keys(target)) Reflect.deleteProperty(target, key);
    else target.clear();
    for (let at = 0; at < items.length; at++) {
      if (shape === "array") Reflect.set(target, at, items[at]);
      else if (shape === "set") target.add(items[at]);
      else if (shape === "map") target.set(items[at], items[++at]);
      else if (typeof items[at + 1] === "function" && side.refuses(target, items[at])) at++;
      else put(target, String(items[at]), items[++at]);
    }
  }
  const value = decode(root);
  for (const [error, fields] of errors) for (const [key, held] of Object.entries(fields)) put(error, key, held);
  return value;
}

function borrow(handle, type) {
  if (borrowed.has(handle)) return borrowed.get(handle);
  const isInstance = (value) => ask("isInstance", remote, value) === true;
  const remote = new Proxy(type === "function" ? function () {}.bind() : {}, {
    get(_, key) {
      if (key === Symbol.hasInstance) return isInstance;
      if (type === "function" && ["call", "apply", "bind"].includes(key)) return Function.prototype[key];
      if (key === "prototype" && type === "function") return {};
      if (key === "then" || (typeof key === "symbol" && key !== Symbol.iterator) || side.refuses(remote, key)) return undefined;
      const value = ask("get", remote, key);
      if (Array.isArray(value)) field = [remote, key, value, [...value]];
      return value;
    },
    set: (_, key, value) => ask("set", remote, key, value),
    has: (_, key) => ask("has", remote, key),
    ownKeys: () => ask("keys", remote),
    getOwnPropertyDescriptor: (_, key) =>
      ask("keys", remote).includes(key) ? { value: remote[key], writable: true, enumerable: true, configurable: true } : undefined,
    // The receiver of a plain call is the tests' whole scope, which must not go with it.
    apply: (_, self, values) => ask("call", remote, handleOfBorrowed.has(self) ? self : undefined, values),
    construct(_, values) {
      const instance = ask("construct", remote, values);
      made.add(instance);
      return instance;
    },
  });
  borrowed.set(handle, remote);
  handleOfBorrowed.set(remote, handle);
  return remote;
}

const chunk = Buffer.alloc(1 << 16);
function readLine() {
  const parts = [];
  while (parts.at(-1)?.at(-1) !== 10) {
    const size = fs.readSync(FROM_PEER, chunk);
    if (size === 0) side.lose();
    parts.push(Buffer.from(chunk.subarray(0, size)));
  }
  return Buffer.concat(parts).toString();
}

function send(kind, value, objects) {
  const line = stringify([kind, ...pack(value, objects)]) + "\n";
  try {
    fs.writeFileSync(TO_PEER, line);
  } catch {
    side.lose();
  }
}

function receive(ofReply) {
  try {
    const [kind, ...packed] = parse(readLine());
    const objects = kind === "ask" ? [] : ofReply;
    return [kind, unpack(packed, objects), objects];
  } catch {
    side.lose();
  }
}

function perform([operation, ...values]) {
  try {
    return ["gave", side.operations[operation](...values)];
  } catch (error) {
    side.noteThrown(error);
    return ["threw", error];
  }
}

/** While it waits for the reply it serves the other side's requests, so callbacks work. */
function ask(...request) {
  const [owner, key, list, copy] = field ?? [];
  field = undefined;
  if (list && (list.length !== copy.length || list.some((item, at) => !Object.is(item, copy[at])))) ask("set", owner, key, list);
  const objects = [];
  if (!["load", "find", "exports"].includes(request[0])) uses++;
  send("ask", request, objects);
  for (;;) {
    const [kind, value, theirs] = receive(objects);
    if (kind === "ask") send(...perform(value), theirs);
    else if (kind === "gave") return value;
    else if (kind === "resolved") return Promise.resolve(value);
    else if (kind === "rejected") return Promise.reject(value);
    else throw value;
  }
}

/** A module's imports and exports, as a script can have them. */
const asScript = (source) =>
  source
    .replace(/^import\s+(?:\*\s+as\s+)?([\w$]+|\{[^}]*\})\s+from\s+(["'][^"']+["'])/gm,
      (_, names, from) => "const " + names.replaceAll(" as ", ": ") + " = require(" + from + ")")
    .replace(/^export\s+(?:default\s+)?(?=(?:async|function|class|const|let|var)\b)/gm, "")
    .replace(/^export\s+(?:default\s+[\w$]+|\{[^}]*\})/gm, "");
`;
