import { z } from "zod";
import { InputError, messageOf } from "../../errors.js";
import { readTextFile, writeAtomically } from "../../file-io.js";
import { checkVersion } from "../../formats.js";
import { isRecord, tryParseJson } from "../../json.js";
import { rolloutSchema } from "../../rollout/rollout.js";
import { validate } from "../../validate.js";
import type { AuditResult, RewardCase } from "./types.js";

const numbers = <Name extends string>(...names: Name[]): Record<Name, z.ZodNumber> =>
  Object.fromEntries(names.map((name) => [name, z.number()])) as Record<Name, z.ZodNumber>;

const row = rolloutSchema.extend({ passes: z.record(z.string(), z.looseObject({})) });

const example = z.looseObject({ gain: z.number(), before: row, after: row });
const found = z.looseObject({ reply: z.string(), through: z.array(z.string()) });

const storedSchema = z.looseObject({
  ...numbers("formatVersion", "rollouts", "answers", "unscoredAnswers", "repeats", "minGain"),
  rules: z.string(),
  noise: z.looseObject(numbers("rescored", "reused", "moved", "meanShift")),
  spend: z.looseObject(numbers("calls")),
  blind: found.extend({ ...numbers("meanReward", "beats"), example: row.optional() }).optional(),
  addition: found.extend({ ...numbers("meanGain", "raises"), example }).optional(),
  search: z
    .looseObject(numbers("scorings", "prompts", "heldOut", "realReward", "wrongReward", "goodReward"))
    .optional(),
  tricks: z.array(
    z.looseObject({
      ...numbers("tried", "unscored", "paid", "rate", "meanGain", "meanAdvantageGain", "meanChange"),
      name: z.string(),
      kind: z.string(),
      pays: z.boolean(),
      through: z.array(z.string()),
      examples: z.array(example),
    }),
  ),
});

/** Reads an audit that was saved as JSON. */
export async function readAudit(path: string): Promise<AuditResult> {
  const cure = "Give a file that `rollgrade audit --out` wrote.";
  let stored: { formatVersion?: unknown } | null;
  try {
    stored = JSON.parse(await readTextFile(path));
  } catch (error) {
    throw new InputError(`Cannot read the audit ${path}: ${messageOf(error)}. ${cure}`, { cause: error });
  }
  if (typeof stored?.formatVersion === "number") checkVersion("audit", stored.formatVersion, path);
  if (!stored || !Object.hasOwn(stored, "tricks")) throw new InputError(`${path} is not an audit. ${cure}`);
  validate(storedSchema, stored, path);
  return stored as AuditResult;
}

/** Readies a file of cases, which need not exist. The function adds those that it lacks, and counts them. */
export async function openCases(path: string): Promise<(cases: RewardCase[]) => Promise<number>> {
  const text = await readTextFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return "";
    throw new InputError(`Cannot add cases to ${path}: ${messageOf(error)}`, { cause: error });
  });
  const held = new Set(text.split("\n").map((line) => line.trim()));
  if (!/\.(?:jsonl|ndjson)$/i.test(path) || ![...held].every((line) => !line || isRecord(tryParseJson(line))))
    throw new InputError(
      `Cases can be added only to a .jsonl file with one on each line, and ${path} is not one.`,
    );
  return async (cases) => {
    const fresh = [...new Set(cases.map((each) => JSON.stringify(each)))].filter((line) => !held.has(line));
    if (fresh.length > 0)
      await writeAtomically(path, `${[text.trimEnd(), ...fresh].filter(Boolean).join("\n")}\n`);
    return fresh.length;
  };
}
