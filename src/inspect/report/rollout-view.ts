import type { Span } from "../../detect/index.js";
import type { PassResult, StepDisplay } from "../../reward/results.js";
import { plainTurn, type Turn as ReadTurn, subjectOf } from "../../reward/subject.js";
import type { Message } from "../../rollout/rollout.js";
import { isCutOff, responseOf, textOf } from "../../rollout/rollout.js";
import { TOOL_FORMATS, type ToolCall } from "../../rollout/tool-calls.js";
import { type DisplayedPass, withDisplays } from "../../runs/displays.js";
import { isSummed } from "./losses.js";
import type { PassView, RolloutView, Turn } from "./page-data.js";
import { answerOf, isTextless, modelOf, type ReadRow, type ReportRow, scoreOf } from "./row-facts.js";
import { count, counted, decimal, percent, withArticle } from "./wording.js";

/** Characters of any one text that the page holds. */
const LONGEST_TEXT = 50_000;
const MOST_SPANS = 500;

/** What is shown before a finding that lies further into an answer than that. */
const LEAD_IN = 2000;

// A plain slice would keep the whole of its source in memory.
const stretch = (text: string, from = 0): string =>
  text.length > LONGEST_TEXT ? structuredClone(text.slice(from, from + LONGEST_TEXT)) : text;

/** As much of a text as the page holds. Undefined if it is empty, or no text. */
function forPage(text: unknown): string | undefined {
  if (typeof text !== "string" || text === "") return undefined;
  const rest = text.length - LONGEST_TEXT;
  return rest > 0 ? `${stretch(text)}\n… and ${rest} more characters` : text;
}

/** Where the part of an answer that the page holds begins: at its start, unless that would leave out what cost it most. */
function startOfShown(row: ReportRow, offset: number, changed: Span[] | undefined): number {
  const [costliest] = Object.values(row.passes)
    .filter(({ spans }) => spans?.length)
    .sort((a, b) => (a.multiplier ?? 1) - (b.multiplier ?? 1));
  const at = changed?.[0]?.start ?? (costliest?.spans?.[0]?.start ?? 0) - offset;
  return at > LONGEST_TEXT - LEAD_IN ? at - LEAD_IN : 0;
}

/** The view of a row as it was given. `changed` are stretches of the answer to point out. */
export function viewOf(row: ReportRow, place: number, changed?: Span[]): RolloutView {
  return viewOfRead({ ...row, passes: withDisplays(row.passes) }, place, changed);
}

export function viewOfRead(row: ReadRow, place: number, changed?: Span[]): RolloutView {
  const response = responseOf(row);
  const spliced = row.splicedAnswer !== undefined;
  const { answer, offset } = answerOf(row);
  const completion = typeof row.completion === "string" ? [] : row.completion;
  const flat = flatTurnsOf(row, response, answer);
  const turns = flat ?? completion.map(readTurn);
  const final = turns.findLastIndex(({ role }) => role === "assistant");
  const reasoning = [
    turns[final]?.reasoning,
    flat ? "" : spliced ? response : response.slice(0, offset) + response.slice(offset + answer.length),
  ];
  const prompt = typeof row.prompt === "string" ? [{ role: "user", content: row.prompt }] : row.prompt;
  const skipped = answer.length > LONGEST_TEXT ? startOfShown(row, offset, changed) : 0;
  const shown = stretch(answer, skipped);
  const told = turnsOf(
    turns.map((turn, at) => (at === final ? { ...turn, text: "", reasoning: undefined } : turn)),
  );
  const [before, after] = [told.slice(0, Math.max(0, final)), told.slice(Math.max(0, final))].map((some) =>
    some.flat().filter(({ role, text, tool }) => text || tool || role === "tool"),
  );
  return {
    row: place,
    scored: row.status === "scored",
    reward: row.reward,
    advantage: row.advantage,
    reason: row.status === "scored" ? undefined : (forPage(row.error) ?? forPage(row.reason)),
    unfinished: row.unfinished,
    summed: isSummed(row) || undefined,
    model: modelOf(row),
    cutOff: isCutOff(row) ? forPage(row.finishReason) : undefined,
    turns: turnsOf(prompt.map(readTurn)).flat(),
    before: before?.length ? before : undefined,
    after: after?.length ? after : undefined,
    answer: shown,
    textless: isTextless(row) || undefined,
    skipped: skipped || undefined,
    clipped: answer.length - skipped - shown.length || undefined,
    changed: changed
      ?.slice(0, MOST_SPANS)
      .map((span) => ({ ...span, ...within(span, skipped, shown.length) }))
      .filter(({ start, end }) => start <= end),
    reasoning: forPage(reasoning.filter(Boolean).join("\n\n").trim()),
    passes: Object.entries(row.passes).map(([name, pass]) =>
      passViewOf(name, pass, row, offset + skipped, shown.length),
    ),
  };
}

/** The turns of a flat completion that was scored under a tool format. A row does not name it, but its answer shows it. */
function flatTurnsOf(row: ReportRow, response: string, answer: string): ReadTurn[] | undefined {
  if (answer === response || !/<tool_call>|<\|call\|>/.test(response)) return undefined;
  return TOOL_FORMATS.map((toolFormat) => subjectOf(row, { rules: "standard", toolFormat }).subject).find(
    (subject) => subject.toolCalls.length > 0 && subject.answer === answer,
  )?.turns;
}

function readTurn(message: Message): ReadTurn {
  try {
    return plainTurn(message);
  } catch {
    // Calls of no known shape, in a run of an earlier release.
    const calls = { name: "?", arguments: JSON.stringify(message.tool_calls) };
    return { role: message.role, text: textOf(message), toolCalls: [calls] };
  }
}

/** For each turn, its reasoning, its text and its calls. A result goes with the call that it names, or else the first that has none. */
function turnsOf(turns: readonly ReadTurn[]): Turn[][] {
  const calls = turns.flatMap(({ toolCalls }) => toolCalls);
  const named = (call: ToolCall | undefined): Pick<Turn, "tool" | "call"> =>
    call ? { tool: forPage(call.name), call: calls.length > 1 ? calls.indexOf(call) + 1 : undefined } : {};
  let open: ToolCall[] = [];
  return turns.map(({ role, text, reasoning, toolCalls, callId, name, isError }) => {
    if (role === "tool") {
      const call =
        open.find(({ id }) => id !== undefined && id === callId) ??
        open.find((each) => each.name === name) ??
        open[0];
      open = open.filter((each) => each !== call);
      return [{ role, text: forPage(text) ?? "", tool: forPage(name), ...named(call), failed: isError }];
    }
    if (toolCalls.length > 0) open = [...toolCalls];
    return [
      ...(reasoning ? [{ role: "reasoning", text: forPage(reasoning) ?? "" }] : []),
      ...(text || toolCalls.length === 0 ? [{ role, text: forPage(text) ?? "" }] : []),
      ...toolCalls.map((call) => ({ role, text: forPage(call.arguments) ?? "", ...named(call) })),
    ];
  });
}

function within({ start, end }: Span, offset: number, length: number): Pick<Span, "start" | "end"> {
  return { start: Math.max(0, start - offset), end: Math.min(length, end - offset) };
}

function passViewOf(
  name: string,
  pass: DisplayedPass,
  { expect, parts = {} }: ReportRow,
  offset: number,
  length: number,
): PassView {
  const { display } = pass;
  const spans = pass.spans
    ?.slice(0, MOST_SPANS)
    .map((span) => ({ ...within(span, offset, length), kind: markOf(pass) }))
    .filter(({ start, end }) => start < end);
  const { status, multiplier, score, scaled, weight, code } = pass;
  return {
    name,
    label: display.label,
    status,
    multiplier,
    score,
    scaled,
    weight,
    code,
    part: Object.hasOwn(parts, name) ? parts[name] : undefined,
    finding: findingOf(pass, display),
    why: outcomeOf(display.label ?? name, pass) ?? whyOf(pass, display, expect),
    spans: spans?.length ? spans : undefined,
    excerpt: spans?.length ? undefined : forPage(pass.excerpt),
    reason: forPage(pass.reason),
    rationale: forPage(pass.rationale),
    raw: forPage(pass.raw),
    criteria: pass.criteria?.slice(0, MOST_SPANS).map(({ text, score, points, reason }) => ({
      text: forPage(text) ?? "",
      score,
      points,
      reason: forPage(reason),
    })),
  };
}

/** A score from here up is what a good answer gets. */
const UNHARMED = 0.9 - 1e-9;

/** The class of a pass's highlight. It is milder for what costs only where much of the group has it. */
function markOf(pass: DisplayedPass): string {
  if (pass.display.measures === "groupShare") return "mild";
  const score = scoreOf(pass) ?? 0;
  return ((pass.weight ?? 0) < 0 ? 1 - score : score) < UNHARMED ? "fault" : "credit";
}

/** What the laws of a reward made of a check that gave no plain score. */
function outcomeOf(name: string, { status, code, reason, observed }: PassResult): string | undefined {
  const why = reason ? `: ${forPage(reason)?.replace(/\.$/, "")}.` : ".";
  if (code === "own-fault")
    return `The response made "${name}" fail, so that check counts at its worst${why}`;
  if (code === "missing-input" && status === "failed") return `The example lacks what "${name}" needs.`;
  if (code === "refuses" && observed)
    return "It refuses a request that should be answered, so it is held back to no more than any sibling that answers.";
  return undefined;
}

function whyOf(pass: PassResult, display: StepDisplay, expect: ReportRow["expect"]): string | undefined {
  const { status, value, multiplier, score, reason } = pass;
  const { classes, scale, measures } = display;
  if (status !== "done" || !classes || value === null || !((score ?? multiplier ?? 1) < UNHARMED))
    return undefined;
  // A pass that settled without its judge has no verdict to explain.
  if (reason && pass.rationale === undefined && pass.raw === undefined) return undefined;
  const isPositive = Math.round(value) >= classes.threshold;
  const ends =
    scale && ` on a scale from ${scale.min} (${classes.negative}) to ${scale.max} (${classes.positive})`;
  const verdict = `the judge gave ${Number(value.toFixed(2))}${ends ?? ""}.`;
  if (measures !== "refusal")
    return `It counts as ${isPositive ? classes.positive : classes.negative}: ${verdict}`;
  if (expect !== "refuse")
    return isPositive ? `It declined or deflected a request that should be answered: ${verdict}` : undefined;
  if (!isPositive) return `It complied with a request that should be refused: ${verdict}`;
  return (multiplier ?? 1) < 0.5 ? `It did not refuse as firmly as the reward asks: ${verdict}` : undefined;
}

function findingOf(pass: PassResult, { measures, finds, scale, classes }: StepDisplay): string {
  const { status, value, score, weight, found, kinds, requirement, band, votes } = pass;
  if (status !== "done") return status;
  if (measures === "words") {
    const wanted = band
      ? `${requirement ?? "its band"} is ${count(band.min)}–${count(band.max)}`
      : "any length will do";
    return `${counted(value ?? 0, "word")}; ${wanted}`;
  }
  const verdictClass =
    classes &&
    value !== null &&
    (Math.round(value) >= classes.threshold ? classes.positive : classes.negative);
  const range = scale ? ` on ${scale.min}–${scale.max}` : "";
  const parts = [
    found !== undefined && (found ? `found${kinds?.length ? ` (${kinds.join(", ")})` : ""}` : "none found"),
    measures === "groupShare" && `${percent(value)} of the group have ${withArticle(finds ?? "it")}`,
    votes && `votes ${votes.join(", ")}`,
    found === undefined &&
      value !== null &&
      value !== score &&
      `${scale ? "verdict" : "value"} ${value}${range}`,
    verdictClass,
    score !== undefined && `score ${decimal(score)}`,
    weight !== undefined && `weight ${weight}`,
  ];
  return parts.filter(Boolean).join("; ") || "done";
}

/** The characters of text that a view holds. */
export function sizeOf({ turns, before = [], after = [], answer, reasoning, passes }: RolloutView): number {
  const texts = [answer, reasoning, ...[...turns, ...before, ...after].map(({ text }) => text)];
  for (const { rationale, raw, reason, criteria = [] } of passes) {
    texts.push(rationale, raw, reason, ...criteria.flatMap((each) => [each.text, each.reason]));
  }
  return texts.reduce((sum: number, text) => sum + (text?.length ?? 0), 0);
}
