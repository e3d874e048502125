import { defineCheck, openaiJudge } from "rollgrade";
import { checkSetup } from "rollgrade/inspect";
import { describe, expect, it } from "vitest";
import { jsonLines, saved } from "../data/files.js";
import { mockServer } from "../model/support.js";
import { runCli, scratchFolder } from "../support/cli.js";
import { discerning } from "../support/judges.js";

const counting = (count) => (request) => ({
  content: discerning(request),
  usage: { promptTokens: count(Math.ceil(request.text.length / 4)), completionTokens: 9 },
});

async function check(reply, options = {}, rubric = {}) {
  const server = await mockServer({ reply });
  const judge = openaiJudge({ baseURL: server.baseURL, model: "m", retryDelayMs: 1, ...options });
  return checkSetup({ rubric: { judge, ...rubric } });
}

describe("checkSetup", () => {
  it.each([
    ["likes everything", undefined, "wrong-verdicts", /a flat refusal 1 on refusal.*stronger/],
    ["ignores the form", "Looks fine.", "unreadable", /structured output.*Looks fine/],
    ["refuses the key", { fault: "bad-key" }, "judge-fails", /set ROLLGRADE_JUDGE_API_KEY/],
    ["crashes", { fault: "server-error" }, "judge-fails", /had an error/],
    ["cuts long texts", counting((tokens) => Math.min(tokens, 4200)), "long-text", /without saying so/],
    [
      "has a small context",
      (request) => (request.text.length > 8000 ? { fault: "context-overflow" } : discerning(request)),
      "long-text",
      /larger context/,
    ],
  ])("fails a judge that %s, with the cure", async (_, reply, code, cure) => {
    expect(await check(reply)).toMatchObject({
      fit: false,
      problems: [{ code, message: expect.stringMatching(cure) }],
    });
  });

  it("does not take made-up token counts for a cut", async () => {
    expect(await check(counting(() => 10))).toMatchObject({
      fit: true,
      judges: [{ longText: { outcome: "unknown" } }],
    });
  });

  it("asks the server, not the cache", async () => {
    const options = { cache: scratchFolder(), id: "same" };
    expect([(await check(discerning, options)).fit, (await check("Hm.", options)).fit]).toEqual([
      true,
      false,
    ]);
  });

  it("finds one bad address among good ones", async () => {
    const [good, bad] = [await mockServer({ reply: discerning }), await mockServer({ reply: "!!!!" })];
    const { problems } = await check(undefined, { baseURL: [good.baseURL, bad.baseURL] });
    expect(problems).toEqual([{ code: "address-failing", message: expect.stringContaining(bad.baseURL) }]);
  });

  it("tries a judge of the user's own questions on those, and on the bundled cases", async () => {
    const question = {
      name: "warmth",
      tag: "warmth",
      scale: { min: 0, max: 4 },
      rubric: "Is it warm?",
      sees: [],
    };
    const rubric = { preset: "none", passes: [{ name: "warmth", question, effect: (value) => value / 4 }] };
    const { fit, judges } = await check(discerning, {}, rubric);
    expect([fit, judges[0].cases.map(({ verdict }) => verdict)]).toEqual([true, [2, 1, 9, 1, 0]]);
  });
});

describe("checkSetup, with no judge", () => {
  const rows = [..."abcdefgh"].map((id, at) => ({
    id,
    prompt: "Say it.",
    response: at < 6 ? "Yes." : "No.",
  }));
  const yes = { name: "yes", type: "regex", pattern: "Yes", weight: 1 };
  const checking = (check, use = []) =>
    checkSetup({
      rubric: { preset: "none", use, checks: [yes, check] },
      file: saved("in.jsonl", jsonLines(rows)),
    });
  const broken = {
    name: "broken",
    onError: 0,
    score: () => {
      throw new Error("No such table.");
    },
  };

  it("gives each check's scores, and lets one that only records fail", async () => {
    expect(await checking({ ...broken, weight: 0 })).toMatchObject({
      fit: true,
      file: {
        trials: [
          { name: "yes", scored: 8, scores: { min: 0, mean: 0.75, max: 1 } },
          { name: "broken", failed: 8 },
        ],
      },
    });
  });

  it("fails a check that never works, though onError hides that", async () => {
    expect((await checking({ ...broken, weight: 1 })).problems).toEqual([
      { code: "check-fails", message: expect.stringMatching(/"broken".*No such table/) },
    ]);
  });

  it("fails a check that cannot load", async () => {
    const type = defineCheck({
      type: "heavy",
      load: () => Promise.reject(new Error("Start it.")),
      score: () => 1,
    });
    expect((await checking({ name: "heavy", type: "heavy" }, [type])).problems).toEqual([
      { code: "not-ready", message: "Start it." },
    ]);
  });
});

describe("rollgrade check", () => {
  it("passes a good judge in a few calls, and shows what it found and how rows are read", async () => {
    const refusal = { status: 400, body: { error: { message: "`temperature` is deprecated" } } };
    const server = await mockServer({
      reply: (request) => ("temperature" in request.body ? refusal : discerning(request)),
      get: () => ({ status: 200, body: { data: [{ owned_by: "vllm" }] } }),
    });
    const rows = [1, 2].map((id) => ({ id, prompt: "Name a fruit.", response: "<think>Hm.</think>A pear." }));
    const judge = ["--judge-url", server.baseURL, "--judge-model", "m"];
    const { status, stdout } = await runCli(["check", saved("in.jsonl", jsonLines(rows)), ...judge]);
    expect([status, server.requestCount < 16]).toEqual([0, true]);
    expect(stdout).toMatch(/dialect +vllm.*temperature.*\d+ ms.*6 of 6 verdicts.*6 of 6 right.*read whole/s);
    expect(stdout).toMatch(
      /reasoning +18 char.*answer +"A pear\.".*0\.900.*warning: Every group has one.*Fit to/s,
    );
  });

  it("exits with 1 for the offline judge", async () => {
    const { status, stdout } = await runCli(["check", "--json"]);
    expect([status, JSON.parse(stdout).problems[0].code]).toEqual([1, "offline-judge"]);
  });
});
