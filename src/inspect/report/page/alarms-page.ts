import { isWithin } from "../../watch/timeline.js";
import { findHabit } from "../../watch/tokens.js";
import type { Alarm, AlarmCode, AlarmRollout, Habit, WatchResult, WatchSeries } from "../../watch/types.js";
import type { GroupFlag, RunView } from "../page-data.js";
import { count, counted, decimal, percent, signed, stepNumber, stepsName, UNSHUFFLED } from "../wording.js";
import { lineChart, type Point } from "./charts.js";
import { type Child, fold, h, isolated, panel, tiles } from "./dom.js";
import { type Found, rolloutsByRow } from "./group-query.js";
import { promptList } from "./group-row.js";
import { habitIn, markedText } from "./marked-text.js";
import { changeOf, rolloutCard } from "./rollout-card.js";
import { groupsLink, linkTo, type Route, stepRange } from "./route.js";
import { changeNotices } from "./slice-panels.js";

const TITLES: Partial<Record<AlarmCode, string>> = {
  "siblings-alike": "Siblings are growing alike",
  "teaches-nothing": "Groups have stopped teaching",
  "length-edge": "Length is piling up at a band's edge",
  refusals: "Refusals are rising",
  "cut-offs": "More rollouts are cut off",
  unscored: "More rollouts are unscored",
  "reward-without-check": "Reward is rising, and a check is not",
};

/** The filter that shows the groups behind a series, by its id. */
const FILTER_OF = new Map<string, GroupFlag>([
  ["teaches-nothing", "teaches-nothing"],
  ["refusals", "refusal"],
  ["cut-offs", "cut-off"],
  ["unscored", "unscored"],
]);

const NAMED_ON_OVERVIEW = 3;

export const isWatched = ({ watch }: RunView): boolean => watch.points.length > 1 || watch.alarms.length > 0;

function titleOf({ code, habit, evidence }: Alarm): Child {
  if (code === "check-falls")
    return ["The check “", isolated(evidence.check?.name), "” is getting worse while the reward rises"];
  return habit ? [`The ${habit.kind} “`, isolated(habit.text), "” is spreading"] : TITLES[code];
}

/** A sentence of the watcher's, in which a model's words stand in double quotes. Each keeps its own direction. */
function quoting(sentence: string): Child {
  return sentence
    .split(/"((?:[^"\\]|\\.)*)"/)
    .map((piece, at) => (at % 2 ? ["“", isolated(piece.replace(/\\(["\\])/g, "$1")), "”"] : piece));
}

/** For the overview. */
export function alarmsNotice({ watch: { alarms } }: RunView, run: number): Child {
  if (alarms.length === 0) return undefined;
  const named = alarms.slice(0, NAMED_ON_OVERVIEW).map((alarm, at) => {
    const href = linkTo({ page: "alarms", run, alarm: at + 1 });
    return h("p", "", h("a", { href }, titleOf(alarm)), ` (${stepsName(alarm.step)})`);
  });
  const rest = alarms.length - named.length;
  const heading = h("strong", "", `This run raised ${counted(alarms.length, "alarm")}`);
  const all = h("a", { href: linkTo({ page: "alarms", run }) }, "See the alarms");
  const item = h(
    "li",
    "alarmed",
    h("div", "", heading, named, rest > 0 && h("p", "", `and ${count(rest)} more`)),
    all,
  );
  return h("ul", { class: "warnings", "aria-label": "Alarms" }, item);
}

export function alarmsPage(view: RunView, route: Route): Child {
  const { watch } = view;
  const { alarms, points, series, withoutStep, unshuffled } = watch;
  if (!isWatched(view)) return h("p", "lede", "This run has too few steps to watch.");
  const span = stepsName(points[0]?.step ?? "", points.at(-1)?.lastStep);
  const raised = alarms.length
    ? `${counted(alarms.length, "alarm")} ${alarms.length > 1 ? "were" : "was"}`
    : "No alarm was";
  const found = rolloutsByRow(view);
  const charted = new Set(alarms.flatMap((alarm) => [alarm.series, "reward"]));
  const quiet = series.filter(({ id }) => !charted.has(id));
  return [
    h("p", "lede", `${raised} raised over ${span}.`),
    withoutStep > 0 &&
      h("p", "notice", `Rows with no step are not watched. This run has ${count(withoutStep)}.`),
    changeNotices(view),
    unshuffled && h("p", "notice", UNSHUFFLED),
    alarms.map((alarm, at) => alarmPanel(alarm, watch, found, route.run, at + 1 === route.alarm)),
    quiet.length > 0 &&
      panel(
        alarms.length ? "What else was watched" : "What was watched",
        "An alarm needs a rise within the run, so a figure that is high from the first step raises none.",
        h(
          "div",
          "multiples trends",
          quiet.map((each) => seriesChart(each, watch, route.run)),
        ),
      ),
  ];
}

const formatOf = ({ unit }: Pick<WatchSeries, "unit">) =>
  unit === "share" ? percent : (value: number | null) => decimal(value);

const queryOf = ({ id, habit }: WatchSeries): Pick<Route, "only" | "show"> =>
  habit ? { only: id } : { show: FILTER_OF.get(id) };

function seriesChart(
  series: WatchSeries,
  { points, rewardChanges }: WatchResult,
  run: number,
  raisedAt?: Alarm["step"],
): HTMLElement {
  const middles = points.map(({ step, lastStep }) => (Number(step) + Number(lastStep)) / 2);
  // Steps may be names, or go back where a run was resumed. They are then drawn in the order that they came.
  const isRising = middles.every((middle, at) => middle > (middles[at - 1] ?? -Infinity));
  const places = isRising ? middles : [...points.keys()];
  const line = points.flatMap(({ step, lastStep }, at): Point[] => {
    const value = series.values[at] ?? null;
    const steps = Number.isFinite(middles[at]) ? stepRange(step, lastStep) : String(step);
    const link = groupsLink(run, { step: steps, ...(value ? queryOf(series) : {}) });
    return value === null
      ? []
      : [{ step: places[at] as number, value, label: stepsName(step, lastStep), link }];
  });
  const placeOf = (at: Alarm["step"] | undefined): number | undefined =>
    places[points.findIndex((point) => isWithin(point, at))];
  return lineChart({
    title: series.label,
    heading: quoting(series.label),
    lines: [line],
    format: formatOf(series),
    steps: [places[0] ?? 0, places.at(-1) ?? 0],
    ticks: [points[0]?.step ?? "", points.at(-1)?.lastStep ?? ""].map(stepNumber),
    top: series.unit === "score" ? 1 : undefined,
    rule: placeOf(raisedAt),
    changes: rewardChanges.flatMap(({ step }) => placeOf(step) ?? []),
  });
}

function evidenceTiles({ evidence }: Alarm, format: (value: number) => string): HTMLElement {
  const { since, groupsBefore, groupsAfter, chance, advantage, check, checks = [], reward } = evidence;
  const odds = chance < 1e-6 ? "< 1 in a million" : `≤ 1 in ${count(Math.max(1, Math.floor(1 / chance)))}`;
  const { before, after } = check ?? evidence;
  const figures: Parameters<typeof tiles> = [
    [`Before ${stepsName(since)}`, format(before), `over ${counted(groupsBefore, "group")}`],
    ["From there to the alarm", format(after), `over ${counted(groupsAfter, "group")}`],
  ];
  if (reward)
    figures.push([
      "Mean reward",
      `${decimal(reward.before)} → ${decimal(reward.after)}`,
      "over the same steps",
    ]);
  for (const payer of checks)
    figures.push([
      `Paid by ${payer.name}`,
      `${decimal(payer.with)} with it`,
      `${decimal(payer.without)} without`,
    ]);
  if (advantage)
    figures.push([
      "Advantage",
      signed(advantage.lead),
      `against siblings, in ${counted(advantage.groups, "group")}`,
    ]);
  return tiles(...figures, ["In shuffled order", odds, "would show such a change"]);
}

function alarmPanel(
  alarm: Alarm,
  watch: WatchResult,
  found: Map<number, Found>,
  run: number,
  linked: boolean,
): HTMLElement {
  const { step, message, habit, paidBy = [], rollouts } = alarm;
  const [own, reward] = [alarm.series, "reward"].map((id) => watch.series.find((series) => series.id === id));
  const payers = watch.series.filter(({ id }) => paidBy.some((name) => id === `check:${name}`));
  const charts = [own, ...payers, reward].map((series) => series && seriesChart(series, watch, run, step));
  const query = own && queryOf(own);
  return h(
    "section",
    { class: linked ? "panel alarm linked" : "panel alarm", tabindex: linked ? -1 : undefined },
    h("h2", "", titleOf(alarm), " ", h("span", "badge pays", stepsName(step))),
    h("p", "", quoting(message)),
    evidenceTiles(alarm, formatOf(own ?? { unit: "score" })),
    h("div", "multiples", charts),
    h(
      "p",
      "note",
      "The dashed line is the step at which the alarm was raised. These are some of its rollouts, each with its advantage and its reward.",
    ),
    h(
      "div",
      "rows",
      rollouts.map((rollout) => rolloutRow(rollout, found.get(rollout.row), run, habit)),
    ),
    (query?.only || query?.show) &&
      h("p", "more", h("a", { href: groupsLink(run, query) }, "See every group that has it")),
  );
}

function rolloutRow(
  named: AlarmRollout,
  found: Found | undefined,
  run: number,
  habit: Habit | undefined,
): HTMLElement {
  const { row, step, excerpt, reward, advantage } = named;
  const marks = habitIn(
    excerpt,
    habit && findHabit(excerpt, habit) ? habit : habit && { ...habit, kind: "phrase" },
  );
  const summary = [
    h("span", { class: "request excerpt", dir: "auto" }, excerpt ? markedText(excerpt, marks) : "(empty)"),
    h("span", "badges", h("span", "badge", stepsName(step))),
    h("span", { class: "shift", title: "Advantage" }, changeOf(advantage)),
    h("span", { class: "number", title: "Reward" }, decimal(reward)),
  ];
  return fold("row named", summary, () => {
    if (!found)
      return h("p", "notice", `The page has only this excerpt of row ${count(row)} of the results.`);
    const link = groupsLink(run, { rollout: row });
    return [
      promptList(found.group, found.rollout.turns),
      rolloutCard(found.rollout, { link, habit }),
      h("p", "more", h("a", { href: link }, "See it among its siblings")),
    ];
  });
}
