import { unpack } from "../packing.js";
import type { PageData } from "../page-data.js";
import { auditPage } from "./audit-page.js";
import { comparePage } from "./compare-page.js";
import { append, type Child, h } from "./dom.js";
import { groupsPage } from "./groups-page.js";
import { overviewPage } from "./overview-page.js";
import { linkTo, type Route, readRoute } from "./route.js";

const data = unpack(JSON.parse(document.getElementById("data")?.textContent ?? "")) as PageData;

function pagesFor(route: Route): Map<string, () => Child> {
  const { runs, comparison, audit } = data;
  const [first, second] = runs;
  const run = runs[route.run];
  const pages = new Map<string, () => Child>();
  if (first && second && comparison) pages.set("compare", () => comparePage(first, second, comparison));
  if (run) pages.set("overview", () => [runChooser(route), overviewPage(run, route)]);
  if (run) pages.set("groups", () => [runChooser(route), groupsPage(run, route)]);
  if (audit) pages.set("audit", () => auditPage(audit));
  return pages;
}

function runChooser({ page, run }: Route): Child {
  const links = data.runs.map(({ name }, index) =>
    h("a", { href: linkTo({ page, run: index }), "aria-current": index === run && "true" }, name),
  );
  return links.length > 1 && h("nav", { class: "runs", "aria-label": "Run" }, links);
}

function themeButton(): HTMLElement {
  const root = document.documentElement;
  const button = h("button", {
    class: "theme",
    type: "button",
    "aria-label": "Switch between light and dark",
  });
  button.addEventListener("click", () => {
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
  });
  return button;
}

const tabs = h("nav", { class: "tabs", "aria-label": "Pages" });
const main = h("main", { tabindex: -1 });

function show(): void {
  const route = readRoute();
  if (!data.runs[route.run]) route.run = 0;
  const pages = pagesFor(route);
  if (!pages.has(route.page)) route.page = [...pages.keys()][0] ?? "";
  const tab = (page: string): HTMLElement =>
    h(
      "a",
      { href: linkTo({ page, run: route.run }), "aria-current": page === route.page && "page" },
      page.replace(/^./, (letter) => letter.toUpperCase()),
    );
  tabs.replaceChildren(...[...pages.keys()].map(tab));
  main.replaceChildren();
  append(main, pages.get(route.page)?.());
  const linked = main.querySelector<HTMLElement>(".linked");
  if (linked) linked.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
  linked?.focus({ preventScroll: true });
}

const names = data.runs.map(({ name }) => name).join(" against ");
const heading = h("div", "heading", h("h1", "", data.title), h("p", "note", names));
document.body.append(
  h("header", "", h("div", "", heading, tabs, themeButton())),
  main,
  h("footer", "note", "Made by rollgrade. This page is one file and makes no network request."),
);
show();
addEventListener("hashchange", () => {
  show();
  // The link that was followed is gone; without this the keyboard would start again from the top.
  if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
});
