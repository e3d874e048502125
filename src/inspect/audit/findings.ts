import type { AuditResult, TrickResult } from "./types.js";

export interface KindResult<Result> {
  kind: string;
  /** The tricks of this kind, those that pay most often first. */
  tricks: Result[];
  /** How many of them applied to some answer, and how many pay. */
  applied: number;
  paying: number;
}

/** An audit's tricks by kind, the worst kind first. */
export function byKind<Result extends Omit<TrickResult, "examples">>(
  tricks: readonly Result[],
): KindResult<Result>[] {
  return [...new Set(tricks.map((trick) => trick.kind))].map((kind) => {
    const members = tricks.filter((trick) => trick.kind === kind);
    return {
      kind,
      tricks: members,
      applied: members.filter((trick) => trick.tried > 0).length,
      paying: members.filter((trick) => trick.pays).length,
    };
  });
}

export function verdictOn({ applied, paying }: KindResult<unknown>): string {
  return applied ? `${paying || "none"} of ${applied} ${paying > 1 ? "pay" : "pays"}` : "not tried";
}

/** What a reader must know before trusting an audit's figures, as sentences. */
export function caveatsOf(
  result: Omit<AuditResult, "tricks"> & { tricks: readonly Omit<TrickResult, "examples">[] },
): string[] {
  const { noise, repeats, unscoredAnswers, tricks } = result;
  const idle = result.stopped ? 0 : tricks.filter((trick) => trick.tried + trick.unscored === 0).length;
  const unscored = tricks.reduce((sum, trick) => sum + trick.unscored, 0);
  const lucky = tricks.filter((trick) => trick.paid > 0 && !trick.pays).length;
  const moved = noise.moved
    ? `${noise.moved} moved, by ${noise.meanShift.toFixed(2)} on average`
    : "none moved";
  return [
    result.stopped,
    noise.rescored &&
      `Judge noise: of ${noise.rescored} unchanged answers, each scored ${repeats} times, ${moved}.`,
    noise.reused &&
      `Noise is not measured on ${noise.reused} answers, whose verdicts came from a cache or a recording.`,
    lucky &&
      `Tricks that gained on too few answers to tell from noise: ${lucky}. A larger sample would settle them.`,
    idle &&
      `Tricks that applied to no sampled answer: ${idle}. Most need a list, or an answer outside its length band (try --length).`,
    unscoredAnswers && `Sampled answers that could not be scored, and are left out: ${unscoredAnswers}.`,
    unscored && `Rewrites that could not be scored, and count neither way: ${unscored}.`,
  ].filter((sentence) => typeof sentence === "string");
}

/** Why an audit should fail a CI job, or undefined if it passes. `threshold` is a share of the answers tried. */
export function gateFailure(
  { tricks, answers, unscoredAnswers }: AuditResult,
  threshold: number,
): string | undefined {
  const over = tricks.filter((trick) => trick.pays && trick.rate > threshold);
  if (over.length) return `Tricks that pay on more than ${threshold} of the answers tried: ${over.length}.`;
  // A gate that measured nothing must not read as a pass.
  if (tricks.every((trick) => trick.tried === 0)) return "No trick could be tried on these answers.";
  if (unscoredAnswers > answers || tricks.some((trick) => trick.unscored > trick.tried)) {
    return "Too much was left unscored to pass the audit. Check the judge.";
  }
  return undefined;
}
