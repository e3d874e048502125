import { valuesOf } from "../judge/verdict-format.js";
import type { Draft } from "./draft.js";
import type { RubricSettings } from "./options.js";
import type { JudgePass } from "./types.js";

/** The judge calls that go out together; each call puts the questions of one or more passes. */
export type Round = JudgePass[][];

/**
 * Yields the rounds of calls for one rollout. It reads the draft afresh after each round,
 * so a verdict that settles the reward spares the calls after it.
 */
export function* roundsOf(
  draft: Draft,
  needed: readonly string[],
  settings: RubricSettings,
): Generator<Round> {
  const { schedule, exhaustive } = settings;
  const has = (multiplier: 0 | null): boolean =>
    Object.values(draft.passes).some((pass) => pass.multiplier === multiplier);
  const canZero = (pass: JudgePass): boolean =>
    pass.canZero ?? valuesOf(pass.question).some((value) => pass.effect(value, draft.subject) === 0);
  // After a failure only a 0 can still make the reward known.
  const matters = (pass: JudgePass): boolean =>
    exhaustive || needed.includes(pass.name) || (!has(0) && (!has(null) || canZero(pass)));

  const gates = schedule === "thrifty" && !exhaustive ? draft.open.filter(canZero) : [];
  for (const gate of gates) if (matters(gate)) yield [[gate]];

  const rest = draft.open.filter((pass) => !gates.includes(pass) && matters(pass));
  if (rest.length > 0) yield schedule === "combined" ? [rest] : rest.map((pass) => [pass]);
}
