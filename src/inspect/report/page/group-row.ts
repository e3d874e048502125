import type { GroupFlag, GroupView, RolloutView } from "../page-data.js";
import { counted, decimal } from "../wording.js";
import { type Child, fold, h, placed } from "./dom.js";
import { FILTERS, patternOf } from "./group-query.js";
import { rolloutCard, turnList } from "./rollout-card.js";
import { linkTo, type Route } from "./route.js";

const BADGED: GroupFlag[] = ["refusal-first", "teaches-nothing", "penalised", "unscored"];
const MOST_BARS = 16;

export function requestOf(rollout: RolloutView | undefined): string {
  return rollout?.turns.findLast(({ role }) => role === "user")?.text.slice(0, 300) ?? "";
}

/** Gives the ids of the rows inside `parent` one width, so that the requests line up. */
export function alignIds(parent: HTMLElement, groups: GroupView[]): HTMLElement {
  const longest = groups.reduce((most, { exampleId }) => Math.max(most, String(exampleId).length), 0);
  parent.style.setProperty("--id-width", `${longest + 0.5}ch`);
  return parent;
}

/** The group's rewards in small, best first. */
function sparkBars(ranked: RolloutView[]): HTMLElement {
  const stride = Math.ceil(ranked.length / MOST_BARS);
  const bars = ranked
    .filter((_, index) => index % stride === 0)
    .map(({ scored, reward }) =>
      placed(h("span", scored ? "" : "missing"), { height: scored ? (reward ?? 0) : 1 }),
    );
  return h("span", { class: "spark", "aria-hidden": "true" }, bars);
}

export function groupRow(group: GroupView, route: Route): HTMLElement {
  const { exampleId, step, expect, flags, rollouts, meanReward, omitted } = group;
  const standing = ({ scored, reward }: RolloutView): number => (scored ? (reward ?? 0) : -1);
  const ranked = rollouts.toSorted((a, b) => standing(b) - standing(a));
  const badges = [
    step !== undefined && h("span", "badge", `step ${step}`),
    expect === "refuse" && h("span", "badge", "Should be refused"),
    BADGED.filter((flag) => flags.includes(flag)).map((flag) => h("span", `badge ${flag}`, FILTERS[flag])),
  ];
  const summary = [
    h("span", { class: "id", title: String(exampleId) }, String(exampleId)),
    h("span", "request", requestOf(rollouts[0])),
    h("span", "badges", badges),
    sparkBars(ranked),
    h("span", { class: "number", title: "Mean reward" }, decimal(meanReward)),
  ];
  const sharedTurns = rollouts[0]?.turns ?? [];
  const card = (rollout: RolloutView): HTMLElement =>
    rolloutCard(rollout, {
      link: linkTo({ page: "groups", run: route.run, rollout: rollout.row }),
      linked: rollout.row === route.rollout,
      search: patternOf(route.search),
      sharedTurns,
    });
  const content = (): Child => [
    turnList(sharedTurns),
    omitted > 0 &&
      h("p", "notice", `This group has ${counted(omitted, "more rollout")} than the page shows.`),
    h("div", "cards", ranked.map(card)),
  ];
  return fold(
    "row group",
    summary,
    content,
    rollouts.some(({ row }) => row === route.rollout),
  );
}
