import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/**
 * The folder `name` in the cache, made by `build` the first time. It appears whole or not at all.
 * It is published by a link, since Python and conda environments break when they are moved.
 */
export async function cachedFolder(name: string, build: (folder: string) => Promise<void>): Promise<string> {
  const root = resolve(process.env.ROLLGRADE_CACHE || join(homedir(), ".cache", "rollgrade"));
  const link = join(root, name);
  if (existsSync(link)) return link;
  console.error(`Preparing ${link}. This happens once.`);
  await mkdir(root, { recursive: true });
  const folder = await mkdtemp(join(root, `.${name}-`));
  try {
    await build(folder);
    await symlink(folder, link);
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    const anotherProcessMadeIt = existsSync(link);
    if (!anotherProcessMadeIt) throw error;
  }
  return link;
}
