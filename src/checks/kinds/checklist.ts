import { z } from "zod";
import { isRecord } from "../../json.js";
import type { Question, Verdict } from "../../judge/types.js";
import { defineCheck, type Finding, missing } from "../../reward/check-type.js";
import { weightedMean } from "../../reward/formula.js";
import { fromVerdict } from "../../reward/outcomes.js";
import { columnKey, fieldError, isBlank, jsonCell } from "../../rollout/columns.js";
import { isMissing, valueAt } from "../../rollout/example.js";
import { judgeOption } from "./rubric-text.js";

const statement = z.string().trim().min(1);

const options = {
  from: z
    .string()
    .min(1)
    .optional()
    .describe("The column with the example's own criteria. By default `rubrics`, if it is there."),
  criteria: z
    .array(z.union([statement, z.strictObject({ criterion: statement, points: z.number().default(1) })]))
    .default([])
    .describe("Criteria for every example, besides its own."),
  judge: judgeOption,
};

export interface Criterion {
  text: string;
  points: number;
}

export const criterionTag = (name: string, number: number): string => `${name}_item_${number}`;

/** How many of a checklist's tags are looked for in a response. The judge's prompt guards any later ones. */
const MARKED_CRITERIA = 64;

export const checklistCheck = defineCheck({
  type: "checklist",
  description: "A judge's verdict on each of an example's own criteria, with points.",
  options,
  verbatim: true,
  setup: ({ name, from, criteria, optional }) => ({
    name,
    from: from ?? "rubrics",
    forAll: criteriaIn(criteria, "criteria"),
    needsOwn: from !== undefined && !optional,
  }),
  describe: ({ from }, own) => ({ type: own.type, from, ...own }),
  questions: [],
  verdictTags: ({ name }) => Array.from({ length: MARKED_CRITERIA }, (_, at) => criterionTag(name, at + 1)),
  prepare({ info }, { name, from, forAll, needsOwn }) {
    const own = criteriaIn(valueAt(info, from), `info.${from}`);
    // A criterion that is worth nothing cannot change the score.
    const criteria = [...forAll, ...own].filter(({ points }) => points !== 0);
    if (criteria.length === 0 || (needsOwn && own.length === 0)) return missing(`info.${from}`);
    const questions = criteria.map(({ text }, at): Question => {
      const tag = criterionTag(name, at + 1);
      const scale = { min: 0, max: 1 };
      return {
        name: tag,
        tag,
        scale,
        rubric: text,
        sees: ["conversation"],
        isCriterion: true,
        reasonTag: `${tag}_why`,
      };
    });
    return { criteria, questions };
  },
  calls: (subjects, { questions }) => subjects.map((about) => ({ questions, about })),
  score: async (subject, { criteria, questions }, { ask }) =>
    findingOf(criteria, questions, await ask(questions, subject)),
});

function findingOf(criteria: Criterion[], questions: Question[], verdicts: Record<string, Verdict>): Finding {
  const findings = questions.map((question) =>
    fromVerdict(verdicts[question.name], question, (score) => ({ score })),
  );
  const unanswered = findings.filter(({ status }) => status !== "done");
  const [first] = unanswered;
  if (first?.status === "skipped" && unanswered.length === findings.length) return first;
  // Scoring the other criteria alone would hold it to a different checklist from its siblings.
  if (first) return { ...first, status: "failed", failure: first.failure ?? "unreadable", value: null };

  const judged = criteria.map((criterion, at) => {
    const { score = 0, rationale, asked } = findings[at] as Finding;
    return { ...criterion, score, ...(rationale && { reason: rationale }), asked };
  });
  const score = weightedMean(judged.map(({ score, points }) => ({ score, weight: points })));
  const { raw, usage, reused } = (findings.find((each) => !each.reused) ?? findings[0]) as Finding;
  return {
    score,
    value: score,
    criteria: judged,
    ...(raw !== undefined && { raw }),
    ...(usage && { usage }),
    ...(reused && { reused }),
  };
}

/** Strings, or objects as HealthBench and its like have them, in a list or in the JSON text of one. */
function criteriaIn(given: unknown, field: string): Criterion[] {
  const isJson = typeof given === "string" && /^\s*\[\s*["'{\]]/.test(given);
  const list = isJson ? jsonCell(given, field) : isMissing(given) ? [] : given;
  if (!Array.isArray(list))
    throw fieldError(field, "expected a list of criteria, each a text or { criterion, points }");
  return list.map((item: unknown, at) => {
    const fields = isRecord(item) ? item : { criterion: item };
    const text = fields.criterion ?? fields.text ?? fields.description ?? fields.requirement;
    if (typeof text !== "string" || isBlank(text))
      throw fieldError(`${field}[${at}]`, "expected a text, or { criterion, points }");
    const worth = worthIn(fields, `${field}[${at}]`);
    const points = typeof worth === "string" && !isBlank(worth) ? Number(worth) : worth;
    if (typeof points !== "number" || !Number.isFinite(points)) {
      throw fieldError(`${field}[${at}].points`, "expected a number, which is negative for a fault");
    }
    return { text, points };
  });
}

const POINTS = ["points", "weight", "maxscore", "maxpoints", "score", "value"];
/** Numbers that only name or order a criterion. */
const LABELS = /^(?:\w*id|index|idx|number|no|order|position|version)$/;

/** A number under an unknown name may be the points. Taking them as 1 could turn a fault into a merit. */
function worthIn(fields: Record<string, unknown>, field: string): unknown {
  const named = Object.entries(fields).filter(([, value]) => !isBlank(value));
  for (const key of POINTS) for (const [name, value] of named) if (columnKey(name) === key) return value;
  const stray = named.find(([name, value]) => typeof value === "number" && !LABELS.test(columnKey(name)));
  if (stray)
    throw fieldError(
      `${field}.${stray[0]}`,
      "may be the criterion's points. Name it points, or add points beside it",
    );
  return 1;
}
