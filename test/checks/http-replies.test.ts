import { describe, expect, it } from "vitest";
import { mockServer, only, rows } from "./support.js";

/** Each answer is the reply that the endpoint gives to it. A second check gives every rollout 1. */
async function scored(replies: unknown[], options = {}) {
  const server = await mockServer(({ body }) => ({ status: 200, body: body.answer }));
  const checks = [
    { name: "own", type: "http", url: server.baseURL, weight: 1, ...options },
    { name: "says", type: "regex", pattern: ".", weight: 1 },
  ];
  return only(checks, { combine: "sum" }).score(rows(replies.map((reply) => JSON.stringify(reply))));
}

describe("an endpoint", () => {
  it("means the ends of its scale by true and false", async () => {
    const { rewards } = await scored([true, { score: false }, 1], { scale: { min: -3, max: 3 } });
    expect(rewards).toEqual([4, -2, 2]);
  });

  it("can say that an input is missing, which leaves the example unscored unless the check is optional", async () => {
    const { rewards, results } = await scored([{ missing: "info.city" }]);
    expect([rewards, results[0].failure]).toEqual([[null], "missing-input"]);
    expect(results[0].reason).toMatch(/there is no info\.city/);
    expect((await scored([{ missing: "info.city" }], { optional: true })).rewards).toEqual([1]);
  });

  it("can skip an example, but not one response of it", async () => {
    const skip = { skipped: "no city is asked for" };
    const options = { scale: { min: -1, max: 1 } };
    expect((await scored([skip, skip], options)).rewards).toEqual([1, 1]);
    expect((await scored([skip, 1], options)).rewards).toEqual([0, 2]);
  });
});
