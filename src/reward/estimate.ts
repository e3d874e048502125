// Lists the calls that checks would make if none failed, and makes none.
import type { CallEstimate, Judge } from "../judge/types.js";
import { type Check, makesCalls } from "./check.js";
import type { PlannedCall } from "./check-type.js";
import type { Judging } from "./judging.js";
import type { Plan } from "./plan.js";
import { heldVerdicts, holdsAll } from "./reuse.js";
import { SharedCalls, sharedJudge } from "./shared-calls.js";
import type { Subject } from "./subject.js";
import type { Worksheet } from "./worksheet.js";

/** One check on one rollout, or on the members of a group. */
export interface Task {
  check: Check;
  sheets: readonly Worksheet[];
}

export function estimateOf(tasks: readonly Task[], plan: Plan, judging: Judging): CallEstimate[] {
  const shared = new Map<Judge, SharedCalls>();
  const calls: [Check, PlannedCall][] = [];
  for (const task of tasks) {
    const { check, sheets } = task;
    const first = sheets[0] as Worksheet;
    const judge = sharedJudge(check, plan);
    for (const { questions: all, about } of plannedCalls(task)) {
      const held = all ? heldVerdicts(check, { questions: all, about }, plan, first) : [];
      if (all && holdsAll(held, { questions: all, about })) continue;
      const questions = Array.isArray(about) ? all : all?.filter(({ name }) => !held[0]?.[name]);
      const canJoin = judge && questions && (about as Subject).transcript === first.subject.transcript;
      if (canJoin && !shared.has(judge)) shared.set(judge, new SharedCalls(check));
      if (!(canJoin && shared.get(judge)?.add(first.subject, questions)))
        calls.push([check, { questions, about }]);
    }
  }
  for (const each of shared.values()) {
    const { together, alone } = each.divided(plan);
    for (const call of [...(together?.calls ?? []), ...alone]) calls.push([each.check, call]);
  }
  return calls.map(([check, call]) => judging.estimate(check, call));
}

function plannedCalls({ check, sheets }: Task): PlannedCall[] {
  if (!makesCalls(check)) return [];
  const { type, questions } = check;
  const subjects = sheets.map((sheet) => sheet.subjectFor(check));
  const own = type.calls?.(subjects, sheets[0]?.preparedFor(check));
  return own ?? (questions?.length ? subjects.map((about) => ({ questions, about })) : []);
}
