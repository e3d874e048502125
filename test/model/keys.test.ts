import { inspect } from "node:util";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { openaiModel } from "../../src/model/index.js";
import { ask, mockServer, served } from "./support.js";

beforeEach(() => {
  vi.stubEnv("ROLLGRADE_JUDGE_API_KEY", "");
  vi.stubEnv("OPENAI_API_KEY", "openai-secret");
  vi.stubEnv("OPENAI_ORG_ID", "org-secret");
  vi.stubEnv("OPENAI_PROJECT_ID", "project-secret");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-team: header-secret");
});
afterEach(() => vi.unstubAllEnvs());

/** Nothing is sent: the injected fetch answers. */
async function headersSentTo(baseURL, options = {}) {
  const fetch = vi.fn(async () => Response.json({ choices: [{ message: { content: "fine" } }] }));
  await openaiModel({ baseURL, model: "m", fetch, ...options }).chat(ask());
  return fetch.mock.calls[0][1].headers;
}

describe("the key", () => {
  it("of OpenAI goes to OpenAI", async () => {
    expect(await headersSentTo("https://api.openai.com/v1")).toMatchObject({
      authorization: "Bearer openai-secret",
      "openai-organization": "org-secret",
    });
  });

  it.each(["https://openrouter.ai/api/v1", "https://api.openai.com.example/v1", "http://api.openai.com/v1"])(
    "of OpenAI, like its other settings, does not go to %s",
    async (url) => {
      const headers = await headersSentTo(url);
      expect(headers.authorization).toBeUndefined();
      expect(JSON.stringify(headers)).not.toContain("secret");
    },
  );

  it("comes from apiKey, else from the variable that apiKeyEnv names", async () => {
    vi.stubEnv("ROLLGRADE_JUDGE_API_KEY", "judge-key\n");
    const sent = async (options) => (await headersSentTo("https://judge.example/v1", options)).authorization;
    expect(await sent({})).toBe("Bearer judge-key");
    expect(await sent({ apiKey: "given" })).toBe("Bearer given");
    expect(await sent({ apiKeyEnv: "OPENAI_API_KEY" })).toBe("Bearer openai-secret");
  });

  it("is blanked out where a server repeats it", async () => {
    const reply = ({ headers }) => ({
      status: 401,
      body: `Bad ${headers.authorization} ${headers["x-api-key"]}`,
    });
    const { model } = await served(
      { reply },
      { apiKey: "key-secret", headers: { "X-Api-Key": "other-secret" } },
    );
    const error = await model.chat(ask()).catch((error) => error);
    expect(error.message).toContain("Bad Bearer [redacted] [redacted]");
    expect(inspect([error, model], { depth: 9 })).not.toContain("secret");
  });

  it("may be in the URL, and then shows in no message or id", async () => {
    const server = await mockServer({ reply: ({ path }) => ({ status: 401, body: path }) });
    const baseURL = `${server.baseURL.replace("//", "//me:url-secret@")}/?key=query-secret`;
    const model = openaiModel({ baseURL, model: "m" });
    const error = await model.chat(ask()).catch((error) => error);
    expect(server.requests[0].path).toBe("/v1/chat/completions?key=query-secret");
    expect(server.requests[0].headers.authorization).toBe(`Basic ${btoa("me:url-secret")}`);
    expect(error.message + model.id).not.toContain("secret");
  });
});

it.each([
  [{ baseURL: undefined }, /^baseURL: needs/],
  [{ baseURL: "" }, /^baseURL: needs/],
  [{ baseURL: [] }, /^baseURL: needs/],
  [{ baseURL: "localhost:8000" }, /^baseURL: needs/],
  [{ model: undefined }, /^model: needs/],
  [{ timeout: 5 }, /^timeout: unknown option/],
  [{ apiKey: "two\nlines" }, /^The key in the apiKey option holds a line break/],
])("refuses the options %j", (options, message) => {
  expect(() => openaiModel({ baseURL: "https://judge.example/v1", model: "m", ...options })).toThrow(message);
});
