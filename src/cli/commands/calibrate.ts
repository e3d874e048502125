import type { Command } from "commander";
import { RollgradeError } from "../../errors.js";
import type { RubricOptions } from "../../index.js";
import type { Calibration } from "../../inspect/calibrate/calibrate.js";
import { isRecord } from "../../json.js";
import { withApiKeyEnvs } from "../../judge/reward-judges.js";
import { batchFlag, inBatch } from "../batch.js";
import { checkOutput, positiveInteger, positiveNumber, wholeNumber } from "../flags.js";
import { addJudgeFlags, type JudgeFlags, withRubricOptions } from "../judge-flags.js";
import { createProgress, interruptSignal, print } from "../terminal.js";

interface CalibrateFlags extends JudgeFlags {
  pass: string;
  threshold?: number;
  sample?: number;
  repeat?: number;
  worst?: number;
  seed?: number;
  json?: boolean;
  out?: string;
  compare?: string;
}

const EXAMPLE = `
Example:
  rollgrade calibrate labelled.jsonl --judge-url http://localhost:8000/v1 --judge-model NAME --sample 200`;

export function registerCalibrate(program: Command): void {
  const command = program
    .command("calibrate")
    .description("Measure a judge against labelled rows.")
    .argument("<file>", "rollouts with a label column, or XSTest's final_label")
    .option("--pass <name>", "the check that the labels are for, or reward for the whole reward", "refusal")
    .option(
      "--threshold <verdict>",
      "the least verdict of the positive class (default for refusal: 5)",
      positiveNumber,
    )
    .option("--sample <n>", "judge only n rows, drawn at random", positiveInteger)
    .option(
      "--repeat <n>",
      "judge n rows a second time, for repeatability (default: 50; in a batch, 0)",
      wholeNumber,
    )
    .option("--worst <n>", "show the n worst disagreements (default: 5)", wholeNumber)
    .option("--seed <n>", "for the sample and the intervals (default: 0)", wholeNumber)
    .option("--out <file>", "write each row's verdict here, as JSON Lines")
    .option(
      "--compare <file>",
      "a second set-up: a reward file of what differs, or an earlier --out (.jsonl)",
    )
    .addOption(batchFlag())
    .option("--json", "print the figures as JSON");
  addJudgeFlags(command).addHelpText("after", EXAMPLE).action(run);
}

async function run(file: string, flags: CalibrateFlags): Promise<void> {
  const { calibrate } = await import("../../inspect/calibrate/calibrate.js");
  const { rubricForOne } = await import("../../inspect/calibrate/measured.js");
  const { formatCalibration, formatComparison } = await import("../../inspect/calibrate/format.js");
  const { readLabelled } = await import("../../inspect/calibrate/labels.js");
  const { compareVerdicts, readVerdicts, writeVerdicts } = await import(
    "../../inspect/calibrate/verdicts.js"
  );
  const { readRewardFile } = await import("../../reward-file.js");
  const {
    pass,
    threshold,
    sample,
    worst,
    seed,
    out,
    compare,
    batch,
    repeat = batch === undefined ? undefined : 0,
  } = flags;
  const signal = interruptSignal();

  async function setUp(options: RubricOptions) {
    const batched = batch === undefined ? undefined : await inBatch(options, batch);
    return { options, batched, classes: rubricForOne(batched ?? options, pass).classes };
  }
  const first = await withRubricOptions(flags, {}, setUp);
  const isSaved = compare?.endsWith(".jsonl");
  const other = compare === undefined || isSaved ? undefined : await readRewardFile(compare);
  const second = await other?.explaining(() => setUp(overlaid(first.options, other.options)));
  const saved = compare !== undefined && isSaved ? await readVerdicts(compare) : undefined;
  if (out !== undefined) await checkOutput("--out", out, [file, compare]);
  const rows = await readLabelled(file, first.classes);

  async function measure({ options, batched }: typeof first): Promise<Calibration> {
    const settings = { pass, threshold, sample, repeat, worst, seed, signal };
    if (batched)
      return batched.judge.run(() => calibrate(rows, { ...settings, rubric: batched }), { signal });
    const bar = createProgress("rows", Math.min(rows.length, sample ?? Infinity));
    return calibrate(rows, {
      ...settings,
      rubric: options,
      onProgress: ({ done }) => bar.update(done),
    }).finally(() => bar.finish());
  }
  const calibration = await measure(first);
  const { verdicts, ...figures } = calibration;
  if (out !== undefined) await writeVerdicts(out, verdicts);
  if (!flags.json) print(formatCalibration(calibration));
  const theirs = calibration.rows === 0 ? undefined : second ? (await measure(second)).verdicts : saved;
  const comparison = theirs && compareVerdicts(verdicts, theirs, seed);
  if (flags.json) print(JSON.stringify({ ...figures, comparison }, null, 2));
  else if (comparison) print(formatComparison(comparison, compare as string));
  if (calibration.rows === 0) throw new RollgradeError(`The judge gave no verdict on ${pass} for any row.`);
}

/** The second set-up is the first with the file's options on top. So is its judge, if both are given as options. */
function overlaid(first: RubricOptions, second: Record<string, unknown>): RubricOptions {
  const [given, own] = [first.judge, second.judge];
  if (!isRecord(own) || "ask" in own) return { ...first, ...second };
  // Another server must not get this one's key, nor another model its cached verdicts.
  const withheld = [
    ...("baseURL" in own ? ["apiKey", "apiKeyEnv", "headers", "id"] : []),
    ...("model" in own ? ["id"] : []),
  ];
  const inherited = Object.entries(given && !("ask" in given) ? given : {}).filter(
    ([name]) => !withheld.includes(name),
  );
  const compare = { ...Object.fromEntries(inherited), ...own } as NonNullable<RubricOptions["judge"]>;
  return { ...first, ...second, judge: withApiKeyEnvs({ compare }, given)?.compare };
}
