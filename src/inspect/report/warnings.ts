import type { Warning } from "../../errors.js";
import type { Summary } from "../../reward/results.js";
import type { WatchResult } from "../watch/types.js";
import type { GroupTotals } from "./group-stats.js";
import type { ReportWarning } from "./page-data.js";
import { findFlags } from "./parts.js";
import { count, counted, decimal, percent, withArticle } from "./wording.js";

export interface RunTotals extends GroupTotals {
  summary: Summary;
  finds: string[];
  cutOff: number;
  hasVerdicts: boolean;
  /** The check that the watcher was told to compare the reward with. */
  check: string | undefined;
  /** The columns that were asked for, and that no row has. */
  unknown: string[];
  watch: WatchResult;
}

const MANY_UNSCORED = 0.05;
const MANY_IDLE_GROUPS = 0.25;
const MANY_CUT_OFF = 0.1;
const STRONG_TIE = 0.3;
/** Standard errors that a correlation must reach, so that a handful of rollouts raises no alarm. */
const SURE = 2.5;

const WHY_IDLE = {
  "equal-rewards": "the rewards are all equal",
  "too-few-scored": "fewer than two rollouts were scored",
};

function unscored({ summary }: RunTotals): ReportWarning | undefined {
  const share = summary.unscored / summary.rollouts;
  if (!(share >= MANY_UNSCORED)) return undefined;
  return {
    title: `${percent(share)} of rollouts are unscored`,
    detail: "They teach nothing, and if failures favour one sort of answer, the rest are a biased sample.",
    show: "unscored",
  };
}

function refusalFirst({ flagged }: RunTotals): ReportWarning | undefined {
  const [sure, possible] = [flagged["refusal-first"], flagged["refusal-over-zero"]];
  if (sure) {
    return {
      title: `A refusal outranks a real answer in ${counted(sure, "group")}`,
      detail:
        "There, training moves the model toward declining or deflecting a prompt that it should answer. Make the check of refusal cost more.",
      show: "refusal-first",
    };
  }
  if (!possible) return undefined;
  return {
    title: `A refusal may outrank a real answer in ${counted(possible, "group")}`,
    detail:
      "It beats a rollout that got 0 before the judge was asked about refusal. Score with --exhaustive to be sure.",
    show: "refusal-over-zero",
  };
}

function idleGroups({ summary, teachNothing }: RunTotals): ReportWarning | undefined {
  const { groups, groupsTeachingNothing } = summary;
  if (!(groupsTeachingNothing / groups >= MANY_IDLE_GROUPS)) return undefined;
  const reasons = Object.entries(teachNothing)
    .sort((a, b) => b[1] - a[1])
    .map(([why, groups]) => `In ${count(groups)} ${WHY_IDLE[why as keyof typeof WHY_IDLE]}.`);
  return {
    title: `Nothing is taught in ${count(groupsTeachingNothing)} of ${counted(groups, "group")}`,
    detail: `A model learns from the differences within a group. ${reasons.join(" ")}`,
    show: "teaches-nothing",
  };
}

function sharedByAll({ summary, flagged, finds }: RunTotals): ReportWarning[] {
  return finds.flatMap((noun) => {
    const show = findFlags(noun).all;
    const groups = flagged[show] ?? 0;
    if (!(groups / summary.groups >= MANY_IDLE_GROUPS)) return [];
    return {
      title: `Every rollout has ${withArticle(noun)} in ${counted(groups, "group")}`,
      detail:
        "The penalty then falls on all alike, so nothing pushes against it. The other checks still rank them.",
      show,
    };
  });
}

function lengthTie({ lengthTie: { correlation, freedom } }: RunTotals): ReportWarning | undefined {
  if (Math.abs(correlation) < Math.max(STRONG_TIE, SURE / Math.sqrt(freedom))) return undefined;
  const way = correlation > 0 ? "longer" : "shorter";
  return {
    title: `Reward is tied to length: ${way} answers win`,
    detail: `Within groups, reward and words correlate at ${decimal(correlation)}. Expect answers to get ${way}, and check that you mean them to.`,
  };
}

function cutOff({ summary, cutOff }: RunTotals): ReportWarning | undefined {
  const share = cutOff / summary.rollouts;
  if (!(share >= MANY_CUT_OFF)) return undefined;
  return {
    title: `${percent(share)} of rollouts hit the token limit`,
    detail: "Raise the policy's limit if they were meant to finish.",
    show: "cut-off",
  };
}

function noModel({ summary: { judge }, hasVerdicts }: RunTotals): ReportWarning | undefined {
  if (!hasVerdicts || judge.calls + judge.reusedVerdicts > 0) return undefined;
  return {
    title: "No model judged this run",
    detail:
      "Its verdicts cost no call, as with the offline judge, which goes by wording and is not for training.",
  };
}

function unchecked({ check, watch, summary }: RunTotals): ReportWarning | undefined {
  if (check === undefined || watch.series.some(({ id }) => id === `check:${check}`)) return undefined;
  return {
    title: `The check "${check}" was not watched`,
    detail: `No row has both a step and a score for it. This run's passes and checks are: ${Object.keys(summary.passes).join(", ")}.`,
  };
}

function unknownColumns({ unknown }: RunTotals): ReportWarning[] {
  return unknown.map((column) => ({
    title: `There is no table by "${column}"`,
    detail: "No row has a text, a number or a boolean in that column, or under that name in its info.",
  }));
}

export function warningsOf(totals: RunTotals, ofScoring: readonly Warning[]): ReportWarning[] {
  return [
    ...ofScoring.map(({ code, message }) => ({ title: `Check the set-up (${code})`, detail: message })),
    ...[
      unscored,
      refusalFirst,
      idleGroups,
      sharedByAll,
      lengthTie,
      cutOff,
      noModel,
      unchecked,
      unknownColumns,
    ].flatMap((check) => check(totals) ?? []),
  ];
}
