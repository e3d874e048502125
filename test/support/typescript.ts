import { join } from "node:path";
import ts from "typescript";
import { ROOT } from "./cli.js";

/** A program with the project's compiler options, over real files and files given as text. */
export function programOf(files: string[], virtual = new Map<string, string>()) {
  const { config } = ts.readConfigFile(join(ROOT, "tsconfig.json"), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => virtual.get(file) ?? ts.sys.readFile(file);
  host.fileExists = (file) => virtual.has(file) || ts.sys.fileExists(file);
  return ts.createProgram([...files, ...virtual.keys()], { ...options, noUnusedLocals: false }, host);
}
