import { RollgradeError } from "../../errors.js";
import { throwIfOverBudget } from "../../reward/batch-error.js";
import type { RolloutScore } from "../../reward/results.js";
import type { Rollout } from "../../reward/rollout.js";
import type { Rubric, ScoreOptions } from "../../reward/types.js";
import type { Dispatch } from "./dispatcher.js";
import { fromFault, settingsOf } from "./job.js";

/** `local` with its per-rollout step done by workers. Checks and the group step stay in this process. */
export function queuedRubric(local: Rubric, dispatch: Dispatch): Rubric {
  const settings = settingsOf(local);
  let firstJudge: string | undefined;

  async function run(
    rollouts: readonly Rollout[],
    whole: boolean,
    { signal, sample }: ScoreOptions,
  ): Promise<RolloutScore[]> {
    const reply = await dispatch({ settings, whole, rollouts, sample }, signal);
    if ("fault" in reply) throw fromFault(reply.fault);
    firstJudge ??= reply.judge;
    if (reply.judge === firstJudge) return reply.scores;
    throw new RollgradeError(
      "The workers' judge has changed, so rewards would be mixed. Put it back, or restart this process to accept it.",
    );
  }

  const remotely = (options: ScoreOptions = {}): ScoreOptions => ({
    ...options,
    via: (group, signal) => run(group, true, { signal, sample: options.sample }),
  });
  return {
    ...local,
    score: (rollouts, options) => local.score(rollouts, remotely(options)),
    scoreMembers: (rollouts, options) => local.scoreMembers(rollouts, remotely(options)),
    async scoreRollout(rollout, options = {}) {
      local.check(rollout);
      const [score] = (await run([rollout], false, options)) as [RolloutScore];
      if (score.failure === "budget") throwIfOverBudget(local.scoreGroups([score], { onUnscored: "null" }));
      return score;
    },
  };
}
