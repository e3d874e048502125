import pMap from "p-map";
import { z } from "zod";
import type { SourceRow } from "../data/files/lines.js";
import { nameOfInput, readRows } from "../data/rows.js";
import { InputError, RollgradeError } from "../errors.js";
import { unlessFault } from "../reward/engine.js";
import { WEIGHTED } from "../reward/formula.js";
import type { PassResult, RolloutResult } from "../reward/results.js";
import { type Rubric, rubricSchema } from "../reward/rubric.js";
import { type Rollout, responseOf } from "../rollout/rollout.js";
import { clipMiddle } from "../text.js";
import { callable, validate } from "../validate.js";
import { type Case, toCase } from "./cases.js";

export interface TestRewardOptions {
  rubric: Rubric;
  promptColumn?: string;
  /** For a file that is neither UTF-8 nor UTF-16. */
  encoding?: string;
  signal?: AbortSignal;
  onProgress?: (progress: { done: number; total: number }) => void;
}

export interface CaseFailure {
  /** Such as `cases.jsonl, line 3`. */
  where: string;
  /** What was wanted and what came out, with the checks behind it. */
  message: string;
  /** For a pair, chosen and then rejected. */
  results: RolloutResult[];
}

export interface RewardTest {
  cases: number;
  failures: CaseFailure[];
}

const FAILURES_SHOWN = 20;

/** Some cases failed. The message lists the first of them, and `result` has them all. */
export class RewardTestError extends RollgradeError {
  override name = "RewardTestError";
  declare readonly result: RewardTest;

  constructor(result: RewardTest) {
    const { cases, failures } = result;
    const more = failures.length - FAILURES_SHOWN;
    const shown = failures.slice(0, FAILURES_SHOWN).map(({ where, message }) => `${where}: ${message}`);
    super(
      [
        `${failures.length} of ${cases} cases failed.`,
        ...shown,
        ...(more > 0 ? [`And ${more} more.`] : []),
      ].join("\n\n"),
    );
    // Not enumerable, so that a test runner does not print every result.
    Object.defineProperty(this, "result", { value: result });
  }
}

const optionsSchema = z.strictObject({
  rubric: rubricSchema,
  promptColumn: z.string().optional(),
  encoding: z.string().optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: callable<NonNullable<TestRewardOptions["onProgress"]>>().optional(),
});

/** Holds a reward to cases, given as they are or as a file's path. Throws a RewardTestError if any fails. */
export async function testReward(
  cases: string | Iterable<object> | AsyncIterable<object>,
  options: TestRewardOptions,
): Promise<RewardTest> {
  const { rubric, encoding, signal, onProgress, ...names } = validate(optionsSchema, options, "options");
  // All are read first, so that a bad one is found before a call is paid for.
  const all: Case[] = [];
  for await (const source of sourcesOf(cases, encoding)) all.push(toCase(source, rubric, names));
  if (all.length === 0)
    throw new InputError(
      `${typeof cases === "string" ? nameOfInput(cases) : "cases"}: there are no cases to test.`,
    );

  let done = 0;
  async function run(each: Case): Promise<CaseFailure[]> {
    const scores = (await rubric.scoreMembers(each.rollouts, { signal })).map((score) =>
      unlessFault(score, rubric),
    );
    const { results } = rubric.finishGroup(scores, { onUnscored: "null" });
    onProgress?.({ done: ++done, total: all.length });
    const fault = faultOf(each, results);
    return fault
      ? [{ where: each.where, message: [fault, ...evidenceOf(each, results)].join("\n  "), results }]
      : [];
  }
  const failures = await pMap(all, run, { concurrency: rubric.concurrency, signal });
  const result = { cases: all.length, failures: failures.flat() };
  if (result.failures.length > 0) throw new RewardTestError(result);
  return result;
}

async function* sourcesOf(
  cases: Parameters<typeof testReward>[0],
  encoding?: string,
): AsyncIterable<SourceRow> {
  if (typeof cases === "string")
    return yield* readRows(cases, { encoding, columns: ["chosen", "rejected", "wants"] });
  let at = 0;
  for await (const row of cases) yield { row: row as SourceRow["row"], where: `cases[${at++}]` };
}

/** Sums of weights differ in their last digits. */
const ROUNDING = 1e-9;
const figure = (value: number): string => String(Number(value.toPrecision(6)));

function faultOf(each: Case, results: RolloutResult[]): string | undefined {
  // A judge that is down must not pass for a reward that holds.
  const unscored = results.find(({ status, reward }) => status === "unscored" || reward === null);
  if (unscored) return `could not be scored. ${unscored.reason ?? ""}`;
  const [first, second] = results.map(({ reward }) => reward) as [number, number];
  if (each.wants) {
    const { min = -Infinity, max = Infinity } = each.wants;
    if (first < min - ROUNDING) return `earns ${figure(first)}, and must earn at least ${min}.`;
    return first > max + ROUNDING ? `earns ${figure(first)}, and must earn at most ${max}.` : undefined;
  }
  if (first - second > (each.allowTie ? -ROUNDING : ROUNDING)) return undefined;
  return `chosen earns ${figure(first)} and rejected ${figure(second)}, but chosen must earn ${each.allowTie ? "no less" : "more"}.`;
}

const LONGEST_EXCERPT = 100;

const shortened = (text: string): string => clipMiddle(text, LONGEST_EXCERPT, LONGEST_EXCERPT / 2);

function outcomeOf(pass: PassResult | undefined): string {
  const given = pass?.scaled ?? pass?.score ?? pass?.multiplier;
  return pass?.status === "done" && typeof given === "number" ? figure(given) : (pass?.status ?? "skipped");
}

function explained(pass: PassResult | undefined): string {
  const why = pass?.reason ?? pass?.rationale;
  return why ? `${outcomeOf(pass)} (${shortened(why.replace(/\s+/g, " "))})` : outcomeOf(pass);
}

/** The texts, and the checks: for a pair those that tell the two apart, if any do. */
function evidenceOf({ rollouts }: Case, results: RolloutResult[]): string[] {
  const labels = results.length > 1 ? ["chosen ", "rejected "] : [""];
  const names = Object.keys(results[0]?.passes ?? {}).filter((name) => name !== WEIGHTED);
  const telling = names.filter(
    (name) => new Set(results.map(({ passes }) => outcomeOf(passes[name]))).size > 1,
  );
  return [
    ...rollouts.map(
      (rollout: Rollout, at) => `${labels[at]}${JSON.stringify(shortened(responseOf(rollout)))}`,
    ),
    ...(telling.length > 0 ? telling : names).map(
      (name) =>
        `${name}: ${results.map(({ passes }, at) => labels[at] + explained(passes[name])).join(", ")}`,
    ),
  ];
}
