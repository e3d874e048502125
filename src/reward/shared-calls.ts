// Under the `combined` and `group` schedules: which of the questions for one judge go in one call.
import type { Judge, Question } from "../judge/types.js";
import { type Check, readsWholeGroup } from "./check.js";
import type { Call } from "./check-type.js";
import { GroupAsks } from "./group-asks.js";
import type { Plan } from "./plan.js";
import type { Subject } from "./subject.js";

/** The check's judge, if its questions may share a call with those of other checks. */
export function sharedJudge(check: Check, { settings: { schedule }, judges }: Plan): Judge | undefined {
  const isPlanned = check.questions?.length || check.type.calls;
  const shares = (schedule === "combined" || schedule === "group") && !readsWholeGroup(check) && isPlanned;
  return shares ? judges.get(check)?.judge : undefined;
}

/** The questions that checks have for one judge at the same moment. */
export class SharedCalls {
  /** Any one of those checks. */
  readonly check: Check;
  readonly #wanted = new Map<Subject, Question[]>();

  constructor(check: Check) {
    this.check = check;
  }

  /** False if they cannot join: one reply has room for only one verdict under each name and tag. */
  add(about: Subject, questions: readonly Question[]): boolean {
    const earlier = this.#wanted.get(about) ?? [];
    if (questions.some(({ name, tag }) => earlier.some((each) => each.name === name || each.tag === tag)))
      return false;
    this.#wanted.set(about, [...earlier, ...questions]);
    return true;
  }

  /** Only the questions that are the same for every example are put about a whole group. */
  divided(plan: Plan, sample?: number): { together?: GroupAsks; alone: (Call & { about: Subject })[] } {
    const { judge, catalogue = [] } = plan.judges.get(this.check) ?? {};
    const isGrouped = plan.settings.schedule === "group" && judge?.askGroup && this.#wanted.size > 1;
    const standing = new Map<Subject, Question[]>();
    const alone: (Call & { about: Subject })[] = [];
    for (const [about, all] of this.#wanted) {
      const shared = isGrouped ? all.filter((each) => catalogue.includes(each)) : [];
      if (shared.length > 0) standing.set(about, shared);
      if (shared.length < all.length)
        alone.push({ about, questions: all.filter((each) => !shared.includes(each)) });
    }
    return { together: isGrouped ? new GroupAsks(standing, sample) : undefined, alone };
  }
}
