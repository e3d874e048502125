import { expect, it } from "vitest";
import { describeWithShared, sharedRows } from "../../../support/shared.js";
import { describeSandboxed, grader } from "./support.js";

const grade = grader();
const fenced = (code: string, tag = "python") => `\`\`\`${tag}\n${code}\n\`\`\``;
const ADD = "def add(a, b):\n    return a + b";

/** What the tests need, a right program, an edit that makes it wrong, and the example. */
type Case = [string, string, [string, string], object];

const PYTHON: Case[] = [
  [
    "values of every common type",
    "from collections import *\nfrom fractions import Fraction\nimport datetime\nP = namedtuple('P', 'x y')\ndef f(v): return v, {(1, 2): {3}}, Counter('aab'), P(1, 2), 2**20000, float('inf'), b'a', Fraction(1, 3), 1j, deque([1]), datetime.date(2020, 1, 2), {1: 2}.keys()",
    ["{3}", "[3]"],
    {
      tests:
        "from fractions import Fraction\nr = f(frozenset([(1,)]))\nassert r[:7] == (frozenset([(1,)]), {(1, 2): {3}}, {'a': 2, 'b': 1}, (1, 2), 2**20000, math.inf, b'a')\nassert r[2].most_common(1) == [('a', 2)] and r[3].y == 2 and r[7] == Fraction(1, 3) and r[8] == 1j\nassert list(r[9]) == [1] and r[10] == datetime.date(2020, 1, 2) and r[11] == {1}",
    },
  ],
  [
    "changes to arguments",
    "def tidy(rows):\n    rows[0].sort()\n    return rows",
    ["rows[0].sort()", "rows = [sorted(rows[0])]"],
    { tests: "row = [2, 1]\nrows = [row]\nassert tidy(rows) is rows\nassert row == [1, 2]" },
  ],
  [
    "classes",
    "from dataclasses import dataclass\n@dataclass\nclass V:\n    x: int\n    def __add__(self, o): return V(self.x + o.x)\n    def __mul__(self, k): return V(self.x * k)\n    def __len__(self): return self.x\n    def grow(self, by=1): self.x += by",
    ["+= by", "+= 1"],
    {
      tests: [
        "v = V(1); v.grow(by=2)",
        "assert v.x == len(v) == 3 and isinstance(v, V)",
        "assert (v + V(1)) * 2 == V(8) and v != V(9) and repr(v) == 'V(x=3)'",
      ],
    },
  ],
  [
    "exceptions, in unittest",
    "class Empty(ValueError): pass\ndef head(xs):\n    if not xs: raise Empty('no items')\n    return xs[0]",
    ["(ValueError)", "(KeyError)"],
    {
      tests:
        "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertRaises(Empty, head, [])\n        with self.subTest(), self.assertRaisesRegex(ValueError, 'no items'): head([])\n        self.assertRaises(TypeError, head, 5)\nunittest.main(exit=False)",
    },
  ],
  [
    "generators, callbacks and coroutines",
    "import itertools\ndef each(f, xs):\n    for x in xs: yield f(x)\nasync def later(): return 1",
    ["f(x)", "x"],
    {
      tests:
        "assert list(itertools.islice(each(lambda x: x * 2, itertools.count()), 3)) == [0, 2, 4]\nassert list(each(str, [1])) == ['1'] and 4 in each(abs, [-4])\nassert asyncio.run(later()) == 1",
    },
  ],
  [
    "a long linked list of the preamble's class",
    "def flip(node):\n    last = None\n    while node: node.next, last, node = last, node, node.next\n    return Node(-1, last)",
    ["-1, last", "-1"],
    {
      preamble: "class Node:\n    def __init__(self, val, next=None): self.val, self.next = val, next",
      tests:
        "n = None\nfor v in range(3000): n = Node(v, n)\nr = flip(n)\nassert type(r) is Node and r.next.val == 0 and n.next is None",
    },
  ],
  [
    "the tests' own objects, files and decorated functions",
    "import functools\ndef plus_one(f):\n    @functools.wraps(f)\n    def wrapped(*a): return f(*a) + 1\n    return wrapped\nclass Log:\n    def __init__(self): self.lines = []\n    def save(self, path, source, counts):\n        source.used = True\n        counts['n'] += 1\n        open(path, 'w').write(source.text().read() + self.lines[0])",
    ["used = True", "used = 0"],
    {
      tests:
        "class Source:\n    def text(self): return io.StringIO('a')\nassert plus_one(lambda: 1)() == 2\nlog, source, counts = Log(), Source(), collections.defaultdict(int)\nlog.lines.append('b')\nwith tempfile.NamedTemporaryFile() as file:\n    log.save(file.name, source, counts)\n    assert file.read() == b'ab' and source.used and counts == {'n': 1}",
    },
  ],
  [
    "a seed",
    "import random\ndef roll(): return random.random()",
    ["random.random()", "random.SystemRandom().random()"],
    { tests: "random.seed(1)\nassert roll() == random.Random(1).random()" },
  ],
  [
    "what the program prints",
    "def greet(): print('hi')",
    ["hi", "ho"],
    {
      tests:
        "with contextlib.redirect_stdout(io.StringIO()) as out: greet()\nassert out.getvalue() == 'hi\\n'",
    },
  ],
  [
    "HumanEval's check, and an answer that goes on from the prompt",
    "    return twice(xs[0])",
    ["xs[0]", "1"],
    {
      prompt:
        'from typing import List\ndef twice(x):\n    return 2 * x\ndef first(xs: List[int]):\n    """Doubles."""\n',
      test: "def check(candidate):\n    assert candidate([4]) == twice(4)",
      entry_point: "first",
    },
  ],
  [
    "test functions that nothing calls",
    ADD,
    ["+", "-"],
    { tests: "from solution import add\ndef test_add():\n    assert add(1, 2) == 3" },
  ],
  [
    "a function with a built-in's name",
    "def sum(a, b): return a + b",
    ["+", "-"],
    { test_list: ["assert abs(sum(1, 2)) == 3"] },
  ],
  ["comparisons with no assert, as JSON", ADD, ["+", "-"], { tests: '["add(1, 2) == 3"]' }],
  [
    "standard input, however it is read and written",
    "import os, sys, threading\ndef main():\n    out.write(str(sum(map(int, os.read(0, os.fstat(0).st_size).split())) / 3))\nout = open(1, 'w', closefd=False)\nif __name__ == '__main__':\n    threading.stack_size(256 << 20)\n    threading.Thread(target=main).start()\n    sys.exit()",
    ["/ 3", "/ 3.001"],
    { tests: { inputs: ["1 1\n", "3 3"], outputs: ["0.6666667 \r\n\r\n", "2.0"] } },
  ],
  [
    "a few processes, and deep recursion",
    "import multiprocessing, sys\nsys.setrecursionlimit(10**6)\ndef depth(n): return n and 1 + depth(n - 1)\nwith multiprocessing.get_context('fork').Pool(2) as pool: print(*pool.map(depth, [int(input()), 1]))",
    ["1 +", "2 +"],
    { tests: [{ input: "100000", output: "100000 1" }] },
  ],
];

const JAVASCRIPT: Case[] = [
  [
    "values of every common type, and changes to arguments",
    "export function f(xs) { xs.sort(); return [xs, new Map([[1, new Set([2n])]]), NaN, -0, undefined, new Date(5), { a: null }] }",
    ["-0", "0"],
    {
      tests:
        "import assert from 'node:assert';\nconst xs = [2, 1], r = f(xs);\nassert.deepStrictEqual(r, [[1, 2], new Map([[1, new Set([2n])]]), NaN, -0, undefined, new Date(5), { a: null }]);\nassert(r[0] === xs)",
    },
  ],
  [
    "classes, errors and callbacks",
    "class Empty extends RangeError {}\nclass Stack { items = []; push(x) { this.items.push(x); return this } pop() { if (!this.items.length) throw new Empty('none'); return this.items.pop() } *[Symbol.iterator]() { yield* this.items } map(f) { return this.items.map(f) } }",
    ["new Empty", "new Error"],
    {
      tests: [
        "const s = new Stack()",
        "assert.throws(() => s.pop(), RangeError); assert.throws(() => s.pop(), Empty); assert.throws(() => s.pop(), /none/)",
        "s.push(1).push(2) instanceof Stack",
        "assert.deepEqual([[...s], s.map((x) => x * 2)], [[1, 2], [2, 4]])",
      ],
    },
  ],
  [
    "promises, in node:test",
    "module.exports = { later: (x) => new Promise((done) => setTimeout(done, 5, x)) }",
    ["5, x", "5, 0"],
    {
      tests:
        "const { test } = require('node:test'), { later } = require('./solution');\ntest('waits', async () => { await new Promise((done) => setTimeout(done, 5)); assert.equal(await later(1), 1) })",
    },
  ],
  [
    "console.assert, and an answer that goes on from the prompt",
    "  return twice(xs[0])\n}",
    ["xs[0]", "1"],
    {
      prompt: "const twice = (x) => 2 * x\n/* Doubles. */\nconst first = (xs) => {\n",
      tests: "const testFirst = () => {\n  console.assert(first([4]) === twice(4))\n}",
    },
  ],
  [
    "lines of input, and state left by an earlier test",
    "sum = 0; Array.seen = (Array.seen ?? 0) + 1\nrequire('readline').createInterface({ input: process.stdin, output: process.stdout }).on('line', (n) => { sum += +n }).on('close', () => { console.log(sum * Array.seen); if (sum > 8) process.exit() })",
    ["sum += +n", "sum = +n"],
    { tests: { inputs: ["1\n2", "3\n4\n", "9", "1"], outputs: ["3", "7", "9", "1"] } },
  ],
  [
    "standard input",
    "console.log(require('fs').readFileSync('/dev/stdin', 'utf8') * 2)",
    ["* 2", "* 3"],
    {
      tests: [
        { input: "4\n", output: "8\n" },
        { input: "0", output: "0" },
      ],
    },
  ],
];

describeSandboxed("the code check", () => {
  for (const [language, cases] of Object.entries({ python: PYTHON, javascript: JAVASCRIPT })) {
    it.each(cases)(`tells right from wrong in ${language} with %s`, async (_, right, [from, to], row) => {
      const answers = [right, right.replace(from, to)];
      const results = await Promise.all(answers.map((answer) => grade(answer, { language, ...row })));
      expect(results.map(({ score, reason }) => (score ? score : `${score} ${reason}`))).toEqual([
        1,
        expect.stringMatching(/^0 /),
      ]);
    });
  }

  it.each([
    [
      "before an example of use and its output",
      `Here:\n${fenced(ADD)}\nUse:\n${fenced("print(add(1, 2))")}\n${fenced("3", "")}`,
    ],
    ["after a first try", `${fenced(ADD.replace("+", "-"))}\nNo, rather:\n${fenced(ADD, "py")}`],
    ["in a list item", `1. Write:\n\n${fenced(ADD).replace(/^/gm, "   ")}`],
    [
      "that builds on an earlier block",
      `${fenced("def plus(a, b): return a + b")}\nThen\n${fenced("def add(a, b): return plus(a, b)")}`,
    ],
    ["whose fences lack lines of their own", `Here: \`\`\`python\n${ADD}\`\`\``],
    ["in answer tags", `<answer>${fenced(ADD)}</answer>`],
    ["with Windows line ends", fenced(ADD).replaceAll("\n", "\r\n")],
    ["with a demonstration under a main guard", `${ADD}\nif __name__ == "__main__":\n    input()`],
  ])("finds the program %s", async (_, answer) => {
    expect(await grade(answer, { language: "Python3", tests: ["assert add(1, 2) == 3"] })).toMatchObject({
      score: 1,
    });
  });

  it("gives the first failing test as evidence", async () => {
    const tests = ["assert add(0, 0) == 0", "assert add(1, 2) == 3"];
    expect((await grade("def add(a, b): return a", { language: "python", tests })).reason).toBe(
      "Test 2 of 2 failed: AssertionError, at assert add(1, 2) == 3. The last call gave 1",
    );
    expect((await grade("def add(", { language: "python", tests })).reason).toMatch(
      /did not load. SyntaxError: .*line 1/,
    );
    const row = { language: "python", tests: [{ input: "2\n", output: "4\n" }] };
    expect((await grade("print(input())", row)).reason).toBe(
      'Test 1 of 1, on the input "2\\n", failed: on line 1 it printed "2", where "4" is right',
    );
    expect((await grade("print(4); 1 / 0", row)).reason).toMatch(/status 1. ZeroDivisionError/);
  });

  it("gives a share under partial, and goes on after a crash and a time-out", async () => {
    const program =
      "import os\ndef f(n):\n    while n == 1: pass\n    if n == 2: os._exit(0)\n    return n % 4";
    const tests = [0, 1, 2, 3, 4].map((n) => `assert f(${n}) == ${n}`);
    expect(
      await grader({ partial: true, timeoutMs: 200, language: "python" })(program, { tests }),
    ).toMatchObject({
      score: 0.4,
      reason: "2 of 5 tests passed. Test 2 of 5 (assert f(1) == 1) failed: it timed out after 200 ms",
    });
  });

  it("runs equal programs once", async () => {
    const row = { language: "python", tests: ["assert add(5, 5) == 10"] };
    const results = await Promise.all([grade(ADD, row), grade(`Sure.\n${fenced(ADD)}`, row)]);
    expect(results.filter(({ reused }) => reused)).toMatchObject([{ score: 1 }]);
    expect(await grade(ADD, row, { sample: 1 })).not.toHaveProperty("reused");
    expect(await grade(ADD, { ...row, tests: ["assert add(5, 5) == 11"] })).toMatchObject({ score: 0 });
  });

  it.each([
    ["python", "assert add(1,", /SyntaxError/],
    ["python", "def verify():\n    assert add(1, 2) == 3", /never call the program/],
    ["python", "import no_such_package\nassert add(1, 2) == 3", /No module named 'no_such_package'/],
    ["python", "from unittest.mock import patch\nwith patch('builtins.input'): add(1, 2)", /they patch/],
    ["javascript", "expect(add(1, 2)).toBe(3)", /Write them with assert/],
  ])("fails, and gives no score, on %s tests that cannot judge: %j", async (language, tests, reason) => {
    const program = language === "python" ? ADD : "const add = () => 0, expect = () => ({ toBe() {} })";
    expect(await grade(program, { language, tests })).toMatchObject({
      status: "failed",
      code: "missing-input",
      reason: expect.stringMatching(reason),
    });
  });

  describeWithShared("on public solutions", () => {
    it("agrees with the labels of every twelfth problem, and of those that have their own inputs", async () => {
      const rows = [
        ...sharedRows("data/code-functions.jsonl").filter((_, at) => at % 12 === 5),
        ...sharedRows("data/code-stdin.jsonl").filter(({ labelTests }) => labelTests === "same"),
      ];
      const solutions = rows.flatMap(({ samples, ...row }) => samples.map((sample) => ({ ...sample, row })));
      const quick = grader({ timeoutMs: 1000 });
      const results = await Promise.all(
        solutions.map(({ code, row }) => quick(code, { language: "python", ...row })),
      );
      expect(solutions.length).toBeGreaterThan(70);
      expect(results.map(({ score }) => score)).toEqual(solutions.map(({ passed }) => Number(passed)));
    });
  });
});
