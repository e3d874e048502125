import type { PassResult } from "../../reward/results.js";
import type { LengthChart } from "./page-data.js";
import { PARTS } from "./parts.js";

const MOST_CHARTS = 12;
const MOST_WORDS = 20_000;
const MOST_BINS = 40;
const BIN_WIDTHS = [1, 2, 5, 10, 25, 50, 100, 250, 500];

export interface CountedLength {
  requirement: string;
  words: number;
}

interface Counted extends Omit<LengthChart, "from" | "binWidth" | "counts"> {
  /** Rollouts at each number of words. */
  byWords: Uint32Array;
}

/** A histogram of words for each length requirement. */
export function createLengthCharts() {
  const table = new Map<string, Counted>();
  let drawn: LengthChart[] | undefined;
  function charts(): LengthChart[] {
    drawn ??= [...table.values()].sort((a, b) => (a.band?.min ?? -1) - (b.band?.min ?? -1)).map(chartOf);
    return drawn;
  }
  return {
    /** Gives the chart and the words that the row was counted under, if it was. */
    add(length: PassResult | undefined): CountedLength | undefined {
      if (length?.status !== "done" || typeof length.value !== "number") return undefined;
      const { value: words, requirement = "any", band } = length;
      let counted = table.get(requirement);
      if (!counted) {
        if (table.size >= MOST_CHARTS) return undefined;
        counted = { requirement, band, under: 0, within: 0, over: 0, byWords: new Uint32Array(MOST_WORDS) };
        table.set(requirement, counted);
      }
      counted[band && words < band.min ? "under" : band && words > band.max ? "over" : "within"]++;
      const at = Math.min(Math.round(words), MOST_WORDS - 1);
      counted.byWords[at] = (counted.byWords[at] ?? 0) + 1;
      drawn = undefined;
      return { requirement, words: at };
    },
    charts,
    /** The part that is the row's bar, as the charts now stand. */
    partOf({ requirement, words }: CountedLength): string {
      const { binWidth, counts } = charts().find((chart) => chart.requirement === requirement) as LengthChart;
      return PARTS.words(requirement, Math.min(Math.floor(words / binWidth), counts.length - 1));
    },
  };
}

function chartOf({ byWords, ...chart }: Counted): LengthChart {
  // A few very long answers should not squeeze the rest into one bar.
  let left = 0.99 * (chart.under + chart.within + chart.over);
  const nearlyAll = byWords.findIndex((count) => {
    left -= count;
    return left <= 0;
  });
  const reach = Math.min(MOST_WORDS, Math.max(20, nearlyAll + 1, 1.25 * (chart.band?.max ?? 0)));
  const binWidth = BIN_WIDTHS.find((width) => reach / width <= MOST_BINS) ?? MOST_WORDS / MOST_BINS;
  const counts = new Array<number>(8 * Math.ceil(reach / binWidth / 8)).fill(0);
  for (const [words, count] of byWords.entries()) {
    const bin = Math.min(Math.floor(words / binWidth), counts.length - 1);
    counts[bin] = (counts[bin] ?? 0) + count;
  }
  return { ...chart, from: 0, binWidth, counts };
}
