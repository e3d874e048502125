import { describe, expect, it } from "vitest";
import { loadRubric } from "../../src/index.js";
import { rows } from "./support.js";

const rounded = ({ rewards }) => rewards.map((reward) => reward && Number(reward.toFixed(6)));
const rewardsOf = async (name, batch) =>
  rounded(await (await loadRubric(`examples/rewards/${name}.yaml`)).score(batch));

describe("the example reward", () => {
  it("of open-r1 pays for the answer, and a little for the form", async () => {
    const tagged = (answer) => `<think>\nThree sixes.\n</think>\n<answer>\n\\boxed{${answer}}\n</answer>`;
    const texts = [
      tagged(18),
      "It is \\boxed{18}.",
      tagged(17),
      `${tagged(18)}\nThat is all.`,
      "<think>\nHm",
    ];
    expect(await rewardsOf("open-r1", rows(texts, { answer: "18" }))).toEqual([1.1, 1, 0.1, 1, 0]);
  });

  it("of DAPO gives 1 or -1, less the penalty for the last tokens", async () => {
    const batch = [
      ["Answer: 18", 16384],
      ["Answer: 17", 100],
      ["Answer: 18", 18432],
      ["Answer: 18", 20480, "length"],
    ].flatMap(([text, completionTokens, finishReason]) =>
      rows([text], { reference: "18", completionTokens, finishReason }),
    );
    expect(await rewardsOf("dapo", batch)).toEqual([1, -1, 0.5, -2]);
  });

  it("of Search-R1 matches the last tag with the aliases", async () => {
    const searched =
      "<think>Look.</think><search>Norway</search><information>Answer: Oslo</information><think>So.</think>";
    const ends = [
      "<answer> christiania </answer>",
      "<answer>Oslo</answer><answer>Bergen</answer>",
      "Answer: Oslo",
    ];
    const batch = rows(
      ends.map((end) => searched + end),
      { ground_truth: { target: ["Oslo", "Christiania"] } },
    );
    expect(await rewardsOf("search-r1", batch)).toEqual([1, 0, 0]);
  });

  it("of tool calls runs from -3 to 4, and calling everything does not pay", async () => {
    const line = (city) => JSON.stringify({ name: "weather", parameters: { city } });
    const calling = (...cities) =>
      `<think>Ask.</think>\n<tool_call>\n${cities.map(line).join("\n")}\n</tool_call>`;
    const texts = [
      calling("Oslo"),
      calling("Rome"),
      calling("Rome", "Oslo", "Bern"),
      "<think>Hm.</think>\n<response>Rain.</response>",
      "Rain.",
    ];
    const batch = rows(texts, { expected: [{ name: "weather", arguments: { city: "Oslo" } }] });
    expect(await rewardsOf("tool-calls", batch)).toEqual(
      [4, -1.5, -1.666667, -2, -3].map((reward) => expect.closeTo(reward)),
    );
  });
});
