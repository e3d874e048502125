import { causeOf } from "../compare.js";
import type { Comparison, Mover, RolloutView, RunView } from "../page-data.js";
import { findFlags, PARTS } from "../parts.js";
import { count, counted, decimal, percent, signed, small } from "../wording.js";
import { type Child, fold, h, isolated, panel, spoken, table, tiles } from "./dom.js";
import { rolloutsByRow } from "./group-query.js";
import { alignIds, promptList, rowStart, stepBadge } from "./group-row.js";
import { sampleNotice } from "./groups-page.js";
import { rewardChart } from "./histograms.js";
import { warningList } from "./overview-page.js";
import { changeOf, labelOf, rolloutCard } from "./rollout-card.js";
import { groupsLink } from "./route.js";
import { measuresOf, sliceName, trendPanel } from "./slice-panels.js";

type Figure = [
  name: Child,
  read: (run: RunView) => number | null | undefined,
  format: (value: number | null) => string,
  /** Which groups lie behind it. */
  query?: Parameters<typeof groupsLink>[1],
];

const SHOWN_SLICES = 12;
const asReward = (value: number | null): string => decimal(value);

function changeTable(
  label: string,
  runs: [RunView, RunView],
  figures: Figure[],
  judged = false,
): HTMLElement {
  const rows = figures.map(([name, read, format, query]) => {
    const [before = null, after = null] = runs.map(read);
    const change =
      before === null || after === null ? h("span", "note", "–") : changeOf(after - before, format);
    const cells = [before, after].map((value, run) => {
      const isEmpty = value === null || (value === 0 && !judged);
      return query && !isEmpty ? h("a", { href: groupsLink(run, query) }, format(value)) : format(value);
    });
    return [name, ...cells, judged ? change : change.textContent];
  });
  return table(label, [label, ...runs.map(({ name }) => name), "Change"], rows);
}

function breakdownChanges(runs: [RunView, RunView], by: string): Child {
  const slicesOf = (run: RunView) => run.breakdowns.find((breakdown) => breakdown.by === by)?.slices ?? [];
  const rewardOf = (run: RunView, label: string) =>
    slicesOf(run).find((slice) => slice.label === label)?.reward;
  const moved = slicesOf(runs[0])
    .map(({ label, reward }) => ({
      label,
      size: Math.abs((rewardOf(runs[1], label) ?? Number.NaN) - (reward ?? Number.NaN)),
    }))
    .filter(({ size }) => !Number.isNaN(size))
    .sort((a, b) => b.size - a.size);
  const figures = moved
    .slice(0, SHOWN_SLICES)
    .map(
      ({ label }): Figure => [
        sliceName(label),
        (run) => rewardOf(run, label),
        asReward,
        { only: PARTS.label(by, label) },
      ],
    );
  return (
    moved.length > 1 &&
    panel(`Mean reward by ${by}`, "The largest changes first.", changeTable(by, runs, figures, true))
  );
}

export function comparePage(first: RunView, second: RunView, comparison: Comparison): Child {
  const runs: [RunView, RunView] = [first, second];
  const { paired, sameText, rose, fell } = comparison;
  const [before, after] = runs.map(({ summary }) => decimal(summary.meanReward));
  const overall: Figure[] = [
    ...measuresOf(runs).map(
      ({ read, title, format, show }): Figure => [title, (run) => read(run.overall), format, { show }],
    ),
    ...[...new Set(runs.flatMap(({ finds }) => finds))].flatMap((noun): Figure[] => {
      const show = findFlags(noun).penalty;
      const read = ({ flagged }: RunView): number => flagged[show] ?? 0;
      return runs.some(read) ? [[`Groups with the ${noun} penalty`, read, count, { show }]] : [];
    }),
    [
      "Groups that teach nothing",
      ({ summary }) => summary.groupsTeachingNothing,
      count,
      { show: "teaches-nothing" },
    ],
    ["Judge calls", ({ summary }) => summary.judge.calls, count],
  ];
  const passes = new Map(
    runs.flatMap(({ losses }) => losses.map(({ pass, label }) => [pass, label ?? spoken(pass)])),
  );
  const summed = runs.some((run) => run.summed);
  const losses = [...passes].map(
    ([pass, label]): Figure => [
      isolated(label),
      (run) => run.losses.find((loss) => loss.pass === pass)?.[summed ? "part" : "lost"],
      small,
      { only: PARTS.lost(pass) },
    ],
  );
  const tallest = Math.max(...runs.flatMap(({ rewards }) => rewards.counts));
  const charts = runs.map((run, index) =>
    h(
      "figure",
      `run-${index}`,
      h("figcaption", "", h("h3", "", isolated(run.name))),
      rewardChart(run, index, tallest),
    ),
  );
  const ofPairs = (pairs: number): string =>
    paired ? `${percent(pairs / paired)} of pairs` : "nothing to pair";
  return [
    h(
      "p",
      "lede",
      `Mean reward goes from ${before} in `,
      isolated(first.name),
      ` to ${after} in `,
      isolated(second.name),
      ".",
    ),
    tiles(
      ["Rollouts paired", count(paired), `${count(sameText)} with the same text`],
      ["Rose", count(rose), ofPairs(rose)],
      ["Fell", count(fell), ofPairs(fell)],
      ["Unchanged", count(paired - rose - fell), ofPairs(paired - rose - fell)],
    ),
    runs.map(({ name, warnings }, run) =>
      warningList(
        warnings.map((warning) => ({ ...warning, title: `${name}: ${warning.title}` })),
        run,
      ),
    ),
    trainingPanel(runs, comparison),
    h(
      "div",
      "columns",
      panel("What moved", "Over each whole run.", changeTable("Figure", runs, overall)),
      summed
        ? panel(
            "Where reward comes from",
            "The mean that each check adds.",
            changeTable("Check", runs, losses),
          )
        : panel("Where reward is lost", "Mean loss at each check.", changeTable("Check", runs, losses)),
    ),
    panel("Reward distribution", undefined, h("div", "multiples", charts)),
    trendPanel(runs.map((run, place) => [run, place])),
    moversPanel(runs, comparison),
    first.breakdowns.map(({ by }) => breakdownChanges(runs, by)),
  ];
}

const SHOWN_EACH_WAY = 6;

/** A list of pairs with the rest folded. `figure` is the one that is shown to have moved. */
function moverList(
  runs: [RunView, RunView],
  top: Mover[],
  rest: Mover[],
  figure: "reward" | "advantage",
): Child {
  const [first, second] = runs.map(rolloutsByRow);
  const format = (rollout: RolloutView): string =>
    figure === "reward" ? decimal(rollout.reward) : signed(rollout.advantage);

  function moverRow({ rows, change }: Mover): Child {
    const { group, rollout: before } = first?.get(rows[0]) ?? {};
    const after = second?.get(rows[1])?.rollout;
    if (!group || !before || !after) return undefined;
    const cause = causeOf(before, after);
    const models = [...new Set([before.model, after.model].flatMap((model) => model ?? []))];
    // Siblings share their id and their request, so each row also says which of them it is.
    const which = [
      ...models.map((model) => h("span", "badge model", isolated(model))),
      h("span", "badge", `#${before.row}`),
    ];
    const summary = [
      rowStart(group, before),
      h(
        "span",
        "badges",
        which,
        stepBadge(group),
        cause && h("span", "badge cause", isolated(labelOf(cause))),
      ),
      h("span", "note shift", `${format(before)} → ${format(after)}`),
      h("span", "number", changeOf(change)),
    ];
    const card = (rollout: RolloutView, run: number): HTMLElement =>
      rolloutCard(rollout, {
        caption: runs[run]?.name,
        link: groupsLink(run, { rollout: rollout.row }),
      });
    return fold(figure === "reward" ? "row mover" : "row flipped", summary, () => [
      promptList(group, before.turns),
      h("div", "cards", [before, after].map(card)),
    ]);
  }

  const listOf = (some: Mover[]): HTMLElement =>
    alignIds(h("div", "rows", some.map(moverRow)), runs[0].groups);
  return [
    top.length > 0 && listOf(top),
    rest.length > 0 && fold("aside", `${count(rest.length)} more`, () => listOf(rest)),
  ];
}

function trainingPanel(runs: [RunView, RunView], { training }: Comparison): Child {
  const { groups, reordered, retied, signChanges, zeroChanges, flipped } = training;
  if (groups === 0) return undefined;
  return panel(
    "What training would do differently",
    `Over the ${counted(groups, "group")} with the same rollouts in both runs. A trainer goes by advantages.`,
    tiles(
      ["Groups reordered", count(reordered), "two siblings change places"],
      ["Ties made or broken", count(retied), "in other groups"],
      ["Advantages that change sign", count(signChanges), "pushed the other way"],
      ["To or from 0", count(zeroChanges), "pushed in only one run"],
    ),
    moverList(runs, flipped.slice(0, SHOWN_EACH_WAY), flipped.slice(SHOWN_EACH_WAY), "advantage"),
  );
}

function moversPanel(runs: [RunView, RunView], { movers, paired }: Comparison): Child {
  const ways = [1, -1].map((sign) => movers.filter(({ change }) => Math.sign(change) === sign));
  const top = ways.flatMap((way) => way.slice(0, SHOWN_EACH_WAY));
  const rest = movers.filter((mover) => !top.includes(mover));
  const none = paired ? "No paired rollout changed its reward." : "The runs share no scored example.";
  return panel(
    "Rollouts that moved most",
    top.length ? "The largest rises, then the largest falls, each with the check behind it." : none,
    runs.map(sampleNotice),
    moverList(runs, top, rest, "reward"),
  );
}
