import { languagesIn, scriptOf } from "./languages.js";
import { type Passage, sizeOf, type Wording } from "./passages.js";

type Detector = typeof import("eld/extrasmall")["eld"];

/** What a passage may be written in, likeliest first, and whether the first can be relied on. */
export interface Guess {
  languages: string[];
  isSure: boolean;
}

/** How much of a text is in one language, from 0 to 1, and what most of the rest is in. */
export interface Share {
  share: number;
  other?: string | undefined;
}

/** Commonest words of two languages that IFEval asks for and the detector lacks. */
const SMALL_WORDS = new Map(
  Object.entries({
    ne: "छ छन् छु छौं छैन हो र पनि मा लागि गर्न गर्ने गरेको गर्छ गर्दछ हुन्छ हुने हुन् भएको थियो यो त्यो मेरो हाम्रो तपाईं तपाईंको सक्छ धेरै भने अनि",
    sw: "ya wa kwa katika cha vya kwamba hii hiyo huo kuwa kama lakini sana yake wake kila pia au ambayo ambao hata ili kwenye yako yangu watu mtu",
  }).map(([language, words]) => [language, new Set(words.split(" "))]),
);
const CHINESE = /[的是了在我你他她它这這们們个为吗嗎么麼请說说把让后时对从过还发现开关经应长问题动电实业无]/;
const NEPALI_ENDING = /(?:छ|छन्|हरू|हरु|लाई|ेको|एको|ुहोस्|बाट)$/;

/**
 * The least fit of real text in each script, and the share by which a rival may trail the best and stay possible.
 * The detector reads bytes, so in the scripts that need several for a letter, all languages score high and close.
 */
const LATIN = { fit: 70, margin: 0.12 };
const THRESHOLDS: Record<string, typeof LATIN> = {
  Cyrillic: { fit: 100, margin: 0.04 },
  Arabic: { fit: 95, margin: 0.08 },
  Devanagari: { fit: 150, margin: 0.02 },
};
/** In fewer letters than this, the margin widens. */
const AMPLE_SIZE = 50;
const LEAST_SIZE = 8;

/** The mean weight of a text's n-grams in a language, which the detector squeezes into 0..1. */
const fitOf = (score: number): number => (25 * score) / (1 - score);

function unlisted({ script, text }: Passage): string | undefined {
  const language = languagesIn(script).find((code) => SMALL_WORDS.has(code));
  if (!language) return undefined;
  const words = text.toLowerCase().split(" ");
  const small = words.filter((word) => SMALL_WORDS.get(language)?.has(word) || NEPALI_ENDING.test(word));
  return new Set(small).size > 1 && small.length >= words.length * 0.12 ? language : undefined;
}

function without(given: ReadonlySet<string>, { script, text, size }: Passage): Passage {
  const words = text.split(" ");
  const rest = words.filter((word) => !given.has(word.toLowerCase()));
  return { script, text: rest.join(" "), size: (size * rest.join("").length) / words.join("").length };
}

/** Tells languages by their script where that is enough, and otherwise by the n-grams of the `eld` package. */
export class LanguageIdentifier {
  static #loaded: LanguageIdentifier | undefined;
  readonly #detector: Detector;

  private constructor(detector: Detector) {
    this.#detector = detector;
  }

  static async load(): Promise<void> {
    LanguageIdentifier.#loaded ??= new LanguageIdentifier((await import("eld/extrasmall")).eld);
  }

  static get loaded(): LanguageIdentifier {
    if (!LanguageIdentifier.#loaded) throw new Error("The language identifier was used before its load.");
    return LanguageIdentifier.#loaded;
  }

  guess(passage: Passage): Guess {
    const { script, text, size } = passage;
    const candidates = languagesIn(script);
    if (candidates.length < 2) return { languages: [...candidates], isSure: candidates.length === 1 };
    if (script === "Han") {
      const kana = text.match(/[ぁ-ヺ]/g)?.length ?? 0;
      if (kana > text.length * 0.08) return { languages: ["ja"], isSure: true };
      // Japanese names and headings have no kana either, but they lack the commonest characters of Chinese.
      return { languages: CHINESE.test(text) ? ["zh"] : ["zh", "ja"], isSure: text.length >= 8 };
    }
    // One word, such as "Paris" or "OK", is at home in many languages.
    if (size < LEAST_SIZE) return { languages: [...candidates], isSure: false };
    const { fit, margin } = THRESHOLDS[script] ?? LATIN;
    const scores = this.#detector.detect(text).getScores();
    const fits = Object.keys(scores)
      .filter((code) => scriptOf(code) === script)
      .map((code) => ({ code, fit: fitOf(scores[code] as number) }));
    const best = fits[0]?.fit ?? 0;
    const lacking = (script !== "Latin" || best < fit) && unlisted(passage);
    if (lacking) return { languages: [lacking], isSure: true };
    // A few names and nouns, as between the figures of a sum, fit no language well.
    if (size <= AMPLE_SIZE / 2 && best < fit * 0.75) return { languages: [...candidates], isSure: false };
    // Gibberish, or a language that is not known.
    if (best < fit / 2) return { languages: [], isSure: false };
    const least = best * (1 - margin * Math.min(Math.max(AMPLE_SIZE / size, 1), 3));
    const near = fits.filter((each) => each.fit >= least).map(({ code }) => code);
    const isSure = best >= fit && (fits[1]?.fit ?? 0) < best * (1 - margin);
    // The detector takes Indonesian for Malay, and Nepali that lacks its small words for either neighbour.
    const languages = near.flatMap((code) => (code === "ms" ? ["id", "ms"] : code));
    return { languages: script === "Devanagari" && !isSure ? [...languages, "ne"] : languages, isSure };
  }

  /**
   * The share of the letters that may be in `language`. Undefined if there are no words.
   * `given` holds words that are known to be at home in it, such as the names and terms of the request.
   */
  shareOf({ passages, asides }: Wording, language: string, given?: ReadonlySet<string>): Share | undefined {
    if (passages.length + asides.length === 0) return undefined;
    const others = new Map<string | undefined, number>();
    const isOwn = (passage: Passage): boolean => {
      const { languages, isSure } = this.guess(passage);
      if (languages.includes(language)) return true;
      if (given && !isSure && this.guess(without(given, passage)).languages.includes(language)) return true;
      const other = isSure ? languages[0] : undefined;
      others.set(other, (others.get(other) ?? 0) + passage.size);
      return false;
    };
    const own = sizeOf(passages.filter(isOwn));
    // Asides are let pass only up to twice the size of the text round them, or an answer could be made of them.
    const counted = sizeOf(asides) > 2 * own ? asides : [];
    const share = (own + sizeOf(counted.filter(isOwn))) / sizeOf([...passages, ...counted]);
    return { share, other: [...others].sort((a, b) => b[1] - a[1])[0]?.[0] };
  }
}
