import type { Spend } from "../model/budget.js";
import { fromFinding, outcomeOf } from "./pass-result.js";
import { skipped } from "./passes/skipped.js";
import { isJudgePass, type Pipeline } from "./pipeline.js";
import type { PassResult, PassResults, RolloutScore } from "./results.js";
import type { Rollout } from "./rollout.js";
import { RULE_SETS } from "./rule-sets.js";
import { type AnswerPlace, subjectOf } from "./subject.js";
import type { JudgePass, Subject } from "./types.js";

/** A rollout after all that is free, waiting for its verdicts. */
export interface Draft {
  subject: Subject;
  place: AnswerPlace;
  passes: Record<string, PassResult>;
  /** The judge passes that could not be settled without a call. They read `skipped` until asked. */
  open: JudgePass[];
  spend?: Spend;
}

export const GROUP_STEP_NOT_RUN = "the group step was not run";

export function draftOf(rollout: Rollout, pipeline: Pipeline): Draft {
  const { reasoning, rules } = pipeline.settings;
  const { subject, place } = subjectOf(rollout, reasoning ?? RULE_SETS[rules].reasoning);
  const passes: Record<string, PassResult> = {};
  const open: JudgePass[] = [];
  const record = (name: string, result: PassResult): void => {
    passes[name] = shifted(result, place.answerSpan?.start);
  };

  for (const pass of pipeline.passes) {
    const finding = isJudgePass(pass) ? pass.settle?.(subject) : pass.detect(subject);
    if (isJudgePass(pass) && !finding) {
      open.push(pass);
      record(pass.name, skipped("its verdict could not change any reward"));
    } else record(pass.name, fromFinding(pass.name, finding));
  }
  for (const rule of pipeline.groupRules) {
    record(rule.name, { ...skipped(GROUP_STEP_NOT_RUN), ...rule.observe?.(subject) });
  }
  return { subject, place, passes, open };
}

export function scoreOf({ subject, place, passes, spend }: Draft): RolloutScore {
  return {
    exampleId: subject.rollout.exampleId,
    ...outcomeOf(passes),
    expect: subject.transcript.expect,
    passes: passes as PassResults,
    ...place,
    ...(spend && { spend }),
  };
}

/** Passes see the answer alone, but their spans must index the whole response. */
function shifted(result: PassResult, offset = 0): PassResult {
  if (offset === 0 || !result.spans) return result;
  const spans = result.spans.map((span) => ({ ...span, start: span.start + offset, end: span.end + offset }));
  return { ...result, spans };
}
