// What fixtures/released/checks was stored from, with the code of commit 1fc8347. Judge and policy are scripted.
import { createRubric, stylePreset } from "rollgrade";
import { loadEnvironment } from "rollgrade/env";
import { tagsAsked } from "../checks/support.js";

export function judgeModel(onCall = (_count: number) => {}) {
  const model = {
    id: "scripted-model",
    calls: 0,
    async chat({ messages }) {
      await onCall(++model.calls);
      const text = messages.at(-1).content;
      const verdicts = tagsAsked(text).map((tag) => `<${tag}>${Number(!/_2/.test(tag))}</${tag}>`);
      return { content: `<rationale>Scripted.</rationale>${verdicts.join("\n")}` };
    },
  };
  return model;
}

// Made from text, so that no compiler changes its source, of which a run keeps a digest.
const short = new Function("subject", "return Number(subject.answer.length < 40)");

const CHECKS = [
  { name: "right", type: "answer", weight: 3 },
  { name: "calm", type: "regex", pattern: "!", want: "absent", floor: 0.5, when: { task: "sums" } },
  { name: "plain", type: "format", forbid: ["bold"], floor: 0.5 },
  { name: "clear", type: "question", rubric: " Is it clear to {info.reader}?\n", weight: 1 },
  {
    name: "same",
    type: "question",
    rubric: "Does it agree?",
    sees: ["reference"],
    scale: { min: 0, max: 4 },
    weight: 1,
  },
  {
    name: "points",
    type: "checklist",
    criteria: ["It shows its working.", { criterion: "It rambles.", points: -1 }],
    weight: 1,
  },
  { name: "best", type: "ranking", rubric: "Prefer the clearest.", weight: 1 },
  { name: "short", score: short, weight: -1, settings: { most: 40 } },
];
const NEVER = { when: { task: "none" } };
const UNUSED = [
  { name: "shape", type: "json", schema: { type: "object" }, ...NEVER },
  { name: "tongue", type: "language", ...NEVER },
  { name: "obeys", type: "ifeval", ...NEVER },
  { name: "remote", type: "http", url: "http://localhost:9/score?model=a", scale: "logit", ...NEVER },
  { name: "lenient", score: short, onError: 0, ...NEVER },
];
const step = {
  name: "step",
  scope: "rollout",
  role: { weight: 1 },
  settings: { of: "mine" },
  onError: 0,
  settle: (all) => all.map(() => ({ score: 1 })),
};

export const SETUPS = {
  alone: { preset: "none", checks: [...CHECKS, ...UNUSED] },
  combined: { preset: "none", checks: CHECKS, schedule: "combined" },
  grouped: { checks: CHECKS, schedule: "group", adherence: { rubric: "Is it exact?\n" } },
  mixed: { preset: "none", ...stylePreset({ correctness: { multiplier: 0.5 } }), steps: [step] },
};

const ANSWERS = [
  "Nine twos are 18.",
  "<think>9 × 2</think>\n\nIt comes to \\boxed{18}!",
  "It is **17**, if I have not made a slip somewhere.",
];
const EXAMPLE = { task: "sums", reader: "a child", reference: 18 };

export async function scoreSetups(judge) {
  const rollouts = ANSWERS.map((completion) => ({
    exampleId: "twos",
    prompt: [
      { role: "system", content: "Be exact." },
      { role: "user", content: "What are nine twos?" },
    ],
    completion,
    info: EXAMPLE,
  }));
  const outcomes = {};
  for (const [name, options] of Object.entries(SETUPS)) {
    const rubric = createRubric({ judge, ...options });
    const { rewards, advantages } = await rubric.score(rollouts);
    outcomes[name] = { rewards, advantages, description: rubric.describe() };
  }
  return outcomes;
}

export async function runEvaluation(out: string, judge, signal?: AbortSignal) {
  const dataset = ["What are nine twos?", "What is twice nine?", "What is 20 less 2?"].map((prompt) => ({
    prompt,
    info: EXAMPLE,
  }));
  const rubric = createRubric({ judge, concurrency: 1, ...SETUPS.alone });
  const environment = await loadEnvironment({ dataset, lengths: ["any"], rubric, onNotice() {} });
  let calls = 0;
  const policy = {
    id: "scripted-policy",
    chat: async () => ({ content: ANSWERS[calls++ % ANSWERS.length] }),
  };
  return { ...(await environment.run({ policy, out, rollouts: 3, signal })), generated: calls };
}
