// Every type of check through every interface, over a baseline that only moves the same rows.
// ROLLGRADE_WIDE picks cells, as in "answer,regex,library,8192,long". Of a kind that it does not name, all are run.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { STOCK_TYPES } from "../src/checks/registry.js";
import { startMockServer } from "../src/testing/index.js";
import type { Figure } from "./measure.js";
import { bundle, INTERFACES, type Job, type Run } from "./wide/interfaces.js";
import { LOADS, type Load, longReasoning } from "./wide/loads.js";

const TYPES = [...STOCK_TYPES.map(({ type }) => type), "function"];
const SIZES = ["8", "8192"];
const LENGTHS = ["short", "long"];
/** The cost of a gigabyte hardly depends on the type, so only the library scores it under all of them. */
const LARGEST_EVERYWHERE = ["answer", "question", "function"];
const FUNCTION = `({ answer }) => answer.split(" ").length < 300`;

const named = process.env.ROLLGRADE_WIDE?.split(/[\s,]+/).filter(Boolean) ?? [];
const chosen = (all: string[]): string[] =>
  all.some((each) => named.includes(each)) ? all.filter((each) => named.includes(each)) : all;

function writeReward(folder: string, type: string, load: Load, baseURL: string): string {
  const check = { name: "it", type, weight: 1, ...load.check(baseURL) };
  const reward = { preset: "none", judge: { baseURL, model: "mock" }, checks: [check], ...load.reward };
  const code = `export default { preset: "none", checks: [{ name: "it", weight: 1, score: ${FUNCTION} }] };`;
  const file = join(folder, type === "function" ? "reward.mjs" : "reward.yaml");
  writeFileSync(file, type === "function" ? code : JSON.stringify(reward));
  return file;
}

export default async function* (): AsyncIterable<Figure> {
  const known = [...TYPES, ...Object.keys(INTERFACES), ...SIZES, ...LENGTHS];
  if (!named.every((word) => known.includes(word)))
    throw new Error(`ROLLGRADE_WIDE takes ${known.join(", ")}`);
  await bundle();
  const folder = mkdtempSync(join(tmpdir(), "rollgrade-bench-"));
  const mock = await startMockServer({
    keepRequests: false,
    reply: ({ body }) =>
      body.use_activation === false || "answer" in body
        ? { status: 200, body: { score: 1, data: [{ probs: [1] }] } }
        : undefined,
  });
  const thought = `<think>${longReasoning()}</think>\n\n`;
  const columns = chosen(SIZES).flatMap((size) => chosen(LENGTHS).map((length) => ({ size, length })));
  const ways = chosen(Object.keys(INTERFACES));
  const table = [`| type | ${columns.map(({ size, length }) => `${size}, ${length}`).join(" | ")} |`];
  table.push("|---".repeat(columns.length + 1).concat("|"));
  const gigabyteBaselines = new Map<string, Run>();
  try {
    for (const type of chosen(TYPES)) {
      const load = LOADS[type];
      if (!load) throw new Error(`add ${type} to bench/wide/loads.ts`);
      const rewardFile = writeReward(folder, type, load, mock.baseURL);
      const firstRewards = new Map<string, Run["rewards"]>();
      const cells: string[] = [];
      for (const { size, length } of columns) {
        const rows = load.rows(Math.min(Number(size), load.most ?? Infinity));
        const job: Job = { rows, front: length === "long" ? thought : "", rewardFile, folder };
        const isGigabyte = rows.length === 8192 && length === "long";
        const ratios: string[] = [];
        for (const way of ways) {
          if (isGigabyte && way !== "library" && !LARGEST_EVERYWHERE.includes(type) && !named.includes(type))
            continue;
          const { score, move } = INTERFACES[way] as (typeof INTERFACES)[string];
          const baseline = (isGigabyte && gigabyteBaselines.get(way)) || (await move(job));
          if (isGigabyte) gigabyteBaselines.set(way, baseline);
          const { seconds, megabytes, rewards = [] } = await score(job);
          const what = `${type}, ${way}, ${rows.length} ${length}`;
          if (!firstRewards.has(size)) firstRewards.set(size, rewards);
          // `language` leaves out a request whose language it cannot tell.
          if (
            rewards.filter((reward) => reward !== null).length <
            rows.length * (type === "language" ? 0.5 : 1)
          )
            throw new Error(`${what}: not every rollout was scored`);
          if (!isDeepStrictEqual(rewards, firstRewards.get(size)))
            throw new Error(`${what}: the rewards differ from those of another cell`);
          const ratio = seconds / baseline.seconds;
          ratios.push(ratio.toFixed(ratio < 10 ? 1 : 0));
          const cost = `${seconds.toFixed(2)} s and ${Math.round(megabytes)} MB`;
          const against = `${baseline.seconds.toFixed(2)} s and ${Math.round(baseline.megabytes)} MB`;
          yield { what, ratios: [ratio], note: `${cost} against ${against}` };
        }
        cells.push(ratios.join(" / "));
      }
      table.push(`| ${type} | ${cells.join(" | ")} |`);
    }
    console.log(`\nProcessor time over the baseline's: ${ways.join(" / ")}\n\n${table.join("\n")}`);
  } finally {
    await mock.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
