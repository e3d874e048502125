import { execFileSync, execSync } from "node:child_process";
import type { Figure } from "./measure.js";

const cwd = new URL("..", import.meta.url);

/** Timed inside a new process, so that Node's own start-up does not flatter the ratio. */
function importTime(...packages: string[]): number {
  const imports = packages.map((name) => `import("${name}")`).join(",");
  const code = `const start = performance.now(); await Promise.all([${imports}]); console.log(performance.now() - start);`;
  return Number(
    execFileSync(process.execPath, ["--input-type=module", "--eval", code], { cwd, encoding: "utf8" }),
  );
}

export default async function* (): AsyncIterable<Figure> {
  execSync("npm run build", { cwd, stdio: "ignore" });
  const ratios = Array.from(
    { length: 12 },
    () => importTime("rollgrade") / importTime("openai", "zod"),
  ).slice(1);
  yield { what: 'import "rollgrade" over importing openai and zod', ratios, atMost: 1.5 };
}
