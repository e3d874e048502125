import type { GroupView, RunView } from "../page-data.js";
import { capitalised, count, counted, stepsName } from "../wording.js";
import { append, type Child, h, isolated } from "./dom.js";
import { filtersOf, isSelected, partsOf, queryGroups, SORTS, stepsIn, understood } from "./group-query.js";
import { alignIds, groupRow } from "./group-row.js";
import { linkTo, type Route, stepRange } from "./route.js";
import { measuresOf } from "./slice-panels.js";

const PER_PAGE = 50;

const shownOf = ({ groups }: RunView): number =>
  groups.reduce((sum, group) => sum + group.rollouts.length, 0);

/** Says so when the page holds only part of a run's text. */
export function sampleNotice(run: RunView): Child {
  const { groups, summary, name } = run;
  const sample = `a sample of ${counted(groups.length, "group")} (${count(shownOf(run))} of ${count(summary.rollouts)} rollouts)`;
  const text = ` is too large to show whole: this is ${sample}. It is random, but for rare groups that were kept on purpose. The statistics cover the whole run.`;
  return shownOf(run) < summary.rollouts && h("p", "notice", isolated(name || "This run"), text);
}

/** Switches between two runs. The filters that mean the same in both are kept. */
export function runChooser(runs: RunView[], { page, run, search, show, sort, step }: Route): Child {
  const links = runs.map(({ name }, index) => {
    const href = linkTo({ page, run: index, search, show, sort, step });
    return h("a", { href, dir: "auto", "aria-current": index === run && "true" }, name);
  });
  return links.length > 1 && h("nav", { class: "runs", "aria-label": "Run" }, links);
}

/** What the point, bar or row that led here stands for, with its figures over the whole run. */
function selection(run: RunView, route: Route, groups: GroupView[]): Child {
  const line = (title: Child, figures: string, without: Partial<Route>): HTMLElement =>
    h(
      "p",
      "selection",
      h("span", "", h("strong", "", title, ":"), ` ${figures}.`),
      h("a", { href: linkTo({ ...route, ...without, from: 0, rollout: 0 }) }, "Clear"),
    );
  const point = run.steps.find(({ step, lastStep }) => stepRange(step, lastStep) === route.step);
  const means = measuresOf([run]).flatMap(({ title, read, format }) =>
    point && read(point) !== null
      ? `${title.replace(/^./, (first) => first.toLowerCase())} ${format(read(point))}`
      : [],
  );
  const part = partsOf(run).get(route.only ?? "");
  const here = groups
    .flatMap(({ rollouts }) => rollouts)
    .filter((rollout) => isSelected(rollout, route)).length;
  const sizeOf = (inRun?: number): string =>
    inRun === undefined
      ? `${counted(here, "rollout")} below`
      : `${counted(inRun, "rollout")}${here < inRun ? `, ${count(here)} of them below` : ""}`;
  return [
    point &&
      line(capitalised(point.label), [...means, counted(point.rollouts, "rollout")].join(", "), { step: "" }),
    part && line(part.title, sizeOf(part.rollouts), { only: "" }),
  ];
}

function stepOptions(run: RunView, chosen: string | undefined): [string, string][] {
  const options = new Map(run.steps.map(({ step, lastStep, label }) => [stepRange(step, lastStep), label]));
  for (const { step } of run.groups) {
    if (step !== undefined && !Number.isFinite(Number(step))) options.set(String(step), stepsName(step));
  }
  const range = stepsIn(chosen);
  if (chosen && range && !options.has(chosen)) options.set(chosen, stepsName(...range));
  return [...options].map(([value, label]) => [value, capitalised(label)]);
}

export function groupsPage(runs: RunView[], opened: Route): Child {
  const run = runs[opened.run] as RunView;
  let route = understood(opened, run);
  const habit = run.watch.series.find(({ id }) => id === route.only)?.habit;
  const [chooser, chosen] = [h("div", "contents"), h("div", "contents")];
  const status = h("p", { class: "note", role: "status" });
  const list = alignIds(h("div"), run.groups);

  /** `openFirst` is for a reader who came for the rollouts behind a figure. */
  function draw(openFirst: boolean): void {
    const groups = queryGroups(run.groups, route);
    const linked = groups.findIndex(({ rollouts }) => rollouts.some(({ row }) => row === route.rollout));
    const wanted = linked >= 0 ? linked : Math.max(0, Math.min(route.from ?? 0, groups.length - 1));
    const from = wanted - (wanted % PER_PAGE);
    const open = linked >= 0 ? linked : openFirst ? 0 : -1;
    const rows = groups
      .slice(from, from + PER_PAGE)
      .map((group, at) => groupRow(group, run, route, from + at === open, habit));
    const total = counted(run.groups.length, "group");
    const none =
      shownOf(run) < run.summary.rollouts
        ? "No group of the sample matches. A higher --max-rollouts would show more of the run."
        : "No group matches.";
    status.textContent = groups.length === run.groups.length ? total : `${count(groups.length)} of ${total}`;
    for (const box of [chooser, chosen, list]) box.replaceChildren();
    append(chooser, runChooser(runs, route));
    append(chosen, selection(run, route, groups));
    append(list, [
      Boolean(route.rollout) &&
        linked < 0 &&
        h("p", "notice", `Rollout ${route.rollout} is not on this page.`),
      rows.length ? h("div", "rows", rows) : h("p", "empty", none),
      groups.length > PER_PAGE && pager(route, from, groups.length),
    ]);
  }

  function control(
    label: string,
    name: "search" | "show" | "step" | "sort",
    field: HTMLInputElement | HTMLSelectElement,
  ): HTMLElement {
    field.id = name;
    field.value = route[name] ?? "";
    field.addEventListener("input", () => {
      route = { ...route, [name]: field.value, from: 0, rollout: 0 };
      history.replaceState(history.state, "", linkTo(route));
      draw(false);
    });
    return h("div", name, h("label", { for: name }, label), field);
  }

  const select = (options: [string, string][]): HTMLSelectElement =>
    h(
      "select",
      "",
      options.map(([value, label]) => Object.assign(h("option", "", label), { value })),
    );
  const filters = [...filtersOf(run)].flatMap(([flag, label]): [string, string][] => {
    const groups = run.groups.filter(({ flags }) => flags.includes(flag)).length;
    const inRun = run.flagged[flag] ?? 0;
    const size = inRun > groups ? `${count(groups)} of ${count(inRun)}` : count(groups);
    return groups || flag === route.show ? [[flag, `${label} (${size})`]] : [];
  });
  const steps = stepOptions(run, route.step);
  const controls = h(
    "div",
    "controls",
    control(
      "Search",
      "search",
      h("input", { type: "search", dir: "auto", placeholder: "Prompts, answers, models, reasons, criteria" }),
    ),
    control("Show", "show", select([["", "All groups"], ...filters])),
    steps.length > 0 && control("Step", "step", select([["", "All steps"], ...steps])),
    control("Sort", "sort", select([...SORTS].map(([value, { label }]) => [value, label]))),
  );
  draw(Boolean(route.only || route.step));
  return [chooser, sampleNotice(run), controls, chosen, h("div", "status", status), list];
}

function pager(route: Route, from: number, total: number): HTMLElement {
  const step = (label: string, to: number): HTMLElement =>
    to >= 0 && to < total ? h("a", { href: linkTo({ ...route, from: to, rollout: 0 }) }, label) : h("span");
  const place = h(
    "span",
    "note",
    `${count(from + 1)}–${count(Math.min(total, from + PER_PAGE))} of ${count(total)}`,
  );
  return h(
    "nav",
    { class: "pager", "aria-label": "More groups" },
    step("Previous", from - PER_PAGE),
    place,
    step("Next", from + PER_PAGE),
  );
}
