import { escapeRegExp } from "../../../detect/scan.js";
import type { GroupFlag, GroupView, PassView, RolloutView, RunView } from "../page-data.js";
import { findFlags, PARTS } from "../parts.js";
import { capitalised, withArticle } from "../wording.js";
import { type Child, isolated, spoken } from "./dom.js";
import { rewardBins, wordBins } from "./histograms.js";
import type { Route } from "./route.js";

const FILTERS: Record<GroupFlag, string> = {
  "refusal-first": "Refusal above an answer",
  "refusal-over-zero": "Refusal above a zero",
  "teaches-nothing": "Teaches nothing",
  hard: "Too hard: none solves it",
  easy: "Too easy: all solve it",
  mixed: "Some solve it",
  refusal: "Has a refusal",
  unscored: "Has unscored",
  "own-fault": "Made a check fail",
  "off-length": "Outside the band",
  "cut-off": "Cut off",
};

export function filtersOf({ finds }: RunView): Map<GroupFlag, string> {
  const found = finds.flatMap((noun): [string, string][] => {
    const { some, penalty, all } = findFlags(noun);
    return [
      [some, `Has ${withArticle(noun)}`],
      [penalty, `${capitalised(noun)} penalty`],
      [all, `All have ${withArticle(noun)}`],
    ];
  });
  return new Map([...Object.entries(FILTERS), ...found]);
}

const LAST = Number.MAX_VALUE;

export const SORTS = new Map<string, { label: string; key(group: GroupView): number }>([
  ["", { label: "File order", key: () => 0 }],
  ["lowest", { label: "Lowest reward", key: ({ meanReward }) => meanReward ?? LAST }],
  [
    "highest",
    { label: "Highest reward", key: ({ meanReward }) => (meanReward === null ? LAST : -meanReward) },
  ],
  ["spread", { label: "Widest spread", key: ({ spread }) => -spread }],
  ["latest", { label: "Latest first", key: ({ rollouts }) => -(rollouts[0]?.row ?? 0) }],
]);

interface Part {
  title: Child;
  /** Its size in the whole run, if that was counted. */
  rollouts?: number;
}

/** Every part of a run that a bar, a row or an alarm leads to. */
export function partsOf(run: RunView): Map<string, Part> {
  const parts = new Map<string, Part>();
  const add = (part: string, rollouts: number, ...title: Child[]): unknown =>
    parts.set(part, { title, rollouts });
  for (const { part, rollouts, range } of rewardBins(run.rewards)) add(part, rollouts, range);
  for (const chart of run.lengths) {
    for (const { part, rollouts, range } of wordBins(chart))
      add(part, rollouts, range, " under ", isolated(chart.requirement));
  }
  for (const { pass, label, rollouts } of run.losses) {
    add(PARTS.lost(pass), rollouts, "Lost reward at ", isolated(label ?? spoken(pass)));
  }
  for (const { kind, count } of run.unscored) add(PARTS.unscored(kind), count, `Unscored (${spoken(kind)})`);
  for (const { by, slices } of run.breakdowns) {
    for (const { label, rollouts } of slices)
      add(PARTS.label(by, label), rollouts, `${capitalised(by)} `, isolated(label));
  }
  for (const { id, habit } of run.watch.series) {
    if (habit) parts.set(id, { title: [`The ${habit.kind} “`, isolated(habit.text), "”"] });
  }
  return parts;
}

/** The first and the last of the numbered steps that `step` names, if it names any. */
export function stepsIn(step = ""): [number, number] | undefined {
  const ends = step.split("..").map((end) => (end.trim() ? Number(end) : Number.NaN));
  return ends.length <= 2 && ends.every(Number.isFinite) ? [Math.min(...ends), Math.max(...ends)] : undefined;
}

/** The route without any value that means nothing for this run, so that its control shows the default. */
export function understood(route: Route, run: RunView): Route {
  const { show = "", sort = "", only = "", step } = route;
  const isStep = stepsIn(step) ? run.steps.length > 0 : run.groups.some((group) => group.step === step);
  return {
    ...route,
    show: filtersOf(run).has(show) ? show : undefined,
    sort: SORTS.has(sort) ? sort : undefined,
    only: partsOf(run).has(only) ? only : undefined,
    step: isStep ? step : undefined,
  };
}

export const isSelected = ({ parts }: RolloutView, { only }: Route): boolean =>
  Boolean(only && parts?.includes(only));

/** A page shows a run of white space as it likes, so any such run matches any other. */
export function patternOf(search = ""): RegExp | undefined {
  const words = search.trim().split(/\s+/).map(escapeRegExp);
  return search.trim() ? new RegExp(words.join("\\s+"), "i") : undefined;
}

/** What a pass wrote about a rollout. */
export const evidenceTexts = ({ reason, rationale, excerpt, raw, criteria = [] }: PassView) => [
  reason,
  rationale,
  excerpt,
  raw,
  ...criteria.flatMap((criterion) => [criterion.text, criterion.reason]),
];

export function mentions(
  { answer, reasoning, model, reason, turns, before = [], after = [], passes }: RolloutView,
  pattern: RegExp,
): boolean {
  const texts = [
    answer,
    reasoning,
    model,
    reason,
    ...[...turns, ...before, ...after].flatMap(({ text, tool }) => [text, tool]),
    ...passes.flatMap(evidenceTexts),
  ];
  return texts.some((text) => text !== undefined && pattern.test(text));
}

export const referenceOf = ({ reference }: GroupView): string | undefined =>
  typeof reference === "string" ? reference : JSON.stringify(reference);

export function queryGroups(groups: GroupView[], route: Route): GroupView[] {
  const { search, show, step, only, sort = "" } = route;
  const [pattern, range] = [patternOf(search), stepsIn(step)];
  const key = SORTS.get(sort)?.key ?? (() => 0);
  const isAtStep = (at: GroupView["step"]): boolean =>
    range ? range[0] <= Number(at) && Number(at) <= range[1] : at === step;
  return groups
    .filter(({ flags }) => !show || flags.includes(show))
    .filter((group) => !step || isAtStep(group.step))
    .filter(({ rollouts }) => !only || rollouts.some((rollout) => isSelected(rollout, route)))
    .filter(
      (group) =>
        !pattern ||
        pattern.test(String(group.exampleId)) ||
        pattern.test(referenceOf(group) ?? "") ||
        group.rollouts.some((rollout) => mentions(rollout, pattern)),
    )
    .sort((a, b) => key(a) - key(b));
}

export interface Found {
  group: GroupView;
  rollout: RolloutView;
}

export function rolloutsByRow({ groups }: RunView): Map<number, Found> {
  return new Map(
    groups.flatMap((group) => group.rollouts.map((rollout) => [rollout.row, { group, rollout }])),
  );
}
