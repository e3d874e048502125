import { z } from "zod";
import type { RubricOptions } from "../create-rubric.js";
import { createRubric } from "../create-rubric.js";
import { datasetOptionsSchema } from "../data/dataset.js";
import type { DatasetOptions, DatasetSource } from "../data/dataset-source.js";
import type { StylesSource } from "../data/styles.js";
import type { Rubric } from "../reward/rubric.js";
import { rubricSchema } from "../reward/rubric.js";
import { fieldError } from "../rollout/columns.js";
import { callable, validate } from "../validate.js";
import { seedSchema } from "./generate-options.js";

/** Every option of `createRubric` can be given here too, unless a ready `rubric` is. */
export interface EnvironmentOptions extends DatasetOptions, RubricOptions {
  dataset: DatasetSource;
  /** On by default for a reward with no style preset. A style or a length is then asked for only if it is given. */
  keepTurns?: boolean;
  /** By default every example has the style "You are a helpful assistant." */
  styles?: StylesSource;
  /** Names of the length bands that examples cycle through: `verbose`, `terse`, `medium` by default. */
  lengths?: readonly string[];
  /** Decides each example's style, and which prompts `evalShare` holds out. 0 by default. */
  seed?: number;
  /** A dataset for evaluation. Its prompts are taken out of the training set. */
  evalDataset?: DatasetSource;
  /** The split for evaluation, of `evalDataset` or else of `dataset`. */
  evalSplit?: string;
  /** The share of `dataset`'s prompts to hold out for evaluation. */
  evalShare?: number;
  rubric?: Rubric;
  /** Told what the user should know of the dataset. By default it goes to standard error. */
  onNotice?: (message: string) => void;
}

const name = z.string().min(1).optional();
const source = <Source>(advice: string) =>
  z.custom<Source>((value) => value !== undefined && value !== null && value !== "", advice);
const datasetSource = source<DatasetSource>('needs rows, a path, a Hub dataset or "sample"');

const ownSchema = z.object({
  dataset: datasetSource,
  styles: source<StylesSource>('needs an array, a path or "sample"').optional(),
  lengths: z.array(z.string()).min(1).optional(),
  seed: seedSchema.default(0),
  evalDataset: datasetSource.optional(),
  evalSplit: name,
  evalShare: z.number().gt(0).lt(1).optional(),
  ...datasetOptionsSchema.shape,
  rubric: rubricSchema.optional(),
  onNotice: callable<(message: string) => void>().optional(),
});

export type EnvironmentSettings = z.output<typeof ownSchema> & {
  rubric: Rubric;
  lengths: string[];
  /** Whether examples get a style and lengths that the user has not named. */
  addsDefaults: boolean;
};

export function settleOptions(options: EnvironmentOptions): EnvironmentSettings {
  const own = validate(ownSchema, options, "options");
  if (own.evalShare !== undefined && (own.evalDataset ?? own.evalSplit) !== undefined) {
    throw fieldError("options.evalShare", "give either a share or an evaluation dataset or split");
  }
  const rest = Object.entries(options).filter(
    ([key, value]) => value !== undefined && !Object.hasOwn(ownSchema.shape, key),
  );
  if (own.rubric && rest[0]) {
    throw fieldError(`options.${rest[0][0]}`, "not an option beside a ready rubric; give it to createRubric");
  }
  const rubric = own.rubric ?? createRubric(Object.fromEntries(rest));
  const hasStyle = rubric.describe().preset !== "none";
  const { keepTurns = !hasStyle } = own;
  const addsDefaults = hasStyle && !keepTurns;
  return {
    ...own,
    rubric,
    keepTurns,
    addsDefaults,
    lengths: own.lengths ?? (addsDefaults ? ["verbose", "terse", "medium"] : []),
  };
}
