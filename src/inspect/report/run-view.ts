import { sum } from "../../collections.js";
import { Ledger } from "../../reward/ledger.js";
import type { RolloutResult } from "../../reward/results.js";
import { exampleOf, valueAt } from "../../rollout/example.js";
import { promptText } from "../../rollout/read-row.js";
import { groupKeyOf, isCutOff, stepOf, systemPromptOf } from "../../rollout/rollout.js";
import { asText } from "../../rollout/tool-calls.js";
import { type Difficulty, difficultyOf, solves } from "../../runs/difficulty.js";
import { hashOf } from "../../runs/score-file/hash-counts.js";
import { clip } from "../../text.js";
import { isWithin } from "../watch/timeline.js";
import { locate, tokenise } from "../watch/tokens.js";
import type { Alarm, WatchOptions, WatchResult, WatchSeries } from "../watch/types.js";
import { watchReadRows } from "../watch/watcher.js";
import { Extent } from "./extent.js";
import {
  type CountedGroup,
  createGroupStats,
  describeMembers,
  type GroupDescription,
  type Member,
  memberOf,
  upsetsOf,
} from "./group-stats.js";
import { type CountedLength, createLengthCharts } from "./length-charts.js";
import { isSummed, Losses } from "./losses.js";
import type { GroupView, RolloutView, RunView } from "./page-data.js";
import { PARTS } from "./parts.js";
import { RewardHistogram } from "./reward-histogram.js";
import { sizeOf, viewOfRead } from "./rollout-view.js";
import {
  factsOf,
  KIND_COLUMNS,
  labelOf,
  modelOf,
  passMeasuring,
  type ReadRow,
  type ReportRow,
  readRow,
} from "./row-facts.js";
import { type Need, type Shown, type ShownGroup, ShownGroups } from "./shown-groups.js";
import { addFacts, Breakdown, createTrend, emptySums, NO_LABEL, sliceOf } from "./slices.js";
import { warningsOf } from "./warnings.js";

export type Rows = Iterable<ReportRow> | AsyncIterable<ReportRow>;

/** How many groups with each flag a sample keeps, if the run has them. */
const KEPT_PER_FLAG = 50;
/** What an example's rollouts so far must have been, to give it each class. */
const SOLVED = { hard: [false], easy: [true], mixed: [false, true], unknown: [] };

/** What a run is broken down by, besides the columns of its examples. */
const LABELS: Record<string, (row: ReadRow) => string | undefined> = {
  model: modelOf,
  requirement: (row) => passMeasuring("words", row)?.requirement,
  style(row) {
    const [, opened] = systemPromptOf(row.prompt).split("<Response-Style>", 2);
    return (
      labelOf(row.info ?? {}, "style") ??
      (opened?.split("</Response-Style>", 1)[0]?.trim().slice(0, 400) || undefined)
    );
  },
};

interface ShownRow extends Shown {
  member: Member;
  counted: CountedGroup;
  parts: string[];
  /** By breakdown, the slice that it went into. */
  labels: Record<string, string>;
  length: CountedLength | undefined;
  view: RolloutView;
  /** The hash of its example. */
  example: number;
  group: Pick<GroupView, "exampleId" | "step" | "expect" | "reference" | "columns">;
}

/** Reads a run once, in bounded memory: statistics of every row, and the text of up to `maxRollouts`. */
export async function readRun(
  name: string,
  rows: Rows,
  { maxRollouts, check, by }: WatchOptions & { maxRollouts: number; by: string[] },
): Promise<RunView> {
  const ledger = new Ledger({ displays: {} });
  const finds = new Set<string>();
  const checks = new Map<string, RunView["checks"][number]>();
  const groupStats = createGroupStats();
  const shown = new ShownGroups(maxRollouts, needsOf);
  const columns = [...new Set([...by, ...KIND_COLUMNS])].filter((column) => !Object.hasOwn(LABELS, column));
  const breakdowns = [...columns, ...Object.keys(LABELS)].map((by) => ({ by, table: new Breakdown() }));
  const [overall, trend, lengths] = [emptySums(), createTrend(), createLengthCharts()];
  const [extent, rewards, losses] = [new Extent(), new RewardHistogram(), new Losses()];
  const difficulties = new Map<number, Difficulty | undefined>();
  const unscored = new Map<string, RunView["unscored"][number]>();
  const watcher = watchReadRows({ check });
  const alarmedRows = new Set<number>();
  let place = 0;
  let cutOff = 0;
  let hasVerdicts = false;
  let summed = false;

  const partsOf = ({ parts, length, member: { reward }, labels }: ShownRow): string[] => [
    ...parts,
    ...breakdowns.flatMap(({ by, table }) => (table.isUsed ? PARTS.label(by, labels[by] ?? NO_LABEL) : [])),
    ...(reward === undefined ? [] : [PARTS.reward(rewards.barOf(reward))]),
    ...(length ? [lengths.partOf(length)] : []),
  ];

  function keepRolloutsOf(alarms: Alarm[]): void {
    for (const { row } of alarms.flatMap(({ rollouts }) => rollouts)) alarmedRows.add(row);
  }

  function needsOf(group: ShownGroup<ShownRow>): Need[] {
    // Each half of a point has its group, since the alarms' charts may pool fewer steps than the overview's.
    const point = `step ${trend.bucketOf(2 * Number(group.members[0]?.group.step))}`;
    const alarmed = group.members.filter(({ row }) => alarmedRows.has(row));
    return [
      ...alarmed.map(({ row }) => ({ name: `row ${row}`, groups: 1, urgency: 0 })),
      ...descriptionOf(group).flags.map((flag) => ({
        name: `flag ${flag}`,
        groups: KEPT_PER_FLAG,
        urgency: 1,
      })),
      ...[point, ...new Set(group.members.flatMap(partsOf))].map((name) => ({ name, groups: 1, urgency: 2 })),
    ];
  }

  for await (const given of rows) {
    place++;
    const row = readRow(given, place);
    const facts = factsOf(row);
    const [key, step, member] = [groupKeyOf(row), stepOf(row), memberOf(row, facts)];
    ledger.addResult(row as RolloutResult);
    for (const [name, { display, status, rationale }] of Object.entries(row.passes)) {
      if (display.finds) finds.add(display.finds);
      if (facts.checks.has(name) && !checks.has(name))
        checks.set(name, { name, label: display.label, finds: display.finds });
      hasVerdicts ||= status === "done" && rationale !== undefined;
    }
    const counted = groupStats.add(key, member);
    const length = lengths.add(passMeasuring("words", row));
    const columnsOfRow = exampleOf(row);
    const labels: ShownRow["labels"] = {};
    for (const { by, table } of breakdowns) {
      const label = table.add(
        Object.hasOwn(LABELS, by) ? LABELS[by]?.(row) : labelOf(columnsOfRow, by),
        facts,
        overall,
      );
      if (label !== NO_LABEL) labels[by] = label;
    }
    addFacts(overall, facts);
    const example = hashOf(`${row.exampleId} ${promptText(row.prompt)}`);
    difficulties.set(example, difficultyOf([...SOLVED[difficulties.get(example) ?? "unknown"], solves(row)]));
    if (Number.isFinite(Number(step))) trend.add(Number(step), facts);
    const parts: string[] = [];
    if (isCutOff(row)) cutOff++;
    if (member.reward === undefined) {
      const kind = member.failedToGenerate ? "generation failed" : (row.failure ?? "error");
      const example = clip(String(row.error ?? row.reason ?? ""), 300);
      const entry = unscored.get(kind) ?? { kind, count: 0, example };
      unscored.set(kind, { ...entry, count: entry.count + 1 });
      parts.push(PARTS.unscored(kind));
    } else {
      extent.add(member.reward);
      rewards.add(member.reward);
      summed ||= isSummed(row);
      parts.push(...losses.add(row).map(PARTS.lost));
    }
    keepRolloutsOf(watcher.add(row, facts));
    const view = viewOfRead(row, place);
    const group = {
      exampleId: row.exampleId,
      step,
      expect: row.expect ?? "answer",
      reference: valueAt(columnsOfRow, "reference"),
      columns: Object.fromEntries(Object.entries(labels).filter(([by]) => columns.includes(by))),
    };
    const size = sizeOf(view) + asText(group.reference).length;
    shown.add(key, { row: place, size, member, counted, parts, labels, length, view, example, group });
  }

  const watch = watcher.result();
  keepRolloutsOf(watch.alarms);
  const habitsOf = habitFinder(watch.series);
  const stats = groupStats.finish();
  const groupsTeachingNothing = sum(Object.values(stats.teachNothing));
  const summary = { ...ledger.summary(), groups: stats.groups, groupsTeachingNothing };
  const groups = shown
    .groups()
    .map((group) =>
      groupViewOf(
        group,
        (row) => [...partsOf(row), ...habitsOf(row.view)],
        difficulties.get(group.members[0]?.example ?? 0),
      ),
    );
  const difficulty = { hard: 0, easy: 0, mixed: 0 };
  for (const each of difficulties.values()) if (each) difficulty[each]++;
  const unknown = by.filter((column) => !breakdowns.find((each) => each.by === column)?.table.isUsed);
  const totals = { ...stats, summary, finds: [...finds], cutOff, hasVerdicts, check, unknown, watch };
  return {
    name,
    summary,
    range: extent.range,
    summed,
    checks: [...checks.values()],
    finds: totals.finds,
    difficulty,
    overall: sliceOf(name, overall),
    unscored: [...unscored.values()].sort((a, b) => b.count - a.count),
    warnings: warningsOf(totals, ledger.warnings()),
    rewards: rewards.chart(),
    losses: losses.losses(),
    lengths: lengths.charts(),
    breakdowns: breakdowns.flatMap(({ by, table }) => (table.isUsed ? { by, slices: table.slices() } : [])),
    steps: trend.points(),
    flagged: stats.flagged,
    groups,
    watch: groups.flatMap(({ rollouts }) => rollouts).length === place ? recounted(watch, groups) : watch,
  };
}

/** The watcher reads a sample of the words. Where the page has every rollout, a habit's chart counts them all, as its list does. */
function recounted(watch: WatchResult, groups: GroupView[]): WatchResult {
  const series = watch.series.map((each) => {
    if (!each.habit) return each;
    const values = watch.points.map((point) => {
      const rollouts = groups.flatMap((group) => (isWithin(point, group.step) ? group.rollouts : []));
      return rollouts.length
        ? rollouts.filter(({ parts }) => parts?.includes(each.id)).length / rollouts.length
        : null;
    });
    return { ...each, values };
  });
  return { ...watch, series };
}

/** Makes the function that gives the ids of the habits that an answer has. One that was cut off has no ending. */
function habitFinder(series: WatchSeries[]): (rollout: RolloutView) => string[] {
  const habits = series.flatMap(({ id, habit }) =>
    habit ? { id, kind: habit.kind, words: tokenise(habit.text) } : [],
  );
  return ({ answer, cutOff, clipped }) => {
    const tokens = tokenise(habits.length ? answer : "");
    return habits
      .filter(({ kind }) => kind !== "ending" || !(cutOff || clipped))
      .flatMap(({ id, kind, words }) => (locate(tokens, words, kind) >= 0 ? id : []));
  };
}

/** Of the whole group, though some of its rows may be left out of the page. */
function descriptionOf({ members }: ShownGroup<ShownRow>): GroupDescription {
  const whole = (members.at(-1) as ShownRow).counted.describe();
  // The statistics count a group as two if its rows lie very far apart.
  return whole.size >= members.length ? whole : describeMembers(members.map(({ member }) => member));
}

function groupViewOf(
  shown: ShownGroup<ShownRow>,
  partsOf: (row: ShownRow) => string[],
  difficulty: Difficulty | undefined,
): GroupView {
  const { members, omitted } = shown;
  const { meanReward, flags, size } = descriptionOf(shown);
  const rewards = members.flatMap(({ member }) => member.reward ?? []);
  const upsets = upsetsOf(members.map(({ member }) => member));
  return {
    ...(members[0] as ShownRow).group,
    meanReward,
    spread: rewards.length ? Math.max(...rewards) - Math.min(...rewards) : 0,
    flags: difficulty ? [...flags, difficulty] : flags,
    rollouts: members.map((row, at) => ({ ...row.view, parts: partsOf(row), upset: upsets[at] })),
    omitted: Math.max(omitted, size - members.length),
  };
}
