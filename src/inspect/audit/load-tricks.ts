import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { InputError, messageOf } from "../../errors.js";
import { validate } from "../../validate.js";
import { trickSchema } from "./options.js";
import type { Trick } from "./types.js";

/** The tricks of a user's module, whose default export is one trick or an array of them. */
export async function loadTricks(path: string): Promise<Trick[]> {
  let exported: unknown;
  try {
    ({ default: exported } = await import(pathToFileURL(resolve(path)).href));
  } catch (error) {
    throw new InputError(`Cannot load tricks from ${path}: ${messageOf(error)}`, { cause: error });
  }
  if (exported === undefined) {
    throw new InputError(`${path} has no default export. Write: export default [{ name, rewrite }].`);
  }
  const tricks = [exported].flat();
  validate(z.array(trickSchema), tricks, path);
  return tricks as Trick[];
}
