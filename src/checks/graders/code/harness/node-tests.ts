// The tests' process in a JavaScript run, which alone gives verdicts.
export const NODE_TESTS = String.raw`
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
