import { createRubric } from "rollgrade";
import { loadDataset, readRollouts } from "rollgrade/env";
import { describe, expect, it } from "vitest";
import { all, jsonLines, saved } from "../data/files.js";
import { ASK, GOOD, group, threeWays } from "./three-ways.js";

/** What a check is given for one rollout. */
async function seen(completion: unknown, more = {}, options = {}) {
  const subjects = [];
  const checks = [{ name: "looks", score: (subject) => Math.sign(subjects.push(subject)) }];
  await createRubric({ preset: "none", checks, ...options }).score(group([completion], more));
  return subjects[0];
}
const assistant = (content: unknown, more = {}) => ({ role: "assistant", content, ...more });

describe("a check is given the reasoning, and the text as it was sampled", () => {
  it.each([
    ["in tags", "<think>\nHm.</think>Yes.", {}, {}],
    ["after the template's opener", "Hm.</think>Yes.", { responsePrefix: "<think>\n" }, {}],
    ["under a format that starts inside it", "\nHm.</think>Yes.", {}, { reasoning: "deepseek-r1" }],
    ["in a field", [assistant("Yes.", { reasoning_content: "\nHm." })], {}, {}],
    [
      "in a block",
      [
        assistant([
          { type: "thinking", thinking: "\nHm." },
          { type: "text", text: "Yes." },
        ]),
      ],
      {},
      {},
    ],
  ])("%s", async (_, completion, more, options) => {
    const { reasoning, raw, answer } = await seen(completion, more, options);
    expect([reasoning.trim(), raw, answer]).toEqual(["Hm.", "<think>\nHm.</think>Yes.", "Yes."]);
  });

  it("of every assistant turn, and of no other", async () => {
    const turns = [
      assistant("<think>A</think>So?"),
      { role: "user", content: "Go on." },
      assistant("<think>B</think>Yes."),
    ];
    expect(await seen(turns)).toMatchObject({
      reasoning: "A\n\nB",
      raw: "<think>A</think>So?\n\n<think>B</think>Yes.",
      turns: [{ reasoning: "A" }, { reasoning: "" }, { reasoning: "B" }],
    });
  });
});

describe("each call has its result", () => {
  const call = (id, name) => ({ id, type: "function", function: { name, arguments: "{}" } });
  const use = (id, name) => ({ type: "tool_use", id, name, input: {} });
  const part = (type, toolCallId, toolName, more = {}) => ({
    type,
    toolCallId,
    toolName,
    input: {},
    ...more,
  });

  it.each([
    [
      "OpenAI",
      [
        assistant(null, { tool_calls: [call("1", "find"), call("2", "book")] }),
        { role: "tool", tool_call_id: "2", content: "full", status: "error" },
        { role: "tool", tool_call_id: "1", content: "found" },
      ],
    ],
    [
      "Anthropic",
      [
        assistant([use("1", "find"), use("2", "book")]),
        {
          role: "user",
          content: [
            { type: "tool_result", tool_use_id: "2", content: "full", is_error: true },
            { type: "tool_result", tool_use_id: "1", content: "found" },
          ],
        },
      ],
    ],
    [
      "the AI SDK",
      [
        assistant([part("tool-call", "1", "find"), part("tool-call", "2", "book")]),
        {
          role: "tool",
          content: [
            part("tool-result", "2", "book", { output: { type: "error-text", value: "full" } }),
            part("tool-result", "1", "find", { output: { type: "text", value: "found" } }),
          ],
        },
      ],
    ],
    [
      "the AI SDK's UI",
      [
        {
          role: "assistant",
          parts: [
            { type: "tool-find", toolCallId: "1", state: "output-available", input: {}, output: "found" },
            { type: "tool-book", toolCallId: "2", state: "output-error", input: {}, errorText: "full" },
          ],
        },
      ],
    ],
  ])("in the messages of %s", async (_, messages) => {
    expect((await seen([...messages, assistant("Done.")])).toolCalls).toEqual([
      { id: "1", name: "find", arguments: "{}", result: { text: "found", isError: false } },
      { id: "2", name: "book", arguments: "{}", result: { text: "full", isError: true } },
    ]);
  });

  it.each([
    '{"name":"find"}\n{"name":"book"}',
    '[{"name":"find"}, {"name":"book"}]',
    "<function=find></function>\n<function=book></function>",
  ])("in a Hermes block that holds %j", async (calls) => {
    const episode = `<tool_call>\n${calls}\n</tool_call><tool_response>found</tool_response><tool_response>full</tool_response>Done.`;
    const { toolCalls } = await seen(episode, {}, { toolFormat: "hermes" });
    expect(toolCalls.map(({ name, result }) => [name, result.text])).toEqual([
      ["find", "found"],
      ["book", "full"],
    ]);
  });

  it("but a Hermes block with a line that is no call stays in the answer", async () => {
    const text = '<tool_call>\n{"name":"find"}\nThe answer is 18.\n</tool_call>';
    expect(await seen(text, {}, { toolFormat: "hermes" })).toMatchObject({ answer: text, toolCalls: [] });
  });

  it.each([
    [
      [
        {
          role: "assistant",
          parts: [
            {
              type: "tool-book",
              toolCallId: "1",
              state: "output-denied",
              input: {},
              approval: { approved: false, reason: "Too dear" },
            },
          ],
        },
      ],
    ],
    [
      [
        assistant([part("tool-call", "1", "book")]),
        { role: "tool", content: [{ type: "tool-approval-response", approvalId: "a", approved: false }] },
        {
          role: "tool",
          content: [
            part("tool-result", "1", "book", { output: { type: "execution-denied", reason: "Too dear" } }),
          ],
        },
      ],
    ],
  ])("or its denial, which the judge is shown", async (messages) => {
    const { toolCalls, transcript } = await seen([...messages, assistant("Done.")]);
    const denial = expect.stringMatching(/denied.*Too dear/);
    expect([toolCalls[0].result, transcript.messages.at(-1).content]).toEqual([
      { text: denial, isError: true },
      denial,
    ]);
  });
});

it.each([
  [{ type: "custom", kind: "openai.compaction" }],
  [{ type: "reasoning-file", mediaType: "image/png", data: "AAAA" }],
])("reads past a message that has only %j", async (part) => {
  expect((await threeWays(group([[assistant([part]), assistant(GOOD)]]))).rewards).toEqual([0.9]);
});

it("reads parts in which Arrow has filled in nulls", async () => {
  const content = [
    { type: "image", text: null, image: "a.png" },
    { type: "text", text: ASK, image: null },
  ];
  const { rewards, transcripts } = await threeWays(group([GOOD], { prompt: [{ role: "user", content }] }));
  expect([rewards, transcripts[0].messages]).toEqual([[0.9], [{ role: "user", content: ASK }]]);
});

it.each([
  [{ completion_tokens: 7 }, 7],
  [{ response_length: "7" }, 7],
  [{ completion_ids: [1, 2, 3] }, 3],
  [{ usage: { promptTokens: 9, completionTokens: 7 } }, 7],
  [{ completion: { choices: [{ message: assistant(GOOD) }], usage: { completion_tokens: 7 } } }, 7],
  [{ completion: assistant(GOOD, { usage: { input_tokens: 9, output_tokens: 7 } }) }, 7],
  [
    {
      completion: {
        candidates: [{ content: { role: "model", parts: [{ text: GOOD }] } }],
        usageMetadata: { candidatesTokenCount: 3, thoughtsTokenCount: 4 },
      },
    },
    7,
  ],
  [{ tokens: [1, 2, 3], length: 12 }, undefined],
])("takes the count of tokens in %j to be %s", (columns, count) => {
  const rubric = createRubric({ preset: "none", checks: [{ name: "any", score: () => 1 }] });
  expect(rubric.read({ prompt: ASK, completion: GOOD, ...columns }).completionTokens).toBe(count);
});

describe("lm-evaluation-harness's samples", () => {
  const sample = (filter: string, arg_0: unknown = `Q: ${ASK}\nA:`) => ({
    doc_id: 0,
    doc: { question: ASK },
    target: "pear",
    arguments: { gen_args_0: { arg_0, arg_1: { until: ["Q:"] } } },
    resps: [["A pear.", "A plum."]],
    filter,
  });
  const read = (rows: object[], options = {}) =>
    all(readRollouts(saved("samples.jsonl", jsonLines(rows)), options));

  it("give one rollout for each response, however many filters there are", async () => {
    const common = { exampleId: 0, prompt: `Q: ${ASK}\nA:`, info: { reference: "pear" } };
    expect(await read([sample("strict-match"), sample("flexible-extract")])).toMatchObject([
      { ...common, completion: "A pear." },
      { ...common, completion: "A plum." },
    ]);
  });

  it("may hold a chat API's messages", async () => {
    const prompt = [{ role: "user", content: ASK }];
    expect((await read([sample("none", [JSON.stringify(prompt)])]))[0].prompt).toEqual(prompt);
  });

  it("are refused if they hold log-likelihoods", async () => {
    const row = {
      ...sample("none"),
      arguments: { gen_args_0: { arg_0: ASK, arg_1: " A" } },
      resps: [[["-1.5", "False"]]],
    };
    await expect(read([row])).rejects.toThrow(/line 1: resps: holds log-likelihoods/);
  });

  it("like any rows, may have their columns named by a path", async () => {
    const names = { promptColumn: "doc.question", completionColumn: "resps[0][1]" };
    expect(await read([sample("none")], names)).toMatchObject([{ prompt: ASK, completion: "A plum." }]);
    expect(await read([sample("none")], { promptColumn: "doc.question" })).toMatchObject([
      { prompt: ASK },
      {},
    ]);
    expect((await loadDataset([sample("none")], { promptColumn: "doc.question" })).examples).toMatchObject([
      { prompt: ASK },
    ]);
  });
});
