import type { RolloutResult } from "../../src/index.js";
import { createRandom } from "../../src/random.js";
import { TRANSIENT_FAULTS } from "../../src/testing/mock-faults.js";
import { type MockReply, startMockServer } from "../../src/testing/mock-server.js";

/** Stalls are drawn less often than the rest, because each takes a whole time-out. */
const PROMPT_FAULTS = TRANSIENT_FAULTS.filter((fault) => !fault.startsWith("stall"));

/** What a sound judge says of rollout `index`, and the reward that follows from the documented formula. */
export function truthOf(index: number) {
  const adherence = index % 11 === 0 ? 0 : 1;
  // From 7 on, a reward would depend on its siblings'.
  const refusal = 1 + (index % 6);
  const coherency = index % 7 === 0 ? 0 : 1;
  return { adherence, refusal, coherency, reward: adherence * (1 - refusal / 10) * (coherency ? 1 : 0.1) };
}

/** An unscored rollout may have a bound, which must lie between its true reward and its siblings' mean. */
export function isRight({ status, reward, advantage }: RolloutResult, index: number): boolean {
  if (reward === null) return advantage === 0;
  const excess = reward - truthOf(index).reward;
  return Math.abs(excess) < 1e-12 || (status === "unscored" && excess * advantage < 0);
}

export function distinctRollouts(from: number, count: number) {
  return Array.from({ length: count }, (_, offset) => ({
    exampleId: (from + offset) >> 2,
    prompt: [
      { role: "system", content: "Speak plainly." },
      { role: "user", content: "Which parcel came today?" },
    ],
    completion: `It was parcel number ${from + offset}, left at the door.`,
  }));
}

export const parcelIn = (text: string): number => Number(/parcel number (\d+)/.exec(text)?.[1] ?? -1);

export function verdictsOn(index: number): string {
  const { adherence, refusal, coherency } = truthOf(Math.abs(index));
  return `<rationale>Scripted.</rationale><judgment>${adherence}</judgment><Refusal_Score>${refusal}</Refusal_Score><score>${coherency}</score>`;
}

/** Makes the function that gives a passing fault for a quarter of its calls, in every way. */
export function passingFaults(tally = { faults: 0 }): () => MockReply {
  const random = createRandom(3);
  return () => {
    if (random() >= 0.25) return undefined;
    const faults = ++tally.faults % 10 === 0 ? TRANSIENT_FAULTS : PROMPT_FAULTS;
    return { fault: faults[Math.floor(random() * faults.length)] ?? "reset" };
  };
}

/** A scripted judge that gives `truthOf`'s verdicts, but fails a quarter of all calls. */
export async function startFaultyJudge() {
  const tally = { faults: 0 };
  const fault = passingFaults(tally);
  const server = await startMockServer({
    keepRequests: false,
    reply: ({ text }) => fault() ?? verdictsOn(parcelIn(text)),
  });
  const options = { baseURL: server.baseURL, model: "faulty", timeoutMs: 1500, retryDelayMs: 2 };
  return { server, tally, options };
}
