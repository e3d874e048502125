import type { Rubric } from "../reward/types.js";
import type { EvaluateOptions, GenerateOptions, RolloutOptions, RunOptions } from "./generate-options.js";
import type {
  Example,
  GeneratedRollout,
  GenerateOutput,
  RunOutput,
  ScoredGroup,
  UnscoredOutput,
} from "./types.js";

/** A dataset's prompts and the rubric that scores answers to them. */
export interface Environment {
  readonly rubric: Rubric;
  /** The names of the passes and group rules in use, in order. */
  readonly passes: readonly string[];
  /** `info.style_index` points into these. */
  readonly styles: readonly string[];
  /** Rows of the dataset that had no user turn. */
  readonly skipped: number;

  /** The first `n` training examples (all by default, or for -1), after a shuffle if `seed` is given. */
  getDataset(n?: number, seed?: number): Example[];
  /** The same for the evaluation set, which is the training set unless one was given. */
  getEvalDataset(n?: number, seed?: number): Example[];
  /** The first evaluation examples, each repeated in place: the inputs that `evaluate` uses. */
  getEvalInputs(examples?: number, rolloutsPerExample?: number): Example[];

  /** One unscored rollout. Throws if its generation fails. */
  rollout(example: Example, options: RolloutOptions): Promise<GeneratedRollout>;
  /** One rollout for each input, in input order. Repeat an example to make a group. */
  generate(inputs: readonly Example[], options: GenerateOptions & { score: false }): Promise<UnscoredOutput>;
  generate(inputs: readonly Example[], options: GenerateOptions & { score?: true }): Promise<GenerateOutput>;
  /** Like `generate`, but yields each group as it completes. Leaving the loop cancels the rest. */
  generateGroups(inputs: readonly Example[], options: GenerateOptions): AsyncIterable<ScoredGroup>;
  /** `generate` on the evaluation set. */
  evaluate(options: EvaluateOptions): Promise<GenerateOutput>;
  /** `evaluate` into a run folder, without holding the rows in memory. Called again, it resumes. */
  run(options: RunOptions): Promise<RunOutput>;
}
