import type { Histogram, LengthChart, RunView } from "../page-data.js";
import { count, counted, decimal, percent } from "../wording.js";
import { type Child, h, panel, placed } from "./dom.js";

/** A plot with its vertical scale at the left, and its labels spread evenly below. */
export function framed(label: string, scale: string[], ticks: string[], ...marks: Child[]): HTMLElement {
  const spread = (texts: string[], side: "left" | "bottom"): HTMLElement[] =>
    texts.map((text, index) => placed(h("span", "", text), { [side]: index / (texts.length - 1) }));
  return h(
    "div",
    { class: "chart", role: "img", "aria-label": label },
    h("div", "scale", spread(scale, "bottom")),
    h("div", "plot", marks),
    h("div", "ticks", spread(ticks, "left")),
  );
}

/** The least round number, with a round half, that is at or above `value`. */
export function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

function histogram(
  label: string,
  { binWidth, counts }: Histogram,
  format: (value: number) => string,
  behind?: Child,
  tallest = 0,
): HTMLElement {
  const top = 2 * Math.ceil(roundUp(Math.max(2, tallest, ...counts)) / 2);
  const describe = (bin: number): string => {
    const upTo = bin === counts.length - 1 ? "and up" : `to ${format((bin + 1) * binWidth)}`;
    return `${format(bin * binWidth)} ${upTo}: ${counted(counts[bin] ?? 0, "rollout")}`;
  };
  const bars = counts.map((rollouts, bin) =>
    h("div", { title: describe(bin) }, rollouts > 0 && placed(h("span"), { height: rollouts / top })),
  );
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => format(share * binWidth * counts.length));
  const filled = counts.flatMap((rollouts, bin) => (rollouts ? describe(bin) : []));
  return framed(
    `${label}. ${filled.join("; ")}`,
    [0, top / 2, top].map(count),
    ticks,
    behind,
    h("div", "bars", bars),
  );
}

/** `tallest` lets two charts share a scale. */
export function rewardChart({ rewards }: RunView, tallest = 0): HTMLElement {
  return histogram("Reward distribution", rewards, decimal, undefined, tallest);
}

function lengthFigure(chart: LengthChart): HTMLElement {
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
    requirement,
    band && h("span", "note", ` ${count(band.min)}–${count(band.max)} words`),
  );
  return h(
    "figure",
    "",
    h("figcaption", "", name, h("p", "note", note)),
    histogram(`Words under ${requirement}`, chart, count, shade),
  );
}

export function lengthPanel({ lengths }: RunView): Child {
  const shaded = lengths.some(({ band }) => band) ? " The shaded band earns full credit." : "";
  const figures = h("div", "multiples", lengths.map(lengthFigure));
  return (
    lengths.length > 0 &&
    panel("Words against the length bands", `Rollouts at each length, by requirement.${shaded}`, figures)
  );
}
