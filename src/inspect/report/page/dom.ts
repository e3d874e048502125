export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined>;

/** Makes an element. Strings become text nodes: nothing on the page is ever parsed as HTML. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  classOrAttributes: string | Attributes = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  const attributes = typeof classOrAttributes === "string" ? { class: classOrAttributes } : classOrAttributes;
  for (const [name, value] of Object.entries(attributes)) {
    if (value || value === 0) element.setAttribute(name, value === true ? "" : String(value));
  }
  append(element, children);
  return element;
}

export function append(parent: Element, child: Child): void {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child) parent.append(child);
}

/** Sets lengths as shares of the parent. The page's policy forbids style attributes. */
export function placed(
  element: HTMLElement,
  shares: Partial<Record<"left" | "bottom" | "width" | "height", number>>,
): HTMLElement {
  for (const [side, share] of Object.entries(shares)) element.style.setProperty(side, `${share * 100}%`);
  return element;
}

/** A disclosure whose content is built when it is first opened. */
export function fold(
  className: string,
  summary: Child,
  content: () => Child,
  open = false,
): HTMLDetailsElement {
  const details = h("details", { class: className, open }, h("summary", "", summary));
  const fill = (): void => {
    if (details.childElementCount === 1) append(details, h("div", "folded", content()));
  };
  if (open) fill();
  details.firstElementChild?.addEventListener("click", fill);
  details.addEventListener("toggle", fill);
  return details;
}

export function panel(title: string, note: Child, ...content: Child[]): HTMLElement {
  return h("section", "panel", h("h2", "", title), note && h("p", "note", note), content);
}

/** A table whose first column names each row. It scrolls sideways on a narrow screen. */
export function table(label: string, headings: string[], rows: Child[][]): HTMLElement {
  const head = h(
    "thead",
    "",
    h(
      "tr",
      "",
      headings.map((heading) => h("th", { scope: "col" }, heading)),
    ),
  );
  const body = rows.map(([name, ...cells]) =>
    h(
      "tr",
      "",
      h("th", { scope: "row" }, name),
      cells.map((cell) => h("td", "", cell)),
    ),
  );
  return h(
    "div",
    { class: "scroller", role: "group", "aria-label": label, tabindex: 0 },
    h("table", "", head, h("tbody", "", body)),
  );
}

export function meter(share: number | null, className = ""): HTMLElement {
  const width = Math.max(0, Math.min(1, share ?? 0));
  return h("span", { class: `meter ${className}`, "aria-hidden": "true" }, placed(h("span"), { width }));
}

export function tiles(...figures: [label: string, value: string, note: string][]): HTMLElement {
  return h(
    "dl",
    "tiles",
    figures.map(([label, value, note]) =>
      h("div", "", h("dt", "", label), h("dd", "figure", value), h("dd", "note", note)),
    ),
  );
}

/** `listMajority` and `disguised-list` as words. */
export function spoken(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, (_, last, first) => `${last} ${first.toLowerCase()}`)
    .replaceAll("-", " ");
}
