import { z } from "zod";
import { defineCheck, type Finding, type GroupStepRule, skipped } from "../../reward/check-type.js";
import { passName, share } from "../../reward/options.js";
import type { PassResult, RolloutScore } from "../../reward/results.js";
import type { Subject } from "../../reward/subject.js";
import { ALLOWED, REFUSAL_EXPECTED, RULE_SETS } from "../rule-sets.js";
import { type Found, inEveryTurn, turnsOption } from "./every-turn.js";

const majoritySchema = z.strictObject({
  threshold: share.default(0.5),
  multiplier: share.default(0.1),
  /** The penalty also falls on a member whose value in that check is this or more. */
  alsoOn: z.strictObject({ check: passName, from: z.number() }).optional(),
  /** A member that one of these checks has stopped counts as having no list. */
  unlessStoppedBy: z.array(passName).optional(),
});

export const listsCheck = defineCheck({
  type: "lists",
  description: "Whether the response is free of lists, or with majority, whether most of its group is.",
  options: {
    majority: majoritySchema
      .optional()
      .describe("Penalise a list only where more than a share of the group has one."),
    turns: turnsOption,
  },
  verbatim: true,
  setup({ name, majority, turns }, { rules }) {
    const reading = { rules, turns: turns ?? RULE_SETS[rules].turns };
    const find = (subject: Subject): Found => inEveryTurn(subject, reading, (text) => text.lists());
    return { name, majority, find, honoursAllow: RULE_SETS[rules].honoursAllow };
  },
  prepare({ infoAlone: { expect, allow } }, settings) {
    if (expect === "refuse") return skipped(REFUSAL_EXPECTED);
    return settings.honoursAllow && allow?.includes("lists") ? skipped(ALLOWED) : settings;
  },
  score(subject, { find }) {
    const result = find(subject);
    return { value: Number(result.found), score: Number(!result.found), ...result };
  },
  groupRule: ({ name, majority, find }) => majority && { observe: find, ...majorityRule(name, majority) },
  display: ({ majority }) => (majority ? { finds: "list", measures: "groupShare" } : { finds: "list" }),
});

function majorityRule(
  name: string,
  options: z.output<typeof majoritySchema>,
): Pick<GroupStepRule, "apply" | "needs"> {
  const { threshold, multiplier, alsoOn, unlessStoppedBy = [] } = options;
  const takesPart = ({ passes }: RolloutScore): boolean => passes[name]?.found !== undefined;
  const isListed = ({ passes }: RolloutScore): boolean =>
    passes[name]?.found === true && !unlessStoppedBy.some((other) => isStopped(passes[other]));
  const shareOf = (group: readonly RolloutScore[]): number =>
    group.filter(isListed).length / group.filter(takesPart).length;

  function findingFor(member: RolloutScore, share: number): Finding {
    if (!takesPart(member)) return skipped(member.expect === "refuse" ? REFUSAL_EXPECTED : ALLOWED);
    if (share <= threshold) return { value: share, multiplier: 1 };
    if (isListed(member))
      return { value: share, multiplier, reason: "it has a list, as most of its group do" };
    const other = alsoOn && member.passes[alsoOn.check];
    // A check that the response itself has broken counts at its worst here too.
    if (!other || (other.code !== "own-fault" && Math.round(other.value ?? 0) < alsoOn.from))
      return { value: share, multiplier: 1 };
    return {
      value: share,
      multiplier,
      reason: "it deflects or declines, in a group whose lists are penalised",
    };
  }

  // A rollout that is already worth 0 still tips its siblings' share, by whether it is stopped.
  const needs: GroupStepRule["needs"] = (member, group) => {
    const canMatter =
      !group || (shareOf(group) > threshold && group.some((other) => isListed(other) && other.reward !== 0));
    return isListed(member) && canMatter ? unlessStoppedBy : [];
  };
  return {
    apply(members) {
      const share = shareOf(members);
      return members.map((member) => findingFor(member, share));
    },
    ...(unlessStoppedBy.length > 0 && { needs }),
  };
}

const isStopped = (pass: PassResult | undefined): boolean =>
  pass?.found ?? (pass?.status === "failed" || (pass?.value ?? 1) < 0.5);
