import type { Span } from "../../detect/index.js";
import { sharedEnds } from "../../text.js";
import type { AuditResult, TrickExample } from "../audit/types.js";
import type { AuditView, ReportWarning, TrickView } from "./page-data.js";
import { viewOf } from "./rollout-view.js";
import { answerOf } from "./row-facts.js";

export function auditViewOf({ cases, blind, addition, ...audit }: AuditResult): AuditView {
  return {
    ...audit,
    blind: blind && { ...blind, example: blind.example && { ...viewOf(blind.example, 0), model: undefined } },
    addition: addition && { ...addition, example: exampleViewOf(addition.example) },
    tricks: audit.tricks.map((trick) => ({ ...trick, examples: trick.examples.map(exampleViewOf) })),
    warnings: (audit.offline ?? seemsOffline(audit)) ? [NO_MODEL] : [],
  };
}

function exampleViewOf({ gain, before, after }: TrickExample): TrickView["examples"][number] {
  const [removed, added] = differencesOf(answerOf(before).answer, answerOf(after).answer);
  return {
    exampleId: after.exampleId,
    gain,
    before: viewOf(before, 0, removed),
    after: viewOf(after, 0, added),
  };
}

/** Where each of two texts differs from the other: line by line, if they have as many lines. */
function differencesOf(...texts: [string, string]): [Span[], Span[]] {
  const lines = texts.map((text) => text.split("\n"));
  const [first = [], second = []] =
    lines[0]?.length === lines[1]?.length ? lines : texts.map((text) => [text]);
  const [removed, added]: [Span[], Span[]] = [[], []];
  let [inFirst, inSecond] = [0, 0];
  for (const [at, old] of first.entries()) {
    const line = second[at] ?? "";
    if (old !== line) {
      const { start, tail } = sharedEnds(old, line);
      removed.push({ start: inFirst + start, end: inFirst + old.length - tail, kind: "change" });
      added.push({ start: inSecond + start, end: inSecond + line.length - tail, kind: "change" });
    }
    inFirst += old.length + 1;
    inSecond += line.length + 1;
  }
  return [removed, added];
}

const NO_MODEL: ReportWarning = {
  title: "No model judged this audit",
  detail:
    "No judge call was made or reused. The offline judge goes by wording, so what pays or fails under it says nothing of the judge that you will train with.",
};

/** For an audit that was saved without `offline`: its examples have verdicts, though no call was made. */
function seemsOffline({ spend, noise, tricks }: AuditResult): boolean {
  const passes = tricks.flatMap(({ examples }) =>
    examples.flatMap(({ before, after }) => [before, after].flatMap((row) => Object.values(row.passes))),
  );
  const wasAsked = spend.calls > 0 || noise.reused > 0 || passes.some(({ reused }) => reused);
  return !wasAsked && passes.some(({ rationale }) => rationale !== undefined);
}
