// Four workers against one, and what a rollout costs each process. The costs are read from /proc, so on Linux.
import { existsSync, readFileSync } from "node:fs";
import { Redis } from "ioredis";
import pLimit from "p-limit";
import bundleCli from "../scripts/bundle-cli.js";
import type { Rollout } from "../src/index.js";
import { type MockServer, startMockServer } from "../src/testing/index.js";
import { startCommand } from "../test/serve/processes.js";
import { startRedis } from "../test/serve/redis.js";
import { type Figure, milliseconds, realAnswers } from "./measure.js";

const GROUP_SIZE = 8;
const SYSTEM = "<Response-Style>\nYou are a helpful assistant.\n</Response-Style>";

type Command = Awaited<ReturnType<typeof startCommand>>;

/** Groups of real answers, each made unique so that no cache can help. */
function groupMaker(): (count: number) => Rollout[][] {
  const answers = realAnswers();
  let made = 0;
  const rollout = (exampleId: number): Rollout => {
    const { prompt, response } = answers[made++ % answers.length] as (typeof answers)[number];
    const messages = [
      { role: "system", content: SYSTEM },
      { role: "user", content: prompt },
    ];
    return { exampleId, prompt: messages, completion: `${response} That was answer ${made}.` };
  };
  return (count) =>
    Array.from({ length: count }, (_, id) => Array.from({ length: GROUP_SIZE }, () => rollout(id)));
}

async function send(server: Command, rollouts: object[]): Promise<void> {
  const reply = await fetch(`${server.url}/v1/score`, { method: "POST", body: JSON.stringify({ rollouts }) });
  const text = await reply.text();
  if (!reply.ok || text.includes('"status":"unscored"')) throw new Error(text.slice(0, 300));
}

function cpuMs(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
  return (Number(user) + Number(system)) * 10;
}

export default async function* (): AsyncGenerator<Figure> {
  await bundleCli();
  const groups = groupMaker();
  const redis = await startRedis("redis-server");
  const client = new Redis(redis.url);
  const commands: Command[] = [];
  const [slow, quick] = (await Promise.all(
    [400, 5].map((latencyMs) => startMockServer({ latencyMs, keepRequests: false })),
  )) as [MockServer, MockServer];
  const start = async (...args: string[]): Promise<Command> => {
    const command = await startCommand(args);
    commands.push(command);
    return command;
  };
  const judged = (mock: MockServer): string[] => ["--judge-url", mock.baseURL, "--judge-model", "judge"];
  const queued = (name: string): string[] => ["--queue", redis.url, "--queue-name", name];
  const stat = async (name: string): Promise<number> =>
    Number(new RegExp(`^${name}:(.+)`, "m").exec(await client.info())?.[1]);

  async function fleet(name: string, size: number): Promise<Command> {
    const worker = (): Promise<Command> =>
      start("worker", ...queued(name), ...judged(slow), "--concurrency", "8");
    const [server] = await Promise.all([
      start("serve", "--port", "0", ...queued(name)),
      ...Array.from({ length: size }, worker),
    ]);
    return server;
  }

  async function scaling(): Promise<Figure> {
    const [one, four] = await Promise.all([fleet("one", 1), fleet("four", 4)]);
    const ratios: number[] = [];
    await send(four, groups(8).flat());
    for (let round = 0; round < 3; round++) {
      // Each worker has the same work in both, so that ramping up and down weighs the same.
      const alone = await milliseconds(() => send(one, groups(16).flat()));
      ratios.push((4 * alone) / (await milliseconds(() => send(four, groups(64).flat()))));
    }
    await Promise.all(commands.splice(0).map((command) => command.stop()));
    const note = "judge 400 ms, 8 calls a worker";
    return { what: "throughput of four workers over one", ratios, atLeast: 3.5, note };
  }

  /** CPU milliseconds per rollout for each process, and for Redis the bytes that it moves and keeps. */
  async function costs(server: Command, worker: Command | undefined, inPieces: boolean): Promise<number[]> {
    const sendGroup = (group: Rollout[]): Promise<unknown> => {
      if (!inPieces) return send(server, group);
      const place = { groupId: crypto.randomUUID(), groupSize: GROUP_SIZE };
      return Promise.all(
        group.map((rollout, memberIndex) => send(server, [{ ...rollout, ...place, memberIndex }])),
      );
    };
    const read = async (): Promise<number[]> => [
      cpuMs(server.pid),
      worker ? cpuMs(worker.pid) : 0,
      cpuMs(await stat("process_id")),
      (await stat("total_net_input_bytes")) + (await stat("total_net_output_bytes")),
      await stat("used_memory"),
      quick.requestCount,
    ];
    await pLimit(16).map(groups(100), sendGroup);
    const before = await read();
    await pLimit(16).map(groups(200), sendGroup);
    return (await read()).map((value, at) => (value - (before[at] as number)) / (200 * GROUP_SIZE));
  }

  try {
    yield await scaling();
    if (!existsSync("/proc/self/stat")) return;
    const [plain = 0] = await costs(await start("serve", "--port", "0", ...judged(quick)), undefined, false);
    const server = await start("serve", "--port", "0", ...queued("costs"));
    const worker = await start("worker", ...queued("costs"), ...judged(quick));
    for (const inPieces of [false, true]) {
      const measured = await costs(server, worker, inPieces);
      const [front, back, store, moved, kept, calls] = measured.map((value) => Number(value.toPrecision(2)));
      yield {
        what: `CPU of a queue over a plain server, ${inPieces ? "groups in pieces" : "whole groups"}`,
        ratios: [measured.slice(0, 3).reduce((sum, part) => sum + part) / plain],
        note: `per rollout: plain ${plain.toPrecision(2)} ms, server ${front} ms, worker ${back} ms, Redis ${store} ms, ${moved} bytes moved, ${kept} kept, ${calls} calls`,
      };
    }
  } finally {
    await Promise.all(commands.map((command) => command.stop()));
    client.disconnect();
    await Promise.all([slow.close(), quick.close(), redis.stop()]);
  }
}
