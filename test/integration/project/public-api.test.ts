import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { describe, expect, it } from "vitest";
import { createProgram } from "../../../src/cli/program.js";
import { ROOT } from "../../support/cli.js";
import { programOf } from "../../support/typescript.js";

const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const subpaths = Object.keys(exports).filter((subpath) => subpath !== "./package.json");
const sourceOf = (subpath: string) => join(ROOT, "src", subpath, "index.ts");

function declarations() {
  const program = programOf(subpaths.map(sourceOf));
  const checker = program.getTypeChecker();
  const { NoTruncation, InTypeAlias, UseAliasDefinedOutsideCurrentScope } = ts.TypeFormatFlags;
  const show = (type: ts.Type, more = 0) =>
    checker.typeToString(type, undefined, NoTruncation | UseAliasDefinedOutsideCurrentScope | more);

  function linesOf(name: string, symbol: ts.Symbol) {
    if (!(symbol.flags & ts.SymbolFlags.Type)) return [`${name}: ${show(checker.getTypeOfSymbol(symbol))}`];
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    const isRecord =
      type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection) && type.getProperties().length > 0;
    if (!isRecord || checker.isArrayLikeType(type)) return [`${name} = ${show(type, InTypeAlias)}`];
    const ours = type
      .getProperties()
      .filter(
        ({ declarations: [at] = [] }) => !at || !program.isSourceFileDefaultLibrary(at.getSourceFile()),
      );
    return ours.map((field) => {
      const optional = field.flags & ts.SymbolFlags.Optional ? "?" : "";
      return `${name}.${field.name.replace(/@\d+$/, "")}${optional}: ${show(checker.getTypeOfSymbol(field))}`;
    });
  }

  return subpaths.flatMap((subpath) => {
    const entry = checker.getSymbolAtLocation(program.getSourceFile(sourceOf(subpath)));
    return checker
      .getExportsOfModule(entry)
      .flatMap((symbol) =>
        linesOf(symbol.name, symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol),
      );
  });
}

const commandsOf = (command) => [command, ...command.commands.flatMap(commandsOf)];
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

describe("the public API", () => {
  it("has no any", () => {
    const lines = declarations();
    expect(lines.length).toBeGreaterThan(500);
    expect(lines.filter((line) => /(?<!["\w.])any(?!["\w?:])/.test(line))).toEqual([]);
  });

  it.each(commandsOf(createProgram()).map((command) => [pathOf(command), command]))(
    "has an example in %s --help",
    (path, command) => {
      let help = "";
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      expect(help.split(/^Examples?:/m)[1]).toContain(path);
    },
  );
});
