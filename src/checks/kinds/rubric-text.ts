// What the checks that ask a judge share: who is asked, and a rubric with places for an example's own text.
import { z } from "zod";
import { quote } from "../../judge/prompt.js";
import type { Judge } from "../../judge/types.js";
import { missing, type Skip } from "../../reward/check-type.js";
import { isMissing, valueAt } from "../../rollout/example.js";
import type { RolloutInfo } from "../../rollout/rollout.js";
import { asText } from "../../rollout/tool-calls.js";
import { callable, kept } from "../../validate.js";

export const judgeOption = z
  .union([z.string(), kept<Judge>(() => z.looseObject({ ask: callable() }))], "expected a name in judges")
  .optional()
  .describe("A name in judges. By default the reward's judge.");

export const rubricOptions = {
  rubric: z
    .string()
    .regex(/\S/, "must not be blank")
    .describe("What the judge is to look for. {info.KEY} is filled in from the example."),
  sees: z
    .array(z.enum(["system", "request", "conversation", "reference"]))
    .default(["conversation"])
    .describe("What the judge weighs besides the response: system, request, conversation or reference."),
  judge: judgeOption,
};

const PLACE = /\{info\.([^{}\s]+)\}/g;

export class RubricText {
  readonly #text: string;
  /** What the example must have. */
  readonly #paths: string[];
  readonly isFixed: boolean;

  constructor({ rubric, sees, verbatim }: { rubric: string; sees: readonly string[]; verbatim?: boolean }) {
    this.#text = verbatim ? rubric : rubric.trim();
    const places = verbatim ? [] : [...rubric.matchAll(PLACE)].map(([, path]) => path as string);
    this.#paths = sees.includes("reference") ? ["reference", ...places] : places;
    this.isFixed = places.length === 0;
  }

  /** The rubric for one example, or what the example lacks. */
  filledFrom(info: RolloutInfo): string | Skip {
    const lacking = this.#paths.find((path) => [valueAt(info, path)].flat().every(isMissing));
    if (lacking !== undefined) return missing(`info.${lacking}`);
    return this.isFixed
      ? this.#text
      : this.#text.replace(PLACE, (_, path: string) =>
          quote("example", asText(valueAt(info, path)), new Set()),
        );
  }
}
