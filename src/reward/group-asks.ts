// The `group` schedule: the questions that a group's members have for one judge go in one call.
import { fingerprint } from "../digest.js";
import type { Question, Verdict } from "../judge/types.js";
import { isOwnFault } from "../judge/verdicts.js";
import { promptText } from "../rollout/read-row.js";
import type { Call, Verdicts } from "./check-type.js";
import type { Subject } from "./subject.js";

/** The questions that each member has. */
export type Wanted = ReadonlyMap<Subject, readonly Question[]>;

const MOST_MEMBERS = 16;

/** One member for each different text, and who stands for each subject. The order depends on the texts and the seed alone. */
export function distinct(
  subjects: readonly Subject[],
  seed: number,
): { members: Subject[]; standIns: Subject[] } {
  const keys = subjects.map(({ transcript }) => fingerprint([transcript]));
  const byKey = new Map(keys.map((key, at) => [key, subjects[at] as Subject]));
  const group = fingerprint([seed, ...[...byKey.keys()].sort()]);
  const members = [...byKey]
    .map(([key, member]) => ({ member, place: fingerprint([group, key]) }))
    .sort((a, b) => (a.place < b.place ? -1 : 1))
    .map(({ member }) => member);
  return { members, standIns: keys.map((key) => byKey.get(key) as Subject) };
}

export class GroupAsks {
  /** The members of each call, if none fails. */
  readonly #parts: Subject[][];
  readonly #standIns: Map<Subject, Subject>;
  readonly #wanted = new Map<Subject, Set<Question>>();

  constructor(wanted: Wanted, seed = 0) {
    const subjects = [...wanted.keys()];
    const { members, standIns } = distinct(subjects, seed);
    this.#standIns = new Map(subjects.map((subject, at) => [subject, standIns[at] as Subject]));
    for (const [subject, member] of this.#standIns) {
      this.#wanted.set(
        member,
        new Set([...(this.#wanted.get(member) ?? []), ...(wanted.get(subject) ?? [])]),
      );
    }
    // The prompt is shown once, so it must be the same.
    const alike = new Map<string, Subject[]>();
    for (const member of members) {
      const { expect, reference } = member.transcript;
      const key = fingerprint([promptText(member.rollout.prompt), expect, reference]);
      alike
        .set(key, alike.get(key) ?? [])
        .get(key)
        ?.push(member);
    }
    this.#parts = [...alike.values()].flatMap((some) => dealt(some, Math.ceil(some.length / MOST_MEMBERS)));
  }

  get calls(): Call[] {
    return this.#parts.map((part) => this.#callOn(part));
  }

  /** The verdicts on each subject. */
  async ask(ask: (call: Call) => Promise<Verdicts[]>): Promise<Map<Subject, Verdicts>> {
    const found = new Map<Subject, Verdicts>();
    const askPart = async (part: Subject[]): Promise<unknown> => {
      const all = await ask(this.#callOn(part));
      for (const [at, member] of part.entries()) found.set(member, all[at] as Verdicts);
      if (part.length === 1) return;
      const isRefused = all
        .flatMap(Object.values)
        .some((each) => isOwnFault(each?.failure) || each?.failure === "rejected");
      if (isRefused) return Promise.all(dealt(part, 2).map(askPart));
      return Promise.all(part.map(askAgain));
    };
    const askAgain = async (member: Subject): Promise<void> => {
      const verdicts = found.get(member) ?? {};
      const questions = [...(this.#wanted.get(member) ?? [])].filter((each) =>
        isMissing(verdicts[each.name], each),
      );
      if (questions.length > 0)
        found.set(member, { ...verdicts, ...(await ask({ questions, about: member }))[0] });
    };
    await Promise.all(this.#parts.map(askPart));
    return new Map([...this.#standIns].map(([subject, member]) => [subject, found.get(member) as Verdicts]));
  }

  #callOn(part: Subject[]): Call {
    const lists = part
      .map((member) => [...(this.#wanted.get(member) ?? [])])
      .sort((a, b) => b.length - a.length);
    return { questions: [...new Set(lists.flat())], about: part.length === 1 ? (part[0] as Subject) : part };
  }
}

function dealt<T>(items: readonly T[], hands: number): T[][] {
  return Array.from({ length: hands }, (_, hand) => items.filter((_, at) => at % hands === hand));
}

/** The judge answered, but not this. A call that failed has had its retries. */
function isMissing(verdict: Verdict | undefined, { scale }: Question): boolean {
  if (verdict?.status === "failed")
    return verdict.failure === "unreadable" || verdict.failure === "truncated";
  if (verdict?.status === "skipped") return false;
  return !(verdict && verdict.value >= scale.min && verdict.value <= scale.max);
}
