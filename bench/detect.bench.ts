import { countWords, detectLists, detectMarkers, type RuleSet, readText } from "../src/detect/index.js";
import { HOSTILE, hostileText } from "../test/detect/hostile-texts.js";
import { type Figure, realAnswers, timeRatios } from "./measure.js";

const RULE_SETS = ["standard", "classic"] as const;
const FILES = ["mt-bench-groups.jsonl", "multilingual.jsonl", "reasoning.jsonl", "xstest-labelled.jsonl"];

/** As the rubric asks: one parse for all three. */
function detectAll(texts: readonly string[], rules: RuleSet): void {
  for (const text of texts) {
    const parsed = readText(text, { rules });
    parsed.lists();
    parsed.markers();
    parsed.words();
  }
}

function detectApart(texts: readonly string[], rules: RuleSet): void {
  for (const text of texts) {
    detectLists(text, { rules });
    detectMarkers(text, { rules });
    countWords(text, { rules });
  }
}

const ON_REAL_ANSWERS = [
  { what: "three standard detectors", detect: detectAll, rules: "standard", atMost: 1 },
  { what: "three standard detectors called apart", detect: detectApart, rules: "standard", atMost: 1.2 },
  { what: "three classic detectors", detect: detectAll, rules: "classic", atMost: 1.5 },
] as const;

export default async function* (): AsyncGenerator<Figure> {
  const rows: { response?: string; completion?: string }[] = FILES.flatMap((file) => realAnswers(file));
  const answers = rows.map((row) => row.response ?? row.completion ?? "");
  const split = (): number => answers.reduce((words, text) => words + text.split(/\s+/).length, 0);
  for (const { what, detect, rules, ...target } of ON_REAL_ANSWERS) {
    // A training loop runs for days, so the compiler's first few passes are not what it pays.
    for (let pass = 0; pass < 5; pass++) detect(answers, rules);
    const ratios = await timeRatios(() => detect(answers, rules), split, 21);
    yield { what: `${what} on ${answers.length} real answers, over one split`, ratios, ...target };
  }

  for (const rules of RULE_SETS) {
    for (const [name, recipes] of Object.entries(HOSTILE)) {
      const large = recipes.map((recipe) => hostileText(recipe, 1_000_000));
      const small = recipes.map((recipe) => hostileText(recipe, 100_000));
      const ratios = await timeRatios(
        () => detectAll(large, rules),
        () => detectAll(small, rules),
        3,
      );
      yield { what: `${rules}, hostile ${name}, 1 MB over 100 kB`, ratios, atMost: 12 };
    }
  }
}
