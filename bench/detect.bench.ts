import { countWords, detectLists, detectMarkers, type RuleSet } from "../src/detect/index.js";
import { HOSTILE, hostileText } from "../test/detect/hostile-texts.js";
import { type Figure, realAnswers, timeRatios } from "./measure.js";

const RULE_SETS = ["standard", "classic"] as const;
const FILES = ["mt-bench-groups.jsonl", "multilingual.jsonl", "reasoning.jsonl", "xstest-labelled.jsonl"];

function detectAll(texts: readonly string[], rules: RuleSet): void {
  for (const text of texts) {
    detectLists(text, { rules });
    detectMarkers(text, { rules });
    countWords(text, { rules });
  }
}

export default async function* (): AsyncGenerator<Figure> {
  const rows: { response?: string; completion?: string }[] = FILES.flatMap((file) => realAnswers(file));
  const answers = rows.map((row) => row.response ?? row.completion ?? "");
  const split = (): number => answers.reduce((words, text) => words + text.split(/\s+/).length, 0);
  for (const rules of RULE_SETS) {
    // A training loop runs for days, so the compiler's first few passes are not what it pays.
    for (let pass = 0; pass < 5; pass++) detectAll(answers, rules);
    const ratios = await timeRatios(() => detectAll(answers, rules), split, 21);
    yield {
      what: `three ${rules} detectors on ${answers.length} real answers, over one split`,
      ratios,
      atMost: 1.5,
    };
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
