import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { BUNDLED_CLI } from "../../scripts/bundle-cli.js";

/** Starts `serve` or `worker`, and waits for the line that says it is ready. */
export async function startCommand(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [BUNDLED_CLI, ...args], {
    cwd: fileURLToPath(new URL("../../", import.meta.url)),
    env: { ...process.env, ...env },
  });
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  const exited = once(child, "close").then(([status]) => status as number | null);
  const line = await new Promise<string>((resolve, reject) => {
    child.stdout.once("data", (text) => resolve(String(text)));
    void exited.then((status) => reject(new Error(`exit ${status}: ${stderr}`)));
  });
  return {
    line,
    url: /http\S+/.exec(line)?.[0] ?? "",
    pid: child.pid as number,
    stderr: () => stderr,
    stop(signal: NodeJS.Signals = "SIGKILL") {
      child.kill(signal);
      return exited;
    },
  };
}
