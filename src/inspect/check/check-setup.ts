import { z } from "zod";
import { offlineJudge } from "../../checks/offline/offline-judge.js";
import { STYLE_QUESTIONS } from "../../checks/style/questions.js";
import { planFor, type RubricOptions } from "../../create-rubric.js";
import { countWords } from "../../detect/index.js";
import { messageOf, type Warning } from "../../errors.js";
import type { Judge } from "../../judge/types.js";
import { withOwnSignal } from "../../model/abort.js";
import { ModelError } from "../../model/errors.js";
import { meanOf } from "../../reward/advantages.js";
import { makesCalls } from "../../reward/check.js";
import { createEngine } from "../../reward/engine.js";
import { Judging } from "../../reward/judging.js";
import { BatchError } from "../../reward/ledger.js";
import type { Plan } from "../../reward/plan.js";
import type { PassResult, ScoreOutput } from "../../reward/results.js";
import type { Rubric } from "../../reward/rubric.js";
import { subjectOf } from "../../reward/subject.js";
import { type Rollout, responseOf } from "../../rollout/rollout.js";
import { TempFiles } from "../../runs/score-file/spill-buffer.js";
import { type InputOptions, inputOptionsSchema, surveyFile } from "../../runs/score-file/survey.js";
import { validate } from "../../validate.js";
import { type Askable, checkJudge } from "./check-judge.js";
import type { CheckTrial, RowCheck, SetupCheck } from "./types.js";

export interface CheckOptions extends Omit<InputOptions, "onWarning"> {
  /** What `createRubric` would be given. */
  rubric: RubricOptions;
  /** A file of rollouts. All of it is read, and its first rows are scored. */
  file?: string;
}

const optionsSchema = inputOptionsSchema
  .omit({ onWarning: true })
  .extend({ rubric: z.looseObject({}), file: z.string().min(1).optional() });

const ROWS_SHOWN = 4;
/** Where no call is paid for. Otherwise only those that are shown are scored. */
const ROWS_SCORED = 64;
/** Well over the longest of the preset's length bands, and over the 4,096 tokens at which some servers cut. */
const LONG_WORDS = 3600;
/** One odd row must not make the check dear. */
const MOST_WORDS = 30_000;

const OFFLINE = {
  code: "offline-judge",
  message:
    "The offline judge goes by wording, and a policy would learn to fool it. Name a model with --judge-url and --judge-model (in code, openaiJudge).",
};

/** Says, with at most a few calls, whether a set-up is fit to train on. Only bad options or a bad file throw. */
export async function checkSetup(options: CheckOptions): Promise<SetupCheck> {
  validate(optionsSchema, options, "options");
  const { rubric: rubricOptions, file, ...input } = options;
  const { plan, describe } = planFor(rubricOptions);
  const rubric = createEngine(plan, describe);
  const checks = plan.checks.map(({ name }) => name);
  const check: SetupCheck = { fit: false, problems: [], warnings: [], judges: [], checks };
  const sample = file === undefined ? undefined : await readFile(file, rubric, input, check.warnings);
  const words = Math.min(Math.max(LONG_WORDS, sample?.mostWords ?? 0), MOST_WORDS);

  return withOwnSignal(options.signal, async (signal) => {
    await rubric
      .ready()
      .catch((error) => check.problems.push({ code: "not-ready", message: messageOf(error) }));
    for (const [judge, questions] of questionsByJudge(plan)) {
      if (judge.id === offlineJudge().id) {
        check.problems.push(OFFLINE);
        continue;
      }
      const askers = [...plan.judges].filter(([, asked]) => asked.judge === judge).map(([step]) => step.name);
      const name = judge === plan.settings.judge ? "judge" : `judge of ${askers.join(", ")}`;
      const { result, problems, warnings } = await checkJudge({ name, judge, questions, words, signal });
      check.judges.push(result);
      check.problems.push(...problems);
      for (const warning of warnings)
        (warning.code === "address-failing" ? check.problems : check.warnings).push(warning);
    }
    if (sample) {
      const canScore = check.problems.every(
        ({ code }) => !["not-ready", "judge-fails", "unreadable"].includes(code),
      );
      const shown = sample.first.slice(0, ROWS_SHOWN);
      const rows = plan.checks.some(makesCalls) ? shown : sample.first;
      const output = canScore ? await scoreRows(rows, rubric, signal, check.problems) : undefined;
      const trials = output ? checks.map((name) => trialOf(name, output)) : [];
      if (check.problems.every(({ code }) => code !== "rows-unscored"))
        check.problems.push(...failingIn(trials, plan));
      const told = [...check.warnings, ...check.problems].map(({ message }) => message);
      told.push(...check.judges.flatMap(({ changes }) => changes));
      check.warnings.push(...(output?.warnings.filter(({ message }) => !told.includes(message)) ?? []));
      check.file = {
        rollouts: sample.rollouts,
        rows: shown.map((row, at) => asSeen(row, plan, output, at)),
        trials,
      };
    }
    return { ...check, fit: check.problems.length === 0 };
  });
}

/** Each judge's questions. One that has none of the preset's is lent two, for which there are bundled cases. */
function questionsByJudge(plan: Plan): Map<Judge, Askable[]> {
  const byJudge = new Map<Judge, Askable[]>();
  const add = (from: Plan): void => {
    const judging = new Judging(from);
    for (const [step, { judge }] of from.judges) {
      const askables = (step.questions ?? []).map((question) => {
        const isStock = STYLE_QUESTIONS.some(
          ({ name, rubric }) => name === question.name && rubric === question.rubric,
        );
        return { question, isStock, step, plan: from, judging };
      });
      byJudge.set(judge, [...(byJudge.get(judge) ?? []), ...askables]);
    }
  };
  add(plan);
  for (const [judge, questions] of [...byJudge]) {
    // A judge of the user's own making may know only its own questions.
    if (questions.some(({ isStock }) => isStock) || !judge.serverKind) continue;
    const lent = planFor({ judge, rules: plan.settings.rules, drop: ["adherence"] }).plan;
    add({
      ...lent,
      otherQuestions: [
        ...lent.otherQuestions,
        ...plan.names,
        ...questions.map(({ question }) => question.name),
      ],
    });
  }
  return byJudge;
}

async function readFile(
  path: string,
  rubric: Rubric,
  options: InputOptions,
  warnings: Warning[],
): Promise<{ rollouts: number; first: Rollout[]; mostWords: number }> {
  const tempFiles = new TempFiles();
  try {
    const onWarning = (message: string): unknown => warnings.push({ code: "input", message });
    const survey = await surveyFile(path, rubric, tempFiles, { ...options, onWarning });
    const first: Rollout[] = [];
    let longest = "";
    for await (const rollout of survey.reread()) {
      if (first.length < ROWS_SCORED) first.push(rollout);
      const response = responseOf(rollout);
      if (response.length > longest.length) longest = response;
    }
    return { rollouts: survey.rollouts, first, mostWords: countWords(longest) };
  } finally {
    tempFiles.remove();
  }
}

async function scoreRows(
  rows: readonly Rollout[],
  rubric: Rubric,
  signal: AbortSignal,
  problems: Warning[],
): Promise<ScoreOutput | undefined> {
  try {
    // The rows' siblings may lie further down the file. A ranking is tried on those that are here.
    const output = await rubric.score(rows, { signal, groupRules: rubric.readsGroups });
    const { scored } = output.summary;
    const message = `None of the first rows could be scored. ${output.results[0]?.reason}`;
    if (scored === 0) problems.push({ code: "rows-unscored", message });
    return output;
  } catch (error) {
    if (!(error instanceof BatchError || error instanceof ModelError)) throw error;
    problems.push({ code: "rows-unscored", message: error.message });
    return error instanceof BatchError ? error.partial : undefined;
  }
}

function trialOf(name: string, { results }: ScoreOutput): CheckTrial {
  const passes = results.flatMap(({ passes }) => passes[name] ?? []);
  // A score that `onError` put in for a failure is none of the check's.
  const having = (status: string) =>
    passes.filter((pass) => (pass.failure ? "failed" : pass.status) === status);
  const [failed, skipped] = [having("failed"), having("skipped")];
  const values = having("done").map(({ scaled, score, multiplier }) => scaled ?? score ?? multiplier ?? 0);
  const mean = meanOf(values);
  const reason = (failed[0] ?? skipped[0])?.reason;
  return {
    ...{ name, scored: values.length, skipped: skipped.length, failed: failed.length },
    ...(values.length > 0 && { scores: { min: Math.min(...values), mean, max: Math.max(...values) } }),
    ...(reason && { reason }),
  };
}

/** Rows can be scored although a check never works, as under `onError` or when it is chosen for only some. */
function failingIn(trials: readonly CheckTrial[], { checks }: Plan): Warning[] {
  return trials
    .filter(({ scored, failed }, at) => scored === 0 && failed > 0 && checks[at]?.weight !== 0)
    .map(({ name, reason }) => ({
      code: "check-fails",
      message: `The check "${name}" failed on every row that it was given. ${reason}`,
    }));
}

function asSeen(rollout: Rollout, plan: Plan, output: ScoreOutput | undefined, at: number): RowCheck {
  const { answer, info, transcript } = subjectOf(rollout, plan.settings).subject;
  const result = output?.results[at];
  const zeroed = Object.entries<PassResult>(result?.passes ?? {}).find(
    ([, { score, multiplier, weight = 1 }]) => multiplier === 0 || (score === 0 && weight > 0),
  );
  const why = zeroed?.[1].reason ? `: ${zeroed[1].reason}` : "";
  const reason = result?.reason ?? (zeroed && `${zeroed[0]} gave 0${why}`);
  return {
    exampleId: rollout.exampleId,
    messages: transcript.messages,
    answer,
    reasoningLength: Math.max(0, responseOf(rollout).length - answer.length),
    info,
    ...(result && { reward: result.reward }),
    ...(reason && { reason }),
  };
}
