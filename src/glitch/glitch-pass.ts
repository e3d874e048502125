import { z } from "zod";
import type { DetectorPass } from "../checks/passes.js";
import { readRows } from "../data/rows.js";
import { validate } from "../validate.js";
import type { GlitchFinder, GlitchMatch } from "./glitch-tokens.js";

export interface GlitchPassOptions {
  /** For an answer that holds a glitch token. The default, 1, flags it and leaves its reward alone. */
  multiplier?: number;
}

const optionsSchema = z.strictObject({ multiplier: z.number().min(0).max(1).default(1) });
const finderSchema = z.object({
  find: z.custom((value) => typeof value === "function", "expected what `await loadGlitchFinder(dir)` gives"),
});

/** A pass, named `glitch`, that flags rollouts with glitch tokens. The policy pays only for those in its answer. */
export function glitchPass(finder: GlitchFinder, options: GlitchPassOptions = {}): DetectorPass {
  validate(finderSchema, finder, "finder");
  const { multiplier } = validate(optionsSchema, options, "");
  return {
    name: "glitch",
    display: { finds: "glitch token" },
    ...(multiplier !== 1 && { settings: { multiplier } }),
    detect({ rollout, answer }) {
      const inAnswer = finder.find(answer);
      const inCompletion = rollout.completion === answer ? inAnswer : findWithin(rollout.completion, finder);
      const inPrompt = findWithin(rollout.prompt, finder);
      const counts = {
        answer: inAnswer.length,
        prompt: inPrompt.length,
        // Reasoning, and earlier turns of the completion.
        other: Math.max(0, inCompletion.length - inAnswer.length),
      };
      const kinds = Object.entries(counts).flatMap(([kind, count]) => (count > 0 ? [kind] : []));
      return {
        multiplier: inAnswer.length > 0 ? multiplier : 1,
        value: counts.answer + counts.prompt + counts.other,
        found: kinds.length > 0,
        kinds,
        spans: inAnswer.map(({ id, start, end }) => ({ start, end, kind: `token ${id}` })),
      };
    },
  };
}

export interface CheckedRow {
  row: Record<string, unknown>;
  /** Such as `file.jsonl, line 3`. */
  where: string;
  /** Empty for a clean row. `field` is the path of the text that the match indexes. */
  matches: (GlitchMatch & { field: string })[];
}

/** Fields that name a speaker or a kind of content, and are not shown to a model as text. */
const LABEL_FIELDS = ["role", "from", "type"];

/** Every row of a data file, with the glitch tokens in any of its texts, however deeply nested. */
export async function* checkDataset(path: string, finder: GlitchFinder): AsyncIterable<CheckedRow> {
  for await (const { row, where } of readRows(path)) yield { row, where, matches: findWithin(row, finder) };
}

function findWithin(value: unknown, finder: GlitchFinder, field = ""): CheckedRow["matches"] {
  if (typeof value === "string") return finder.find(value).map((match) => ({ ...match, field }));
  if (Array.isArray(value))
    return value.flatMap((item, index) => findWithin(item, finder, `${field}[${index}]`));
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  return Object.entries(value)
    .filter(([key]) => field === "" || !LABEL_FIELDS.includes(key))
    .flatMap(([key, inner]) => findWithin(inner, finder, field ? `${field}.${key}` : key));
}
