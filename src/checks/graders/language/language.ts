import { z } from "zod";
import { type ParsedText, readText } from "../../../detect/detectors.js";
import { tryParseJson } from "../../../json.js";
import { defineCheck, type Example, type Finding, type Skip, skipped } from "../../../reward/check-type.js";
import { fieldError } from "../../../rollout/columns.js";
import { systemPromptOf, textOf } from "../../../rollout/rollout.js";
import { cited } from "../cited.js";
import { otherTexts } from "../every-turn.js";
import { LanguageIdentifier, type Share } from "./identifier.js";
import { CODES, languageCode, nameOf, scriptOf } from "./languages.js";
import { shownProse, wordingOf } from "./passages.js";
import { asksForData, asksForOther, languageOfRequest, maySetOther } from "./request.js";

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

function gradeShare({ share, other }: Share, name: string): Finding {
  const score = Math.min(Math.max((share - NO_CREDIT) / (FULL_CREDIT - NO_CREDIT), 0), 1);
  if (score === 1) return { score, value: share };
  const rest = other ? `; it has ${nameOf(other)}` : "";
  return { score, value: share, reason: `${Math.round(share * 100)}% of the answer is in ${name}${rest}` };
}

export interface Settings {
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

interface Target {
  language: string;
  /** The request's own words, if it is in that language. */
  given?: Set<string>;
}

function targetOf({ prompt, request }: Example, named: string | undefined): Target | Skip {
  const identifier = LanguageIdentifier.loaded;
  const spoken = languageOfRequest(request, identifier);
  const language = named ?? spoken;
  if (!language) return skipped("the request's language cannot be told");
  if (!named) {
    const asked =
      typeof prompt === "string" ? [prompt] : prompt.filter(({ role }) => role === "user").map(textOf);
    if (asked.some((text) => asksForOther(text, language))) {
      return skipped("the request may ask for another language");
    }
    const system = systemPromptOf(prompt);
    if (system && maySetOther(system, language, languageOfRequest(system, identifier))) {
      return skipped("the system prompt may set another language");
    }
  }
  return language === spoken
    ? { language, given: new Set(request.toLowerCase().match(/[\p{L}\p{M}]+/gu)) }
    : { language };
}

export interface Prepared extends Settings {
  example: Example;
  /** Found at the first score, since the identifier must have loaded. */
  target?: Target | Skip;
}

function grade(parsed: ParsedText, prepared: Prepared): Finding {
  const { example, named, wordless } = prepared;
  prepared.target ??= targetOf(example, named);
  if ("status" in prepared.target) return prepared.target;
  const { language, given } = prepared.target;
  const wording = wordingOf(shownProse(parsed), scriptOf(language));
  const answer = parsed.text;
  const isData =
    wording.passages.length === 0 &&
    (parsed.code().length > 0 || !/\p{L}/u.test(answer) || tryParseJson(answer) !== undefined);
  if (isData && asksForData(example.request) && !parsed.isEmpty()) {
    return { score: 1, reason: "it is the data that was asked for" };
  }
  const share = LanguageIdentifier.loaded.shareOf(wording, language, given);
  if (share) return gradeShare(share, nameOf(language));
  return { score: wordless, reason: `the answer has no words, in ${nameOf(language)} or any other language` };
}

export const languageCheck = defineCheck({
  type: "language",
  description: "Scores how much of the answer is in the request's language, or in a named one.",
  options,
  setup: settingsOf,
  load: LanguageIdentifier.load,
  prepare: (example, settings): Prepared => ({ ...settings, example }),
  score(subject, prepared: Prepared) {
    const alone = grade(subject.parsed, prepared);
    const others = otherTexts(subject).map(({ text }) => text);
    if (others.length === 0) return alone;
    // Other turns can cost an answer its score, but cannot earn it one.
    const together = grade(readText([...others, subject.answer].join("\n\n")), prepared);
    return (together.score ?? 1) < (alone.score ?? 0) ? together : alone;
  },
  display: { scale: { min: 0, max: 1 } },
});
