// Runs every `*.bench.ts` beside this file, or those named: `npm run bench -- detect judge`.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { messageOf } from "../src/errors.js";
import { type Figure, median } from "./measure.js";

const round = (value: number): string => String(Number(value.toPrecision(3)));

function describe({ what, ratios, atMost, atLeast, note }: Figure): string {
  const ratio = median(ratios);
  const spread = ratios.length > 1 ? ` (${round(Math.min(...ratios))} to ${round(Math.max(...ratios))})` : "";
  const target = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined && `at least ${atLeast}`;
  const met = ratio <= (atMost ?? Infinity) && ratio >= (atLeast ?? 0);
  const verdict = target ? `; target ${target}×: ${met ? "met" : "MISSED"}` : "";
  return `  ${what}: ${round(ratio)}×${spread}${verdict}${note ? `; ${note}` : ""}`;
}

const all = readdirSync(new URL(".", import.meta.url)).flatMap(
  (file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? [],
);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}. Median ratio (least to most).`);
for (const name of chosen) {
  console.log(name);
  try {
    if (!all.includes(name)) throw new Error(`choose from ${all.join(", ")}`);
    const bench = (await import(`./${name}.bench.ts`)) as { default: () => AsyncIterable<Figure> };
    for await (const figure of bench.default()) console.log(describe(figure));
  } catch (error) {
    console.log(`  could not run: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
