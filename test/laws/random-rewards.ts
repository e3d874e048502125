// Random rewards and groups. A response spells out what each function and the scripted judge are to make of it.
import fc from "fast-check";
import { createRubric, ModelError, skipped } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { expect } from "vitest";
import { keyOf } from "../support/paths.js";

const MOST_CHECKS = 4;
const gradeIn = (text: string, name: string) => Number(new RegExp(`${name} is (\\d)`).exec(text)?.[1] ?? 4);

export const judge = () =>
  scriptedJudge(({ name, scale }, { response }) => {
    const check = name.split("_")[0];
    const fails = (failure) => ({ status: "failed", failure, reason: "Scripted." });
    if (response.includes(`huge ${check}`)) return fails("context-overflow");
    if (response.includes(`foul ${check}`)) return fails("content-filter");
    if (response.includes(`junk ${check}`)) return fails("unreadable");
    if (response.includes(`down ${check}`)) throw new ModelError("server", "Scripted.");
    return scale.min + Math.round((gradeIn(response, check) / 4) * (scale.max - scale.min));
  });

const TYPES = {
  answer: () => ({ type: "answer" }),
  regex: () => ({ type: "regex", pattern: "—", want: "absent" }),
  format: () => ({ type: "format", forbid: ["bold"] }),
  question: () => ({ type: "question", rubric: "Is it good?", scale: { min: 1, max: 5 } }),
  checklist: () => ({
    type: "checklist",
    criteria: ["It is good.", { criterion: "It is loud.", points: -1 }],
  }),
  ranking: () => ({ type: "ranking", rubric: "Prefer the best." }),
  function: (name) => ({
    score({ answer }) {
      if (answer.includes(`crash ${name}`)) throw new SyntaxError("It cannot be parsed.");
      if (answer.includes(`dodge ${name}`)) return skipped("there is nothing to check");
      return answer.includes(`void ${name}`) ? Number.NaN : gradeIn(answer, name) / 4;
    },
  }),
};

/** The ways in which a response's own text can make each type fail. */
const OWN_FAULTS = {
  question: ["huge", "foul"],
  checklist: ["huge", "foul"],
  ranking: ["huge", "foul"],
  function: ["crash", "dodge", "void"],
};

const role = fc.oneof(
  fc.record({ weight: fc.constantFrom(-2, -1, 0, 0.5, 1, 3) }),
  fc.record({ weight: fc.constantFrom(1, 2) }),
  fc.record({ floor: fc.constantFrom(0, 0.2, 0.5) }),
);
const when = fc.constantFrom({}, {}, {}, { when: { task: "sums" } }, { when: { task: "prose" } });

export const rewards = fc
  .record({
    parts: fc.array(fc.tuple(fc.constantFrom(...Object.keys(TYPES)), role, when), {
      minLength: 1,
      maxLength: MOST_CHECKS,
    }),
    isSum: fc.boolean(),
    schedule: fc.constantFrom("thrifty", "combined"),
  })
  .map(({ parts, isSum, schedule }) => {
    const checks = parts.map(([kind, ...more], at) => Object.assign({ name: `c${at}`, kind }, ...more));
    return { checks, schedule, ...(isSum && checks.some(({ weight }) => weight) && { combine: "sum" }) };
  });

export const rubricOf = ({ checks, ...options }, more = {}) =>
  createRubric({
    preset: "none",
    judge: judge(),
    checks: checks.map(({ kind, ...check }) => ({ ...TYPES[kind]?.(check.name), ...check })),
    ...options,
    ...more,
  });

export const answers = fc
  .record({
    grades: fc.array(fc.integer({ min: 0, max: 4 }), { minLength: MOST_CHECKS, maxLength: MOST_CHECKS }),
    flourish: fc.constantFrom("", "", " Well — there.", " It is **plain**."),
    box: fc.constantFrom(18, 18, 17),
  })
  .map(
    ({ grades, flourish, box }) =>
      `${grades.map((grade, at) => `c${at} is ${grade}`).join(", ")}.${flourish}\n\nSo \\boxed{${box}}`,
  );

export const groups = fc.array(answers, { minLength: 2, maxLength: 5 });

export const rolloutsOf = (texts: string[], more = {}) =>
  texts.map((content) => ({
    exampleId: 1,
    prompt: [
      { role: "system", content: "Be exact." },
      { role: "user", content: keyOf({ exampleId: 1 }) },
    ],
    completion: [{ role: "assistant", content }],
    info: { reference: 18, task: "sums" },
    ...more,
  }));

/** A reward and a group, and the same group once its first member has broken a check, or said nothing, or been cut off. */
export const spoiledGroups = fc
  .tuple(rewards, groups, fc.nat())
  .map(([reward, [first, ...others], choice]) => {
    const faults = reward.checks.flatMap(({ name, kind }) =>
      (OWN_FAULTS[kind] ?? []).map((word) => `${word} ${name}. ${first}`),
    );
    const ways = [
      ...[...faults, ...faults, "", " \u200b\n", `<think>${first}`].map((text) => rolloutsOf([text])),
      rolloutsOf([first], { finishReason: "length" }),
    ];
    return {
      reward,
      sound: rolloutsOf([first, ...others]),
      spoiled: [...ways[choice % ways.length], ...rolloutsOf(others)],
    };
  });

export function expectNoGain(before, after) {
  const [[was], [now, ...siblings]] = [before.results, after.results];
  if (was.reward === null) return expect(now.advantage).toBeLessThanOrEqual(0);
  // Where no sibling has been through the check, nothing shows that the fault is the response's own.
  const broken = Object.keys(now.passes).filter(
    (name) => was.passes[name].status === "done" && now.passes[name].status !== "done",
  );
  if (
    !now.unfinished &&
    broken.some((name) => !siblings.some(({ passes }) => passes[name].status === "done"))
  )
    return;
  expect(now.status).toBe("scored");
  expect(now.reward).toBeLessThanOrEqual(was.reward + 1e-12);
}
