import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { replayModel, withRecording } from "../../src/model/index.js";
import { ROOT, scratchFolder } from "../support/cli.js";
import { ask, served } from "./support.js";

const echo = { id: "echo", chat: async ({ messages }) => ({ content: messages[0].content }) };

async function recorded(...requests) {
  const file = join(scratchFolder(), "new", "judge.jsonl");
  const model = withRecording(echo, file);
  for (const request of requests) await model.chat(request, {});
  return file;
}

it("replays replies and failures offline, and records no key", async () => {
  const reply = ({ text, index }) => (text === "Long" ? { fault: "context-overflow" } : `reply ${index}`);
  const { model, server } = await served({ reply }, { apiKey: "key-secret" });
  const file = join(scratchFolder(), "judge.jsonl");
  const run = async (from) => {
    const results = [];
    for (const text of ["Hello", "Hello", "Long"]) {
      results.push(
        await from.chat(ask(text), {}).then(
          ({ content }) => content,
          ({ kind }) => kind,
        ),
      );
    }
    return results;
  };
  expect(await run(withRecording(model, file))).toEqual(["reply 0", "reply 1", "context-overflow"]);
  await server.close();
  expect(await run(replayModel(file))).toEqual(["reply 0", "reply 1", "context-overflow"]);
  expect(readFileSync(file, "utf8")).not.toContain("secret");
});

it("shows, on a miss, what changed from the nearest request", async () => {
  const preamble = "Judge this. ".repeat(50);
  const file = await recorded(ask("Something else"), ask(`${preamble}Be fair.`, { temperature: 0 }));
  const error = await replayModel(file)
    .chat(ask(`${preamble}Be harsh.`), {})
    .catch((error) => error);
  expect(error).toMatchObject({ kind: "replay-miss", fatal: true });
  expect(error.message).toMatch(/temperature\s+recorded: 0\s+now: +\(absent\)/);
  expect(error.message).toMatch(/messages\[0\]\.content\s+recorded: ….*Be fair\."\s+now: +….*Be harsh\."/);
});

it("keeps what was recorded before a kill in mid-write, and goes on from there", async () => {
  const file = await recorded(ask("Één"));
  appendFileSync(file, '{"request":{"mess');
  await withRecording(echo, file).chat(ask("Two"), {});
  const replay = replayModel(file);
  expect((await replay.chat(ask("Één"), {})).content).toBe("Één");
  expect((await replay.chat(ask("Two"), {})).content).toBe("Two");
});

it("reads a recording that was saved again on Windows", async () => {
  const file = await recorded(ask());
  writeFileSync(file, `\ufeff${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}\r\n`);
  expect((await replayModel(file).chat(ask(), {})).content).toBe("Hello");
});

it.each([
  [() => "My notes", /is not a recording/],
  [(text) => text.replace('"version":1', '"version":2'), /version 2.*Upgrade/],
  [(text) => `${text}oops\n`, /line 3: not valid JSON/],
  [(text) => `${text}{"request":{}}\n`, /line 3: exchange\.request\.messages/],
])("neither replays nor adds to a bad file (%#)", async (damage, message) => {
  const file = await recorded(ask());
  const damaged = damage(readFileSync(file, "utf8"));
  writeFileSync(file, damaged);
  expect(() => replayModel(file)).toThrow(message);
  expect(() => withRecording(echo, file)).toThrow(message);
  expect(readFileSync(file, "utf8")).toBe(damaged);
});

it("still opens its version 1 sample", async () => {
  const replay = replayModel(join(ROOT, "fixtures/formats/recording-v1.jsonl"));
  expect(replay.id).toBe("scripted");
  expect(await replay.chat(ask("Hello", { temperature: 0, sample: 1 }), {})).toMatchObject({
    content: "Hi",
    usage: { promptTokens: 9, completionTokens: 1 },
    reused: true,
  });
  await expect(replay.chat(ask("Long"), {})).rejects.toMatchObject({ kind: "context-overflow" });
});
