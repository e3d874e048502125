import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadRubric } from "rollgrade";
import { describe, expect, it } from "vitest";
import { mockServer, ranker, rows, tagsAsked } from "../../checks/support.js";
import { jsonLines, saved } from "../../data/files.js";
import { ROOT, runCli, scratchFolder } from "../../support/cli.js";

const HEAD = "preset: none\nchecks:\n  - { name: right, type: answer }\n";

describe("a mistake in a reward file", () => {
  it.each([
    [`${HEAD}chekcs: []`, /options.chekcs: .*"checks"[^()]*\(line 4\)/],
    [
      `${HEAD}  - name: a\n    type: regexp`,
      /options.checks\[1\].type: .*Did you mean "regex"[^()]*\(line 5\)/,
    ],
    [`${HEAD}  - name: a\n    type: regex\n    patern: x`, /patern: .*"pattern"[^()]*\(line 6\)/],
    [
      `${HEAD}  - name: a\n    type: regex\n    pattern: x\n    want: absnet`,
      /Did you mean "absent"[^()]*\(line 7\)/,
    ],
    [`${HEAD}  - name: a\n    type: regex\n    pattern: '('`, /does not compile.*\(line 6\)/],
    [`${HEAD}  - name: a\n    type: regex`, /options.checks\[1\].pattern.*\(line 4\)/],
    [`${HEAD}  - { name: right, type: ifeval }`, /"right" is the name of another pass[^()]*\(line 4\)/],
    [`${HEAD}  - { name: a, type: ifeval, weight: 1,\n      floor: 0.5 }`, /floor[^()]*\(line 5\)/],
    ["checks:\n  - { name: length, type: ifeval }", /"length" is the name of another pass[^()]*\(line 2\)/],
    [`${HEAD}  - { name: a, type: question, rubric: Good }`, /options.judge: missing.*"a" asks it/],
    [
      `${HEAD}  - { name: a, type: ranking, rubric: Good, judge: smal }\njudges:\n  small: { baseURL: "http://127.0.0.1:1", model: m }`,
      /Did you mean "small"[^()]*\(line 4\)/,
    ],
    [
      `${HEAD}judge:\n  model: m\n  base_url: http://127.0.0.1:1`,
      /options.judge.base_url: .*"baseURL"[^()]*\(line 6\)/,
    ],
    [
      `${HEAD}judges:\n  small:\n    baseURL: localhost\n    model: m`,
      /options.judges.small.baseURL.*\(line 6\)/,
    ],
    ["refusal:\n  zerofrom: 7", /"zeroFrom"[^()]*\(line 2\)/],
    [`${HEAD}preset: style`, /YAML at line 4 \(duplicate key\)/],
    [`${HEAD}\t- name: a`, /YAML at line 4/],
    [`${HEAD}  - name: a\n    rubric: Is it: sk-secret`, /^(?!.*secret).*YAML at line 5/],
    ["- name: a", /expected an object/],
  ])("is named with its line, in %j", async (text, message) => {
    await expect(loadRubric(saved("reward.yaml", text))).rejects.toThrow(message);
  });

  it("is found in JSON too, and by the command before any call", async () => {
    const server = await mockServer();
    const options = {
      $schema: "x",
      judge: { baseURL: server.baseURL, model: "m" },
      checks: [{ name: "a", type: "answer", wieght: 1 }],
    };
    const config = saved("reward.json", JSON.stringify(options, null, 2).replaceAll("\n", "\r\n"));
    const { status, stderr } = await runCli(["score", "-", "--config", config], {
      input: jsonLines(rows(["a"])),
    });
    expect([status, server.requestCount]).toEqual([2, 0]);
    expect(stderr).toMatch(/reward.json: options.checks\[0\].wieght: .*"weight"\? \(line 11\)/);
  });
});

it("takes YAML's anchors, and a file as Windows saves it", async () => {
  const text =
    "preset: none\r\nchecks:\r\n  - &a { name: a, type: regex, pattern: é, weight: 1 }\r\n  - { <<: *a, name: b, pattern: x }\r\n";
  const rubric = await loadRubric(saved("reward.yml", Buffer.from(`\ufeff${text}`, "utf16le")), {
    advantage: "rloo",
  });
  expect(await rubric.score(rows(["é", "éx"]))).toMatchObject({ rewards: [0.5, 1], advantages: [-0.5, 0.5] });
});

describe("the example", () => {
  const folder = join(ROOT, "examples/rewards");

  async function rewardsOf(name, batch, server?) {
    const judge = server ? ["--judge-url", server.baseURL, "--judge-model", "m"] : [];
    const { stdout, stderr } = await runCli(["score", "-", "--config", join(folder, name), ...judge], {
      input: jsonLines(batch),
    });
    expect(stderr).not.toMatch(/error|offline|warning/);
    return stdout
      .trim()
      .split("\n")
      .map((line) => Number(JSON.parse(line).reward.toFixed(6)));
  }

  it("files are each under 25 lines", () => {
    const lengths = readdirSync(folder).map(
      (name) => readFileSync(join(folder, name), "utf8").split("\n").length,
    );
    expect([lengths.length > 0, Math.max(...lengths) < 25]).toEqual([true, true]);
  });

  it("of a house style adds its rules to the preset", async () => {
    const prompt = "Which fruit would you choose for an autumn picnic?";
    const texts = [
      "I would choose a pear.",
      "I would choose — a pear.",
      "Great question! I would choose a pear.",
      "# Pears\n\nI would choose a pear.",
      "Я бы выбрал грушу, она очень вкусная.",
    ];
    expect(await rewardsOf("house-style.yaml", rows(texts, { prompt }), await mockServer())).toEqual([
      0.9, 0.45, 0.27, 0.18, 0,
    ]);
  });

  it("of maths needs no judge", async () => {
    const texts = [
      "So that makes \\boxed{18}.",
      "The answer is 18.",
      "So that makes \\boxed{17}.",
      "It is \\boxed{17} or \\boxed{18}.",
    ];
    expect(
      await rewardsOf("maths.yaml", rows(texts, { prompt: "What is the product of 3 and 6?", answer: "18" })),
    ).toEqual([1, 0.9, 0.1, 0.1]);
  });

  it("of rubrics reads each row's own", async () => {
    const server = await mockServer(({ text }) =>
      tagsAsked(text)
        .map((tag, at) => `<${tag}>${Number(at > 0 && text.includes("A pear."))}</${tag}>`)
        .join(""),
    );
    const batch = rows(["A pear.", "A brick.", ""], {
      rubrics: [{ criterion: "Names a fruit.", points: 8 }],
    });
    expect([await rewardsOf("rubrics.yaml", batch, server), server.requestCount]).toEqual([[1, 0.2, 0], 2]);
  });

  it("of an agent ranks its episodes in one call", async () => {
    const server = await mockServer(ranker((response) => (response.includes("12") ? 9 : 2)));
    const looked =
      '<tool_call>{"name": "stock", "arguments": {}}</tool_call>user\n<tool_response>12</tool_response>\nassistant\nWe have 12.';
    expect([
      await rewardsOf("agent.yaml", rows([looked, "We have lots."]), server),
      server.requestCount,
    ]).toEqual([[0.9, 0.2], 1]);
  });

  it("of rubrics does not fall back on the offline judge", async () => {
    const { status, stderr } = await runCli(["score", "-", "--config", join(folder, "rubrics.yaml")], {
      input: jsonLines(rows(["a"])),
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining("judge: missing")]);
  });
});

describe("eval", () => {
  const conversation = [
    { role: "system", content: "Be brief." },
    { role: "user", content: "Two and two?" },
    { role: "assistant", content: "Four." },
    { role: "user", content: "And three more?" },
  ];

  async function promptSent(reward, ...flags) {
    const server = await mockServer(({ body }) => (body.model === "policy" ? "The answer is 7." : undefined));
    const dataset = saved(
      "rows.jsonl",
      jsonLines([{ messages: [...conversation, { role: "assistant", content: "Seven." }], answer: 7 }]),
    );
    const out = join(scratchFolder(), "run");
    const policy = ["--policy-url", server.baseURL, "--policy-model", "policy"];
    const { status } = await runCli([
      "eval",
      "--dataset",
      dataset,
      "--config",
      saved("r.yaml", reward),
      "--out",
      out,
      ...policy,
      ...flags,
    ]);
    expect(status).toBe(0);
    return {
      messages: server.requests[0].body.messages,
      row: JSON.parse(readFileSync(join(out, "results.jsonl"), "utf8")),
    };
  }

  it("keeps a dataset's own turns and asks for no length, where there is no style preset", async () => {
    const { messages, row } = await promptSent(HEAD);
    expect([messages, row.reward, row.info.length]).toEqual([conversation, 1, undefined]);
  });

  it("keeps them with the preset if told to, and adds a length that is asked for", async () => {
    const { messages } = await promptSent("rules: standard", "--keep-turns", "--lengths", "terse");
    expect(messages).toEqual(
      conversation.with(0, {
        role: "system",
        content: "Be brief.\n\n<Response-Length>\nRespond tersely\n</Response-Length>",
      }),
    );
  });
});
