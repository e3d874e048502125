import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { createRubric, openaiJudge } from "rollgrade";
import { startMockServer } from "rollgrade/testing";
import { expect, it, onTestFinished } from "vitest";
import { createRandom } from "../../src/random.js";
import { startCommand } from "../serve/processes.js";
import { startRedis } from "../serve/redis.js";
import { post } from "../serve/support.js";
import { scratchFolder } from "../support/cli.js";
import { describeNeeding, findProgram } from "../support/programs.js";

const program = findProgram("redis-server", "valkey-server");
const [GROUPS, SIZE] = [1250, 8];
const JUDGE_LIMIT = 48;

/** Each text is unique and tells the mock its verdicts, so a reward that reaches the wrong rollout shows. */
function makeGroups() {
  const random = createRandom(5);
  const pick = (n) => Math.floor(random() * n);
  return Array.from({ length: GROUPS }, (_, exampleId) =>
    Array.from({ length: SIZE }, (_, memberIndex) => ({
      exampleId,
      prompt: `Name fruit number ${exampleId}.`,
      completion: `Answer ${memberIndex} has refusal${1 + pick(9)} and coherence${Math.min(pick(5), 1)}. ${"word ".repeat(pick(90))}${["", "\n\n- apples\n- pears"][pick(2)]}`,
      info: { length: "terse" },
      // One group in five is sent a member at a time, to both servers.
      ...(exampleId % 5 === 0 && { groupId: exampleId, groupSize: SIZE, memberIndex }),
    })),
  );
}

const verdicts = ({ text }) =>
  `<Refusal_Score>${/refusal(\d)/.exec(text)[1]}</Refusal_Score><score>${/coherence(\d)/.exec(text)[1]}</score>`;

describeNeeding("redis-server", program, "2 servers and 3 workers", () => {
  it("answer 10,000 rollouts once each, as one process would, through a killed worker and a Redis restart", async () => {
    const redis = await startRedis(program, ["--appendonly", "yes"]);
    onTestFinished(() => redis.stop());
    const mock = await startMockServer({ reply: verdicts, latencyMs: 10, keepRequests: false });
    onTestFinished(() => mock.close());
    const start = async (...args) => {
      const command = await startCommand([...args, "--queue", redis.url, "--judge-limit", `${JUDGE_LIMIT}`]);
      onTestFinished(() => command.stop());
      return command;
    };
    const logs = [scratchFolder(), scratchFolder()];
    const [servers, workers] = await Promise.all([
      Promise.all(logs.map((log) => start("serve", "--port", "0", "--log", log))),
      Promise.all(
        [1, 2, 3].map(() => start("worker", "--judge-url", mock.baseURL, "--judge-model", "judge")),
      ),
    ]);

    const groups = makeGroups();
    let answered = 0;
    // No request is ever sent twice.
    const send = async (rollouts, turn) => {
      const { status, body } = await post(`${servers[turn % 2].url}/v1/score`, { rollouts });
      expect(status, JSON.stringify(body.error)).toBe(200);
      answered += rollouts.length;
      return body.results;
    };
    const sendGroup = async (group, turn) =>
      "groupId" in group[0]
        ? (await Promise.all(group.map((piece, at) => send([piece], at)))).flat()
        : send(group, turn);
    const load = pLimit(48).map(groups, sendGroup);
    const faults = async () => {
      while (answered < 2500) await sleep(20);
      await workers[0].stop("SIGKILL");
      while (answered < 5000) await sleep(20);
      expect(mock.maxInFlight).toBeLessThanOrEqual(JUDGE_LIMIT);
      await redis.restart();
      expect(answered).toBeLessThan(9000);
    };
    const results = (await Promise.all([load, faults()]))[0].flat();
    const calls = mock.requestCount;

    const survivors = [...servers, ...workers.slice(1)];
    expect(await Promise.all(survivors.map((command) => command.stop("SIGTERM")))).toEqual([0, 0, 0, 0]);
    const alone = await createRubric({ judge: openaiJudge({ baseURL: mock.baseURL, model: "judge" }) }).score(
      groups.flat(),
    );
    expect(alone.summary).toMatchObject({ scored: 10_000 });
    expect(results.map(({ reward }) => reward)).toEqual(alone.rewards);
    expect(results.map(({ advantage }) => advantage)).toEqual(alone.advantages);
    expect(calls).toBeLessThan(alone.summary.judge.calls * 1.1);

    const rows = logs.flatMap((log) =>
      readFileSync(join(log, "results.jsonl"), "utf8").trim().split("\n").map(JSON.parse),
    );
    expect(rows).toHaveLength(10_000);
    expect(new Set(rows.map(({ prompt, completion }) => prompt + completion)).size).toBe(10_000);
  });
});
