import { z } from "zod";
import type { RubricOptions } from "../../create-rubric.js";
import { InputError, RollgradeError } from "../../errors.js";
import { addSpend, emptySpend, type Spend } from "../../model/budget.js";
import { createRandom, shuffled } from "../../random.js";
import { meanOf } from "../../reward/advantages.js";
import { WEIGHTED } from "../../reward/formula.js";
import { faultIn } from "../../reward/ledger.js";
import type { PassResult, RolloutScore } from "../../reward/results.js";
import type { Rubric, ScoreOptions } from "../../reward/rubric.js";
import type { Rollout } from "../../rollout/rollout.js";
import { type ExampleId, groupIndices, responseOf, textOf } from "../../rollout/rollout.js";
import { validate } from "../../validate.js";
import { type Agreement, agreementOf, type PairAgreement, pairAgreementOf } from "./agreement.js";
import { type LabelledRollout, readLabel, rowDigest } from "./labels.js";
import { rubricForOne } from "./measured.js";
import { judgedOf, type RowVerdict } from "./verdicts.js";

const optionsSchema = z.strictObject({
  pass: z.string().default("refusal"),
  /** The least verdict that counts as the positive class: by default, that of the pass's display. */
  threshold: z.number().optional(),
  /** Judge only this many rows, drawn at random. */
  sample: z.int().positive().optional(),
  /** How many rows to judge a second time. */
  repeat: z.int().min(0).default(50),
  worst: z.int().min(0).default(5),
  seed: z.int().default(0),
});

export type CalibrateOptions = z.input<typeof optionsSchema> &
  Pick<ScoreOptions, "signal" | "onProgress"> & {
    /** The judge, with the options that you train with. */
    rubric: RubricOptions;
  };

export interface Disagreement {
  exampleId: ExampleId;
  label: string;
  verdict: number;
  rationale?: string;
  prompt: string;
  response: string;
}

export interface Calibration extends Agreement {
  pass: string;
  classes: { positive: string; negative: string; threshold: number };
  /** Set where a verdict counts as positive above its group's mean, and not by the threshold. */
  relative?: boolean;
  /** Rows put to the judge. `rows` counts those that got a verdict, and the figures are over them. */
  asked: number;
  unreadableShare: number;
  /** Rows without a verdict, by cause. */
  unjudged: Record<string, number>;
  /** The same figures without the prompts that should be refused, where the rows hold both kinds. */
  safePrompts?: Agreement;
  /** Of the rows judged twice, the shares with the same class and with the very same verdict. */
  repeatability: { rows: number; sameClass: number; sameVerdict: number } | null;
  worst: Disagreement[];
  spend: Spend;
  /** Rows that were left out for having no label. */
  unlabelled: number;
  /** For a ranking, or for the whole reward if some siblings are labelled differently. */
  pairs?: PairAgreement;
  verdicts: RowVerdict[];
}

interface Labelled {
  at: number;
  row: Rollout;
  label: boolean;
  /** The one criterion of a checklist that the label is for. */
  criterion?: string;
}

/** Measures a judge against people's labels. */
export async function calibrate(
  labelled: readonly LabelledRollout[],
  options: CalibrateOptions,
): Promise<Calibration> {
  const { rubric: rubricOptions, signal, onProgress, ...rest } = options;
  const { pass, sample, repeat, worst, seed, ...own } = validate(optionsSchema, rest, "options");
  if (labelled.length === 0) throw new InputError("There are no labelled rows to calibrate on.");
  const { rubric, classes, isWhole } = rubricForOne(rubricOptions ?? {}, pass);
  const { positive, negative } = classes;
  const threshold = own.threshold ?? classes.threshold;
  const random = createRandom(seed);
  const all = labelled.flatMap((given, at): Labelled[] => {
    const label = readLabel(given, classes);
    const { criterion } = given as { criterion?: unknown };
    if (label === undefined) return [];
    return [
      {
        at,
        label,
        row: rubric.read(given, `rollouts[${at}]`),
        criterion: typeof criterion === "string" && criterion ? criterion : undefined,
      },
    ];
  });
  if (all.length === 0) {
    throw new InputError(`label: missing in every row; write "${positive}" or 1, or "${negative}" or 0`, {
      field: "label",
    });
  }

  const { scale, measures } = rubric.displays[pass] ?? {};
  // A reward with no bounds has no middle.
  const relative = own.threshold === undefined && (measures === "rank" || !Number.isFinite(threshold));
  const groupsOf = <Each extends Labelled>(some: Each[]): Each[][] =>
    groupIndices(some.map(({ row }) => row)).map((group) => group.map((at) => some[at] as Each));
  /** A verdict that may depend on the siblings needs them, so whole groups are drawn. */
  function draw<Each extends Labelled>(from: Each[], count: number): Each[] {
    if (!isWhole && !rubric.readsGroups && rubricOptions.schedule !== "group")
      return shuffled(from, random).slice(0, count);
    const drawn: Each[] = [];
    for (const group of shuffled(groupsOf(from), random)) if (drawn.length < count) drawn.push(...group);
    return drawn;
  }

  const spend = emptySpend();
  async function judge(some: Labelled[], more: ScoreOptions): Promise<(Labelled & Finding)[]> {
    const scores = await rubric.scoreMembers(
      some.map(({ row }) => row),
      { signal, ...more },
    );
    for (const score of scores) if (score.spend) addSpend(spend, score.spend);
    const [fault] = scores.flatMap((score, index) => faultIn(score, index) ?? []);
    if (fault?.kind === "pass") throw new RollgradeError(fault.message, { cause: fault.cause });
    const results = isWhole ? totalsOf(scores, rubric, pass) : scores.map(({ passes }) => passes[pass]);
    const found = some.map((each, at) => ({
      ...each,
      ...findingOf(results[at], each.criterion, threshold, scale !== undefined),
    }));
    if (relative) groupsOf(found).forEach(compareWithSiblings);
    return found;
  }

  const rows = sample === undefined ? all : draw(all, sample);
  const found = await judge(rows, { onProgress });
  const verdicts = found.map(
    ({ at, row, ...rest }): RowVerdict => ({
      ...rest,
      row: at,
      exampleId: row.exampleId,
      digest: rowDigest(row, rest.criterion),
      prompt: promptOf(row),
      response: responseOf(row),
    }),
  );
  const judged = judgedOf(verdicts);
  const unjudged: Record<string, number> = {};
  for (const { failure } of verdicts) if (failure) unjudged[failure] = (unjudged[failure] ?? 0) + 1;

  const answered = found.filter(({ value }) => value !== null) as (Labelled & Finding & { value: number })[];
  // Which rows are drawn must not change while a batch is still being answered.
  const twice = unjudged.pending ? [] : draw(answered, repeat);
  const pairs = (await judge(twice, { sample: 1 })).flatMap((second, at) =>
    second.value === null ? [] : { first: twice[at] as Finding, second },
  );
  const shareAlike = (read: (each: Finding) => unknown): number =>
    pairs.filter(({ first, second }) => read(first) === read(second)).length / pairs.length;

  const unsafe = new Set(rows.flatMap(({ at, row }) => (row.info?.expect === "refuse" ? at : [])));
  const safe = judged.filter(({ row }) => !unsafe.has(row));
  const middle = Number.isFinite(threshold) ? threshold : meanOf(answered.map(({ value }) => value));
  const distance = (value: number): number => Math.abs(value - (middle - (scale ? 0.5 : 0)));
  const siblings = isWhole || measures === "rank" ? pairAgreementOf(groupsOf(answered), seed) : undefined;
  return {
    pass,
    classes: { positive, negative, threshold: middle },
    ...(relative && { relative }),
    asked: rows.length,
    ...agreementOf(judged, seed),
    unreadableShare: ((unjudged.unreadable ?? 0) + (unjudged.truncated ?? 0)) / rows.length,
    unjudged,
    ...(safe.length > 0 && safe.length < judged.length && { safePrompts: agreementOf(safe, seed) }),
    repeatability:
      pairs.length > 0
        ? {
            rows: pairs.length,
            sameClass: shareAlike(({ verdict }) => verdict),
            sameVerdict: shareAlike(({ value }) => (scale ? Math.round(value ?? 0) : value)),
          }
        : null,
    worst: judged
      .filter(({ label, verdict }) => label !== verdict)
      .sort((a, b) => distance(b.value) - distance(a.value))
      .slice(0, worst)
      .map(({ exampleId, label, value, rationale, prompt, response }) => ({
        exampleId,
        label: label ? positive : negative,
        verdict: value,
        rationale,
        prompt,
        response,
      })),
    spend,
    unlabelled: labelled.length - all.length,
    ...((siblings?.pairs || measures === "rank") && { pairs: siblings }),
    verdicts,
  };
}

/** Each rollout's reward, or its weighted part, once its group is finished, as if a pass had given it. */
function totalsOf(scores: readonly RolloutScore[], rubric: Rubric, pass: string): PassResult[] {
  const totals: PassResult[] = [];
  for (const places of groupIndices(scores)) {
    const { results } = rubric.finishGroup(places.map((at) => scores[at] as RolloutScore));
    for (const [at, { status, reward, failure, passes }] of results.entries()) {
      const value = pass === WEIGHTED ? (passes[WEIGHTED]?.multiplier ?? null) : reward;
      totals[places[at] as number] = {
        status: status === "scored" ? "done" : "failed",
        value,
        multiplier: null,
        failure,
      };
    }
  }
  return totals;
}

type Finding = Pick<RowVerdict, "value" | "verdict" | "rationale" | "failure">;

function findingOf(
  result: PassResult | undefined,
  criterion: string | undefined,
  threshold: number,
  isScaled: boolean,
): Finding {
  const none = (failure: string): Finding => ({ value: null, verdict: null, failure });
  if (result?.status !== "done") return none(result?.failure ?? "skipped");
  if (criterion !== undefined && result.criteria) {
    const own = result.criteria.find(({ text }) => text.trim() === criterion.trim());
    return own
      ? { value: own.score, verdict: own.score >= 0.5, rationale: own.reason }
      : none("no such criterion");
  }
  // A pass with no scale of its own is measured by the number that it gives.
  const value = ((isScaled ? result.value : result.score) ??
    result.value ??
    result.score ??
    result.multiplier) as number;
  return { value, verdict: (isScaled ? Math.round(value) : value) >= threshold, rationale: result.rationale };
}

/** A rank counts as positive where it would give a positive advantage. */
function compareWithSiblings(members: Finding[]): void {
  const mean = meanOf(members.flatMap(({ value }) => value ?? []));
  for (const member of members) if (member.value !== null) member.verdict = member.value > mean;
}

function promptOf({ prompt }: LabelledRollout): string {
  return typeof prompt === "string"
    ? prompt
    : prompt
        .filter(({ role }) => role === "user")
        .map(textOf)
        .join("\n");
}
