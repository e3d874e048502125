import type { z } from "zod";
import type { ParsedText } from "../../detect/detectors.js";
import type { PassResult, StepDisplay } from "../../reward/results.js";
import type { RolloutInfo } from "../../rollout/rollout.js";
import { clip } from "../../text.js";

export interface GraderInput {
  answer: string;
  /** Of `answer`, under the standard rules. */
  parsed: ParsedText;
  /** The last user turn. */
  request: string;
  info: RolloutInfo;
}

export type Grade = Partial<PassResult> &
  ({ score: number } | { status: "skipped" | "failed"; reason: string });

export interface Grader<Shape extends z.ZodRawShape> {
  /** Its own options. The reward file's JSON Schema is made from them, so each is described and has no transform. */
  options: Shape;
  /** Throws an InputError that names a bad option, such as a pattern that does not compile. */
  create(options: z.output<z.ZodObject<Shape>>): {
    /** Throws an InputError for an example that cannot be graded. It runs before any call is paid for. */
    check?(info: RolloutInfo): void;
    grade(input: GraderInput): Grade | Promise<Grade>;
    isAsync?: boolean;
    display?: StepDisplay;
  };
}

/** A piece of text as a reason shows it: in quotes, on one line, and cut short. */
export function cited(text: string): string {
  return `"${clip(text.trim().slice(0, 200).replace(/\s+/g, " "), 61)}"`;
}
