import { z } from "zod";
import { isRecord } from "../../../json.js";
import type { Question, Verdict } from "../../../judge/types.js";
import { type CheckContext, defineCheck, type Finding, missing } from "../../../reward/check-type.js";
import { fromVerdict } from "../../../reward/outcomes.js";
import type { Subject } from "../../../reward/subject.js";
import { fieldError } from "../../../rollout/columns.js";
import { isMissing, valueAt } from "../../../rollout/example.js";
import type { RolloutInfo } from "../../../rollout/rollout.js";
import { cited } from "../cited.js";
import { lastMarkIn } from "./statements.js";
import type { Verification, Verifier } from "./verify.js";

const options = {
  from: z.string().min(1).default("reference").describe("The column with the right answer."),
  tolerance: z.number().min(0).max(1).default(0).describe("How far off a number may be: 0.01 allows 1%."),
  fallback: z
    .literal("judge")
    .optional()
    .describe("`judge` asks one where the rules cannot tell. Otherwise that scores 0."),
  judge: z.string().min(1).optional().describe("The judge for `fallback`, by its name in `judges`."),
};

const LONGEST_REFERENCE = 400;

const RUBRIC = `The response is the final answer that was read from a longer solution. Decide whether it is the same answer to the request as the reference, which is right. Do not solve the problem yourself.
Give 1 if it says the same in other words, notation, letters or units, or if one is the other rounded as the problem allows. If the reference lists alternatives, any one of them will do.
Give 0 if it differs in a value, leaves out or adds a case, is vaguer than the problem allows, offers several answers, only restates the problem, or only claims to be right. If in doubt, give 0.`;

/** The reference's final answer. It may be a whole solution. */
function finalOf(given: unknown, field: string): string {
  if (!["string", "number", "boolean", "bigint"].includes(typeof given)) {
    throw fieldError(field, "expected text or a number, or a list of those that are all right");
  }
  if (typeof given === "string" && /^-?\d+$/.test(given)) return given;
  // In a string that was not escaped, `\frac` and `\text` lose their first two characters to a control character.
  const text = String(given)
    .replace(/\f(?=rac)/g, "\\f")
    .replace(/\t(?=ext|imes|heta)/g, "\\t");
  const marked = lastMarkIn(text)?.text;
  const final = (marked ?? text).trim();
  const isEssay = marked === undefined && final.length > LONGEST_REFERENCE && !/^[^.]{0,1000}$/.test(final);
  if (/[^\s$]/.test(final) && !isEssay) return final;
  const cure = "Give the answer alone, or end the solution with #### and the answer";
  throw fieldError(field, `no final answer can be found in ${cited(text)}. ${cure}.`);
}

function referencesOf(info: RolloutInfo, key: string): string[] {
  const value = valueAt(info, key);
  const given = [isRecord(value) && "target" in value ? value.target : value].flat();
  return given.filter((each) => !isMissing(each)).map((each) => finalOf(each, `info.${key}`));
}

let loaded: typeof import("./verify.js") | undefined;

async function load(): Promise<void> {
  loaded ??= await import("./verify.js");
}

export interface Prepared {
  references: string[];
  request: string;
  tolerance: number;
  question: Question | undefined;
  verifier?: Verifier;
  /** The judge's verdict on each distinct answer. */
  verdicts: Map<string, Promise<Verdict | undefined>>;
}

function verify({ answer }: Subject, prepared: Prepared): Verification {
  if (!loaded) throw new Error("The answer check was used before it was loaded.");
  prepared.verifier ??= new loaded.Verifier(prepared.references, prepared.request, prepared.tolerance);
  return prepared.verifier.verify(answer);
}

const byRule = ({ isRight, reason, spans }: Verification) => ({
  score: Number(isRight === true),
  reason,
  spans,
});

/** The judge sees the question, the references and the answer, and none of the working that might sway it. */
function shownToJudge(subject: Subject, answer: string, { request, references }: Prepared): Subject {
  const messages = [{ role: "user", content: request }];
  const reference = references.join("\nor else:\n");
  return { ...subject, transcript: { messages, response: answer, expect: "answer", reference } };
}

async function verdictOn(shown: Subject, question: Question, { verdicts }: Prepared, context: CheckContext) {
  const key = `${context.sample ?? 0} ${shown.transcript.response}`;
  // The first to ask must not wait before it has left its promise for the others.
  const earlier = verdicts.has(key) && (await verdicts.get(key)?.catch(() => undefined));
  if (earlier && "value" in earlier) return { ...earlier, usage: undefined, reused: true };
  const asked = context.ask([question], shown).then((all) => all[question.name]);
  verdicts.set(key, asked);
  return asked;
}

export const answerCheck = defineCheck({
  type: "answer",
  description: "Scores 1 where the one final answer equals the example's reference.",
  options,
  setup({ name, from, tolerance, fallback, judge }) {
    if (judge && !fallback)
      throw fieldError("judge", "it is asked only under `fallback: judge`. Add that, or remove this.");
    const sees: Question["sees"] = ["request", "reference"];
    const question = fallback && {
      name,
      tag: `${name}_verdict`,
      scale: { min: 0, max: 1 },
      rubric: RUBRIC,
      sees,
    };
    return { from, tolerance, question };
  },
  load,
  questions: ({ question }) => question && [question],
  prepare({ info, request }, { from, tolerance, question }) {
    const references = referencesOf(info, from);
    const prepared: Prepared = { references, request, tolerance, question, verdicts: new Map() };
    return references.length > 0 ? prepared : missing(`info.${from}`);
  },
  settle(subject, prepared: Prepared) {
    const found = verify(subject, prepared);
    return found.isRight === undefined && prepared.question ? undefined : byRule(found);
  },
  calls(subjects, prepared: Prepared) {
    const { question } = prepared;
    if (!question) return [];
    // Without the rules, any answer may need a call.
    if (!loaded) return subjects.map((about) => ({ questions: [question], about }));
    const open = subjects.flatMap((subject) => {
      const { isRight, answer } = verify(subject, prepared);
      return isRight === undefined ? [[answer, shownToJudge(subject, answer, prepared)] as const] : [];
    });
    return [...new Map(open).values()].map((about) => ({ questions: [question], about }));
  },
  score(subject, prepared: Prepared, context): Finding | Promise<Finding> {
    const found = verify(subject, prepared);
    const { question } = prepared;
    if (found.isRight !== undefined || !question) return byRule(found);
    const { answer, reason, spans } = found;
    return verdictOn(shownToJudge(subject, answer, prepared), question, prepared, context).then(
      (verdict) => ({
        spans,
        reason: `${reason}, so the judge was asked`,
        ...fromVerdict(verdict, question, (score) => ({ score })),
      }),
    ) as Promise<Finding>;
  },
});
