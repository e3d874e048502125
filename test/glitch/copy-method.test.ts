import { scanGlitchTokens } from "rollgrade/glitch";
import { describe, expect, it } from "vitest";
import { plantedScan, verdicts } from "./planted.js";

const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
const tokens = [...ASCII, " copied", " slow", " never", " faint", "  "];
const ids = [128, 129, 130, 131, 132];

/** A scripted base model: what is listed after a prompt, as [id, probability]. */
function candidates(prompt: number[], rest = 0.005) {
  const id = Math.max(...prompt);
  const isProbe = prompt.length < 100;
  const own = { 128: 0.9, 129: isProbe ? 0.001 : 0.3, 131: 0.009, 132: 0.9 }[id];
  return [[97, 0.05], [98, rest], ...(own ? [[id, own]] : [])];
}

const byText = (listed, name = (id) => tokens[id]) => ({
  top_logprobs: [Object.fromEntries(listed.map(([id, p]) => [name(id), Math.log(p)]))],
});
const byEntry = (listed, name = (id) => tokens[id]) => ({
  content: [{ top_logprobs: listed.map(([id, p]) => ({ id, token: name(id), logprob: Math.log(p) })) }],
});
const completion = (logprobs) => ({ status: 200, body: { choices: [{ text: "a", logprobs }] } });

async function copyScan(reply, extra = {}) {
  const { options, server } = await plantedScan({}, { reply });
  return { server, scan: scanGlitchTokens({ ...options, tokens, ids, method: "copy", ...extra }) };
}

describe("the copy method", () => {
  it.each([
    ["llama.cpp", "llama.cpp", byEntry],
    ["OpenAI", "generic", byText],
    ["vLLM", "vllm", (listed) => byText(listed, (id) => `token_id:${id}`)],
  ])("finds the tokens whose best probability stays under 0.01, in %s's layout", async (_, kind, layout) => {
    const { scan, server } = await copyScan(({ body }) => completion(layout(candidates(body.prompt))), {
      server: kind,
    });
    expect(verdicts((await scan).rows)).toEqual([
      [" copied", null, "normal"],
      [" slow", "nocopy", "false"],
      [" never", "nocopy", "major"],
      [" faint", "nocopy", "major"],
      ["  ", null, "normal"],
    ]);
    expect(server.requests[0].path).toBe("/v1/completions");
    expect(server.requests[0].body.return_tokens_as_token_ids).toBe(kind === "vllm" || undefined);
  });

  it("starts each prompt with the start token", async () => {
    const { scan, server } = await copyScan(({ body }) => completion(byEntry(candidates(body.prompt))), {
      bos: 1,
    });
    await scan;
    expect(new Set(server.requests.map(({ body }) => body.prompt[0]))).toEqual(new Set([1]));
  });

  it("asks for fewer logprobs where it must, and calls no token a glitch that they leave open", async () => {
    const tooMany = {
      status: 400,
      body: { error: { message: "Requested logprobs is greater than max allowed: 20" } },
    };
    const { scan } = await copyScan(({ body }) =>
      body.logprobs > 20 ? tooMany : completion(byEntry(candidates(body.prompt, 0.02))),
    );
    const { rows, summary } = await scan;
    expect(rows.map((row) => row.class)).toEqual(["normal", "false", "unknown", "major", "normal"]);
    expect(summary.unfinished).toBe(0);
  });

  it("names a server that gives no logprobs at the first call", async () => {
    const { scan, server } = await copyScan(completion(null));
    await expect(scan).rejects.toThrow(/no logprobs/);
    expect(server.requestCount).toBe(1);
  });

  it("stops when the tokenizer is not the server's", async () => {
    const { scan } = await copyScan(({ body }) =>
      completion(byEntry(candidates(body.prompt), () => " else")),
    );
    await expect(scan).rejects.toThrow(/own tokenizer/);
  });
});
