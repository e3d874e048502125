import { z } from "zod";
import type { Judge } from "../judge/types.js";
import type { GroupRule, Pass } from "./types.js";

export const callable = z.custom<(...args: never[]) => unknown>(
  (value) => typeof value === "function",
  "expected a function",
);
const name = z.string().regex(/^[A-Za-z][\w-]*$/, "expected a letter, then letters, digits, _ or -");

const question = z.looseObject({
  name,
  tag: name,
  scale: z
    .strictObject({ min: z.int(), max: z.int() })
    .refine(({ min, max }) => max > min && max - min <= 100, "max must be above min, by at most 100"),
  rubric: z.string().min(1),
  sees: z.array(z.enum(["system", "request", "conversation", "reference"])),
});

const detectorPass = z.looseObject({ name, detect: callable });
const judgePass = z.looseObject({ name, question, effect: callable });

/** Checks a user's object but keeps it, since a parsed copy would lose its prototype and state. */
function kept<T>(schemaFor: (value: unknown) => z.ZodType): z.ZodType<T, T> {
  return z.custom<T>().superRefine((value, context) => {
    for (const { path, message } of schemaFor(value).safeParse(value).error?.issues ?? []) {
      context.addIssue({ code: "custom", path, message });
    }
  });
}

export const passSchema = kept<Pass>((value) => ("question" in Object(value) ? judgePass : detectorPass));
export const groupRuleSchema = kept<GroupRule>(() => z.looseObject({ name, apply: callable }));
export const judgeSchema = kept<Judge>(() => z.looseObject({ ask: callable }));
