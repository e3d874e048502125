import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createRubric } from "rollgrade";
import { batchJudge, RepliesNeededError } from "rollgrade/env";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { FAVOURABLE_REPLY } from "../../../src/testing/mock-replies.js";
import { mockServer, ranker, rows } from "../../checks/support.js";
import { jsonLines, saved } from "../../data/files.js";
import { ROOT, runCli, scratchFolder } from "../../support/cli.js";
import { STYLED } from "../../support/rollouts.js";

const linesOf = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const requestsIn = (dir, number) => linesOf(readFileSync(join(dir, `requests-${number}.jsonl`), "utf8"));
const textOf = ({ body }) => body.messages.at(-1).content;
const saying = (content) => ({
  response: {
    status_code: 200,
    body: { choices: [{ message: { content } }], usage: { prompt_tokens: 9, completion_tokens: 1 } },
  },
  error: null,
});
const fairly = (request) =>
  saying(textOf(request).includes("Cold") ? "<judgment>0</judgment>" : FAVOURABLE_REPLY);
const repliesTo = (requests, reply = fairly) =>
  jsonLines(
    requests
      .toReversed()
      .flatMap((request) => (reply(request) ? { custom_id: request.custom_id, ...reply(request) } : [])),
  );
const answer = (dir, number, reply?) =>
  writeFileSync(join(dir, `replies-${number}.jsonl`), repliesTo(requestsIn(dir, number), reply));

function setUp(batch, options = {}, judgeOptions = {}) {
  const dir = scratchFolder();
  const judge = batchJudge({ dir, model: "m", ...judgeOptions });
  const rubric = createRubric({ judge, ...options });
  const score = () =>
    judge
      .run(() => rubric.score(batch))
      .catch((error) => (error instanceof RepliesNeededError ? error : Promise.reject(error)));
  return { dir, score, judge, rubric };
}

describe("a batch judge", () => {
  it("asks in rounds only what can still matter, and nothing twice", async () => {
    const { dir, score } = setUp(
      rows(["A pear.", "A pear.", "Cold fig.", "[ANSWER] marker"], { prompt: STYLED }),
      { onUnscored: "throw" },
    );
    expect((await score()).files).toEqual([
      { requests: join(dir, "requests-1.jsonl"), replies: join(dir, "replies-1.jsonl") },
    ]);
    expect(requestsIn(dir, 1)).toMatchObject(
      Array(2).fill({ method: "POST", url: "/v1/chat/completions", body: { model: "m" } }),
    );
    await score();
    expect(readdirSync(dir)).toEqual(["requests-1.jsonl"]);
    answer(dir, 1);
    await score();
    expect(requestsIn(dir, 2).map((request) => textOf(request).includes("A pear."))).toEqual([true, true]);
    answer(dir, 2);
    expect((await score()).rewards).toEqual([0.9, 0.9, 0, 0]);
  });

  it("asks again for replies that failed, are missing or cannot be read, and in the end gives up", async () => {
    const replies = {
      good: saying(FAVOURABLE_REPLY),
      unreadable: saying("Fine."),
      missing: undefined,
      expired: { response: null, error: { code: "batch_expired", message: "Not in time." } },
      crashed: { response: { status_code: 500, body: { error: { message: "Oops." } } } },
      vllm: { response: { status_code: 400, body: null }, error: "No." },
      overflow: {
        response: { status_code: 400 },
        error: {
          error: {
            message:
              "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens.",
          },
        },
      },
    };
    const kindOf = (request) => /It is (\w+)/.exec(textOf(request))[1];
    const { dir, score } = setUp(rows(Object.keys(replies).map((kind) => `It is ${kind}.`)), {
      schedule: "combined",
    });
    await score();
    answer(dir, 1, (request) => replies[kindOf(request)]);
    expect((await score()).message).toMatch(/after an error, such as: HTTP/);
    expect(requestsIn(dir, 2).map(kindOf).sort()).toEqual([
      "crashed",
      "expired",
      "missing",
      "unreadable",
      "vllm",
    ]);
    for (const number of [2, 3]) {
      answer(dir, number, (request) => (kindOf(request) === "vllm" ? replies.vllm : replies.good));
      await score();
    }
    const { results } = await score();
    expect(results.map(({ failure, reward }) => failure ?? reward)).toEqual([
      0.9,
      0.9,
      0.9,
      0.9,
      0.9,
      "rejected",
      "context-overflow",
    ]);
  });

  it("needs no further round for a reply that the filter has blocked", async () => {
    const { dir, score } = setUp(rows(["A pear.", "An odd fig."]), { schedule: "combined" });
    const blocked = {
      response: { status_code: 200, body: { choices: [{ finish_reason: "content_filter" }] } },
    };
    await score();
    answer(dir, 1, (request) => (textOf(request).includes("odd") ? blocked : fairly(request)));
    expect((await score()).results).toMatchObject([{ reward: 0.9 }, { failure: "content-filter" }]);
  });

  it("tells two extra bodies apart, even under one id", () => {
    const idWith = (effort) =>
      setUp([], {}, { id: "mine", extraBody: { reasoning_effort: effort } }).judge.id;
    expect(idWith("low")).not.toBe(idWith("high"));
  });

  it("ranks a group only once it is known who is worth 0", async () => {
    const checks = [{ name: "best", type: "ranking", rubric: "Best?", weight: 1 }];
    const { dir, score } = setUp(rows(["A pear.", "Cold fig.", "A plum."], { prompt: STYLED }), {
      checks,
      drop: ["refusal", "coherency"],
    });
    await score();
    answer(dir, 1);
    await score();
    expect(requestsIn(dir, 2).map((request) => textOf(request).includes("Cold"))).toEqual([false]);
    answer(dir, 2, (request) => saying(ranker(() => 5)({ text: textOf(request) })));
    expect((await score()).rewards).toEqual([0.5, 0, 0.5]);
  });

  it.each([[{ maxFileRequests: 2 }], [{ maxFileBytes: 6000 }]])(
    "keeps its files within %j",
    async (limits) => {
      const { dir, score } = setUp(rows([..."abcde"]), { schedule: "combined" }, limits);
      const { files } = await score();
      expect(files.length).toBeGreaterThan(2);
      for (const { requests } of files)
        expect(readFileSync(requests).length).toBeLessThanOrEqual(limits.maxFileBytes ?? Infinity);
      expect(files.flatMap((_, at) => requestsIn(dir, at + 1))).toHaveLength(5);
    },
  );

  it("refuses a file of replies to something else, and passes over a torn line", async () => {
    const { dir, score } = setUp(rows(["a", "b"]), { schedule: "combined" });
    await score();
    writeFileSync(join(dir, "replies-1.jsonl"), jsonLines(requestsIn(dir, 1)));
    await expect(score()).rejects.toThrow(/replies-1.jsonl answers no request/);
    writeFileSync(
      join(dir, "replies-1.jsonl"),
      `\ufeff${repliesTo(requestsIn(dir, 1)).replaceAll("\n", "\r\n").slice(0, -30)}`,
    );
    await score();
    expect(requestsIn(dir, 2)).toHaveLength(1);
  });

  it("writes the fields that OpenAI's reasoning models take", async () => {
    const { dir, score } = setUp(rows(["a"]), { schedule: "combined" }, { model: "gpt-5-mini" });
    await score();
    expect(Object.keys(requestsIn(dir, 1)[0].body)).toEqual(["model", "messages", "max_completion_tokens"]);
  });
});

/** The routes of OpenAI's Batch API, scripted. A batch is done at the second look, unless `state.holds`. */
async function batchApi(reply = fairly) {
  const state = {
    files: [],
    batches: [],
    keys: new Set(),
    holds: false,
    losesReply: false,
    endOf: (_requests) => ({}),
    mostRunning: 0,
  };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const [, , kind, id] = request.url.split(/[/?]/);
    state.keys.add(request.headers.authorization);
    const send = (value) => response.setHeader("content-type", "application/json").end(JSON.stringify(value));
    if (kind === "files" && id) return response.end(repliesTo(linesOf(state.files[id]), reply));
    if (kind === "files") {
      const form = await new Response(body, { headers: request.headers }).formData();
      return send({ id: String(state.files.push(await form.get("file").text()) - 1) });
    }
    if (request.method === "POST") {
      state.batches.push({ ...JSON.parse(body), id: String(state.batches.length), looks: 0 });
      state.mostRunning = Math.max(state.mostRunning, state.batches.filter(({ looks }) => looks < 2).length);
      return state.losesReply ? response.destroy() : send(state.batches.at(-1));
    }
    const batch = state.batches[id];
    if (!batch) return send({ data: state.batches });
    const isDone = batch.looks++ > 0 && !state.holds;
    return send({
      ...batch,
      status: isDone ? "completed" : "in_progress",
      output_file_id: isDone ? batch.input_file_id : null,
      ...(isDone && state.endOf(linesOf(state.files[batch.input_file_id]))),
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { state, baseURL: `http://127.0.0.1:${server.address().port}/v1` };
}

describe("with an address", () => {
  const batch = rows(["A pear.", "Cold fig."], { prompt: STYLED });

  it("submits each round, waits for it, and goes on", async () => {
    const { state, baseURL } = await batchApi();
    const { score, dir } = setUp(batch, {}, { baseURL, pollMs: 10, apiKey: "secret-key" });
    expect((await score()).rewards).toEqual([0.9, 0]);
    expect(state.batches).toMatchObject(
      Array(2).fill({ endpoint: "/v1/chat/completions", completion_window: "24h" }),
    );
    expect([...state.keys]).toEqual(["Bearer secret-key"]);
    for (const name of readdirSync(dir))
      expect(readFileSync(join(dir, name), "utf8")).not.toContain("secret-key");
  });

  it("takes up a batch that was noted in format version 1", async () => {
    const { state, baseURL } = await batchApi();
    const { score, dir } = setUp(batch, { schedule: "combined" });
    await score();
    state.files.push(readFileSync(join(dir, "requests-1.jsonl"), "utf8"));
    state.batches.push({ id: "0", input_file_id: "0", looks: 1 });
    copyFileSync(join(ROOT, "fixtures/formats/batch-v1.json"), join(dir, "batch-1.json"));
    const later = setUp(batch, { schedule: "combined" }, { dir, baseURL, pollMs: 10, reasks: 0 });
    expect([(await later.score()).rewards[0], state.batches.length]).toEqual([0.9, 1]);
  });

  it("takes the address and the fetch as a live judge does, and saves no key that a reply repeats", async () => {
    const { baseURL } = await batchApi(() => saying(`You sent secret-key. ${FAVOURABLE_REPLY}`));
    const own = vi.fn(fetch);
    const { score, dir } = setUp(
      batch,
      { schedule: "combined" },
      { baseURL: `${baseURL}/chat/completions`, pollMs: 10, apiKey: "secret-key", fetch: own },
    );
    expect((await score()).rewards).toEqual([0.9, 0.9]);
    expect(own.mock.calls.map(([url]) => String(url))).toContain(`${baseURL}/batches`);
    expect(readFileSync(join(dir, "replies-1.jsonl"), "utf8")).toContain("You sent [redacted].");
  });

  it("resumes a batch after a lost reply and after an interrupt, and starts none twice", async () => {
    const { state, baseURL } = await batchApi();
    const { score, judge, rubric } = setUp(
      batch,
      { schedule: "combined", drop: ["refusal", "coherency"] },
      { baseURL, pollMs: 10 },
    );
    state.losesReply = true;
    await expect(score()).rejects.toThrow(/nothing is lost/);
    state.holds = true;
    const controller = new AbortController();
    const waiting = judge.run(() => rubric.score(batch), { signal: controller.signal });
    await vi.waitFor(() => expect(state.batches[0].looks).toBeGreaterThan(1), 10_000);
    controller.abort(new Error("Interrupted."));
    await expect(waiting).rejects.toThrow("Interrupted.");
    state.holds = false;
    expect([(await score()).rewards, state.batches.length, state.files.length]).toEqual([[1, 0], 1, 1]);
  });
});

describe("a batch is a call like any other", () => {
  const fruits = (count) => rows(Array.from({ length: count }, (_, at) => `Pear number ${at}.`));
  const failing = (status_code, error) => ({ response: { status_code, body: { error } } });
  const EXPIRED = { response: null, error: { code: "batch_expired", message: "Not in time." } };

  async function submitted(count, reply, options = {}) {
    const { state, baseURL } = await batchApi(reply);
    const { score } = setUp(fruits(count), { schedule: "combined" }, { baseURL, pollMs: 10, ...options });
    return { state, score, all: Array(count).fill(0.9) };
  }

  it.each([
    [
      "no credit",
      failing(429, { type: "insufficient_quota", message: "You exceeded your current quota." }),
      /add credit/,
    ],
    ["an unknown model", failing(404, { code: "model_not_found", message: "No." }), /model name/],
    ["a server that crashes on everything", failing(500, { message: "Oops." }), /Oops/],
    [
      "a context that nothing fits",
      failing(400, { code: "context_length_exceeded", message: "No." }),
      /context/,
    ],
    ["a batch that expires untouched", EXPIRED, /expired/],
  ])("stops at once for %s, and recovers once that is mended", async (_, fault, message) => {
    let isMended = false;
    const { state, score, all } = await submitted(2, (request) => (isMended ? fairly(request) : fault));
    for (const runs of [1, 2, 3, 4]) {
      await expect(score()).rejects.toThrow(message);
      expect(state.batches).toHaveLength(runs);
    }
    isMended = true;
    expect((await score()).rewards).toEqual(all);
  });

  it.each([EXPIRED, undefined])(
    "goes on while each batch answers some and leaves %j for the rest",
    async (rest) => {
      const { state, score, all } = await submitted(5, (request) =>
        textOf(request).includes(`number ${state.batches.length - 1}.`) ? fairly(request) : rest,
      );
      state.endOf = () => ({ status: "expired" });
      expect([(await score()).rewards, state.batches.length]).toEqual([all, 5]);
    },
  );

  it("does without a refused temperature after one batch, and says so", async () => {
    const refusal = failing(400, {
      message: "Unsupported parameter: 'temperature' is not supported with this model.",
    });
    const { state, score, all } = await submitted(
      4,
      (request) => ("temperature" in request.body ? refusal : fairly(request)),
      { maxFileRequests: 2 },
    );
    const { rewards, warnings } = await score();
    expect([rewards, state.files.map((file) => file.includes("temperature"))]).toEqual([
      all,
      [true, false, false],
    ]);
    expect(warnings).toContainEqual(expect.objectContaining({ code: "request-changed" }));
  });

  it("does not take an error's quote of a response for the server's own words", async () => {
    const { baseURL } = await batchApi((request) =>
      textOf(request).includes("balance")
        ? failing(400, { message: "Cannot parse: I have insufficient balance" })
        : fairly(request),
    );
    const { score } = setUp(
      rows(["A pear.", "I have insufficient balance"]),
      { schedule: "combined" },
      { baseURL, pollMs: 10 },
    );
    expect((await score()).results).toMatchObject([{ reward: 0.9 }, { failure: "rejected" }]);
  });

  it("splits a file that is over the limit on enqueued tokens, and sends the parts in turn", async () => {
    const { state, score, all } = await submitted(8);
    const errors = {
      data: [{ code: "token_limit_exceeded", message: "Enqueued token limit reached for m." }],
    };
    let most = 0;
    const answered = [];
    state.endOf = (requests) => {
      if (requests.length > most) return { status: "failed", errors };
      answered.push(...requests.map(({ custom_id }) => custom_id));
      return {};
    };
    await expect(score()).rejects.toThrow(/Enqueued token limit/);
    most = 3;
    expect([(await score()).rewards, answered.length, state.mostRunning]).toEqual([all, 8, 1]);
  });

  it.each([{}, { output_file_id: null }])(
    "submits nothing after a cancel (%j), and keeps what was paid for",
    async (output) => {
      let isCancelled = true;
      const { state, score, all } = await submitted(
        4,
        (request) => (isCancelled && !textOf(request).includes("number 0") ? undefined : fairly(request)),
        { maxFileRequests: 2 },
      );
      state.endOf = () => (isCancelled ? { status: "cancelled", ...output } : {});
      await expect(score()).rejects.toThrow(/cancelled/);
      expect(state.batches).toHaveLength(1);
      isCancelled = false;
      expect((await score()).rewards).toEqual(all);
      expect(state.files.slice(1).flatMap(linesOf)).toHaveLength("output_file_id" in output ? 4 : 3);
    },
  );
});

describe("--batch", () => {
  it("makes score exit with 3 and write no result until the replies are there", async () => {
    const dir = scratchFolder();
    const out = join(dir, "out.jsonl");
    const run = (...more) =>
      runCli(["score", "-", "--batch", dir, "--judge-model", "m", ...more], {
        input: jsonLines(rows(["A pear.", "[ANSWER] b"])),
      });
    expect(await run()).toMatchObject({
      status: 3,
      stdout: "",
      stderr: expect.stringContaining("replies-1.jsonl"),
    });
    expect([(await run("--out", out)).status, existsSync(out)]).toEqual([3, false]);
    answer(dir, 1);
    const { status, stdout, stderr } = await run();
    expect([status, linesOf(stdout).map(({ reward }) => reward)]).toEqual([0, [0.9, 0]]);
    expect(stderr).toContain("2 calls");
  });

  it("shares the judge's key with a named judge only at its own address", async () => {
    const { baseURL } = await batchApi();
    const other = await mockServer();
    const checks = [{ name: "apt", type: "question", rubric: "Apt?", judge: "other" }];
    const judges = { other: { baseURL: other.baseURL, model: "m" } };
    const config = saved("reward.json", JSON.stringify({ preset: "none", judges, checks }));
    const keyUnder = async (...flags) => {
      const command = ["score", "-", "--config", config, "--batch", scratchFolder(), "--judge-model", "m"];
      await runCli([...command, ...flags], {
        input: jsonLines(rows(["A pear."])),
        env: { ROLLGRADE_JUDGE_API_KEY: "secret-key" },
      });
      return other.requests.pop().headers.authorization;
    };
    expect(await keyUnder("--judge-url", baseURL)).toBeUndefined();
    expect(await keyUnder("--judge-url", other.baseURL)).toBe("Bearer secret-key");
  });

  it("serves calibrate, and needs a model's name", async () => {
    const dir = scratchFolder();
    const file = saved("labelled.jsonl", jsonLines(rows(["A pear.", "A fig."], { label: "answer" })));
    const run = (...more) => runCli(["calibrate", file, "--json", "--batch", dir, ...more]);
    expect(await run()).toMatchObject({ status: 2, stderr: expect.stringContaining("--judge-model") });
    expect((await run("--judge-model", "m")).status).toBe(3);
    answer(dir, 1);
    expect(JSON.parse((await run("--judge-model", "m")).stdout)).toMatchObject({
      rows: 2,
      accuracy: { value: 1 },
    });
  });
});
