// Turns a reward's options into a plan, and the plan into a rubric.
import { resolve } from "node:path";
import { z } from "zod";
import type { FunctionCheck } from "./checks/kinds/function.js";
import { checksOfPasses, passOptions } from "./checks/passes.js";
import type { AnyCheckType, CheckOf, StockCheck } from "./checks/registry.js";
import { RULE_SETS } from "./checks/rule-sets.js";
import { setUpChecks, useSchema } from "./checks/set-up.js";
import { styleOptionsSchema } from "./checks/style/options.js";
import { STYLE_DISPLAYS, type StylePass, stylePreset } from "./checks/style/preset.js";
import { COHERENCY, STYLE_QUESTIONS } from "./checks/style/questions.js";
import { toJudges } from "./judge/reward-judges.js";
import type { Check as SetUpCheck } from "./reward/check.js";
import type { RewardFacts } from "./reward/check-type.js";
import { type BatchLog, createEngine } from "./reward/engine.js";
import { engineOptionsSchema } from "./reward/options.js";
import { checkDistinct, describePlan, makePlan, type Plan, refuseOption } from "./reward/plan.js";
import type { Rubric } from "./reward/rubric.js";
import type { RolloutInfo } from "./rollout/rollout.js";
import { schedulerFor } from "./threads/threaded-scheduler.js";
import { nearest, validate } from "./validate.js";

/** A check as plain data, or a function of your own. */
export type Check<Info = RolloutInfo> = StockCheck | FunctionCheck<Info>;

export const optionsSchema = z
  .strictObject({
    ...engineOptionsSchema.shape,
    /** `"none"` leaves out the style reward's checks. */
    preset: z.enum(["style", "none"]).default("style"),
    ...styleOptionsSchema.shape,
    use: useSchema.default([]),
    checks: z.array(z.unknown(), "expected a list of checks").default([]),
    ...passOptions,
    /** Names of checks to leave out. */
    drop: z.array(z.string()).default([]),
    threads: z
      .int()
      .min(0)
      .max(256)
      .optional()
      .describe(
        "The most threads that stock checks use besides the main one. By default it follows the cores.",
      ),
    log: z.string().min(1).optional().describe("A folder in which every batch is kept, as a run."),
  })
  .refine(({ budget, prices }) => budget?.cost === undefined || prices !== undefined, {
    path: ["budget", "cost"],
    message: "a budget in money needs prices: { prompt, completion }",
  });

/** `Info` is the type of your examples' columns, and `Use` that of your own check types. */
export type RubricOptions<Info = RolloutInfo, Use extends AnyCheckType = never> = Omit<
  z.input<typeof optionsSchema>,
  "use" | "checks"
> & { use?: readonly Use[]; checks?: readonly (Check<Info> | NoInfer<CheckOf<Use>>)[] };

const STYLE_OPTIONS = Object.keys(styleOptionsSchema.shape) as (keyof typeof styleOptionsSchema.shape)[];

export function createRubric<Info = RolloutInfo, Use extends AnyCheckType = never>(
  options: RubricOptions<Info, Use> & { preset?: "style" },
): Rubric<StylePass>;
export function createRubric<Info = RolloutInfo, Use extends AnyCheckType = never>(
  options: RubricOptions<Info, Use>,
): Rubric;
export function createRubric(options: object): Rubric {
  const { plan, describe, facts } = planFor(options);
  const { log, threads } = (options ?? {}) as RubricOptions;
  const batchLog = log === undefined ? undefined : lazyLog(resolve(log), describe);
  return createEngine(plan, describe, batchLog, schedulerFor(plan, facts, threads));
}

/** The code for run folders is loaded only by a rubric that keeps one. */
function lazyLog(dir: string, describe: Rubric["describe"]): BatchLog {
  const log = import("./runs/batch-log.js").then(({ createBatchLog }) => createBatchLog(dir, describe()));
  return {
    dir,
    check: async () => (await log).check(),
    append: async (rollouts, results) => (await log).append(rollouts, results),
  };
}

export function planFor(options: RubricOptions): {
  plan: Plan;
  describe: Rubric["describe"];
  facts: RewardFacts;
} {
  const given = validate(optionsSchema, options ?? {}, "options");
  const settings = { ...given, ...toJudges(given) };
  const { preset, rules, drop } = settings;
  const stray = preset === "none" && STYLE_OPTIONS.find((name) => options[name] !== undefined);
  if (stray) refuseOption(stray, 'belongs to the style preset; remove it, or remove preset: "none"');
  const style = Object.fromEntries(STYLE_OPTIONS.map((name) => [name, settings[name]]));

  const verdictTags: string[] = [];
  const reward = { rules, verdictTags };
  const parts = preset === "none" ? { passes: [], groupRules: [] } : stylePreset({ ...style, rules });
  // The preset's options are described as they were given.
  const inPreset = checksOfPasses({ ...parts, steps: [] }, reward).checks.map((check) => ({
    ...check,
    described: undefined,
  }));
  const { checks: inCode, hasPresetParts, vet } = checksOfPasses(settings, reward);
  checkDistinct("name", namesOf(inCode));
  const own = [
    ...inCode,
    ...setUpChecks(settings.checks, settings, reward, namesOf([...inPreset, ...inCode])),
  ];
  for (const { questions = [], type, settings } of own)
    verdictTags.push(
      ...new Set([...questions.map(({ tag }) => tag), ...(type.verdictTags?.(settings) ?? [])]),
    );

  const all = withReplacements(inPreset, own);
  const names = namesOf(all);
  const unknown = drop.find((name) => !names.includes(name));
  if (unknown !== undefined)
    refuseOption(
      "drop",
      `there is no pass "${unknown}"; choose from ${names.join(", ")}${nearest(unknown, names)}`,
    );
  const kept = all.filter(({ name }) => !drop.includes(name));
  if (kept.length === 0) refuseOption("preset", `"${preset}" leaves nothing to score with; add checks`);

  // The style preset's own rule for a response that was cut off lies in its coherency check.
  const hasOwnRule = (preset === "style" || hasPresetParts) && namesOf(kept).includes(COHERENCY.name);
  const usualCutOff = hasOwnRule || !RULE_SETS[rules].keepsLaws ? "score" : "least";
  const { cutOff = usualCutOff } = settings;
  const plan = makePlan({
    settings: { ...settings, cutOff },
    checks: [...kept.filter(({ rule }) => !rule), ...kept.filter(({ rule }) => rule)],
    keepsLaws: RULE_SETS[rules].keepsLaws,
    otherQuestions: STYLE_QUESTIONS.map(({ name }) => name),
    impliedDisplays: STYLE_DISPLAYS,
    vet,
  });
  const describe = (): Record<string, unknown> => {
    const description = {
      ...describePlan(plan),
      toolFormat: settings.toolFormat,
      cutOff: cutOff === usualCutOff ? undefined : cutOff,
      ...(preset === "none" ? { preset } : style),
    };
    return JSON.parse(
      JSON.stringify(description, (_, value) => (value instanceof RegExp ? String(value) : value)),
    );
  };
  return { plan, describe, facts: reward };
}

const namesOf = (checks: readonly SetUpCheck[]): string[] => checks.map(({ name }) => name);

/** A check with the name of one of the preset's takes that one's place, and is shown as that one is. */
function withReplacements(preset: readonly SetUpCheck[], own: readonly SetUpCheck[]): SetUpCheck[] {
  const checks = new Map(preset.map((check) => [check.name, check]));
  for (const check of own) {
    const replaced = checks.get(check.name);
    const { display, classicStandIn = replaced?.classicStandIn } = check;
    checks.set(check.name, { ...check, display: { ...replaced?.display, ...display }, classicStandIn });
  }
  return [...checks.values()];
}
