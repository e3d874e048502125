import { WEIGHTED } from "../../../reward/formula.js";
import type { Habit } from "../../watch/types.js";
import type { PassView, RolloutView, Turn } from "../page-data.js";
import { count, decimal, signed } from "../wording.js";
import { type Child, fold, h, isolated, spoken } from "./dom.js";
import { evidenceTexts } from "./group-query.js";
import { habitIn, markedText, matchesIn, searched, textBox } from "./marked-text.js";

export interface CardOptions {
  caption?: string;
  link?: string;
  linked?: boolean;
  /** It is one of those behind the figure that the reader followed. */
  selected?: boolean;
  search?: RegExp;
  habit?: Habit;
  showReasoning?: boolean;
  /** The turns already shown for its group. The card shows its own if they differ. */
  sharedTurns?: Turn[];
}

const UPSETS: Record<NonNullable<RolloutView["upset"]>, string> = {
  refusal: "This refusal ranks above a sibling that was not found to refuse.",
  answer: "This answer ranks below a refusal.",
  zero: "This ranks below a refusal. The judge was not asked whether it is an answer.",
};

export function turnList(turns: Turn[], search?: RegExp): HTMLElement {
  const entries = turns.map(({ role, text, tool, call, failed }) => {
    const kind =
      role === "tool" ? `tool ${failed ? "error" : "result"}` : tool === undefined ? role : "tool call";
    const name = call ? `${kind} ${call}` : kind;
    const content = [
      tool && h("b", "", isolated(searched(tool, search)), " "),
      text || role !== "tool" ? searched(text, search) : h("span", "note", "(empty)"),
    ];
    return [h("dt", "", name), h("dd", tool || role === "tool" ? "tool" : "", textBox(name, content))];
  });
  return h("dl", "turns", entries);
}

export function changeOf(change: number, format?: (size: number) => string): HTMLElement {
  const text = signed(change, format);
  return h("span", text.startsWith("+") ? "up" : text.startsWith("−") ? "down" : "note", text);
}

function noticesOn(rollout: RolloutView, search: RegExp | undefined): Child {
  const { scored, reward, advantage, reason, unfinished, cutOff, skipped, clipped, upset, passes } = rollout;
  const notices = [
    reason && isolated(searched(reason, search)),
    !scored &&
      reward !== null &&
      (advantage === 0
        ? `A reward of ${decimal(reward)} was filled in.`
        : `Whatever the missing score, it is ${advantage < 0 ? "below" : "above"} its siblings' mean, so it counts as ${decimal(reward)}.`),
    cutOff && (cutOff === "length" ? "Cut off by the token limit." : `Cut off (${cutOff}).`),
    unfinished &&
      scored &&
      `${unfinished === "empty" ? "It gives no answer" : "It is unfinished"}, so it gets the least reward, whatever its checks gave.`,
    skipped !== undefined && `The first ${count(skipped)} characters are not shown.`,
    clipped !== undefined && `The last ${count(clipped)} characters are not shown.`,
  ];
  return [
    upset && h("p", "notice upset", UPSETS[upset]),
    passes.map(({ why }) => why && h("p", "note why", why)),
    notices.map((notice) => notice && h("p", "notice", notice)),
  ];
}

/** Gives its card the whole width of the group, for long calls and code. */
function widener(): HTMLElement {
  const button = h("button", { class: "widen", type: "button", "aria-pressed": "false" }, "Widen");
  button.addEventListener("click", () => {
    button.ariaPressed = String(button.closest(".card")?.classList.toggle("wide"));
    button.scrollIntoView({ block: "nearest" });
  });
  return button;
}

/** Names the check behind each colour in the answer. */
function legend(passes: PassView[]): Child {
  const marks = passes.flatMap((pass) =>
    pass.spans?.[0] ? [" ", h("span", `swatch ${pass.spans[0].kind}`, isolated(labelOf(pass)))] : [],
  );
  return marks.length > 0 && h("p", "note legend", "Marked by", marks);
}

export function rolloutCard(rollout: RolloutView, options: CardOptions = {}): HTMLElement {
  const { caption, link, linked, selected, search, habit, showReasoning, sharedTurns } = options;
  const { row, scored, reward, advantage, model, reasoning, answer, changed, turns, before, after, passes } =
    rollout;
  const ownTurns = sharedTurns && JSON.stringify(sharedTurns) !== JSON.stringify(turns);
  const source = [caption, model].flatMap((text) => text || []);
  const top = h(
    "div",
    "card-top",
    h("span", scored ? "reward" : "reward missing", scored ? decimal(reward) : "unscored"),
    h("span", "advantage", changeOf(advantage), h("span", "note", " advantage")),
    h(
      "span",
      { class: "note source", title: source.join(" · ") },
      source.map((text, at) => [at > 0 && " · ", isolated(searched(text, search))]),
    ),
    widener(),
    link && h("a", { href: link, "aria-label": `Link to rollout ${row}` }, `#${row}`),
  );
  // A fold that holds what was searched for is open.
  const isHit = (...texts: (string | undefined)[]): boolean =>
    texts.some((text) => text && search?.test(text));
  const spans = [
    ...passes.flatMap((pass) => pass.spans?.map((span) => ({ ...span, check: labelOf(pass) })) ?? []),
    ...matchesIn(answer, search),
    ...habitIn(answer, habit),
    ...(changed ?? []),
  ];
  const classes = ["card", linked && "linked", selected && "selected"].filter(Boolean).join(" ");
  return h(
    "article",
    { class: classes, tabindex: linked ? -1 : undefined },
    top,
    formula(rollout),
    fold(
      "aside",
      "Evidence and judges' replies",
      () => evidence(rollout, search),
      isHit(...passes.flatMap(evidenceTexts)),
    ),
    ownTurns &&
      fold(
        "aside",
        "Its own conversation",
        () => turnList(turns, search),
        isHit(...turns.map(({ text }) => text)),
      ),
    reasoning &&
      fold(
        "aside",
        "Reasoning",
        () => textBox("Reasoning", searched(reasoning, search)),
        showReasoning || isHit(reasoning),
      ),
    noticesOn(rollout, search),
    before && turnList(before, search),
    (answer || !after?.[0]?.tool) &&
      textBox(
        "Answer",
        answer
          ? markedText(answer, spans)
          : h("span", "note", rollout.textless ? "(saved without its text)" : "(empty)"),
      ),
    after && turnList(after, search),
    legend(passes),
  );
}

const MOST_QUOTED = 3;

export const labelOf = ({ name, label }: PassView): string => label ?? spoken(name);

/** Up to three figures, never rounded to a whole 0 or 1 that it is not. */
function factor(value: number | null): string {
  if (typeof value !== "number") return "?";
  return String(Number(value.toPrecision(value < 1 && value > 0.999 ? 6 : 3))).replace("-", "−");
}

/** The reward written out: the product of the multipliers, or under a sum each check's part. */
function formula({ passes, reward, scored, summed: isSum, unfinished }: RolloutView): Child {
  const factors = passes.filter(({ weight }) => weight === undefined);
  const summed = isSum || (factors.length === 1 && passes.some(({ part }) => part !== undefined));
  const weighted = passes.filter(({ weight }) => weight !== undefined);
  const term = (name: string, value: string, isCostly: boolean, status?: string): HTMLElement =>
    h("span", { class: isCostly && "costly", title: status }, h("b", "", value), " ", isolated(name));
  const terms = summed
    ? weighted.flatMap((pass) =>
        pass.part === undefined ? [] : term(labelOf(pass), factor(pass.part), pass.part < 0),
      )
    : factors.map((pass) => {
        const { status, multiplier } = pass;
        const isSkipped = status === "skipped";
        return term(
          labelOf(pass),
          isSkipped ? "–" : factor(multiplier),
          !isSkipped && (multiplier ?? 0) < 0.9 - 1e-9,
          status,
        );
      });
  if (unfinished && scored && !summed) terms.push(term("unfinished", "0", true));
  const written = h(
    "p",
    "product",
    terms.map((each, at) => [at > 0 && h("i", "", summed ? " + " : " × "), each]),
    h("i", "", " = "),
    term("reward", factor(scored ? reward : null), false),
  );
  const scoreOf = (pass: PassView): string => factor(pass.scaled ?? pass.score ?? null);
  const listed = [
    ...weighted.map((pass) => [
      isolated(labelOf(pass)),
      ` ${scoreOf(pass)} (weight ${factor(pass.weight ?? 0)})`,
    ]),
    ...(summed ? factors : [])
      .filter(({ name, status }) => name !== WEIGHTED && status !== "skipped")
      .map((pass) => [isolated(labelOf(pass)), ` × ${factor(pass.multiplier)}`]),
  ];
  const scores = listed.map((each, at) => [at > 0 && ", ", each]);
  return [written, scores.length > 0 && h("p", "note terms", summed ? "Checks: " : "Weighted: ", scores)];
}

function criterionLine(
  { text, score, points, reason }: NonNullable<PassView["criteria"]>[number],
  search: RegExp | undefined,
): HTMLElement {
  const isMet = score >= 0.5;
  const worth = signed(points ?? 0, String);
  const outcome = points === undefined ? "" : isMet ? ` (${worth})` : ` (0, not ${worth})`;
  const verdict = h("b", isMet === (points ?? 1) > 0 ? "up" : "down", isMet ? "Met" : "Not met", outcome);
  return h(
    "dd",
    "criterion",
    verdict,
    " ",
    isolated(searched(text, search)),
    reason && h("span", "note", " ", isolated(searched(reason, search))),
  );
}

/** What each pass saw, with each judge's rationale and raw reply. */
function evidence({ passes, answer }: RolloutView, search: RegExp | undefined): Child {
  const quoted = (text: string): HTMLElement =>
    h("dd", { class: "quoted", dir: "auto" }, searched(text, search));
  const entries = passes.map((pass) => [
    h("dt", "", isolated(labelOf(pass)), h("span", "note", ` ${pass.finding}`)),
    [pass.reason, pass.rationale].map(
      (text) => text && h("dd", { class: "said", dir: "auto" }, searched(text, search)),
    ),
    pass.spans
      ?.slice(0, MOST_QUOTED)
      .map(({ start, end }) => quoted(answer.slice(start, Math.min(end, start + 200)))),
    pass.criteria?.map((criterion) => criterionLine(criterion, search)),
    pass.excerpt && quoted(pass.excerpt),
    pass.raw && h("dd", "raw", textBox(`Raw reply on ${labelOf(pass)}`, searched(pass.raw, search))),
  ]);
  return h("dl", "evidence", entries);
}
