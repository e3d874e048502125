import type { RunView, Slice } from "../page-data.js";
import { count, decimal, percent } from "../wording.js";
import { type Child, h, panel } from "./dom.js";
import { framed, roundUp } from "./histograms.js";

export interface Measure {
  key: Exclude<keyof Slice, "label" | "rollouts">;
  title: string;
  format(value: number | null): string;
}

export const MEASURES: Measure[] = [
  { key: "reward", title: "Mean reward", format: (value) => decimal(value) },
  { key: "words", title: "Mean words", format: count },
  { key: "lists", title: "With a list", format: percent },
  { key: "refusals", title: "Refusing", format: percent },
  { key: "unscored", title: "Unscored", format: percent },
];

const SVG = "http://www.w3.org/2000/svg";

function lineOf(points: string[], run: number): SVGElement {
  const [svg, line] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "polyline")];
  svg.setAttribute("viewBox", "0 0 1 1");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("class", `run-${run}`);
  line.setAttribute("points", points.join(" "));
  svg.append(line);
  return svg;
}

function trendFigure(runs: RunView[], { key, title, format }: Measure, first: number, last: number): Child {
  const series = runs.map(({ steps }) =>
    steps.flatMap((slice) => (slice[key] === null ? [] : [{ step: slice.step, value: slice[key] }])),
  );
  const highest = Math.max(0, ...series.flat().map(({ value }) => value));
  if (highest === 0 && key !== "reward") return undefined;
  const top = key === "reward" ? 1 : roundUp(Math.max(highest, 0.02));
  const lines = series.map((points, run) =>
    lineOf(
      points.map(({ step, value }) => `${(step - first) / (last - first)},${1 - value / top}`),
      run,
    ),
  );
  const note = series
    .map((points) => `${format(points[0]?.value ?? null)} → ${format(points.at(-1)?.value ?? null)}`)
    .join("; ");
  const chart = framed(
    `${title} over steps: ${note}`,
    [0, top / 2, top].map(format),
    [first, last].map(String),
    lines,
  );
  return h("figure", "", h("figcaption", "", h("h3", "", title), h("p", "note", note)), chart);
}

export function trendPanel(runs: RunView[]): Child {
  if (!runs.some(({ steps }) => steps.length > 1)) return undefined;
  const steps = runs.flatMap((run) => run.steps.map(({ step }) => step));
  const figures = MEASURES.map((measure) =>
    trendFigure(runs, measure, Math.min(...steps), Math.max(...steps)),
  );
  const legend = runs.length > 1 && runs.map(({ name }, run) => h("span", `key run-${run}`, name));
  return panel("Over steps", legend, h("div", "multiples trends", figures));
}
