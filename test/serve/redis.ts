import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** A Redis of our own on a free loopback port. It saves nothing unless `args` tell it to. */
export async function startRedis(program: string, args: string[] = []) {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), "rollgrade-redis-"));
  const launch = async () => {
    const child = spawn(program, [
      "--port",
      `${port}`,
      "--bind",
      "127.0.0.1",
      "--dir",
      dir,
      "--save",
      "",
      ...args,
    ]);
    await new Promise((resolve, reject) => {
      child.stdout.on("data", (text) => /Ready to accept/.test(text) && resolve(undefined));
      child.on("error", reject).on("exit", () => reject(new Error(`${program} did not start`)));
    });
    return child;
  };
  let child = await launch();
  const kill = async () => {
    if (child.kill("SIGKILL")) await once(child, "exit");
  };
  return {
    url: `redis://127.0.0.1:${port}`,
    kill,
    async restart() {
      await kill();
      child = await launch();
    },
    async stop() {
      await kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
