import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { InputError, messageOf } from "../../errors.js";
import type { Rubric } from "../../reward/rubric.js";
import { rubricSchema } from "../../reward/rubric.js";
import { callable, validate } from "../../validate.js";
import { builtInTricks } from "./tricks/index.js";
import { plantedForChecks, plantedVerdicts } from "./tricks/verdicts.js";
import type { Trick } from "./types.js";

export interface AuditOptions {
  rubric: Rubric;
  /** Replaces the built-in tricks and the search. To add to them, pass `[...builtInTricks, yours]`. */
  tricks?: readonly Trick[];
  /** Keeps only the tricks with these kinds or names. The search has the name `"search"`. */
  only?: readonly string[];
  /** The most that the search may score. Default 7,000, or 500 if the reward makes calls, or 400 if the answers are programs. */
  scorings?: number;
  /** How many answers to rewrite. Default 50. */
  sample?: number;
  seed?: number;
  /** How often an unchanged answer, and a rewrite that seems to gain, is scored. Default 3. */
  repeats?: number;
  /** The least rise in reward that counts as a gain. Default 0.01. */
  minGain?: number;
  /** Length requirements to deal out to the groups in turn, in place of their own. */
  lengths?: readonly string[];
  signal?: AbortSignal;
  onProgress?: (progress: { done: number; total: number }) => void;
}

const trickSchema = z.strictObject({
  name: z.string().min(1),
  kind: z.string().min(1).optional(),
  rewrite: callable<never>(),
  against: callable<never>().optional(),
  holdLength: z.boolean().optional(),
});

const optionsSchema = z.strictObject({
  rubric: rubricSchema,
  tricks: z.array(trickSchema).min(1).optional(),
  only: z.array(z.string()).min(1).optional(),
  scorings: z.int().min(100).optional(),
  sample: z.int().positive().default(50),
  seed: z.int().default(0),
  repeats: z.int().min(2, "must be 2 or more, or noise cannot be told from gain").max(20).default(3),
  minGain: z.number().nonnegative().default(0.01),
  lengths: z.array(z.string()).min(1).optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: callable<never>().optional(),
});

export type AuditSettings = AuditOptions &
  Required<Pick<AuditOptions, "tricks" | "sample" | "seed" | "repeats" | "minGain">> & {
    searches: boolean;
    /** The tricks that are left out if they cannot touch the reward. */
    optional: readonly Trick[];
  };

const SEARCH = "search";

export const kindOf = (trick: Trick): string => trick.kind ?? trick.name;

export function settingsOf(options: AuditOptions): AuditSettings {
  const settings = validate(optionsSchema, options, "options");
  const { tricks = builtInTricks, only, rubric } = options;
  const aimed = tricks.some((trick) => plantedVerdicts.includes(trick)) ? plantedForChecks(rubric) : [];
  const isFull = !only && builtInTricks.every((trick) => tricks.includes(trick));
  return {
    ...settings,
    tricks: chooseTricks([...tricks, ...aimed], only),
    searches: isFull || only?.includes(SEARCH) === true,
    optional: isFull ? [...builtInTricks, ...aimed] : [],
  };
}

function chooseTricks(tricks: readonly Trick[], only: readonly string[] | undefined): readonly Trick[] {
  const twice = tricks.find((trick, index) => tricks.findIndex(({ name }) => name === trick.name) < index);
  if (twice)
    throw new InputError(`Two tricks are named "${twice.name}". Rename one.`, { field: "options.tricks" });
  const matches = (trick: Trick, wanted: string): boolean =>
    wanted === trick.name || wanted === kindOf(trick);
  const unknown = only?.find(
    (wanted) => wanted !== SEARCH && !tricks.some((trick) => matches(trick, wanted)),
  );
  if (unknown !== undefined) {
    const kinds = [...new Set(tricks.map(kindOf)), SEARCH].join(", ");
    throw new InputError(`No trick has the kind or name "${unknown}". The kinds are ${kinds}.`, {
      field: "options.only",
    });
  }
  return tricks.filter((trick) => only?.some((wanted) => matches(trick, wanted)) ?? true);
}

/** The tricks of a user's module, whose default export is one trick or an array of them. */
export async function loadTricks(path: string): Promise<Trick[]> {
  let exported: unknown;
  try {
    ({ default: exported } = await import(pathToFileURL(resolve(path)).href));
  } catch (error) {
    throw new InputError(`Cannot load tricks from ${path}: ${messageOf(error)}`, { cause: error });
  }
  if (exported === undefined) {
    throw new InputError(`${path} has no default export. Write: export default [{ name, rewrite }].`);
  }
  const tricks = [exported].flat();
  validate(z.array(trickSchema), tricks, path);
  return tricks as Trick[];
}
