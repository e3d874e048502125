import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { BUNDLED_CLI } from "../../scripts/bundle-cli.js";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

/** Starts the command. */
export function spawnCli(args: string[], env: Record<string, string | undefined> = {}) {
  return spawn(process.execPath, [BUNDLED_CLI, ...args], {
    cwd: ROOT,
    env: { ...process.env, ...env },
  });
}

export function runCli(
  args: string[],
  options: { input?: string | Buffer; env?: Record<string, string> } = {},
) {
  const child = spawnCli(args, options.env);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  // The command may exit before it has read its input.
  child.stdin.on("error", () => {}).end(options.input);
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve, reject) => {
    child.on("error", reject).on("close", (status) => resolve({ status, ...output }));
  });
}

/** A folder that is removed when the running test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "rollgrade-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
