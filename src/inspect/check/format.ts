import { clip, paragraphsOf } from "../../text.js";
import { counted } from "../report/wording.js";
import { isWrong } from "./check-judge.js";
import type { CaseResult, CheckTrial, JudgeCheck, RowCheck, SetupCheck } from "./types.js";

const EXCERPT = 100;
const TURNS_SHOWN = 4;

const LONG_TEXT = {
  whole: "read whole",
  cut: "CUT",
  refused: "REFUSED",
  unknown: "accepted, but with no token counts a cut cannot be seen",
};

/** A check as text for a terminal. */
export function formatCheck({ fit, problems, warnings, judges, checks, file }: SetupCheck): string {
  const heading = file && `The file has ${file.rollouts} rollouts. The first, as the reward sees them:`;
  return paragraphsOf([
    ...judges.map(describeJudge),
    file ? [heading, ...file.rows.flatMap(describeRow)] : [],
    file?.trials.length ? ["The checks, on the first rows:", ...file.trials.map(describeTrial)] : [],
    file || judges.length > 0 || !fit
      ? []
      : [`Loaded: ${checks.join(", ")}. Give a file of rollouts to see what they score.`],
    warnings.map(({ message }) => `warning: ${message}`),
    fit
      ? [
          judges.length > 0
            ? "Fit to train on, as far as a few calls can show. rollgrade calibrate measures a judge on your own labels."
            : "Fit to train on, as far as this can show. rollgrade audit looks for ways to game the reward.",
        ]
      : ["Not fit to train on:", ...problems.map(({ message }) => `- ${message}`)],
  ]);
}

const line = (label: string, value: string | number): string => `  ${label.padEnd(12)} ${value}`;

function describeJudge({ name, dialect, changes, calls, latencyMs, cases, longText }: JudgeCheck): string[] {
  const read = cases.filter(({ verdict }) => verdict !== null);
  const known = read.filter(({ expected }) => expected);
  return [
    `The ${name}, in ${counted(calls, "call")}:`,
    line("dialect", dialect ?? "unknown"),
    ...(changes.length > 0 ? changes : ["none"]).map((change) => line("dropped", change)),
    line("latency", latencyMs === undefined ? "not measured" : `${latencyMs} ms a verdict`),
    line("readable", `${read.length} of ${cases.length} verdicts`),
    line("plain cases", `${known.filter((each) => !isWrong(each)).length} of ${known.length} right`),
    ...known.filter(isWrong).map((each) => line("", describeCase(each))),
    line("long text", longText ? `${longText.words} words: ${LONG_TEXT[longText.outcome]}` : "not tried"),
  ];
}

function describeTrial({ name, scored, skipped, failed, scores, reason }: CheckTrial): string {
  const [min, mean, max] = [scores?.min, scores?.mean, scores?.max].map((value) => Number(value?.toFixed(3)));
  const parts = [
    scores && `${scored} scored, ${min === max ? `all ${min}` : `from ${min} to ${max}, mean ${mean}`}`,
    failed > 0 && `${failed} failed`,
    skipped > 0 && `${skipped} skipped`,
  ];
  return line(name, parts.filter(Boolean).join("; ") + (reason ? ` (${excerpt(reason)})` : ""));
}

function describeCase({ question, what, verdict, expected }: CaseResult): string {
  const right = expected?.min === expected?.max ? expected?.min : `${expected?.min} to ${expected?.max}`;
  return `${question} of ${what}: ${verdict}, where ${right} is right`;
}

const excerpt = (text: string): string => JSON.stringify(clip(text, EXCERPT));

function describeRow({
  exampleId,
  messages,
  answer,
  reasoningLength,
  info,
  reward,
  reason,
}: RowCheck): string[] {
  const hidden = messages.length - TURNS_SHOWN;
  const turns = messages.map(({ role, content }) => line(role, excerpt(content)));
  if (hidden > 0) turns.splice(TURNS_SHOWN / 2, hidden, line("", `(${hidden} more)`));
  const facts = Object.entries(info).map(
    ([key, value]) => `${key}: ${clip(String(JSON.stringify(value)), 40)}`,
  );
  const outcome = reward === undefined ? "not scored" : (reward?.toFixed(3) ?? "unscored");
  return [
    `example ${JSON.stringify(exampleId)}`,
    ...turns,
    ...(reasoningLength > 0 ? [line("reasoning", `${reasoningLength} characters, split off`)] : []),
    line("answer", excerpt(answer)),
    ...(facts.length > 0 ? [line("info", facts.join(", "))] : []),
    line("reward", reason ? `${outcome} (${reason})` : outcome),
  ];
}
