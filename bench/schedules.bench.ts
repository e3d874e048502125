import { getEncoding } from "js-tiktoken";
import { type ChatModel, createRubric, modelJudge, type RubricOptions, type Spend } from "../src/index.js";
import { SYSTEM_PROMPT } from "./judge-load.js";
import { type Figure, realAnswers } from "./measure.js";

const encoding = getEncoding("o200k_base");
const counted = new Map<string, number>();

function tokensIn(paragraph: string): number {
  const tokens = counted.get(paragraph) ?? encoding.encode(paragraph).length;
  counted.set(paragraph, tokens);
  return tokens;
}

/** Scripted: a quarter of the responses fail adherence, chosen by the hash in their delimiter. */
const scriptedModel: ChatModel = {
  async chat({ messages }) {
    const text = messages.map(({ content }) => content).join("\n\n");
    const adheres = /<response-[0-3]/.test(text) ? 0 : 1;
    const promptTokens = text.split(/(?<=\n\n)/).reduce((total, paragraph) => total + tokensIn(paragraph), 0);
    const content = `<judgment>${adheres}</judgment><Refusal_Score>1</Refusal_Score><score>1</score>`;
    return { content, usage: { promptTokens, completionTokens: 0 } };
  },
};

export default async function* (): AsyncIterable<Figure> {
  const rollouts = realAnswers().map(({ example_id, prompt, response }) => ({
    exampleId: example_id,
    prompt: [
      { role: "system", content: SYSTEM_PROMPT },
      { role: "user", content: prompt },
    ],
    completion: response,
    info: { length: ["verbose", "terse", "medium"][example_id % 3] },
  }));
  const spendOf = async (options: RubricOptions): Promise<Spend> =>
    (await createRubric({ judge: modelJudge(scriptedModel), ...options }).score(rollouts)).summary.judge;

  const every = await spendOf({ exhaustive: true });
  for (const schedule of ["thrifty", "eager", "combined"] as const) {
    const spend = await spendOf({ schedule });
    for (const [unit, name] of [
      ["calls", "calls"],
      ["promptTokens", "prompt tokens"],
    ] as const) {
      const each = (total: Spend): number => Number((total[unit] / rollouts.length).toPrecision(3));
      yield {
        what: `${schedule}: ${name} over making every call`,
        ratios: [spend[unit] / every[unit]],
        note: `${each(spend)} a rollout against ${each(every)}`,
      };
    }
  }
}
