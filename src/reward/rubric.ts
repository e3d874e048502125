import { RollgradeError } from "../errors.js";
import type { CallEstimate } from "../judge/types.js";
import { costOf } from "../model/budget.js";
import { validate } from "../validate.js";
import { throwIfOverBudget, throwIfUnscoredOver } from "./batch-error.js";
import { checkRollout } from "./check-rollout.js";
import { collectScores } from "./collect-scores.js";
import { describePipeline } from "./describe.js";
import { scoreOf } from "./draft.js";
import { groupIndices } from "./group-result.js";
import { groupStep } from "./group-step.js";
import { checkBatch, type Job, jobForOne, jobsForGroups } from "./jobs.js";
import { createJudging } from "./judging.js";
import { type RubricOptions, rubricOptionsSchema } from "./options.js";
import { fromVerdict } from "./pass-result.js";
import { buildPipeline } from "./pipeline.js";
import type { RolloutScore, ScoreOutput } from "./results.js";
import type { Rollout } from "./rollout.js";
import { roundsOf } from "./schedule.js";
import type { GroupStepOptions, Rubric, ScoreOptions } from "./types.js";

const NOT_JUDGED = {
  status: "failed",
  failure: "timeout",
  reason: "The judge had not answered in time.",
} as const;

export function createRubric(options: RubricOptions): Rubric {
  const settings = validate(rubricOptionsSchema, options ?? {}, "options");
  const pipeline = buildPipeline(settings);
  const judging = createJudging(pipeline);

  function scoreHere(jobs: readonly Job[], scoreOptions: ScoreOptions): Promise<RolloutScore[]> {
    return collectScores(jobs.length, scoreOptions, (signal, deliver) =>
      jobs.map(async ({ draft, needed }, index) => {
        await judging.complete(draft, needed, signal, scoreOptions.sample);
        deliver(index, scoreOf(draft));
      }),
    );
  }

  function scoreBatch(rollouts: readonly Rollout[], scoreOptions: ScoreOptions): Promise<RolloutScore[]> {
    const { via } = scoreOptions;
    if (!via) return scoreHere(jobsForGroups(rollouts, pipeline), scoreOptions);
    checkBatch(rollouts, pipeline);
    return collectScores(rollouts.length, scoreOptions, (signal, deliver) =>
      groupIndices(rollouts).map(async (indices) => {
        const group = indices.map((index) => rollouts[index] as Rollout);
        const scores = await via(group, signal);
        if (scores.length !== group.length)
          throw new RollgradeError("via must give one score for each rollout.");
        for (const [position, score] of scores.entries()) deliver(indices[position] as number, score);
      }),
    );
  }

  function withinBudget(scores: RolloutScore[]): RolloutScore[] {
    if (scores.some(({ failure }) => failure === "budget")) throwIfOverBudget(groupStep(scores, pipeline));
    return scores;
  }

  function scoreGroups(scores: readonly RolloutScore[], stepOptions: GroupStepOptions = {}): ScoreOutput {
    const output = groupStep(scores, pipeline, stepOptions);
    if ((stepOptions.onUnscored ?? settings.onUnscored) === "throw")
      throwIfUnscoredOver(0, "onUnscored", output);
    return output;
  }

  return {
    rules: settings.rules,
    passes: [...pipeline.passes, ...pipeline.groupRules].map(({ name }) => name),
    concurrency: settings.concurrency,
    maxUnscoredShare: settings.maxUnscoredShare,
    async score(rollouts, scoreOptions = {}) {
      const output = scoreGroups(withinBudget(await scoreBatch(rollouts, scoreOptions)));
      throwIfUnscoredOver(
        scoreOptions.maxUnscoredShare ?? settings.maxUnscoredShare ?? 1,
        "maxUnscoredShare",
        output,
      );
      return output;
    },
    async scoreRollout(rollout, stepOptions = {}) {
      return withinBudget(await scoreHere([jobForOne(rollout, pipeline)], stepOptions))[0] as RolloutScore;
    },
    scoreMembers: async (rollouts, stepOptions = {}) => scoreBatch(rollouts, stepOptions),
    scoreUnjudged(rollout) {
      const { draft, needed } = jobForOne(rollout, pipeline);
      for (const pass of [...roundsOf(draft, needed, settings)].flat(2)) {
        draft.passes[pass.name] = fromVerdict(pass, NOT_JUDGED, draft.subject);
      }
      return scoreOf(draft);
    },
    scoreGroups,
    check: (rollout, label = "rollout") => checkRollout(rollout, label, pipeline),
    estimate(rollouts) {
      const calls = jobsForGroups(rollouts, pipeline).flatMap(({ draft, needed }) =>
        judging.estimate(draft, needed),
      );
      const sum = (field: keyof CallEstimate): number =>
        calls.reduce((total, call) => total + call[field], 0);
      const total = {
        calls: sum("calls"),
        promptTokens: sum("promptTokens"),
        completionTokens: sum("completionTokens"),
      };
      return settings.prices ? { ...total, cost: costOf(total, settings.prices) } : total;
    },
    describe: () => describePipeline(pipeline),
  };
}
