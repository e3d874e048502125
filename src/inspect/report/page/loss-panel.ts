import type { RunView } from "../page-data.js";
import { counted, decimal, signed } from "../wording.js";
import { h, panel, placed, spoken } from "./dom.js";

/** A waterfall from a perfect reward down to the mean. */
export function lossPanel({ losses, summary }: RunView): HTMLElement {
  const line = (
    className: string,
    name: string,
    left: number,
    width: number,
    figure: string,
    note: string,
  ): HTMLElement =>
    h(
      "li",
      className,
      h("span", "", name),
      h("span", "track", width > 0 && placed(h("span"), { left, width })),
      h("span", "number", figure),
      h("span", "note", note),
    );
  let left = 1;
  const lines = losses.map(({ pass, lost, rollouts }) => {
    left -= lost;
    return line(
      "",
      spoken(pass),
      left,
      lost,
      lost ? signed(-lost) : "–",
      rollouts ? counted(rollouts, "rollout") : "",
    );
  });
  const kept = line("kept", "mean reward", 0, summary.meanReward ?? 0, decimal(summary.meanReward), "");
  const floor = losses.some(({ pass }) => pass === "refusal")
    ? " By default even a direct answer loses 0.1 at refusal."
    : "";
  return panel("Where reward is lost", `From 1, pass by pass.${floor}`, h("ol", "waterfall", lines, kept));
}
