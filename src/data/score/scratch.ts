import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Names temporary files, and removes them together. */
export class Scratch {
  readonly #paths: string[] = [];

  /** Open it with `"wx"` and mode `0o600`: it holds users' text in a shared folder. */
  newPath(): string {
    const path = join(tmpdir(), `rollgrade-${randomBytes(8).toString("hex")}.tmp`);
    // The process may be made to exit, as when `head` stops reading its output.
    if (this.#paths.push(path) === 1) process.once("exit", this.remove);
    return path;
  }

  readonly remove = (): void => {
    process.off("exit", this.remove);
    for (const path of this.#paths) rmSync(path, { force: true });
  };
}
