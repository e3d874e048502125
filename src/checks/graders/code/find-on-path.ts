import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The whole path of a program, given by its name or by a path. */
export function findOnPath(program: string): string | undefined {
  const folders = program.includes("/") ? ["."] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, program)).find(existsSync);
}
