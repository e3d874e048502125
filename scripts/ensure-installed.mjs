// Lets `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const root = new URL("../", import.meta.url);
const { dependencies, devDependencies } = JSON.parse(readFileSync(new URL("package.json", root), "utf8"));
const missing = Object.keys({ ...dependencies, ...devDependencies }).some(
  (name) => !existsSync(new URL(`node_modules/${name}/package.json`, root)),
);

if (missing) {
  const { status } = spawnSync(
    "npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error",
    {
      cwd: root,
      shell: true,
      stdio: ["ignore", 2, 2],
    },
  );
  process.exitCode = status ?? 1;
}
