import type { PassView, RolloutView } from "../page-data.js";
import { count, counted, percent } from "../wording.js";
import { type Child, h, spoken } from "./dom.js";
import { revealed, textBox } from "./marked-text.js";

const MOST_QUOTED = 3;

/** Up to three figures, never rounded to a whole 0 or 1 that it is not. */
function factor(value: number | null): string {
  if (typeof value !== "number") return "?";
  return String(Number(value.toPrecision(value < 1 && value > 0.999 ? 6 : 3)));
}

/** The reward written out: each pass's multiplier, and what they come to. */
export function product({ passes, reward, scored }: RolloutView): HTMLElement {
  const terms = passes.map(({ name, status, multiplier }, index) => {
    const state = status === "skipped" ? "skipped" : (multiplier ?? 0) < 0.9 - 1e-9 ? "costly" : "";
    const value = status === "skipped" ? "–" : factor(multiplier);
    return [
      index > 0 && h("i", "", " × "),
      h("span", { class: state, title: status }, h("b", "", value), " ", spoken(name)),
    ];
  });
  return h(
    "p",
    "product",
    terms,
    h("i", "", " = "),
    h("span", "", h("b", "", factor(scored ? reward : null)), " reward"),
  );
}

function findingOf({ name, status, value, found, kinds, requirement, band, votes }: PassView): string {
  if (status !== "done") return status;
  if (name === "length") {
    const wanted = band
      ? `${requirement ?? "its band"} is ${count(band.min)}–${count(band.max)}`
      : "any length will do";
    return `${counted(value ?? 0, "word")}; ${wanted}`;
  }
  const seen = found ? `found${kinds ? ` (${kinds.join(", ")})` : ""}` : "none found";
  if (name === "listMajority") return `${seen}; ${percent(value)} of the group have a list`;
  if (found !== undefined) return seen;
  return value === null ? "done" : `${votes ? `votes ${votes.join(", ")}; ` : ""}verdict ${value}`;
}

/** What each pass saw, with each judge's rationale and raw reply. */
export function evidence({ passes, answer }: RolloutView): Child {
  const entries = passes.map((pass) => [
    h("dt", "", spoken(pass.name), h("span", "note", ` ${findingOf(pass)}`)),
    [pass.reason, pass.rationale].map((text) => text && h("dd", "", revealed(text))),
    pass.spans
      ?.slice(0, MOST_QUOTED)
      .map(({ start, end }) => h("dd", "quoted", revealed(answer.slice(start, Math.min(end, start + 200))))),
    pass.raw && h("dd", "raw", textBox(`Raw reply on ${spoken(pass.name)}`, revealed(pass.raw))),
  ]);
  return h("dl", "evidence", entries);
}
