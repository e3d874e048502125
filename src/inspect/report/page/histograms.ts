import type { Histogram, LengthChart, RunView } from "../page-data.js";
import { PARTS } from "../parts.js";
import { count, decimal, percent } from "../wording.js";
import { type Bar, barChart } from "./charts.js";
import { type Child, h, isolated, panel, placed } from "./dom.js";
import { groupsLink } from "./route.js";

export interface Bin {
  part: string;
  range: string;
  rollouts: number;
}

export function rewardBins({ from, binWidth, counts }: Histogram): Bin[] {
  return counts.map((rollouts, bin) => {
    const start = from + bin * binWidth;
    const upTo = bin === counts.length - 1 ? "and up" : `to under ${decimal(start + binWidth)}`;
    return { part: PARTS.reward(bin), range: `Reward ${decimal(start)} ${upTo}`, rollouts };
  });
}

export function wordBins({ requirement, binWidth, counts }: LengthChart): Bin[] {
  return counts.map((rollouts, bin) => {
    const upTo =
      bin === counts.length - 1 ? " or more" : binWidth > 1 ? `–${count((bin + 1) * binWidth - 1)}` : "";
    return { part: PARTS.words(requirement, bin), range: `${count(bin * binWidth)}${upTo} words`, rollouts };
  });
}

const barsOf = (bins: Bin[], run: number): Bar[] =>
  bins.map(({ part, ...bin }) => ({ ...bin, link: groupsLink(run, { only: part }) }));

const ticksOf = ({ from, binWidth, counts }: Histogram, format: (value: number) => string): string[] =>
  [0, 0.25, 0.5, 0.75, 1].map((share) => format(from + share * binWidth * counts.length));

/** `tallest` lets two charts share a scale. */
export function rewardChart({ rewards }: RunView, run: number, tallest = 0): HTMLElement {
  const bars = barsOf(rewardBins(rewards), run);
  return barChart("Reward distribution", bars, ticksOf(rewards, decimal), undefined, tallest);
}

function lengthFigure(chart: LengthChart, run: number): HTMLElement {
  const { requirement, band, under, within, over, binWidth, counts } = chart;
  const reach = binWidth * counts.length;
  const share = (rollouts: number): string => percent(rollouts / (under + within + over));
  const shade =
    band &&
    placed(h("div", "band"), {
      left: Math.min(1, band.min / reach),
      width: Math.max(0, Math.min(reach, band.max) - band.min) / reach,
    });
  const note = band
    ? `${share(under)} short · ${share(within)} within · ${share(over)} long`
    : "any length earns full credit";
  const name = h(
    "h3",
    "",
    isolated(requirement),
    band && h("span", "note", ` ${count(band.min)}–${count(band.max)} words`),
  );
  return h(
    "figure",
    "",
    h("figcaption", "", name, h("p", "note", note)),
    barChart(`Words under ${requirement}`, barsOf(wordBins(chart), run), ticksOf(chart, count), shade),
  );
}

export function lengthPanel({ lengths }: RunView, run: number): Child {
  const shaded = lengths.some(({ band }) => band) ? " The shaded band earns full credit." : "";
  const figures = h(
    "div",
    "multiples",
    lengths.map((chart) => lengthFigure(chart, run)),
  );
  return (
    lengths.length > 0 &&
    panel("Words against the length bands", `Rollouts at each length, by requirement.${shaded}`, figures)
  );
}
