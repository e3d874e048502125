// The answer's process in a JavaScript run. Nothing here is trusted.
export const NODE_ANSWER = String.raw`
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

/** Runs a script on its standard input once for each byte that it is sent. */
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
