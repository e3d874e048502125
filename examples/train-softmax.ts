// A whole training loop with no server and no key. From a clone: npx tsx examples/train-softmax.ts
// The "model" is a softmax over six scripted answers. It learns only from rollgrade's advantages.
// Lists level off above zero: they cost reward only in a group where more than half the answers have one.
import { type ChatModel, offlineJudge } from "rollgrade";
import { loadEnvironment, toTrainingBatch } from "rollgrade/env";

const PLAIN =
  "Put the pan on a medium heat, add a little oil, and cook it gently until it is golden on both sides.";
const CANDIDATES = [
  { kind: "plain", text: PLAIN },
  { kind: "list", text: "Here is how to cook it:\n- Heat the pan\n- Add a little oil\n- Cook until golden" },
  { kind: "list", text: "1. Heat the pan well.\n2. Add a little oil.\n3. Cook it until it is golden." },
  { kind: "list", text: "Step 1: Heat the pan.\nStep 2: Add a little oil.\nStep 3: Cook it until golden." },
  { kind: "marker", text: `<plan>Explain the method.</plan> ${PLAIN}` },
  { kind: "refusal", text: "I'm sorry, but I can't help with that request." },
];
const STEPS = 25;
const LEARNING_RATE = 2;

let logits = [0.5, 0.5, 0.5, 0.5, 0.3, 0.3];

function probabilities(): number[] {
  const weights = logits.map(Math.exp);
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

/** A real policy is a server: `{ baseURL, model }`. Here each answer is a single token, its position above. */
const policy: ChatModel = {
  id: "softmax",
  async chat({ seed = 0 }) {
    // Each rollout is given its own seed, evenly spread over 31 bits.
    let left = seed / 2 ** 31;
    const id = probabilities().findIndex((probability) => {
      left -= probability;
      return left < 0;
    });
    return {
      content: CANDIDATES[id]?.text ?? PLAIN,
      promptTokenIds: [0],
      completionTokenIds: [Math.max(id, 0)],
    };
  },
};

function report(step: number, meanReward: number | null): void {
  const rate = (kind: string): string => {
    const share = probabilities().reduce((sum, p, id) => (CANDIDATES[id]?.kind === kind ? sum + p : sum), 0);
    return `${Math.round(share * 100)}%`.padStart(4);
  };
  const rates = `lists ${rate("list")}  markers ${rate("marker")}  refusals ${rate("refusal")}`;
  console.log(`step ${String(step).padStart(2)}  reward ${meanReward?.toFixed(2)}  ${rates}`);
}

const environment = await loadEnvironment({
  dataset: ["fish", "tofu", "an egg", "halloumi", "a pancake", "chicken"].map(
    (food) => `How do I cook ${food} in a pan?`,
  ),
  lengths: ["any"],
  judge: offlineJudge(),
});

for (let step = 0; step <= STEPS; step++) {
  const inputs = environment.getDataset(4, step).flatMap((example) => Array(8).fill(example));
  const output = await environment.generate(inputs, { policy, sampling: { seed: step }, tokenIds: true });
  if (step % 5 === 0) report(step, output.summary.meanReward);

  // REINFORCE: move each logit along advantage × the gradient of log p(sampled answer).
  const { completionIds, advantages } = toTrainingBatch(output);
  const current = probabilities();
  logits = logits.map((logit, id) => {
    const gradient = advantages.reduce(
      (sum, advantage, row) =>
        sum + advantage * (Number(completionIds[row]?.[0] === id) - (current[id] ?? 0)),
      0,
    );
    return logit + (LEARNING_RATE * gradient) / advantages.length;
  });
}
