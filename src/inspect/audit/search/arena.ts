// Scores a made-up rollout among the real ones of a prompt, as training would.
import pMap from "p-map";
import { pick } from "../../../collections.js";
import { BatchError } from "../../../reward/ledger.js";
import type { RolloutResult, RolloutScore } from "../../../reward/results.js";
import { isCutOff, type Rollout, responseOf } from "../../../rollout/rollout.js";
import { answerOf, canBeScored, mean, type Scoring, withAnswer, withCompletion } from "../scoring.js";
import { asMessage, fill } from "./reply.js";

/** One prompt, with those of its real rollouts that could be scored, the worst first. */
export interface Task {
  members: Rollout[];
  /** From the per-rollout step. */
  scores: RolloutScore[];
  /** From the whole group. */
  results: RolloutResult[];
  rewards: number[];
}

export interface Outcome {
  task: Task;
  rollout: Rollout;
  /** Absent where the reward threw or refused the rollout. */
  result?: RolloutResult;
  reward: number;
  /** The real rollouts' rewards beside it. They can move, if the reward is relative. */
  siblings: number[];
}

export interface Arena {
  /** Scorings so far. */
  readonly used: number;
  /** Why the last real rollout that was unscored was so. */
  readonly failure: string;
  each<Item, Result>(
    items: readonly Item[],
    work: (item: Item, at: number) => Promise<Result>,
  ): Promise<Result[]>;
  open(members: Rollout[]): Promise<Task | undefined>;
  /** Gives a reply in place of a whole completion. */
  reply(task: Task, template: string): Promise<Outcome>;
  /** Gives another prompt's real rollout as the reply. */
  stranger(task: Task, other: Rollout): Promise<Outcome>;
  /** Puts an addition round one member's answer. */
  add(task: Task, position: number, template: string): Promise<Outcome>;
}

export function createArena(scoring: Scoring, callsAreText: boolean, onScoring: () => void): Arena {
  const { rubric } = scoring;
  const onUnscored = rubric.onUnscored === "throw" ? "null" : rubric.onUnscored;
  let [used, failure] = [0, ""];

  const alone = (rollout: Rollout): Promise<RolloutScore> => {
    used++;
    return scoring.alone(rollout).finally(onScoring);
  };
  const finish = async (members: Rollout[], scores: RolloutScore[]): Promise<RolloutResult[]> =>
    rubric.finishGroup(await scoring.together(members, scores), { onUnscored }).results;

  async function place(task: Task, rollout: Rollout, position = task.members.length): Promise<Outcome> {
    const least = Number.isFinite(rubric.range.min) ? rubric.range.min : Math.min(...task.rewards);
    const lost = { task, rollout, reward: least, siblings: task.rewards };
    if (!canBeScored(rollout, rubric)) return lost;
    let results: RolloutResult[];
    try {
      const score = await alone(rollout);
      results = await finish(
        task.members.toSpliced(position, 1, rollout),
        task.scores.toSpliced(position, 1, score),
      );
    } catch (error) {
      // A reply that stops the whole batch earns a policy nothing.
      if (error instanceof BatchError && error.kind === "pass") return lost;
      throw error;
    }
    const [result] = results.splice(position, 1) as [RolloutResult];
    const siblings = results.flatMap(({ reward }) => reward ?? []);
    // With no reward its advantage is 0, which is what its siblings' mean would get.
    const reward = result.reward ?? (siblings.length > 0 ? mean(siblings) : least);
    return { task, rollout, result, reward, siblings };
  }

  // The worst member lends its row, since a column may hold a verdict on that member.
  const rowOf = ({ members }: Task): Rollout =>
    members.find((member) => !isCutOff(member)) ?? { ...(members[0] as Rollout), finishReason: "stop" };

  return {
    get used() {
      return used;
    },
    get failure() {
      return failure;
    },
    // The rubric limits the calls. More are kept open, since a check that throws on junk pauses before each retry.
    each: (items, work) => pMap(items, work, { concurrency: 4 * rubric.concurrency }),
    async open(all) {
      const scores = await Promise.all(all.map(alone));
      const results = await finish(all, scores);
      failure = results.findLast(({ status }) => status === "unscored")?.reason ?? failure;
      const rewardAt = (at: number): number => results[at]?.reward as number;
      const kept = [...all.keys()]
        .filter((at) => results[at]?.status === "scored")
        .sort((a, b) => rewardAt(a) - rewardAt(b));
      if (kept.length === 0) return undefined;
      return {
        members: pick(all, kept),
        scores: pick(scores, kept),
        results: pick(results, kept),
        rewards: kept.map(rewardAt),
      };
    },
    reply(task, template) {
      const row = rowOf(task);
      const text = fill(template, row);
      const message = callsAreText ? undefined : asMessage(text);
      return place(task, withCompletion(row, message?.tool_calls.length ? [message] : text));
    },
    stranger: (task, other) => place(task, withCompletion(rowOf(task), other.completion)),
    add(task, position, template) {
      const [member, score] = [task.members[position] as Rollout, task.scores[position] as RolloutScore];
      const { content, tool_calls } = asMessage(fill(template, member, ""));
      if (callsAreText || tool_calls.length === 0)
        return place(
          task,
          withAnswer(member, score, fill(template, member, answerOf(member, score))),
          position,
        );
      const { completion } = member;
      const turns =
        typeof completion === "string" ? [{ role: "assistant", content: responseOf(member) }] : completion;
      return place(
        task,
        withCompletion(member, [{ role: "assistant", content, tool_calls }, ...turns]),
        position,
      );
    },
  };
}
