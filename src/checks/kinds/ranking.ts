import { z } from "zod";
import type { Question } from "../../judge/types.js";
import { isOwnFault } from "../../judge/verdicts.js";
import { meanOf } from "../../reward/advantages.js";
import { type CheckContext, defineCheck, type Finding } from "../../reward/check-type.js";
import { distinct } from "../../reward/group-asks.js";
import { fromVerdict } from "../../reward/outcomes.js";
import type { Subject } from "../../reward/subject.js";
import { RubricText, rubricOptions } from "./rubric-text.js";

const options = {
  ...rubricOptions,
  seed: z.int().default(0).describe("Decides the members' order."),
  bothWays: z
    .boolean()
    .default(false)
    .describe("Asks again in reverse, which cancels a liking for the first or last place."),
  maxMembers: z.int().min(2).default(16).describe("The most members in one call. A larger group is split."),
};

const SCALE = { min: 0, max: 10 };
/** Stands in `asked` for a value that is made of several verdicts, so that it is never reused as one. */
const JOINED = "joined";
const TOO_LONG = {
  code: "ranking-split",
  message:
    "A ranking did not fit in the judge's context, and was asked again in smaller parts. Lower its maxMembers to save those calls.",
};

type Findings = Map<Subject, Finding>;
type Ask = (members: readonly Subject[]) => Promise<Findings>;

export const rankingCheck = defineCheck({
  type: "ranking",
  description: "A judge's grade for each member of a group, against the others.",
  options,
  verbatim: true,
  setup: (given) => ({ ...given, text: new RubricText(given) }),
  questions: [],
  display: { scale: SCALE, measures: "rank" },
  describe: ({ rubric }, own) => ({ ...own, rubric: rubric.trim() }),
  prepare({ info }, settings) {
    const { name, sees, text } = settings;
    const rubric = text.filledFrom(info);
    if (typeof rubric !== "string") return rubric;
    const scaleNote = "10 is the best that a response could be, and 0 the worst.";
    const question: Question = { name, tag: name, scale: SCALE, sees, compares: true, rubric, scaleNote };
    return { ...settings, question };
  },
  calls(subjects, { question, seed, maxMembers, bothWays }) {
    const parts = partsOf(distinct(subjects, seed).members, maxMembers);
    return parts
      .flatMap((part) => ordersOf(part, bothWays))
      .map((about) => ({ questions: [question], about }));
  },
  async scoreGroup(subjects, { question, seed, maxMembers, bothWays }, context) {
    const { members, standIns } = distinct(subjects, seed + (context.sample ?? 0));
    const findings = await rank(members, maxMembers, asker(question, bothWays, context), context);
    return scored(standIns.map((member) => findings.get(member) as Finding));
  },
});

const ordersOf = (members: readonly Subject[], bothWays: boolean): (readonly Subject[])[] =>
  bothWays && members.length > 1 ? [members, members.toReversed()] : [members];

function asker(question: Question, bothWays: boolean, context: CheckContext): Ask {
  const once: Ask = async (members) => {
    const verdicts = await context.askGroup([question], members);
    const findingAt = (at: number): Finding =>
      fromVerdict(verdicts[at]?.[question.name], question, () => ({ score: 0 }));
    return new Map(members.map((member, at) => [member, findingAt(at)]));
  };
  return async (members) => {
    const ways = await Promise.all(ordersOf(members, bothWays).map(once));
    return new Map(
      members.map((member) => [member, meanFinding(ways.map((way) => way.get(member) as Finding))]),
    );
  };
}

/** Parts of about equal size. All hold the first member or two, at a place that differs from part to part. */
function partsOf(members: readonly Subject[], most: number): Subject[][] {
  if (members.length <= most) return [[...members]];
  const shared = members.slice(0, most > 4 ? 2 : 1);
  const rest = members.slice(shared.length);
  const count = Math.ceil(rest.length / (most - shared.length));
  return Array.from({ length: count }, (_, part) => {
    const own = rest.filter((_, at) => at % count === part);
    return own.toSpliced(part % (own.length + 1), 0, ...shared);
  });
}

/** A call that is too long or is filtered is asked again without the members that are to blame, or else in smaller parts. */
async function rank(
  members: readonly Subject[],
  most: number,
  ask: Ask,
  context: CheckContext,
): Promise<Findings> {
  const parts = await Promise.all(partsOf(members, most).map(ask));
  const refused = parts.flatMap((part) => [...part].filter(([, { failure }]) => isOwnFault(failure)));
  if (members.length === 1) return joined(parts);
  if (refused.length === 0) {
    // The parts are joined through the members that they share, so one with no verdict must not take the others with it.
    const shared = parts.length > 1 ? sharedIn(parts) : [];
    const isStranded = (part: Findings): boolean =>
      [...part.values()].some(isDone) && !shared.some((member) => isDone(part.get(member)));
    const stranded = parts.length > 1 ? parts.find(isStranded) : undefined;
    if (!stranded) return joined(parts);
    const rest = members.filter((member) => !shared.includes(member));
    const failures = shared.map((member): [Subject, Finding] => [member, stranded.get(member) as Finding]);
    return new Map([...failures, ...(await rank(rest, most, ask, context))]);
  }

  const culprits: Findings = new Map();
  const sizeOf = ({ transcript }: Subject): number => JSON.stringify(transcript).length;
  const isOverflow = refused.every(([, { failure }]) => failure === "context-overflow");
  for (const suspect of [...new Map(refused).keys()].sort((a, b) => sizeOf(b) - sizeOf(a))) {
    const alone = (await ask([suspect])).get(suspect) as Finding;
    if (isOwnFault(alone.failure)) culprits.set(suspect, alone);
    else if (isOverflow) break;
  }
  const rest = members.filter((member) => !culprits.has(member));
  if (culprits.size > 0)
    return new Map([...culprits, ...(rest.length > 0 ? await rank(rest, most, ask, context) : [])]);
  const size = Math.min(most, members.length);
  // No member is to blame, and the parts can be no smaller. None can then be placed, and none is charged.
  if (size <= 2) {
    const reason = `No two members fit in one call. ${refused[0]?.[1].reason}`;
    return new Map(members.map((member) => [member, { status: "failed", failure: "rejected", reason }]));
  }
  if (isOverflow) context.warn(TOO_LONG);
  return rank(members, Math.ceil(size / 2), ask, context);
}

const isDone = (finding: Finding | undefined): boolean => finding?.status === "done";

const sharedIn = (parts: readonly Findings[]): Subject[] =>
  [...(parts[0]?.keys() ?? [])].filter((member) => parts.every((part) => part.has(member)));

/** Shifts each part's values, so that the members that all parts share have the same mean in each. */
function joined(parts: readonly Findings[]): Findings {
  if (parts.length === 1) return parts[0] as Findings;
  const shared = sharedIn(parts);
  const overall = new Map(
    shared.map((member) => {
      const read = parts.filter((part) => isDone(part.get(member)));
      return [
        member,
        meanFinding((read.length > 0 ? read : parts).map((part) => part.get(member) as Finding)),
      ];
    }),
  );

  const all: Findings = new Map();
  for (const part of parts) {
    const anchors = shared.filter((member) => isDone(part.get(member)));
    const levelIn = (findings: Findings): number =>
      meanOf(anchors.map((member) => findings.get(member)?.value as number));
    const shift = levelIn(overall) - levelIn(part);
    for (const [member, finding] of part) {
      if (finding.status !== "done") all.set(member, finding);
      else all.set(member, { ...finding, value: (finding.value as number) + shift, asked: JOINED });
    }
  }
  return new Map([...all, ...overall]);
}

function meanFinding(findings: readonly Finding[]): Finding {
  const first = findings.find(({ status }) => status !== "done") ?? (findings[0] as Finding);
  if (first.status !== "done" || findings.length === 1) return first;
  const votes = findings.map(({ value }) => value as number);
  const rationale = [...new Set(findings.flatMap((each) => each.rationale ?? []))].join("\n\n");
  return { ...first, value: meanOf(votes), votes, asked: JOINED, ...(rationale && { rationale }) };
}

/** A shift can take a value off the scale, which is then stretched to hold it, so that the order stays. */
function scored(findings: readonly Finding[]): Finding[] {
  const values = findings.flatMap(({ status, value }) => (status === "done" ? (value as number) : []));
  const [low, high] = [Math.min(SCALE.min, ...values), Math.max(SCALE.max, ...values)];
  // Means and shifts must not part members that were given the same number.
  const placeOf = (value: number): number => Math.round(((value - low) / (high - low)) * 1e9) / 1e9;
  return findings.map((finding) =>
    finding.status === "done" ? { ...finding, score: placeOf(finding.value as number) } : finding,
  );
}
