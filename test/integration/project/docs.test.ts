import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { describe, expect, it } from "vitest";
import { ROOT } from "../../support/cli.js";
import { brokenLinks, examplesIn, pagesIn } from "../../support/manual.js";
import { programOf } from "../../support/typescript.js";

const pages = pagesIn(ROOT);
const textOf = (page: string) => readFileSync(join(ROOT, page), "utf8");

describe("the manual", () => {
  it("has TypeScript examples that compile", () => {
    const files = examplesIn(ROOT, "ts").map(({ place, code }): [string, string] => [
      join(ROOT, `${place}.ts`),
      `${code}\nexport {};`,
    ]);
    const program = programOf([], new Map(files));
    const faults = files.flatMap(([file]) => {
      const source = program.getSourceFile(file);
      const found = [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)];
      return found.map(({ messageText }) => `${file}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`);
    });
    expect(files.length).toBeGreaterThan(10);
    expect(faults).toEqual([]);
  });

  it("links only to files and headings that exist, and lists every page in the README", () => {
    expect(brokenLinks(ROOT)).toEqual([]);
    expect(pages.slice(1).filter((page) => !textOf("README.md").includes(`(${page})`))).toEqual([]);
  });

  it("has every page that the code and the examples name", () => {
    const named = grep(String.raw`docs/[a-z-]+\.md`, "src", "examples", "clients", "bench", "scripts");
    expect(named.filter((page) => !existsSync(join(ROOT, page)))).toEqual([]);
  });
});

const grep = (pattern: string, ...folders: string[]) =>
  execFileSync("grep", ["-rIohE", pattern, ...folders], { cwd: ROOT, encoding: "utf8" })
    .trim()
    .split("\n");
