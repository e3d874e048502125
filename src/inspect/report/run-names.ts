import { parse, resolve, sep } from "node:path";

/** Short names that tell runs apart, without giving away the folders above them. */
export function runNames(paths: string[]): string[] {
  const parts = paths.map((path) => {
    if (path === "-") return ["standard input"];
    const { dir, base } = parse(resolve(path));
    return [...dir.split(sep), base.replace(/\.(jsonl|ndjson|json)(\.gz)?$/i, "")];
  });
  for (let depth = 1; parts.some((each) => depth <= each.length); depth++) {
    const names = parts.map((each) => each.slice(-depth).join("/"));
    if (new Set(names).size === names.length) return names;
  }
  return parts.map((each, index) => `${each.at(-1)} (${index + 1})`);
}
