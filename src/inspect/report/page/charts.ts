// The frames, bars and lines of every chart. Each bar and each point is a link to its rollouts.
import { count, counted, stepNumber } from "../wording.js";
import { type Child, h, placed } from "./dom.js";

/** A plot with its vertical scale at the left, and its labels spread evenly below. */
function framed(label: string, scale: string[], ticks: string[], plot: HTMLElement): HTMLElement {
  const spread = (texts: string[], side: "left" | "bottom"): HTMLElement[] =>
    texts.map((text, index) => placed(h("span", "", text), { [side]: index / (texts.length - 1) }));
  followArrowKeys(plot);
  return h(
    "div",
    { class: "chart", role: "group", "aria-label": label },
    h("div", { class: "scale", "aria-hidden": "true" }, spread(scale, "bottom")),
    plot,
    h("div", { class: "ticks", "aria-hidden": "true" }, spread(ticks, "left")),
  );
}

/** A chart is one stop for the Tab key, and the arrow keys move among its links. */
function followArrowKeys(plot: HTMLElement): void {
  const links = [...plot.querySelectorAll("a")];
  for (const link of links.slice(1)) link.tabIndex = -1;
  plot.addEventListener("focusin", ({ target }) => {
    for (const link of links) link.tabIndex = link === target ? 0 : -1;
  });
  plot.addEventListener("keydown", (event) => {
    const at = links.indexOf(event.target as HTMLAnchorElement);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: links.length - 1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    links[to]?.focus();
  });
}

/** The least round number, with a round half, that is at or above `value`. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

export interface Bar {
  range: string;
  rollouts: number;
  link: string;
}

/** `tallest` lets two charts share a scale. */
export function barChart(
  label: string,
  bars: Bar[],
  ticks: string[],
  behind?: Child,
  tallest = 0,
): HTMLElement {
  const top = 2 * Math.ceil(roundUp(Math.max(2, tallest, ...bars.map(({ rollouts }) => rollouts))) / 2);
  const drawn = bars.map(({ range, rollouts, link }) => {
    const title = `${range}: ${counted(rollouts, "rollout")}`;
    const bar = placed(h("span"), { height: rollouts / top });
    return rollouts ? h("a", { href: link, title, "aria-label": title }, bar) : h("div");
  });
  return framed(
    label,
    [0, top / 2, top].map(count),
    ticks,
    h("div", "plot", behind, h("div", "bars", drawn)),
  );
}

export interface Point {
  step: number;
  value: number;
  /** Its step or steps, in words. */
  label: string;
  link: string;
}

export interface LineChart {
  title: string;
  heading?: Child;
  /** One line for each run, in the order of its steps. */
  lines: Point[][];
  format(value: number | null): string;
  /** The first and the last step of the axis. */
  steps: [number, number];
  /** What to write at the ends of the axis, if not those. */
  ticks?: string[];
  /** The scale reaches at least this far. */
  top?: number;
  /** The step at which an alarm was raised, and those at which the reward was changed. */
  rule?: number;
  changes?: number[];
}

const SVG = "http://www.w3.org/2000/svg";
/** With more points than this, only the one that is pointed at is drawn as a dot. */
const MOST_DOTS = 40;

function polyline(points: string[], run: number): SVGElement {
  const [svg, line] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "polyline")];
  svg.setAttribute("viewBox", "0 0 1 1");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("class", `run-${run}`);
  line.setAttribute("points", points.join(" "));
  svg.append(line);
  return svg;
}

/** A scale takes in 0, unless its scores are all far from there, as a reward model's may be. */
function scaleOf(values: number[], least: number): [bottom: number, top: number] {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (least >= 1 && low < high && (low > Math.max(1, high / 2) || high < Math.min(-1, low / 2))) {
    const unit = 10 ** Math.floor(Math.log10(high - low));
    return [unit * Math.floor(low / unit), unit * Math.ceil(high / unit)];
  }
  return [low < 0 ? -roundUp(-low) : 0, low < 0 && high <= 0 ? 0 : roundUp(Math.max(least, high))];
}

export function lineChart({
  title,
  heading = title,
  lines,
  format,
  steps: [first, last],
  ticks = [first, last].map(stepNumber),
  top: least = 0.02,
  rule,
  changes = [],
}: LineChart): HTMLElement {
  const [bottom, top] = scaleOf(
    lines.flat().map(({ value }) => value),
    least,
  );
  const xOf = (step: number): number => (last > first ? (step - first) / (last - first) : 0.5);
  const yOf = (value: number): number => (value - bottom) / (top - bottom);
  const dots = lines.flatMap((points, run) =>
    points.map(({ step, value, label, link }) => {
      const name = `${label}: ${format(value)}`;
      const dot = h("a", { class: `point run-${run}`, href: link, "aria-label": name });
      return placed(dot, { left: xOf(step), bottom: yOf(value) });
    }),
  );
  const plot = h(
    "div",
    lines.some(({ length }) => length > MOST_DOTS) ? "plot lines dense" : "plot lines",
    rule !== undefined && placed(h("div", "rule"), { left: xOf(rule) }),
    changes.map((step) => placed(h("div", "rule changed"), { left: xOf(step) })),
    lines.map((points, run) =>
      polyline(
        points.map(({ step, value }) => `${xOf(step)},${1 - yOf(value)}`),
        run,
      ),
    ),
    dots,
  );
  const ends = lines.map(
    (points) => `${format(points[0]?.value ?? null)} → ${format(points.at(-1)?.value ?? null)}`,
  );
  const readout = h("p", "note readout", ends.join("; "));
  followPointer(plot, dots, (dot) => {
    readout.textContent = dot?.getAttribute("aria-label") ?? ends.join("; ");
  });
  const scale = [bottom, (top + bottom) / 2, top].map(format);
  const chart = framed(`${title} over steps`, scale, ticks, plot);
  return h("figure", "", h("figcaption", "", h("h3", "", heading), readout), chart);
}

/** Points may lie less than a pixel apart, so a pointer anywhere in the plot means the nearest. */
function followPointer(plot: HTMLElement, dots: HTMLElement[], onPoint: (dot?: HTMLElement) => void): void {
  function nearest({ clientX, clientY }: MouseEvent): HTMLElement | undefined {
    const distances = dots.map((dot) => {
      const { x, y, width, height } = dot.getBoundingClientRect();
      return Math.hypot(4 * (x + width / 2 - clientX), y + height / 2 - clientY);
    });
    return dots[distances.indexOf(Math.min(...distances))];
  }
  function pointAt(dot?: HTMLElement): void {
    plot.querySelector(".near")?.classList.remove("near");
    dot?.classList.add("near");
    onPoint(dot);
  }
  plot.addEventListener("pointermove", (event) => pointAt(nearest(event)));
  plot.addEventListener("pointerleave", () => pointAt());
  plot.addEventListener("focusin", ({ target }) => pointAt(target as HTMLElement));
  plot.addEventListener("focusout", () => pointAt());
  plot.addEventListener("click", (event) => {
    // A key or a screen reader has chosen its link already.
    const dot = event.detail > 0 ? nearest(event) : undefined;
    if (!dot || dot === event.target) return;
    event.preventDefault();
    dot.click();
  });
}
