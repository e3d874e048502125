import { RollgradeError } from "../../errors.js";
import { unlessFault } from "../../reward/engine.js";
import type { RolloutScore } from "../../reward/results.js";
import type { MembersOptions, Rubric, ScoreOptions } from "../../reward/rubric.js";
import type { Rollout } from "../../rollout/rollout.js";
import type { Dispatch } from "./dispatcher.js";
import { described, fromFault } from "./job.js";

/** `local` with its per-rollout step done by workers. Checks and the group step stay in this process. */
export function queuedRubric(local: Rubric, dispatch: Dispatch): Rubric {
  const settings = described(local);
  let firstJudge: string | undefined;

  async function run(
    rollouts: readonly Rollout[],
    whole: boolean,
    options: MembersOptions,
  ): Promise<RolloutScore[]> {
    const { signal, sample, groupRules, earlier } = options;
    const reply = await dispatch({ ...settings, whole, rollouts, sample, groupRules, earlier }, signal);
    if ("fault" in reply) throw fromFault(reply.fault);
    firstJudge ??= reply.judge;
    if (reply.judge === firstJudge) return reply.scores;
    throw new RollgradeError(
      "The workers' judge has changed, so rewards would be mixed. Put it back, or restart this process to accept it.",
    );
  }

  const via: ScoreOptions["via"] = (group, signal, options) => run(group, true, { ...options, signal });
  return {
    ...local,
    // A sandbox is needed only where the checks run, and a worker tries its own.
    ready: async () => {},
    score: (rollouts, options) => local.score(rollouts, { ...options, via }),
    scoreMembers: (rollouts, options) => local.scoreMembers(rollouts, { ...options, via }),
    async scoreRollout(rollout, options = {}) {
      local.check(rollout);
      return unlessFault((await run([rollout], false, options))[0] as RolloutScore, local);
    },
  };
}
