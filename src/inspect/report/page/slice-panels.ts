import { placeIn } from "../extent.js";
import type { RunView, Slice } from "../page-data.js";
import { PARTS } from "../parts.js";
import { count, decimal, percent, stepsName, withArticle } from "../wording.js";
import { lineChart, type Point } from "./charts.js";
import { type Child, fold, h, isolated, meter, panel, table } from "./dom.js";
import { groupsLink, stepRange } from "./route.js";

export interface Measure {
  title: string;
  /** Its chart is drawn whatever its values, and reaches at least 1. */
  isScore?: boolean;
  read(slice: Slice): number | null;
  format(value: number | null): string;
  /** The filter that shows the groups with it. */
  show?: string;
}

/** What is followed over steps and compared between slices: the reward first, then each check, then what they count and find. */
export function measuresOf(runs: RunView[]): Measure[] {
  const nouns = new Set(runs.flatMap(({ overall }) => Object.keys(overall.shares)));
  // A check that gives 1 for what it finds has that share as its mean.
  const isOwnFigure = (noun: string): boolean =>
    runs.some(
      ({ checks, overall }) =>
        !checks.some(({ name, finds }) => finds === noun && overall.checks[name] === overall.shares[noun]),
    );
  const shares = [...nouns].filter(isOwnFigure).map(
    (noun): Measure => ({
      title: `With ${withArticle(noun)}`,
      read: ({ shares }) => shares[noun] ?? null,
      format: percent,
      show: noun,
    }),
  );
  const counts: Measure[] = [
    { title: "Mean words", read: ({ words }) => words, format: count },
    ...shares,
    { title: "Refusing", read: ({ refusing }) => refusing, format: percent, show: "refusal" },
    { title: "Unscored", read: ({ unscored }) => unscored, format: percent, show: "unscored" },
  ];
  const score = (title: string, read: Measure["read"]): Measure => ({
    title,
    read,
    format: (value) => decimal(value),
    isScore: true,
  });
  const labels = new Map(runs.flatMap(({ checks }) => checks.map(({ name, label }) => [name, label])));
  return [
    score("Mean reward", ({ reward }) => reward),
    ...[...labels].map(([name, label]) =>
      score(`Check ${label ?? name}`, ({ checks }) =>
        Object.hasOwn(checks, name) ? (checks[name] as number) : null,
      ),
    ),
    ...counts.filter(({ read }) => runs.some(({ overall }) => read(overall) !== null)),
  ];
}

/** `shown` are runs with their places among the report's. */
export function trendPanel(shown: [run: RunView, place: number][]): Child {
  const runs = shown.map(([run]) => run);
  if (!runs.some(({ steps }) => steps.length > 1)) return undefined;
  const steps = runs.flatMap((run) => run.steps.flatMap(({ step, lastStep }) => [step, lastStep]));
  const changes = runs.flatMap(({ watch }) => watch.rewardChanges.map(({ step }) => Number(step)));
  const figures = measuresOf(runs).map(({ title, read, format, isScore }) => {
    const lines = shown.map(([run, place]) =>
      run.steps.flatMap((slice): Point[] => {
        const [value, link] = [
          read(slice),
          groupsLink(place, { step: stepRange(slice.step, slice.lastStep) }),
        ];
        const label = runs.length > 1 ? `${run.name}, ${slice.label}` : slice.label;
        return value === null ? [] : [{ step: (slice.step + slice.lastStep) / 2, value, label, link }];
      }),
    );
    return (
      (isScore || lines.flat().some(({ value }) => value > 0)) &&
      lineChart({
        title,
        lines,
        format,
        steps: [Math.min(...steps), Math.max(...steps)],
        top: isScore ? 1 : undefined,
        changes: changes.filter(Number.isFinite),
      })
    );
  });
  const legend = runs.length > 1 && runs.map(({ name }, run) => h("span", `key run-${run}`, isolated(name)));
  return panel(
    "Over steps",
    [legend, "Each point leads to its groups."],
    runs.map(changeNotices),
    h("div", "multiples trends", figures),
  );
}

export function changeNotices({ watch }: RunView): Child {
  return watch.rewardChanges.map(({ step, change }) =>
    h(
      "p",
      "notice",
      `The reward changed at ${stepsName(step)}, marked by a dotted line: `,
      isolated(change),
      ".",
    ),
  );
}

const SHOWN = 12;

export const sliceName = (label: string, href?: string): HTMLElement =>
  h(href ? "a" : "span", { class: "clamped", title: label, href }, isolated(label));

export function breakdownPanel(
  { by, slices }: RunView["breakdowns"][number],
  run: RunView,
  place: number,
): Child {
  // A figure that is the same on every line would only widen the table.
  const measures = measuresOf([run])
    .slice(1)
    .filter(({ read, format }) => new Set(slices.map((slice) => format(read(slice)))).size > 1);
  const columns = [by, "Mean reward", "Rollouts", ...measures.map(({ title }) => title)];
  const cellsOf = (slice: Slice): Child[] => [
    sliceName(slice.label, groupsLink(place, { only: PARTS.label(by, slice.label) })),
    h(
      "span",
      "metered",
      meter(slice.reward === null ? null : placeIn(run.range, slice.reward)),
      decimal(slice.reward),
    ),
    count(slice.rollouts),
    ...measures.map(({ read, format }) => format(read(slice))),
  ];
  // A table of one line would only repeat the figures at the top.
  if (slices.length < 2) return undefined;
  const tableOf = (some: Slice[]): HTMLElement => table(`By ${by}`, columns, some.map(cellsOf));
  const rest = slices.slice(SHOWN);
  return panel(
    `By ${by}`,
    "A share is of the rollouts that were checked for it.",
    tableOf(slices.slice(0, SHOWN)),
    rest.length > 0 && fold("aside", `${count(rest.length)} more, with lower rewards`, () => tableOf(rest)),
  );
}
