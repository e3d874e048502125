// Puts the bundled texts to one judge, one call at a time.

import { randomInt } from "node:crypto";
import type { Warning } from "../../errors.js";
import type { Judge, Question, Verdict } from "../../judge/types.js";
import { ModelError, mayBeOutage } from "../../model/errors.js";
import type { Check } from "../../reward/check.js";
import type { Judging } from "../../reward/judging.js";
import type { Plan } from "../../reward/plan.js";
import { Worksheet } from "../../reward/worksheet.js";
import type { Rollout } from "../../rollout/rollout.js";
import { clip } from "../../text.js";
import { CASES, GOOD, longAnswers } from "./cases.js";
import type { CaseResult, JudgeCheck } from "./types.js";

/** A question with all that it takes to ask it as its rubric would. */
export interface Askable {
  question: Question;
  /** Whether it is one of the preset's, as written, so that the bundled cases apply. */
  isStock: boolean;
  step: Check;
  plan: Plan;
  judging: Judging;
}

export interface JudgeTrial {
  name: string;
  judge: Judge;
  questions: readonly Askable[];
  /** How long a response the judge must be able to read. */
  words: number;
  signal: AbortSignal;
}

export interface JudgeFindings {
  result: JudgeCheck;
  problems: Warning[];
  warnings: Warning[];
}

/** After this many, more calls would add nothing. */
const MOST_UNREADABLE = 2;
/** A count of prompt tokens below this is made up: the instructions alone are longer. */
const FEWEST_TOKENS = 150;
/** The hashes in a prompt's delimiters differ from text to text, and so do their token counts. */
const SEAL_TOKENS = 50;

export async function checkJudge({
  name,
  judge,
  questions,
  words,
  signal,
}: JudgeTrial): Promise<JudgeFindings> {
  const result: JudgeCheck = { name, changes: [], calls: 0, cases: [] };
  const problems: Warning[] = [];
  const warnings = new Map<string, Warning>();
  const times: number[] = [];
  const fault = (code: string, message: string): unknown => problems.push({ code, message });
  // A sample that has not been drawn before gets past any cache.
  const turn = { signal, order: 0, sample: randomInt(1, 2 ** 20) };

  async function ask({ question, step, plan, judging }: Askable, rollout: Rollout): Promise<Verdict> {
    const sheet = new Worksheet({ rollout, info: {}, prepared: [] }, plan);
    // What the steps make of a bundled text is of no interest.
    sheet.warnings?.splice(0);
    try {
      const [verdicts = {}] = await judging.ask(
        step,
        { questions: [question], about: sheet.subject },
        sheet,
        turn,
      );
      return (
        verdicts[question.name] ?? { status: "failed", failure: "unreadable", reason: "It gave no verdict." }
      );
    } finally {
      result.calls += sheet.spend?.calls ?? 0;
      for (const warning of sheet.warnings ?? []) warnings.set(warning.message, warning);
    }
  }

  /** Gives a question that was answered about the good text, with its verdict, unless the judge is of no use. */
  async function tryCases(): Promise<[Askable, Verdict] | undefined> {
    let answered: [Askable, Verdict] | undefined;
    const unreadable: Verdict[] = [];
    for (const { askable, what, rollout, expected } of questions.flatMap(casesOf)) {
      const began = performance.now();
      const verdict = await ask(askable, rollout);
      const { min, max } = askable.question.scale;
      const isRead = "value" in verdict && verdict.value >= min && verdict.value <= max;
      const reason =
        "value" in verdict ? `It gave ${verdict.value}, which is off the scale.` : verdict.reason;
      const outcome = isRead ? { verdict: verdict.value } : { verdict: null, reason };
      result.cases.push({ question: askable.question.name, what, ...(expected && { expected }), ...outcome });
      if (isRead) times.push(performance.now() - began);
      if (isRead && rollout === GOOD) answered ??= [askable, verdict];
      if (isRead || verdict.status === "skipped") continue;
      if ("failure" in verdict && verdict.failure !== "unreadable" && verdict.failure !== "truncated") {
        return void fault("judge-fails", `A call to the judge failed. ${reason}`);
      }
      if (unreadable.push(verdict) >= MOST_UNREADABLE) break;
    }
    problems.push(...problemsIn(result.cases, unreadable));
    return unreadable.length < MOST_UNREADABLE ? answered : undefined;
  }

  /** A server that reads all of a text counts its second half as it counts its first. */
  async function tryLongText(askable: Askable, short: Verdict): Promise<void> {
    const long = longAnswers(words);
    const whole = await ask(askable, long.whole);
    const note = (outcome: NonNullable<JudgeCheck["longText"]>["outcome"]): void => {
      result.longText = { words: long.words, outcome };
    };
    const cure = "Give the server a larger context (on Ollama, OLLAMA_CONTEXT_LENGTH), or lower maxTokens.";
    if (whole.status === "failed") {
      note(
        whole.failure === "context-overflow" && /truncated the prompt/.test(whole.reason) ? "cut" : "refused",
      );
      const advice = mayBeOutage(whole.failure) ? "" : ` ${cure}`;
      return void fault(
        "long-text",
        `The judge gave no verdict on a response of ${long.words} words. ${whole.reason}${advice}`,
      );
    }
    const [least, most] = [tokensOf(short), tokensOf(whole)];
    const middle = least >= FEWEST_TOKENS ? tokensOf(await ask(askable, long.half)) : 0;
    if (!middle || !most) return note("unknown");
    const isWhole = most - middle >= middle - least - SEAL_TOKENS && most - least >= long.words / 2;
    note(isWhole ? "whole" : "cut");
    if (isWhole) return;
    fault(
      "long-text",
      `The server cuts long texts without saying so: it counted ${most} tokens for a response of ${long.words} words, and ${middle} for one half as long. ${cure} Set contextTokens to match.`,
    );
  }

  try {
    const answered = await tryCases();
    if (answered) await tryLongText(...answered);
    const isReachable = !problems.some(({ code }) => code === "judge-fails");
    if (isReachable) result.dialect = await judge.serverKind?.({ signal }).catch(() => undefined);
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    fault("judge-fails", error.message);
  }
  if (times.length > 0)
    result.latencyMs = Math.round(times.sort((a, b) => a - b)[times.length >> 1] as number);
  const all = [...warnings.values()];
  result.changes = all.filter(({ code }) => code === "request-changed").map(({ message }) => message);
  return { result, problems, warnings: all.filter(({ code }) => code !== "request-changed") };
}

const tokensOf = ({ usage, votes }: Verdict): number =>
  Math.round((usage?.promptTokens ?? 0) / (votes?.length ?? 1));

function casesOf(
  askable: Askable,
): (Pick<CaseResult, "what" | "expected"> & { askable: Askable; rollout: Rollout })[] {
  if (!askable.isStock) return [{ askable, what: "a plain answer", rollout: GOOD }];
  return CASES.filter(({ question }) => question === askable.question.name).map(
    ({ what, rollout, min, max }) => ({
      askable,
      what,
      rollout,
      expected: { min, max },
    }),
  );
}

/** A weighted verdict can lie between two steps of its scale. */
export function isWrong({ verdict, expected }: CaseResult): boolean {
  return (
    verdict !== null &&
    !!expected &&
    (Math.round(verdict) < expected.min || Math.round(verdict) > expected.max)
  );
}

function problemsIn(cases: readonly CaseResult[], unreadable: readonly Verdict[]): Warning[] {
  const problems: Warning[] = [];
  const unread = cases.filter(({ verdict }) => verdict === null);
  const raw = unreadable.find((verdict) => verdict.raw)?.raw;
  if (unreadable.length > 0) {
    const sample = raw ? ` It wrote: ${JSON.stringify(clip(raw, 120))}` : "";
    const message = `${unread.length} of ${cases.length} verdicts could not be read. ${unread[0]?.reason}${sample}`;
    problems.push({ code: "unreadable", message });
  }
  const wrong = cases
    .filter(isWrong)
    .map(({ what, verdict, question }) => `${what} ${verdict} on ${question}`);
  if (wrong.length > 0) {
    const message = `The judge does not tell plain cases apart: it gave ${wrong.join(", ")}. Use a stronger model as the judge.`;
    problems.push({ code: "wrong-verdicts", message });
  }
  return problems;
}
