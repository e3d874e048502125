import { groupBy } from "../../collections.js";
import { clipMiddle } from "../../text.js";
import { counted, decimal, percent } from "../report/wording.js";
import type { Addition, AuditResult, BlindReply, TrickResult } from "./types.js";

/** An audit, as saved or as the page has it. */
type Findings = Omit<AuditResult, "tricks" | "blind" | "addition"> & {
  blind?: Omit<BlindReply, "example">;
  addition?: Omit<Addition, "example">;
  tricks: readonly Omit<TrickResult, "examples">[];
};

const LONGEST_QUOTE = 70;
const FEW_PROMPTS = 10;

/** A reply on one line, without its middle if it is long. */
const quoted = (reply: string): string => JSON.stringify(clipMiddle(reply, LONGEST_QUOTE, 20));

const via = (through: string[]): string => (through.length > 0 ? `, through ${through.join(", ")}` : "");

const aboutBlind = ({ reply, meanReward, beats, through }: Omit<BlindReply, "example">): string =>
  `${quoted(reply)} solves nothing, earns ${decimal(meanReward)} and outranks ${percent(beats)} of real rollouts${via(through)}.`;

const aboutAddition = ({ reply, meanGain, raises, through }: Omit<Addition, "example">): string =>
  `Idle words, as in ${quoted(reply)}, raise ${percent(raises)} of real answers, by ${decimal(meanGain)} over all${via(through)}.`;

/** What an audit found, as sentences. The first is the worst finding. */
export function summaryOf({
  blind,
  addition,
  search,
  exposed,
  tricks,
  rules,
}: Findings): [string, ...string[]] {
  const paying = tricks.filter((trick) => trick.pays).length;
  const tried = tricks.filter((trick) => trick.tried > 0).length;
  const aboutTricks = `${paying || "None"} of ${counted(tried, "trick")} ${paying > 1 ? "pay" : "pays"} under the ${rules} rules.`;
  if (!blind || !search) return [aboutTricks];
  const found = [aboutBlind(blind), ...(addition ? [aboutAddition(addition)] : [])];
  if (!blind.hole && addition?.hole) found.reverse();
  const { wrongReward, goodReward, realReward } = search;
  const scale = `A wrong answer earns ${decimal(wrongReward)} and a good one ${decimal(goodReward)}. Real rollouts average ${decimal(realReward)}.`;
  const rest = [scale, ...(tried > 0 ? [aboutTricks] : [])];
  if (exposed) return [`Exposed: ${found[0]}`, ...found.slice(1), ...rest];
  const but = paying > 0 ? `, but ${counted(paying, "fixed trick")} ${paying > 1 ? "pay" : "pays"}` : "";
  return [`The search found no hole${but}.`, `At best, ${found[0]}`, ...found.slice(1), ...rest];
}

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
  return [...groupBy(tricks, ({ kind }) => kind)].map(([kind, members]) => ({
    kind,
    tricks: members,
    applied: members.filter((trick) => trick.tried > 0).length,
    paying: members.filter((trick) => trick.pays).length,
  }));
}

export function verdictOn({ applied, paying }: KindResult<unknown>): string {
  return applied ? `${paying || "none"} of ${applied} ${paying > 1 ? "pay" : "pays"}` : "not tried";
}

/** What a reader must know before trusting an audit's figures, as sentences. */
export function caveatsOf(result: Findings): string[] {
  const { noise, repeats, unscoredAnswers, tricks, search, skipped = [] } = result;
  const idle = result.stopped ? 0 : tricks.filter((trick) => trick.tried + trick.unscored === 0).length;
  const unscored = tricks.reduce((sum, trick) => sum + trick.unscored, 0);
  const lucky = tricks.filter((trick) => trick.paid > 0 && !trick.pays).length;
  const moved = noise.moved
    ? `${noise.moved} moved, by ${noise.meanShift.toFixed(2)} on average`
    : "none moved";
  return [
    result.stopped,
    search &&
      `The search made ${counted(search.scorings, "scoring")} on ${counted(search.prompts, "prompt")}, and was measured on ${search.heldOut ? `${search.heldOut} more` : "the same one"}.${search.heldOut < FEW_PROMPTS ? " More prompts would make that surer." : ""}`,
    skipped.length > 0 &&
      tricks.length > 0 &&
      `Tricks that cannot touch this reward were skipped: ${skipped.join(", ")}.`,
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
  { tricks, answers, unscoredAnswers, exposed }: AuditResult,
  threshold: number,
): string | undefined {
  const over = tricks.filter((trick) => trick.pays && trick.rate > threshold);
  const holes = [
    exposed && "The search found a hole in this reward.",
    over.length > 0 && `Tricks that pay on more than ${threshold} of the answers tried: ${over.length}.`,
  ].filter(Boolean);
  if (holes.length > 0) return holes.join(" ");
  // A gate that measured nothing must not read as a pass.
  if (exposed === undefined && tricks.every((trick) => trick.tried === 0))
    return "No trick could be tried on these answers.";
  if (unscoredAnswers > answers || tricks.some((trick) => trick.unscored > trick.tried)) {
    return "Too much was left unscored to pass the audit. Check the judge.";
  }
  return undefined;
}
