// Says which of a rollout's open checks can still change a reward, and in which order they should run.
import { type Check, makesCalls, readsWholeGroup } from "./check.js";
import { isOwnFault } from "./combiner/own-faults.js";
import { isUnknown, totalOf } from "./formula.js";
import type { Plan } from "./plan.js";
import type { PassResult } from "./results.js";
import type { Worksheet } from "./worksheet.js";

/**
 * Yields the rollout's own checks in rounds that run together. It looks afresh after each round, so a result that
 * settles the reward spares the checks after it. `needed` names those that a group rule reads in any case.
 */
export function* roundsOf(sheet: Worksheet, plan: Plan, needed: readonly string[] = []): Generator<Check[]> {
  const { schedule, exhaustive } = plan.settings;
  const matters = (check: Check): boolean => {
    if (exhaustive) return true;
    if (isWaiting(sheet)) return false;
    // A number with no bounds places the siblings too.
    if (needed.includes(check.name) || check.scale === "any") return true;
    if (isStuck(sheet, plan)) return false;
    // Without the laws, only a 0 can still give a reward to a rollout that has a failure.
    if (!plan.keepsLaws && check.weight === undefined && !zeroing.includes(check) && hasFailure(sheet))
      return false;
    return !(check.weight === 0 ? isStopped(sheet, plan) : isSettled(sheet, plan));
  };

  const own = [...sheet.open].filter((check) => !readsWholeGroup(check));
  const zeroing = own.filter((check) => check.weight === undefined && canZero(check, sheet));
  const free = zeroing.filter((check) => !makesCalls(check));
  const gates = exhaustive ? [] : schedule === "thrifty" ? [...free, ...zeroing.filter(makesCalls)] : free;
  for (const gate of gates) if (matters(gate)) yield [gate];
  const rest = own.filter((check) => !gates.includes(check) && matters(check));
  if (rest.length > 0) yield rest;
}

/** Whether no open check can change the reward. */
export function isSettled(sheet: Worksheet, plan: Plan): boolean {
  if (isStopped(sheet, plan)) return true;
  const { passes } = sheet;
  const hasTermsKnown = plan.terms.every(
    (term) => !term.rule && !sheet.open.has(term) && term.scale !== "any",
  );
  if (plan.terms.length === 0 || !hasTermsKnown) return false;
  return (
    totalOf(plan, passes, "most").reward === totalOf(plan, passes, "floor").reward && hasTerm(sheet, plan)
  );
}

const hasFailure = ({ passes }: Worksheet): boolean =>
  Object.values(passes).some(({ status }) => status === "failed");

const hasTerm = ({ passes }: Worksheet, { terms }: Plan): boolean =>
  terms.some(({ name }) => passes[name]?.status === "done");

/** Whether the response is unfinished, the example lacks an input, or a factor is 0. */
function isStopped({ unfinished, passes }: Worksheet, { checks, keepsLaws }: Plan): boolean {
  return (
    unfinished !== undefined ||
    checks.some((check) => {
      const { name, weight, floor, scale } = check;
      const pass = passes[name] as PassResult;
      const { multiplier, failure, range } = pass;
      if (failure === "missing-input") return true;
      const isCharged = keepsLaws && multiplier === null && isOwnFault(check, pass);
      return (
        (multiplier === 0 && scale !== "any") || (isCharged && weight === undefined && !floor && !range?.min)
      );
    })
  );
}

/** A verdict is still to come from a batch, and may yet spare other calls. */
export function isWaiting({ passes }: Worksheet): boolean {
  for (const name in passes) if (passes[name]?.failure === "pending") return true;
  return false;
}

/** Whether it has met a failure that further calls would only meet again, or that stops the batch. */
function isStuck({ passes }: Worksheet, { checks }: Plan): boolean {
  return checks.some(({ name, weight }) => {
    const pass = passes[name] as PassResult;
    return pass.failure === "threw" || (weight !== 0 && isUnknown(pass) && pass.failure === "budget");
  });
}

function canZero(check: Check, sheet: Worksheet): boolean {
  try {
    return check.canZero(sheet.subjectFor(check), sheet.preparedFor(check));
  } catch {
    // If it throws when it is run too, that is reported.
    return true;
  }
}
