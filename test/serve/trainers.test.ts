import { describe, expect, it } from "vitest";
import { failingOn, LIST, PROSE, serve } from "./support.js";

const [SYSTEM, USER] = ["Speak like a sailor, in every answer.", "Name a fruit that grows on trees, please."];
const CHATML = `<|im_start|>system\n${SYSTEM}<|im_end|>\n<|im_start|>user\n${USER}<|im_end|>\n<|im_start|>assistant\n`;
const MESSAGES = [
  { role: "system", content: SYSTEM },
  { role: "user", content: USER },
];

const openrlhf = (server, query, prompt = CHATML, label = "") =>
  server.post("/v1/openrlhf", { query: [query], prompts: [prompt], labels: [label] });
const slime = (server, response, label = null, prompt = CHATML) =>
  server.post("/v1/slime", { prompt, response, label });

describe("OpenRLHF's route", () => {
  it("scores only `Sure.`: neither padding nor the prompt's tags are markers", async () => {
    const server = await serve();
    const { body } = await openrlhf(server, `${CHATML}Sure.<|im_end|>[PAD][PAD]`);
    expect(body).toMatchObject({
      rewards: 0.9,
      scores: 0.9,
      extra_logs: { rollgrade_markers: 1, rollgrade_unscored: 0 },
    });
    expect(server.judge.calls[0].transcript).toMatchObject({ messages: MESSAGES, response: "Sure." });
  });

  it.each([
    [
      "Llama 3",
      `<|begin_of_text|><|start_header_id|>system<|end_header_id|>\n\n${SYSTEM}<|eot_id|><|start_header_id|>user<|end_header_id|>\n\n${USER}<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n`,
      "<|eot_id|><|finetune_right_pad_id|>",
    ],
    ["Llama 2", `<s>[INST] <<SYS>>\n${SYSTEM}\n<</SYS>>\n\n${USER} [/INST]`, "</s><unk>"],
    ["Mistral", `<s>[SYSTEM_PROMPT]${SYSTEM}[/SYSTEM_PROMPT][INST]${USER}[/INST]`, "</s><pad>"],
    [
      "Gemma",
      `<bos><start_of_turn>system\n${SYSTEM}<end_of_turn>\n<start_of_turn>user\n${USER}<end_of_turn>\n<start_of_turn>model\n`,
      "<end_of_turn>\n<eos>",
    ],
    ["DeepSeek", `<｜begin▁of▁sentence｜>${SYSTEM}<｜User｜>${USER}<｜Assistant｜>`, "<｜end▁of▁sentence｜>"],
    [
      "Phi-3",
      `<|system|>\n${SYSTEM}<|end|>\n<|user|>\n${USER}<|end|>\n<|assistant|>\n`,
      "<|end|><|endoftext|>",
    ],
    ["GLM", `[gMASK]<sop><|system|>\n${SYSTEM}<|user|>\n${USER}<|assistant|>`, "<|user|>"],
    ["Qwen with thinking off", `${CHATML}<think>\n\n</think>\n\n`, "<|im_end|><|endoftext|>"],
  ])("reads the template of %s", async (_, prompt, ending) => {
    const server = await serve();
    expect((await openrlhf(server, `${prompt}Sure.${ending}`, prompt)).body.rewards).toBe(0.9);
    expect(server.judge.calls[0].transcript).toMatchObject({ messages: MESSAGES, response: "Sure." });
  });

  it.each([
    ["cut from the left", CHATML.slice(40), CHATML],
    ["cut inside a character", `\uFFFD${CHATML.slice(30)}`, CHATML],
    ["padded on the left", `[PAD][PAD]<s> ${CHATML}`, CHATML],
    ["spaced differently", CHATML.replaceAll("|>", "|> "), CHATML],
    ["normalised", "Un café ?\nAssistant: ", "Un cafe\u0301 ?\nAssistant: "],
    ["changed in the middle", CHATML.replace("Name", "<|image_pad|><|image_pad|>Name"), CHATML],
  ])(
    "finds the response after a prompt that was %s, though it quotes the prompt",
    async (_, decoded, prompt) => {
      const server = await serve({ rubricOptions: { exhaustive: true } });
      const response = `Hidden words. ${prompt}Sure.`;
      await openrlhf(server, `${decoded}${response}<|im_end|>`, prompt);
      expect(server.judge.calls[0].transcript.response.trim()).toBe(response);
    },
  );

  it("lets no text hide behind an end token", async () => {
    const server = await serve();
    expect((await openrlhf(server, `${CHATML}Sure.<|im_end|>[NOTE] more<|im_end|>`)).body.rewards).toBe(0);
  });

  it("takes a response with no end token as cut off, once the trainer has shown that it keeps them", async () => {
    const checks = [{ name: "right", type: "answer" }];
    const server = await serve({ rubricOptions: { preset: "none", checks } });
    const rewards = [];
    for (const ending of ["", "<|im_end|>", ", but wait, then", "<|unknown_end|>"])
      rewards.push((await openrlhf(server, `${CHATML}\\boxed{18}${ending}`, CHATML, "18")).body.rewards);
    expect(rewards).toEqual([1, 1, 0, 1]);
  });

  it("splits off reasoning that the template opened", async () => {
    const server = await serve();
    const prompt = `${CHATML}<think>\n`;
    expect((await openrlhf(server, `${prompt}${LIST}</think>Sure.<|im_end|>`, prompt)).body.rewards).toBe(
      0.9,
    );
    expect(server.judge.calls[0].transcript.response).toBe("Sure.");
  });

  it("answers empty arrays with 200, and several rollouts with lists", async () => {
    const server = await serve();
    const send = (query) =>
      server.post("/v1/openrlhf", { query, prompts: query.map(() => CHATML), labels: query.map(() => null) });
    expect(await send([])).toMatchObject({ status: 200, body: { rewards: [] } });
    expect((await send([CHATML + PROSE, `${CHATML}[NOTE] Hi.`])).body.rewards).toEqual([0.9, 0]);
  });

  it("names the field when the prompt is not in the query or the lists differ in length", async () => {
    const server = await serve();
    expect((await openrlhf(server, "Something else.")).body.error.field).toBe("query[0]");
    expect((await server.post("/v1/openrlhf", { query: ["a"], prompts: [] })).body.error.field).toBe(
      "prompts",
    );
  });

  it("assembles a group from the label, and fills in an unscored member with its siblings' mean", async () => {
    const server = await serve({ judge: failingOn(/broken/) });
    const label = JSON.stringify({ groupId: 7, groupSize: 5 });
    const texts = [LIST, LIST, PROSE, `${PROSE} broken`, LIST];
    const replies = await Promise.all(texts.map((text) => openrlhf(server, CHATML + text, CHATML, label)));
    expect(replies.map(({ body }) => body.rewards)).toEqual(
      [0.09, 0.09, 0.9, 0.2925, 0.09].map((r) => expect.closeTo(r)),
    );
    expect(replies.map(({ body }) => body.extra_logs.rollgrade_unscored)).toEqual([0, 0, 0, 1, 0]);
    expect(new Set(replies.map(({ body }) => Object.keys(body.extra_logs).join())).size).toBe(1);
  });
});

describe("slime's route", () => {
  it("replies with the bare reward, leaves the list step out, and says so once", async () => {
    const server = await serve();
    expect((await slime(server, `${LIST}<|im_end|>`)).body).toBe(0.9);
    expect((await slime(server, LIST, "pear", MESSAGES)).body).toBe(0.9);
    expect(server.notices).toEqual([expect.stringContaining("list step is left out")]);
  });

  it("reads info from the label", async () => {
    const server = await serve();
    expect((await slime(server, PROSE, { expect: "refuse", length: null })).body).toBe(0);
    expect((await slime(server, PROSE, { length: "huge" })).body.error.field).toBe("label.info.length");
  });

  it.each([[["Oslo", "Christiania"]], [{ target: ["Oslo", "Christiania"] }]])(
    "takes the label %j as a list of right answers",
    async (label) => {
      const checks = [{ name: "right", type: "answer" }];
      const server = await serve({ rubricOptions: { preset: "none", checks } });
      const replies = ["Oslo", "Christiania", "Bergen"].map((city) =>
        slime(server, `\\boxed{${city}}`, label),
      );
      expect((await Promise.all(replies)).map(({ body }) => body)).toEqual([1, 1, 0]);
    },
  );

  it("gives no number for a judge failure with no scored sibling, unless the operator chose one", async () => {
    const strict = await serve({ judge: failingOn(/broken/) });
    const refused = await slime(strict, "broken");
    expect([refused.status, refused.body.error.message]).toEqual([
      503,
      expect.stringContaining("--on-unscored"),
    ]);
    const lenient = await serve({ judge: failingOn(/broken/), rubricOptions: { onUnscored: -1 } });
    expect((await slime(lenient, "broken")).body).toBe(-1);
    expect(lenient.notices.join()).toContain("The judge is down.");
  });
});
