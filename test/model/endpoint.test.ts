import { expect, it } from "vitest";
import { mockServer, only } from "../checks/support.js";

it("scores every good rollout while an endpoint crashes on many others, batch after batch", async () => {
  const server = await mockServer(({ body }) =>
    body.answer.startsWith("garbage") ? { status: 500 } : { status: 200, body: "1" },
  );
  const check = { name: "own", type: "http", url: server.baseURL, retryDelayMs: 1, maxRetries: 1 };
  const rubric = only([check], { concurrency: 1, maxUnscoredShare: 1 });
  const batch = Array.from({ length: 40 }, (_, at) => ({
    exampleId: 1,
    prompt: "Name a fruit.",
    completion: `${at === 22 || at === 35 ? "pear" : "garbage"} ${at}`,
  }));
  for (const _ of [1, 2]) {
    const { rewards, results } = await rubric.score(batch);
    expect([rewards[22], rewards[35]]).toEqual([1, 1]);
    expect(results.map(({ passes }) => passes.own.failure)).not.toContain("down");
  }
});
