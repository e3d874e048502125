import type { Habit } from "../../watch/types.js";
import { placeIn } from "../extent.js";
import type { GroupView, RolloutView, RunView, Turn } from "../page-data.js";
import { count, counted, decimal, stepsName } from "../wording.js";
import { type Child, fold, h, isolated, placed } from "./dom.js";
import { filtersOf, isSelected, mentions, patternOf, referenceOf } from "./group-query.js";
import { rolloutCard, turnList } from "./rollout-card.js";
import { linkTo, type Route } from "./route.js";

const MOST_BARS = 16;
const LONGEST_REQUEST = 300;

export function requestOf(rollout: RolloutView | undefined): string {
  const request = rollout?.turns.findLast(({ role }) => role === "user")?.text ?? "";
  if (request.length <= LONGEST_REQUEST) return request;
  // A cut inside a flag or an accented letter would leave other characters in its place.
  const start = request.slice(0, 2 * LONGEST_REQUEST);
  return `${start.slice(0, new Intl.Segmenter().segment(start).containing(LONGEST_REQUEST)?.index)}…`;
}

/** The id and the request that a row of a list begins with. */
export function rowStart({ exampleId }: GroupView, rollout: RolloutView | undefined): Child {
  return [
    h("span", { class: "id", title: String(exampleId) }, isolated(String(exampleId))),
    h("span", { class: "request", dir: "auto" }, requestOf(rollout)),
  ];
}

export const stepBadge = ({ step }: GroupView): Child =>
  step !== undefined && h("span", "badge", stepsName(step));

/** Gives the ids of the rows inside `parent` one width, so that the requests line up. */
export function alignIds(parent: HTMLElement, groups: GroupView[]): HTMLElement {
  const longest = groups.reduce((most, { exampleId }) => Math.max(most, String(exampleId).length), 0);
  parent.style.setProperty("--id-width", `${longest + 0.5}ch`);
  return parent;
}

/** The group's rewards in small, best first. */
function sparkBars(ranked: RolloutView[], { range }: RunView): HTMLElement {
  const stride = Math.ceil(ranked.length / MOST_BARS);
  const bars = ranked
    .filter((_, index) => index % stride === 0)
    .map(({ scored, reward }) =>
      placed(h("span", scored ? "" : "missing"), { height: scored ? placeIn(range, reward ?? 0) : 1 }),
    );
  return h("span", { class: "spark", "aria-hidden": "true" }, bars);
}

function flagBadges({ flags, rollouts }: GroupView, run: RunView): Child {
  const filters = filtersOf(run);
  const badge = (kind: string, text: string | undefined): HTMLElement =>
    h("span", `badge ${kind}`, isolated(text));
  // An easy prompt may still teach, as where all answers are right and some are better.
  const isEasy = flags.includes("easy") && flags.includes("teaches-nothing");
  const extreme = rollouts.length > 1 && (isEasy ? "easy" : flags.includes("hard") && "hard");
  return flags.map((flag) => {
    if (flag === extreme) return badge(flag, `Too ${flag}`);
    if (flag === "teaches-nothing") return !extreme && badge(flag, filters.get(flag));
    if (flag.startsWith("penalty:")) return badge("penalty", filters.get(flag));
    return (flag === "refusal-first" || flag === "unscored") && badge(flag, filters.get(flag));
  });
}

/** The group's prompt, and its reference after that. */
export function promptList(group: GroupView, turns: Turn[], search?: RegExp): HTMLElement {
  const reference = referenceOf(group);
  return turnList(
    reference === undefined ? turns : [...turns, { role: "reference", text: reference }],
    search,
  );
}

export function groupRow(
  group: GroupView,
  run: RunView,
  route: Route,
  open: boolean,
  habit?: Habit,
): HTMLElement {
  const { expect, rollouts, meanReward, omitted } = group;
  const standing = ({ scored, reward }: RolloutView): number => (scored ? (reward ?? 0) : -Number.MAX_VALUE);
  const ranked = rollouts.toSorted((a, b) => standing(b) - standing(a));
  const selected = ranked.filter((rollout) => isSelected(rollout, route));
  const search = patternOf(route.search);
  const badges = [
    selected.length > 0 &&
      h("span", "badge selected", `${count(selected.length)} of ${count(ranked.length)}`),
    stepBadge(group),
    expect === "refuse" && h("span", "badge", "Should be refused"),
    flagBadges(group, run),
  ];
  const summary = [
    rowStart(group, rollouts[0]),
    h("span", "badges", badges),
    sparkBars(ranked, run),
    h("span", { class: "number", title: "Mean reward" }, decimal(meanReward)),
  ];
  const sharedTurns = rollouts[0]?.turns ?? [];
  const card = (rollout: RolloutView): HTMLElement =>
    rolloutCard(rollout, {
      link: linkTo({ ...route, from: 0, rollout: rollout.row }),
      linked: rollout.row === route.rollout,
      selected: selected.includes(rollout),
      search,
      habit,
      sharedTurns,
    });
  // What the reader came for is first, however many siblings beat it.
  const isSought = (rollout: RolloutView): boolean =>
    route.only ? selected.includes(rollout) : search !== undefined && mentions(rollout, search);
  const content = (): Child => [
    promptList(group, sharedTurns, search),
    omitted > 0 &&
      h("p", "notice", `This group has ${counted(omitted, "more rollout")} than the page shows.`),
    h("div", "cards", ranked.toSorted((a, b) => Number(isSought(b)) - Number(isSought(a))).map(card)),
  ];
  return fold("row group", summary, content, open);
}
