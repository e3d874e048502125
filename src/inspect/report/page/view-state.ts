// The address says what a page shows. What the reader then did to it (folds opened, how far it is scrolled,
// where the focus is) is kept here for each entry of the history, so that Back and a reload return to it.

interface ViewState {
  /** For each fold in sight, in order, whether it is open. */
  open: boolean[];
  /** How far each box of text in sight is scrolled. */
  boxes: number[];
  focus: number;
  top: number;
}

const FOCUSABLE = "a, summary, input, select, [tabindex]";
const states = new Map<string, ViewState>();

/** Storage is refused in a sandboxed frame, and the page must work there too. */
export function stored(
  area: "localStorage" | "sessionStorage",
  name: string,
  value?: string,
): string | undefined {
  try {
    if (value !== undefined) window[area].setItem(`rollgrade ${name}`, value);
    return window[area].getItem(`rollgrade ${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Names the current entry of the history. */
export function currentEntry(): string {
  if (typeof history.state !== "string") history.replaceState(Math.random().toString(36).slice(2), "");
  return history.state;
}

const isInSight = (element: Element): boolean => !element.closest("details:not([open]) > .folded");

const inSight = <Found extends HTMLElement>(main: HTMLElement, selector: string): Found[] =>
  [...main.querySelectorAll<Found>(selector)].filter(isInSight);

export function saveView(entry: string, main: HTMLElement): void {
  const state: ViewState = {
    open: inSight<HTMLDetailsElement>(main, "details").map(({ open }) => open),
    boxes: inSight(main, ".text").map(({ scrollTop }) => scrollTop),
    focus: inSight(main, FOCUSABLE).indexOf(document.activeElement as HTMLElement),
    top: scrollY,
  };
  states.set(entry, state);
  stored("sessionStorage", entry, JSON.stringify(state));
}

/** False if this entry has not been seen before. */
export function restoreView(entry: string, main: HTMLElement): boolean {
  const state =
    states.get(entry) ?? (JSON.parse(stored("sessionStorage", entry) ?? "null") as ViewState | null);
  if (!state) return false;
  let place = 0;
  // The collection is live, so it takes in the folds that each opened one brings.
  for (const details of main.getElementsByTagName("details")) {
    if (!isInSight(details)) continue;
    if (details.open !== (state.open[place++] ?? false)) details.querySelector("summary")?.click();
  }
  for (const [at, box] of inSight(main, ".text").entries()) {
    box.dataset.placed = "";
    box.scrollTop = state.boxes[at] ?? 0;
  }
  inSight(main, FOCUSABLE)[state.focus]?.focus({ preventScroll: true });
  scrollTo(0, state.top);
  return true;
}

/** Scrolls each box of text that has just come into sight to the mark that matters most. */
export function scrollToMarks(within: HTMLElement): void {
  for (const box of inSight(within, ".text:not([data-placed])")) {
    box.dataset.placed = "";
    const [mark] = ["mark.match", "mark.change", "mark.fault", "mark"].flatMap(
      (selector) => box.querySelector(selector) ?? [],
    );
    if (!mark) continue;
    const depth = mark.getBoundingClientRect().top - box.getBoundingClientRect().top;
    if (depth > box.clientHeight - 40) box.scrollTop = depth - box.clientHeight / 3;
  }
}
