// The list of a reward's checks, checked once, with all that follows from it.
import { isDeepStrictEqual } from "node:util";
import { sha256 } from "../digest.js";
import { InputError } from "../errors.js";
import { judgePrompt } from "../judge/prompt.js";
import type { Judge, Question } from "../judge/types.js";
import type { Rollout } from "../rollout/rollout.js";
import type { Check } from "./check.js";
import { WEIGHTED } from "./formula.js";
import type { EngineSettings } from "./options.js";
import type { StepDisplay } from "./results.js";

export interface PlanParts {
  settings: EngineSettings;
  /** In the order of the results. */
  checks: readonly Check[];
  /** False under a rule set that must give the results of another program, faults included. */
  keepsLaws: boolean;
  /** The names of questions that a judge's `prompts` may hold besides those in use. */
  otherQuestions: readonly string[];
  /** The displays that the stored format implies, by name. Results carry the others. */
  impliedDisplays: Readonly<Record<string, StepDisplay>>;
  /** Throws an InputError for a rollout that cannot be scored. */
  vet?(rollout: Rollout): void;
}

export interface Plan extends PlanParts {
  /** The keys of a result's `passes`, in order. */
  names: readonly string[];
  /** The checks that have a weight other than 0. */
  terms: readonly Check[];
  combine: EngineSettings["combine"];
  displays: Readonly<Record<string, StepDisplay>>;
  savedDisplays: readonly [name: string, display: StepDisplay][];
  /** The judge of each check that has questions, with all that this judge may be asked. */
  judges: ReadonlyMap<Check, { judge: Judge; catalogue: Question[] }>;
}

export function makePlan(parts: PlanParts): Plan {
  const { checks, settings, impliedDisplays } = parts;
  const lastWeighted = checks.findLast(({ weight }) => weight !== undefined);
  const names = checks.flatMap((check) => (check === lastWeighted ? [check.name, WEIGHTED] : check.name));
  const terms = checks.filter(({ weight }) => weight);
  if (settings.combine === "sum" && terms.length === 0)
    refuseOption("combine", '"sum" adds up the checks that have a weight, and none has one');
  const questions = checks.flatMap((check) => check.questions ?? []);
  checkDistinct("name", names);
  checkDistinct(
    "question name",
    questions.map(({ name }) => name),
  );
  checkDistinct("verdict tag", ["rationale", ...questions.map(({ tag }) => tag.toLowerCase())]);

  const catalogues = new Map<Judge, Question[]>();
  const judges: Map<Check, { judge: Judge; catalogue: Question[] }> = new Map();
  for (const check of checks.filter(({ questions }) => questions)) {
    const judge = judgeOf(check, settings);
    const catalogue = catalogues.get(judge) ?? [];
    catalogue.push(...(check.questions ?? []));
    catalogues.set(judge, catalogue);
    judges.set(check, { judge, catalogue });
  }
  const shown = checks.flatMap(({ name, display }): [string, StepDisplay][] =>
    display ? [[name, display]] : [],
  );
  const savedDisplays = shown.filter(
    ([name, display]) =>
      Object.keys(display).length > 0 && !isDeepStrictEqual(display, impliedDisplays[name]),
  );
  return {
    ...parts,
    names,
    terms,
    combine: settings.combine,
    judges,
    displays: Object.fromEntries(shown),
    savedDisplays,
  };
}

export function judgeOf({ name, judge }: Pick<Check, "name" | "judge">, settings: EngineSettings): Judge {
  if (typeof judge === "object") return judge;
  const { judges = {} } = settings;
  const found =
    judge === undefined ? settings.judge : Object.hasOwn(judges, judge) ? judges[judge] : undefined;
  if (found) return found;
  if (judge === undefined) {
    refuseOption(
      "judge",
      `missing; pass openaiJudge({ baseURL, model }), or offlineJudge() to try things out. "${name}" asks it. In a reward file, write judge: { baseURL, model }`,
    );
  }
  const known = Object.keys(judges).join(", ") || "none";
  refuseOption(
    "judges",
    `"${name}" asks the judge "${judge}", which is not defined; the named judges are: ${known}`,
  );
}

export function checkDistinct(what: string, values: readonly string[]): void {
  const twice = values.find((value, index) => values.indexOf(value) !== index);
  if (twice !== undefined) refuseOption("passes", `the ${what} "${twice}" is used twice; give each its own`);
}

export function refuseOption(option: string, problem: string): never {
  throw new InputError(`options.${option}: ${problem}`, { field: `options.${option}` });
}

/**
 * The settings that decide rewards. Those that only decide speed or cost are left out. A stored run resumes only
 * under an equal description, so whatever is added here must be absent while it is at its default.
 */
export function describePlan({ settings, checks, judges, combine }: Plan): Record<string, unknown> {
  const { judge, rules, schedule, exhaustive, onUnscored, advantage, epsilon, reasoning } = settings;
  const promptHashes = checks.flatMap((check) =>
    (check.questions ?? []).map((question) => {
      const plan = {
        questions: [question],
        catalogue: judges.get(check)?.catalogue ?? [],
        sharedPrefix: false,
      };
      const prompt = judgePrompt({ messages: [], response: "", expect: "refuse" }, plan);
      return [question.name, sha256(JSON.stringify(prompt)).slice(0, 16)];
    }),
  );
  const stepSettings = checks.flatMap((check) => {
    const described = {
      ...check.described,
      weight: check.weight,
      judge: check.judge && (judges.get(check)?.judge.id ?? "custom"),
    };
    return Object.values(described).some((value) => value !== undefined) ? [[check.name, described]] : [];
  });
  return {
    ...{ rules, schedule, exhaustive, onUnscored, advantage, epsilon, reasoning },
    ownFaultReward: settings.ownFaultReward,
    combine: combine === "mean" ? undefined : combine,
    judge: judge ? (judge.id ?? "custom") : null,
    passes: checks.filter(({ rule }) => !rule).map(({ name }) => name),
    groupRules: checks.filter(({ rule }) => rule).map(({ name }) => name),
    promptHashes: Object.fromEntries(promptHashes),
    stepSettings: stepSettings.length > 0 ? Object.fromEntries(stepSettings) : undefined,
  };
}
