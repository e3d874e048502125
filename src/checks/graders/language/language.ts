import { z } from "zod";
import type { ParsedText } from "../../../detect/detectors.js";
import { tryParseJson } from "../../../json.js";
import { defineCheck, type Skip, skipped } from "../../../reward/check-type.js";
import { fieldError } from "../../../rollout/columns.js";
import { cited, type Grade, type Grader } from "../grader.js";
import { LanguageIdentifier, type Share } from "./identifier.js";
import { CODES, languageCode, nameOf, scriptOf } from "./languages.js";
import { shownProse, wordingOf } from "./passages.js";
import { asksForData, asksForOther, languageOfRequest } from "./request.js";

const options = {
  language: z
    .string()
    .optional()
    .describe("The language to answer in, as an ISO 639 code or an English name. By default, the request's."),
  wordless: z
    .number()
    .min(0)
    .max(1)
    .default(0)
    .describe(
      "The score of an answer with no words, such as a bare number, unless the request asks for data.",
    ),
};

/** The score rises from 0 to 1 between these shares. Names and borrowed terms keep real answers under 100%. */
const [NO_CREDIT, FULL_CREDIT] = [0.5, 0.85];

function gradeShare({ share, other }: Share, name: string): Grade {
  const score = Math.min(Math.max((share - NO_CREDIT) / (FULL_CREDIT - NO_CREDIT), 0), 1);
  if (score === 1) return { score, value: share };
  const rest = other ? `; it has ${nameOf(other)}` : "";
  return { score, value: share, reason: `${Math.round(share * 100)}% of the answer is in ${name}${rest}` };
}

interface Settings {
  named: string | undefined;
  wordless: number;
}

function settingsOf({ language: given, wordless }: z.output<z.ZodObject<typeof options>>): Settings {
  const named = given === undefined ? undefined : languageCode(given);
  if (given !== undefined && !named) {
    const cure = `Use one of these codes, or its English name: ${CODES.join(", ")}.`;
    throw fieldError("language", `${cited(given)} is not a language that can be told. ${cure}`);
  }
  return { named, wordless };
}

function languageWanted(request: string): string | Skip {
  const language = languageOfRequest(request, LanguageIdentifier.loaded);
  if (!language) return skipped("the request's language cannot be told");
  return asksForOther(request, language) ? skipped("the request may ask for another language") : language;
}

/** Grades the answers to one request. Its language is told on first use, when the identifier has loaded. */
function graderFor(
  request: string,
  { named, wordless }: Settings,
): (answer: string, parsed: ParsedText) => Grade {
  let language: string | Skip | undefined = named;
  const wantsData = asksForData(request);
  return (answer, parsed) => {
    language ??= languageWanted(request);
    if (typeof language !== "string") return language as Grade;
    const wording = wordingOf(shownProse(parsed), scriptOf(language));
    const isData =
      wording.passages.length === 0 &&
      (parsed.code().length > 0 || !/\p{L}/u.test(answer) || tryParseJson(answer) !== undefined);
    if (isData && wantsData && !parsed.isEmpty())
      return { score: 1, reason: "it is the data that was asked for" };
    const share = LanguageIdentifier.loaded.shareOf(wording, language);
    if (share) return gradeShare(share, nameOf(language));
    return {
      score: wordless,
      reason: `the answer has no words, in ${nameOf(language)} or any other language`,
    };
  };
}

export const languageCheck = defineCheck({
  type: "language",
  description: "Scores how much of the answer is in the request's language, or in a named one.",
  options,
  setup: settingsOf,
  load: LanguageIdentifier.load,
  prepare: ({ request }, settings) => ({ grade: graderFor(request, settings) }),
  score: ({ answer, parsed }, { grade }) => grade(answer, parsed),
  display: { scale: { min: 0, max: 1 } },
});

export const languageGrader: Grader<typeof options> = {
  options,
  create(given) {
    const settings = settingsOf(given);
    return {
      isAsync: true,
      async grade({ answer, parsed, request }) {
        await LanguageIdentifier.load();
        return graderFor(request, settings)(answer, parsed);
      },
      display: { scale: { min: 0, max: 1 } },
    };
  },
};
