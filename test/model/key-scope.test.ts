import { createRubric, modelJudge, openaiJudge, openaiModel, withMerging } from "rollgrade";
import { loadEnvironment } from "rollgrade/env";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { mockServer, only, rows } from "../checks/support.js";

beforeEach(() => {
  vi.stubEnv("ROLLGRADE_JUDGE_API_KEY", "judge-secret");
  vi.stubEnv("ROLLGRADE_CHECK_API_KEY", "check-secret");
});
afterEach(() => vi.unstubAllEnvs());

const keysAt = (...servers) =>
  servers.map(({ requests }) => [...new Set(requests.map(({ headers }) => headers.authorization))]);
const at = ({ baseURL }, more = {}) => ({ baseURL, model: "m", ...more });
const asking = (...judges) =>
  judges.map((judge) => ({ name: judge ?? "main", type: "question", rubric: `Apt, ${judge}?`, judge }));

describe("the judge's key", () => {
  it.each([
    ["options", (options) => options],
    ["a judge", openaiJudge],
    ["a wrapped model", (options) => modelJudge(withMerging(openaiModel(options)))],
  ])("does not go to a second address, given as %s", async (_, make) => {
    const [first, second] = [await mockServer(), await mockServer()];
    const judges = { near: make(at(first, { model: "small" })), far: make(at(second)) };
    await only(asking(undefined, "near", "far"), { judge: make(at(first)), judges }).score(rows(["a"]));
    expect(keysAt(first, second)).toEqual([["Bearer judge-secret"], [undefined]]);
  });

  it("goes there if that judge names it, and otherwise that judge has a variable of its own", async () => {
    vi.stubEnv("ROLLGRADE_JUDGE_OWN_API_KEY", "own-secret");
    const servers = [await mockServer(), await mockServer(), await mockServer()];
    const judges = { named: at(servers[1], { apiKeyEnv: "ROLLGRADE_JUDGE_API_KEY" }), own: at(servers[2]) };
    await only(asking("named", "own"), { judge: at(servers[0]), judges }).score(rows(["a"]));
    expect(keysAt(...servers)).toEqual([[], ["Bearer judge-secret"], ["Bearer own-secret"]]);
  });

  it("with no main judge, goes only to an address that all the named ones share", async () => {
    const [first, second] = [await mockServer(), await mockServer({ status: 401 })];
    await only(asking("one"), { judges: { one: at(first) } }).score(rows(["a"]));
    const two = only(asking("two"), { judges: { one: at(first), two: at(second) } });
    await expect(two.score(rows(["a"]))).rejects.toThrow("set ROLLGRADE_JUDGE_TWO_API_KEY");
    expect(keysAt(first, second)).toEqual([["Bearer judge-secret"], [undefined]]);
  });

  it("does not go to a policy that was made with openaiModel", async () => {
    vi.stubEnv("ROLLGRADE_POLICY_API_KEY", "policy-secret");
    const [judge, policy] = [await mockServer(), await mockServer("A pear.")];
    const rubric = createRubric({ preset: "none", checks: asking(undefined), judge: at(judge) });
    const environment = await loadEnvironment({ dataset: ["Name a fruit."], rubric, onNotice() {} });
    await environment.evaluate({ policy: withMerging(openaiModel(at(policy))) });
    expect(keysAt(judge, policy)).toEqual([["Bearer judge-secret"], ["Bearer policy-secret"]]);
  });
});

it("gives the checks' key to neither of two endpoints at different addresses, which have their own", async () => {
  vi.stubEnv("ROLLGRADE_CHECK_SECOND_API_KEY", "second-secret");
  const servers = [
    await mockServer({ status: 200, body: "1" }),
    await mockServer({ status: 200, body: "1" }),
  ];
  const checks = ["first", "second"].map((name, at) => ({ name, type: "http", url: servers[at].baseURL }));
  await only(checks).score(rows(["a"]));
  expect(keysAt(...servers)).toEqual([[undefined], ["Bearer second-secret"]]);
});
