import type { RubricOptions } from "../../create-rubric.js";
import { createRubric, planFor } from "../../create-rubric.js";
import type { Judge } from "../../judge/types.js";
import { type Check, readsWholeGroup } from "../../reward/check.js";
import { createEngine } from "../../reward/engine.js";
import { WEIGHTED } from "../../reward/formula.js";
import { refuseOption } from "../../reward/plan.js";
import type { Rubric } from "../../reward/rubric.js";
import { nearest } from "../../validate.js";
import type { Classes } from "./labels.js";
import { classesOf } from "./labels.js";

/** In place of a pass, this measures the whole reward. */
const REWARD = "reward";

interface Measured {
  rubric: Rubric;
  classes: Classes;
  /** It is the reward or its weighted part, and no one check. */
  isWhole?: boolean;
}

/** A rubric that pays for one check only, yet words its question exactly as the full rubric would. */
export function rubricForOne(options: RubricOptions, pass: string): Measured {
  // The preset has a pass that is off unless it is asked for.
  const { plan, describe } = planFor(
    pass === "correctness" && options.preset !== "none"
      ? { ...options, correctness: options.correctness || true }
      : options,
  );
  const candidates = plan.checks.filter(({ rule }) => !rule);
  const step = candidates.find(({ name }) => name === pass);
  const wholes = [REWARD, ...(plan.terms.length > 0 ? [WEIGHTED] : [])];
  if (!step && wholes.includes(pass)) {
    const rubric = createRubric({ ...options, exhaustive: options.exhaustive || pass === WEIGHTED });
    const threshold = pass === WEIGHTED ? 0.5 : (rubric.range.min + rubric.range.max) / 2;
    return { rubric, classes: { ...classesOf(), threshold }, isWhole: true };
  }
  const names = [...candidates.map(({ name }) => name), ...wholes];
  if (plan.names.includes(pass) && !step)
    refuseOption(
      "pass",
      `"${pass}" is a rule on whole groups, and has no verdict to measure; choose from ${names.join(", ")}`,
    );
  if (!step)
    refuseOption(
      "pass",
      `there is no pass "${pass}"; choose from ${names.join(", ")}${nearest(pass, names)}`,
    );
  const judgeOf = (each: Check): Judge | undefined =>
    each.questions && !readsWholeGroup(each) ? plan.judges.get(each)?.judge : undefined;
  const sharesItsCall = (other: Check): boolean =>
    ["combined", "group"].includes(plan.settings.schedule) &&
    judgeOf(step) !== undefined &&
    judgeOf(other) === judgeOf(step);
  const steps = candidates.filter((other) => other === step || sharesItsCall(other));
  const only = {
    checks: steps,
    names: steps.map(({ name }) => name),
    terms: [],
    savedDisplays: [],
    combine: "mean" as const,
  };
  const rubric = createEngine(
    { ...plan, ...only, settings: { ...plan.settings, exhaustive: true } },
    describe,
  );
  return { rubric, classes: classesOf(plan.displays[pass]) };
}
