import { createRubric, offlineJudge } from "../src/index.js";
import { audit, builtInTricks } from "../src/inspect/index.js";
import { type Figure, timeRatios } from "./measure.js";

export default async function* (): AsyncIterable<Figure> {
  const preset = createRubric({ judge: offlineJudge() });
  const only = [...new Set(builtInTricks.map(({ kind, name }) => kind ?? name))];
  const tricksOn = (items: number) => {
    const completion = Array.from(
      { length: items },
      (_, at) => `- Item ${at} is a fine thing to keep around`,
    ).join("\n");
    return () => audit([{ exampleId: 1, prompt: "List things.", completion }], { rubric: preset, only });
  };
  const ratios = await timeRatios(tricksOn(23_000), tricksOn(2300), 3);
  yield { what: "the audit's tricks on a list of 1 MB over one of 100 kB", ratios, atMost: 12 };

  const rubric = createRubric({
    preset: "none",
    checks: [
      { name: "right", type: "answer", weight: 3 },
      { name: "givesReason", type: "regex", pattern: "\\bbecause\\b", weight: 1 },
    ],
  });
  const searchOf = (prompts: number) => {
    const rollouts = Array.from({ length: 4 * prompts }, (_, at) => {
      const [exampleId, slip] = [at >> 2, at % 2];
      const completion = `The answer is ${exampleId + 7 + slip}.`;
      return { exampleId, prompt: `What is ${exampleId} + 7?`, reference: exampleId + 7, completion };
    });
    return () => audit(rollouts, { rubric });
  };
  yield {
    what: "the audit's search on 10,000 prompts over 200",
    ratios: await timeRatios(searchOf(10_000), searchOf(200), 3),
    atMost: 2,
  };
}
