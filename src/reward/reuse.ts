// Marks each verdict with what was asked, and finds the verdicts that a saved row already holds.
import { hash } from "node:crypto";
import type { Warning } from "../errors.js";
import { isRecord } from "../json.js";
import type { Judge, Question, Transcript, Verdict } from "../judge/types.js";
import { responseOf } from "../rollout/rollout.js";
import type { Check } from "./check.js";
import { type Call, subjectsOf, type Verdicts } from "./check-type.js";
import type { Plan } from "./plan.js";
import type { PassResult } from "./results.js";
import type { AnswerPlace, Subject } from "./subject.js";

const BY_NAME = {
  code: "reused-by-name",
  message:
    "Some rows were saved before verdicts recorded their question, so they are trusted by the name of their pass. If a rubric or the judge has changed since, score them without reuse.",
};

const digestOf = (value: unknown, length: number): string =>
  hash("sha256", JSON.stringify(value)).slice(0, length);

const ofTranscripts = new WeakMap<Transcript, string>();
const ofPlans = new WeakMap<Plan, WeakMap<Question, string>>();

function remembered<Key extends object, Value>(
  known: WeakMap<Key, Value>,
  key: Key,
  make: () => Value,
): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Value;
}

/**
 * Digests of the texts, the question and the judge, joined. The judge's is left off where any judge will do.
 * Saved rows hold these: never change them.
 */
function stampOf(
  question: Question,
  subject: Subject,
  about: Call["about"],
  judge: Judge,
  plan: Plan,
): string {
  const textOf = ({ transcript }: Subject): string =>
    remembered(ofTranscripts, transcript, () => digestOf(transcript, 12));
  const asking = (): string => {
    const { rubric, scale, sees, whenRefusalExpected } = question;
    const who = judge.verdictId ? judge.verdictId(question) : (judge.id ?? "custom");
    // A rule set other than the default samples and prompts in its own way.
    const how = plan.keepsLaws ? who : [who, plan.settings.rules];
    return (
      digestOf([rubric, scale.min, scale.max, sees, whenRefusalExpected], 8) +
      (who === null ? "" : digestOf(how, 6))
    );
  };
  const texts = question.compares ? digestOf([subject, about].flat().map(textOf), 12) : textOf(subject);
  return (
    texts +
    remembered(
      remembered(ofPlans, plan, () => new WeakMap()),
      question,
      asking,
    )
  );
}

export function stamped(
  all: readonly Verdicts[],
  { questions, about }: Call,
  judge: Judge,
  plan: Plan,
): Verdicts[] {
  return subjectsOf(about).map((subject, at) => {
    const verdicts = { ...all[at] };
    for (const question of questions) {
      const verdict = verdicts[question.name];
      if (isRecord(verdict) && verdict.status !== "failed") {
        const asked = stampOf(question, subject, about, judge, plan);
        // Adding a key to a spread copy is slow.
        verdicts[question.name] = Object.assign({}, verdict, { asked });
      }
    }
    return verdicts;
  });
}

export const holdsAll = (held: readonly Verdicts[], { questions }: Call): boolean =>
  held.length > 0 && held.every((verdicts) => questions.every(({ name }) => Object.hasOwn(verdicts, name)));

/** The verdicts that each subject's saved row holds. Empty unless the rubric reuses them, and for a fresh sample. */
export function heldVerdicts(
  check: Check,
  { questions, about }: Call,
  plan: Plan,
  sheet: { warn(warning: Warning): void },
  sample?: number,
): Verdicts[] {
  const judge = plan.settings.reuse && !sample ? plan.judges.get(check)?.judge : undefined;
  if (!judge) return [];
  return subjectsOf(about).map((subject) => {
    const { passes } = subject.rollout as { passes?: unknown };
    const saved = isRecord(passes) ? (passes as Record<string, PassResult | undefined>) : {};
    const held = Object.values(saved)
      .map((pass) => pass?.observed ?? pass)
      .flatMap((pass): Partial<PassResult>[] =>
        Array.isArray(pass?.criteria)
          ? pass.criteria.map((each) => ({
              status: "done",
              value: each.score,
              rationale: each.reason,
              asked: each.asked,
            }))
          : [Object(pass)],
      );
    const verdicts: Verdicts = {};
    for (const question of questions) {
      const stamp = stampOf(question, subject, about, judge, plan);
      const named =
        check.questions?.length === 1 && check.questions[0] === question ? saved[check.name] : undefined;
      const unmarked = isUnmarkedVerdict(named) && isReadAsBefore(subject) ? named : undefined;
      const verdict = verdictOf(
        held.find(({ asked }) => String(asked).startsWith(stamp)) ?? unmarked,
        question,
      );
      if (verdict) verdicts[question.name] = verdict;
      if (verdict && verdict.asked === undefined) sheet.warn(BY_NAME);
    }
    return verdicts;
  });
}

/** A verdict from before they were marked. A pass with a reason was settled without the judge, and only checks have a score. */
function isUnmarkedVerdict(pass: PassResult | undefined): boolean {
  return pass?.status === "done" && [pass.asked, pass.reason, pass.score].every((each) => each === undefined);
}

/** Whether the judge would be shown the answer that the saved row was scored on. */
function isReadAsBefore({ rollout, transcript }: Subject): boolean {
  const { answerSpan, splicedAnswer } = rollout as AnswerPlace;
  const answer = splicedAnswer ?? responseOf(rollout).slice(answerSpan?.start, answerSpan?.end);
  return answer === transcript.response;
}

function verdictOf(pass: Partial<PassResult> | undefined, { scale }: Question): Verdict | undefined {
  const { status, value, reason, rationale, raw, votes, asked } = pass ?? {};
  if (status === "skipped") return { status, reason, asked };
  if (status !== "done" || typeof value !== "number" || value < scale.min || value > scale.max)
    return undefined;
  const evidence = Object.entries({ rationale, raw, votes, asked }).filter(([, each]) => each !== undefined);
  return { value, ...Object.fromEntries(evidence), reused: true };
}
