import type { RunView, Slice } from "../page-data.js";
import { count, decimal, percent } from "../wording.js";
import { type Child, fold, h, meter, panel, table } from "./dom.js";

const SHOWN = 12;
const COLUMNS = ["Mean reward", "Rollouts", "Words", "Lists", "Refusals", "Unscored"];

export const sliceName = (label: string): HTMLElement => h("span", { class: "clamped", title: label }, label);

function cellsOf({ label, reward, rollouts, words, lists, refusals, unscored }: Slice): Child[] {
  const mean = h("span", "metered", meter(reward), decimal(reward));
  return [sliceName(label), mean, count(rollouts), count(words), ...[lists, refusals, unscored].map(percent)];
}

export function breakdownPanel({ by, slices }: RunView["breakdowns"][number]): Child {
  // A table of one line would only repeat the figures at the top.
  if (slices.length < 2) return undefined;
  const tableOf = (some: Slice[]): HTMLElement => table(`By ${by}`, [by, ...COLUMNS], some.map(cellsOf));
  const rest = slices.slice(SHOWN);
  return panel(
    `By ${by}`,
    "Lists and refusals are shares of the rollouts that were checked for them.",
    tableOf(slices.slice(0, SHOWN)),
    rest.length > 0 && fold("aside", `${count(rest.length)} more, with lower rewards`, () => tableOf(rest)),
  );
}
