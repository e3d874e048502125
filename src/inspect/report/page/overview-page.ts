import type { Summary } from "../../../reward/results.js";
import type { Loss, ReportWarning, RunView } from "../page-data.js";
import { PARTS } from "../parts.js";
import { count, counted, decimal, percent, signed, small } from "../wording.js";
import { alarmsNotice } from "./alarms-page.js";
import { difficultyPanel } from "./difficulty-panel.js";
import { type Child, h, isolated, panel, placed, spoken, tiles } from "./dom.js";
import { lengthPanel, rewardChart } from "./histograms.js";
import { groupsLink, type Route } from "./route.js";
import { breakdownPanel, trendPanel } from "./slice-panels.js";

export function overviewPage(run: RunView, route: Route): Child {
  const { rollouts, scored, unscored, meanReward, groups, groupsTeachingNothing, judge } = run.summary;
  if (rollouts === 0) return h("p", "lede", "This run has no rollouts.");
  const share = scored === rollouts ? `All ${count(rollouts)}` : `${count(scored)} of ${count(rollouts)}`;
  const mean = scored ? `, with a mean reward of ${decimal(meanReward)}` : "";
  return [
    h(
      "p",
      "lede",
      `${rollouts === 1 && scored ? "One rollout was" : `${share} rollouts were`} scored${mean}.`,
    ),
    tiles(
      ["Mean reward", decimal(meanReward), `over ${counted(scored, "scored rollout")}`],
      ["Groups", count(groups), `${count(groups - groupsTeachingNothing)} with something to teach`],
      [
        "Unscored",
        count(unscored),
        unscored ? `${percent(unscored / rollouts)} of rollouts` : "every rollout has its reward",
      ],
      ["Judge calls", count(judge.calls), spendOf(judge)],
    ),
    alarmsNotice(run, route.run),
    warningList(run.warnings, route.run),
    unscored > 0 && unscoredPanel(run, route.run),
    scored > 0 &&
      h(
        "div",
        "columns",
        panel(
          "Reward distribution",
          "Scored rollouts at each reward. Each bar leads to its rollouts.",
          rewardChart(run, route.run),
        ),
        (run.summed ? partsPanel : lossPanel)(run, route.run),
      ),
    trendPanel([[run, route.run]]),
    lengthPanel(run, route.run),
    run.breakdowns.map((breakdown) => breakdownPanel(breakdown, run, route.run)),
    difficultyPanel(run, route.run),
  ];
}

function spendOf({ calls, promptTokens, completionTokens, cost, reusedVerdicts }: Summary["judge"]): string {
  const parts = [
    calls > 0 && counted(promptTokens + completionTokens, "token"),
    cost !== undefined && `cost ${decimal(cost, cost < 1 ? 4 : 2)}`,
    reusedVerdicts > 0 && `${counted(reusedVerdicts, "verdict")} reused`,
  ];
  return parts.filter(Boolean).join(", ") || "no model was asked";
}

export function warningList(warnings: ReportWarning[], run = 0): Child {
  const items = warnings.map(({ title, detail, show }) => {
    const link = show && h("a", { href: groupsLink(run, { show }) }, "See the groups");
    return h("li", "", h("div", "", h("strong", "", title), h("p", "", detail)), link);
  });
  return items.length > 0 && h("ul", { class: "warnings", "aria-label": "Warnings" }, items);
}

function unscoredPanel({ unscored }: RunView, run: number): HTMLElement {
  const reasons = unscored.map((reason) =>
    h(
      "li",
      "",
      h(
        "a",
        { href: groupsLink(run, { only: PARTS.unscored(reason.kind) }) },
        `${counted(reason.count, "rollout")}: ${spoken(reason.kind)}.`,
      ),
      " ",
      h("span", "note", isolated(reason.example)),
    ),
  );
  return panel(
    "Why rollouts are unscored",
    "Each kind of failure, with its first message.",
    h("ul", "reasons", reasons),
  );
}

interface Bar {
  name: string;
  /** As shares of the track. */
  left: number;
  width: number;
  figure: string;
  note?: string;
  href?: string;
  isKept?: boolean;
}

function waterfall(bars: Bar[]): HTMLElement {
  const lines = bars.map(({ name, left, width, figure, note = "", href, isKept }) =>
    h(
      "li",
      isKept ? "kept" : "",
      h(
        href ? "a" : "div",
        { href },
        h("span", "name", isolated(name)),
        h("span", "track", width > 0 && placed(h("span"), { left, width })),
        h("span", "number", figure),
        h("span", "note", note),
      ),
    ),
  );
  return h("ol", "waterfall", lines);
}

const costOf = (
  { pass, label, rollouts }: Loss,
  run: number,
  how = "",
): Pick<Bar, "name" | "note" | "href"> => ({
  name: label ?? spoken(pass),
  ...(rollouts > 0 && {
    note: counted(rollouts, "rollout") + how,
    href: groupsLink(run, { only: PARTS.lost(pass) }),
  }),
});

const meanBar = (mean: number, run: number): Omit<Bar, "left" | "width"> => ({
  name: "mean reward",
  figure: decimal(mean),
  href: groupsLink(run, { sort: "highest" }),
  isKept: true,
});

/** From a perfect reward down to the mean. */
function lossPanel({ losses, summary }: RunView, run: number): HTMLElement {
  let left = 1;
  const bars = losses.map((loss): Bar => {
    left -= loss.lost;
    return {
      ...costOf(loss, run),
      left,
      width: loss.lost,
      figure: loss.rollouts ? `−${small(loss.lost)}` : "–",
    };
  });
  const mean = summary.meanReward ?? 0;
  const notes = losses.map(({ note }) => (note ? ` ${note}` : "")).join("");
  return panel(
    "Where reward is lost",
    `From 1, check by check.${notes}`,
    waterfall([...bars, { ...meanBar(mean, run), left: 0, width: mean }]),
  );
}

/** For a sum: what each check adds to the mean, or takes from it. */
function partsPanel({ losses, summary }: RunView, run: number): HTMLElement {
  const mean = summary.meanReward ?? 0;
  const ends = [0, mean, ...losses.map(({ part = 0 }) => part)];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const barFor = (value: number) => ({
    left: (Math.min(0, value) - low) / (high - low),
    width: Math.abs(value) / (high - low),
  });
  const bars = losses.map(
    ({ part, ...loss }): Bar => ({
      ...costOf(loss, run, " marked down"),
      ...barFor(part ?? 0),
      figure: part === undefined ? "–" : signed(part, small),
      isKept: (part ?? 0) > 0,
    }),
  );
  return panel(
    "Where reward comes from",
    "The mean that each weighted check adds, after what the other checks take from it.",
    waterfall([...bars, { ...meanBar(mean, run), ...barFor(mean) }]),
  );
}
