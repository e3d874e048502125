import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { createRubric } from "../../../src/index.js";
import { mockServer, rows } from "../../checks/support.js";

it("the example reward for mixed tasks grades each row by its own checks", async () => {
  const server = await mockServer(({ text }) => ({
    status: 200,
    body: { data: [{ probs: [text.includes("pear") ? 31 : 12] }] },
  }));
  const file = readFileSync("examples/rewards/mixed.yaml", "utf8").replace(
    "http://localhost:8002",
    server.baseURL,
  );
  const program = (body) => `\`\`\`python\ndef double(x):\n    return ${body}\n\`\`\``;
  const groups = [
    rows(["\\boxed{18}", "\\boxed{17}"], { dataset: "MATH", ground_truth: ["18"] }),
    rows([program("2 * x"), program("x")], { dataset: "code", tests: ["assert double(2) == 4"] }),
    rows(["Answer: a pear", "Answer: a plum"], { dataset: "qa", ground_truth: "Pear" }),
    rows(["A pear.", "Zzz zzz.", "Zzz, zzz."], {
      dataset: "ifeval",
      instruction_id_list: ["punctuation:no_comma"],
    }),
    rows(["A pear.", "A brick."], { dataset: "chat" }),
    rows(["A pear."], { dataset: "other" }),
  ];
  const batch = groups.flatMap((group, exampleId) => group.map((row) => ({ ...row, exampleId })));
  const { rewards } = await createRubric(parse(file)).score(batch);
  expect(rewards).toEqual([1, 0, 1, 0, 1, 0, 1, 0.5, 0, 1, 0, null]);
  expect(server.requests.filter(({ text }) => /boxed|def |Answer/.test(text))).toEqual([]);
});
