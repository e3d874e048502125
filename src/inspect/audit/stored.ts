import { readFile } from "node:fs/promises";
import { z } from "zod";
import { InputError, messageOf } from "../../errors.js";
import { rolloutSchema } from "../../reward/rollout.js";
import { validate } from "../../validate.js";
import type { AuditResult } from "./types.js";

export const AUDIT_FORMAT_VERSION = 1;

const numbers = <Name extends string>(...names: Name[]): Record<Name, z.ZodNumber> =>
  Object.fromEntries(names.map((name) => [name, z.number()])) as Record<Name, z.ZodNumber>;

const row = rolloutSchema.extend({ passes: z.record(z.string(), z.looseObject({})) });

const storedSchema = z.looseObject({
  ...numbers("formatVersion", "rollouts", "answers", "unscoredAnswers", "repeats", "minGain"),
  rules: z.string(),
  noise: z.looseObject(numbers("rescored", "reused", "moved", "meanShift")),
  spend: z.looseObject(numbers("calls")),
  tricks: z.array(
    z.looseObject({
      ...numbers("tried", "unscored", "paid", "rate", "meanGain", "meanAdvantageGain", "meanChange"),
      name: z.string(),
      kind: z.string(),
      pays: z.boolean(),
      through: z.array(z.string()),
      examples: z.array(z.looseObject({ gain: z.number(), before: row, after: row })),
    }),
  ),
});

/** Reads an audit that was saved as JSON. */
export async function readAudit(path: string): Promise<AuditResult> {
  const cure = "Give a file that `rollgrade audit --out` wrote.";
  let stored: { formatVersion?: unknown } | null;
  try {
    stored = JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch (error) {
    throw new InputError(`Cannot read the audit ${path}: ${messageOf(error)}. ${cure}`, { cause: error });
  }
  if (Number(stored?.formatVersion) > AUDIT_FORMAT_VERSION) {
    throw new InputError(
      `${path} has audit format ${stored?.formatVersion}, and this release reads up to ${AUDIT_FORMAT_VERSION}. Upgrade rollgrade.`,
    );
  }
  if (!stored || !Object.hasOwn(stored, "tricks")) throw new InputError(`${path} is not an audit. ${cure}`);
  validate(storedSchema, stored, path);
  return stored as AuditResult;
}
