// Both sides of a JavaScript run: the tests in one process and the answer in another. They talk in lines of JSON,
// from which only plain data is ever built.
const CHANNEL = String.raw`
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

const ANSWER = String.raw`
async function serve() {
  const exported = { exports: {} };
  let evaluate;
  const compile = (before, program) =>
    new Function("require", "module", "exports", before + "\n;return (() => {" + asScript(program) + "\n;return (code) => eval(code) })()");
  Object.assign(side, {
    isCopied: (value) =>
      [Object.prototype, null].includes(Object.getPrototypeOf(value)) &&
      Reflect.ownKeys(value).every((key) => {
        const { get, value: held } = Object.getOwnPropertyDescriptor(value, key);
        return !get && typeof held !== "function";
      }) || copies.has(value),
    refuses: (target) => void copies.add(target),
    noteThrown() {},
    lose: () => exit(1),
    operations: {
      load(before, program, prompt) {
        let run;
        try {
          run = compile(before, program);
        } catch (error) {
          // It may go on from where the prompt stops.
          try {
            run = compile(before, prompt + "\n" + program);
          } catch {
            throw error;
          }
        }
        evaluate = run(require, exported, exported.exports);
      },
      find: (name) => evaluate("typeof " + name + " === 'undefined' ? undefined : " + name) ?? exported.exports[name],
      exports: () => (typeof exported.exports === "function" ? exported.exports : undefined),
      call: Reflect.apply,
      construct: Reflect.construct,
      get: Reflect.get,
      set: Reflect.set,
      has: Reflect.has,
      keys: Object.keys,
      isInstance: (type, value) => value instanceof type,
    },
  });
  const copies = new WeakSet();
  for (;;) {
    const [, request, objects] = receive();
    let [kind, value] = perform(request);
    if (value instanceof Promise) [kind, value] = await value.then((it) => ["resolved", it], (it) => ["rejected", it]);
    send(kind, value, objects);
  }
}
`;

const TESTS = String.raw`
const report = (kind, text) => fs.writeSync(REPORT, stringify({ [kind]: text }) + "\n");

function stop(kind, why) {
  report(kind, why.trim());
  exit(0);
}

/** Of a prompt that is code and stops inside a function: that function's name, and the helpers before it. */
function readPrompt(whole) {
  const prompt = /^\x60{3}\w*\n([^]*?)^\x60{3}/m.exec(whole)?.[1] ?? whole;
  const stub = /^(?:(?:async\s+)?function|const|let|var)\s+([\w$]+).*\{\s*$(?![^])/m.exec(prompt);
  const given = stub ? prompt.slice(0, stub.index) : "";
  try {
    new Function(given);
    return { target: stub?.[1], given };
  } catch {
    return { given: "" };
  }
}

async function runTests() {
  // Without a listener, this signal would open a debugger.
  process.on("SIGUSR1", () => {});
  const suite = parse(fs.readFileSync(0, "utf8"));
  const { target, given } = readPrompt(suite.prompt);
  const before = asScript(suite.preamble) + "\n;" + given;
  let failure, sources = [], queue = Promise.resolve();

  function fail(error) {
    const [, at, line] = /rollgrade-test-(\d+):(\d+)/.exec(error?.stack) ?? [];
    const text = sources[at]?.split("\n").slice(line - 1, Number(line) + 2);
    const shown = text && (text[0].trim().endsWith("(") ? text : text.slice(0, 1)).map((each) => each.trim()).join("");
    failure ??= describe(error).replace(/\s+/g, " ") + (shown ? ", at " + shown.slice(0, 300) : "");
  }

  function find(name) {
    const value = found.get(name) ?? ask("find", name);
    if (typeof value === "function") found.set(name, value);
    else if (value !== undefined) uses++;
    return value;
  }

  const found = new Map(), hooks = [];
  const test = (...values) => {
    const run = async () => {
      for (const step of [...hooks, values.at(-1)]) await step({ test: (...inner) => inner.at(-1)() });
    };
    return (queue = queue.then(run).catch(onError));
  };
  const runner = { test, it: test, describe: (...values) => values.at(-1)(), beforeEach: (hook) => hooks.push(hook) };
  const own = {
    __proto__: null,
    ...runner,
    module: { exports: {} },
    get assert() {
      return require("node:assert");
    },
    expect: () => stop("invalid", "they use expect(). Write them with assert"),
    // Only Node's own modules: any other would be looked for in folders that the program can write to.
    require(name) {
      if (name === "node:test") return Object.assign(test, runner);
      if (name.startsWith(".")) return ask("exports") ?? new Proxy({}, { get: (_, key) => find(key) });
      return require("node:module").isBuiltin(name) ? require(name) : stop("invalid", "they need the package " + name);
    },
  };
  own.require.main = own.module;
  const targets = [target, suite.entryPoint];
  for (const name of targets) delete own[name];
  const scope = new Proxy(own, {
    has: (_, name) => !name.startsWith("rollgrade") && (name in own || targets.includes(name) || !(name in globalThis)),
    get: (_, name) => (name in own || typeof name === "symbol" ? own[name] : find(name)),
    set: (_, name, value) => put(own, name, value),
  });
  // In a function of their own, so that what the tests declare hides what the program does.
  const inScope = new Function("rollgradeScope", "rollgradeSource", "with (rollgradeScope) return (() => eval(rollgradeSource))()");
  Object.assign(side, {
    isCopied: (value) => !(value instanceof Error) && !(value instanceof Promise),
    refuses: (object, key) => VERDICTS.includes(key) && !made.has(object),
    noteThrown: (error) => error?.code === "ERR_ASSERTION" && fail(error),
    lose() {
      const size = fs.fstatSync(STDERR).size;
      const tail = chunk.toString("utf8", 0, fs.readSync(STDERR, chunk, 0, 4000, Math.max(0, size - 4000)));
      stop("stopped", "the program exited before the test was over. " + (/^.*error.*/im.exec(tail)?.[0].slice(0, 300) ?? ""));
    },
    operations: { __proto__: null, call: (callback, _, values) => callback(...values) },
  });
  console.assert = (holds, ...notes) => holds || fail(Object.assign(new Error(notes.join(" ") || "it does not hold"), { name: "console.assert" }));
  const ended = Symbol("ended");
  process.exit = (status) => {
    if (status) fail(new Error("the tests exited with status " + status));
    throw ended;
  };
  const onError = (error) => error === ended || fail(error);
  process.on("uncaughtException", onError).on("unhandledRejection", onError);

  sources = suite.tests.map((written) => {
    // One of a list may declare a name for the next.
    const shared = suite.tests.length > 1 ? asScript(written).replace(/^\s*(?:const|let|var)\s+(?=[\w$]+\s*=)/, "") : asScript(written);
    const declared = suite.tests.length > 1 && /^\s*(?:async\s+)?(?:function|class)\s+([\w$]+)/.exec(shared)?.[1];
    const source = declared ? shared + "\n;rollgradeScope." + declared + " = " + declared : shared;
    const defined = [...written.matchAll(/^(?:(?:async\s+)?function|const|let|var)\s+(test\w*)\s*(?:\(|=\s*(?:async|function|\())/gm)];
    const uncalled = defined.map(([, name]) => name).filter((name) => written.split(new RegExp("\\b" + name + "\\b")).length === 2);
    return source + uncalled.map((name) => "\n;" + name + "()").join("");
  });
  const runnable = sources.map((source) => {
    for (const form of [source, "(async () => {" + source + "\n})()"]) {
      try {
        new Function(form);
        return form;
      } catch (error) {
        if (form !== source) stop("invalid", describe(error));
      }
    }
  });
  try {
    const helpers = [...before.matchAll(/^;?(?:(?:async\s+)?function|class|const|let|var)\s+([\w$]+|\{[^}]*\})/gm)];
    const names = helpers.flatMap(([, names]) => names.match(/[\w$]+(?![\w$]*\s*:)/g) ?? []).filter((name) => !targets.includes(name));
    for (const [name, value] of Object.entries(inScope(scope, before + "\n;({" + names + "})"))) put(own, name, value);
  } catch (error) {
    stop("invalid", describe(error) + ", in the preamble or the prompt");
  }

  fs.writeSync(CLOCK, ".");
  let unloaded, hasFailed = false;
  try {
    ask("load", before, suite.program, suite.prompt);
  } catch (error) {
    unloaded = "the program did not load. " + describe(error);
  }
  for (const [at, source] of runnable.entries()) {
    fs.writeSync(CLOCK, ".");
    failure = unloaded;
    let result, isSettled = false;
    try {
      result = unloaded ?? inScope(scope, source + "\n//# sourceURL=rollgrade-test-" + at);
      if (result === false && !/\bassert\b/.test(source)) failure ??= source.slice(0, 300) + " is false";
    } catch (error) {
      onError(error);
    }
    Promise.resolve(result).catch(onError).then(async () => {
      for (let last; last !== queue; ) await (last = queue);
      isSettled = true;
    });
    // A test is over once nothing that it started is left to run.
    await new Promise((resolve) => process.once("beforeExit", () => setImmediate(resolve)));
    if (!isSettled) failure ??= "a test was left waiting for the program";
    queue = Promise.resolve();
    if (process.exitCode) failure ??= "the tests set the exit status " + process.exitCode;
    process.exitCode = 0;
    if (!failure && !hasFailed && at === runnable.length - 1 && uses === 0 && suite.isWhole) stop("invalid", "they never call the program");
    report(failure ? "failed" : "passed", hasFailed ? "" : (failure ?? ""));
    hasFailed ||= Boolean(failure);
    if (failure && !suite.partial) break;
  }
  exit(0);
}
`;

/** In the answer's process: runs a script on its standard input once for each byte that it is sent. */
export const NODE_REPEATER = `
const fs = require("node:fs");
const path = require("node:path").resolve(process.argv[2]);
const script = require("node:vm").compileFunction(fs.readFileSync(path, "utf8"), ["require", "module", "exports", "__filename", "__dirname"]);
const globals = new Set(Reflect.ownKeys(globalThis));
const methods = [console, process.stdout].map((owner) => [owner, { log: owner.log, write: owner.write }]);

function runOnce() {
  if (fs.readSync(3, Buffer.alloc(1)) === 0) return;
  for (const name of Reflect.ownKeys(globalThis)) if (!globals.has(name)) delete globalThis[name];
  for (const [owner, own] of methods) Object.assign(owner, own);
  process.stdout.removeAllListeners();
  let stdin;
  const get = () => (stdin ??= fs.createReadStream(null, { fd: 0, autoClose: false }));
  Object.defineProperty(process, "stdin", { get, configurable: true });
  process.once("beforeExit", () => {
    if (process.exitCode) return;
    fs.writeSync(4, ".");
    setImmediate(runOnce);
  });
  script(require, module, exports, path, process.cwd());
}
runOnce();
`;

export const NODE_DRIVER = `${CHANNEL}${ANSWER}${TESTS}
(process.argv[2] === "tests" ? runTests : serve)();`;
