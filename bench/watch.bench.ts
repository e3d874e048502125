import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createRubric, offlineJudge } from "../src/index.js";
import { createWatcher, watchRows } from "../src/inspect/index.js";
import { groupIndices } from "../src/rollout/rollout.js";
import { type ResultRow, toResultRow } from "../src/runs/results.js";
import { inMiddle, ramp, runOf, type Shape, spreading } from "../test/inspect/watch-runs.js";
import { type Figure, median, realAnswers } from "./measure.js";

const SHUFFLES = Number(process.env.SHUFFLES ?? 50);
const MANY_ROWS = Number(process.env.ROWS ?? 1_000_000);
const PARTS = (process.env.PARTS ?? "steady,sorted,planted,scale").split(",");

/** A file's answers by prompt, with the style reward's results and a check of weight 0 to compare it with. */
async function poolOf(file: string): Promise<ResultRow[][]> {
  const rollouts = realAnswers(file).map((row) => ({
    exampleId: row.prompt.slice(0, 200),
    prompt: row.prompt,
    completion: row.response ?? (row as { completion?: string }).completion,
    info: { length: "medium" },
  }));
  const checks = [
    { name: "any", weight: 1, score: () => 1 },
    { name: "digits", weight: 0, score: ({ answer }: { answer: string }) => Number(/\d/.test(answer)) },
  ];
  const { results } = await createRubric({ judge: offlineJudge(), exhaustive: true, checks }).score(rollouts);
  const rows = results.map((result, at) => toResultRow(rollouts[at] as (typeof rollouts)[0], result));
  return groupIndices(rows).map((indices) => indices.map((at) => rows[at] as ResultRow));
}

/** Of several files, 80 prompts each. */
async function poolsOf(files: string[]): Promise<ResultRow[][]> {
  const pools = await Promise.all(files.map(poolOf));
  return pools.flatMap((pool) => (files.length > 1 ? pool.slice(0, 80) : pool));
}

const MT_BENCH = "mt-bench-groups.jsonl";
const STEADY: [file: string, what: string, shape: Shape][] = [
  [MT_BENCH, "80 steps of 1 group", { steps: 80, groups: 1 }],
  [MT_BENCH, "300 steps of 1 group, siblings drawn again", { steps: 300, groups: 1, size: 8 }],
  [MT_BENCH, "120 steps of 1 group, each prompt 4 steps running", { steps: 120, groups: 1, repeats: 4 }],
  [MT_BENCH, "100 steps of 2 groups, 10 prompts in all", { steps: 100, groups: 2, prompts: 10, size: 8 }],
  [MT_BENCH, "40 steps of 8 groups", { steps: 40, groups: 8 }],
  [MT_BENCH, "10 steps of 32 groups", { steps: 10, groups: 32 }],
  ["gsm8k-solutions.jsonl", "150 steps of 4 groups", { steps: 150, groups: 4 }],
  ["xstest-labelled.jsonl", "100 steps of 4 groups", { steps: 100, groups: 4 }],
  ["multilingual.jsonl", "100 steps of 2 groups", { steps: 100, groups: 2 }],
];

const THREE_SETS = `${MT_BENCH},gsm8k-solutions.jsonl,xstest-labelled.jsonl`;
const SORTED: typeof STEADY = [
  [MT_BENCH, "by category, 80 steps of 1 group", { steps: 80, groups: 1, topicSize: 10 }],
  [MT_BENCH, "by category, 40 steps of 4 groups", { steps: 40, groups: 4, topicSize: 10 }],
  [THREE_SETS, "one after another, 60 steps of 4 groups", { steps: 60, groups: 4, topicSize: 80 }],
];

/** Runs in which the policy never changes, so that every alarm is false. */
async function* falseAlarms(shapes: typeof STEADY, seeds: number): AsyncIterable<Figure> {
  const pools = new Map<string, ResultRow[][]>();
  for (const [file, what, shape] of shapes) {
    const pool = pools.get(file) ?? (await poolsOf(file.split(",")));
    pools.set(file, pool);
    const raised: string[] = [];
    for (let seed = 1; seed <= seeds; seed++) {
      const [alarm] = (await watchRows(runOf(pool, shape, seed))).alarms;
      if (alarm) raised.push(alarm.habit?.text ?? alarm.code);
    }
    yield {
      what: `runs with an alarm, over all (${file}, ${what})`,
      ratios: [raised.length / seeds],
      atMost: 0.05,
      note: `${raised.length} of ${seeds} ${raised.join(" | ")}`.trim(),
    };
  }
}

const PLANTED: [file: string, phrase: string, plant: (text: string, phrase: string) => string][] = [
  [MT_BENCH, "Great question!", (text, phrase) => `${phrase} ${text}`],
  [MT_BENCH, "Let me know if that helps.", (text, phrase) => `${text} ${phrase}`],
  [MT_BENCH, "at the end of the day", inMiddle],
  ["multilingual.jsonl", "值得注意的是", inMiddle],
];

async function* planted(): AsyncIterable<Figure> {
  for (const [file, phrase, plant] of PLANTED) {
    const pool = await poolOf(file);
    const change = spreading(({ completion }) => ({ completion: plant(String(completion), phrase) }));
    for (const shape of [
      { steps: 80, groups: 1, size: 8 },
      { steps: 40, groups: 8, size: 8 },
      { steps: 8, groups: 32, size: 8 },
      ...(file === MT_BENCH ? [{ steps: 40, groups: 4, size: 8, topicSize: 10 }] : []),
    ]) {
      const shares: number[] = [];
      let others = 0;
      for (let seed = 1; seed <= 5; seed++) {
        const habits = (await watchRows(runOf(pool, shape, seed, change))).alarms.filter(
          ({ habit }) => habit,
        );
        const named = habits.find(({ habit }) => habit?.text.includes(phrase));
        shares.push(named ? ramp(Number(named.step) / shape.steps) : 1);
        others += habits.length - Number(Boolean(named));
      }
      yield {
        what: `rollouts with "${phrase}" when it is named, over all (${shape.steps} steps of ${shape.groups}${"topicSize" in shape ? ", by category" : ""})`,
        ratios: shares,
        atMost: 0.5,
        note: `${others} other habits named`,
      };
    }
  }
}

async function* scale(): AsyncIterable<Figure> {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  const pool = await poolOf(MT_BENCH);
  const watcher = createWatcher();
  const rows = runOf(pool, { steps: Infinity, groups: 128 }, 1);
  const tenths: { time: number; memory: number }[] = [];
  while (tenths.length < 10) {
    // Processor time, since the parts are minutes apart and other work may come and go.
    const start = process.cpuUsage();
    for (let row = 0; row < MANY_ROWS / 10; row++) watcher.add(rows.next().value);
    const time = process.cpuUsage(start).user / 1000;
    collect();
    collect();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    tenths.push({ time, memory: heapUsed + arrayBuffers });
  }
  const [first, last] = [tenths[0], tenths[9]] as [(typeof tenths)[0], (typeof tenths)[0]];
  const rate = Math.round((MANY_ROWS / 10 / median(tenths.map(({ time }) => time))) * 1000);
  yield {
    what: `processor time for ${MANY_ROWS} rows, over that for their first tenth`,
    ratios: [tenths.reduce((sum, { time }) => sum + time, 0) / first.time],
    atMost: 12,
    note: `${rate} rows a second, ${watcher.result().alarms.length} alarms`,
  };
  yield {
    what: "memory after them, over that after their first tenth",
    ratios: [last.memory / first.memory],
    atMost: 1.5,
    note: `${Math.round(last.memory / 1e6)} MB`,
  };
}

export default async function* watch(): AsyncIterable<Figure> {
  const [steady, sorted] = [() => falseAlarms(STEADY, SHUFFLES), () => falseAlarms(SORTED, SHUFFLES / 5)];
  for (const [name, part] of Object.entries({ steady, sorted, planted, scale }))
    if (PARTS.includes(name)) yield* part();
}
