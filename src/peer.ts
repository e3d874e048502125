import { RollgradeError } from "./errors.js";

/** A feature needs an optional package that is not installed. */
export class MissingPeerError extends RollgradeError {
  override name = "MissingPeerError";
}

/** Runs `load`, turning an absent optional peer into a message with its install command. */
export async function importPeer<T>(feature: string, install: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    const code = (cause as NodeJS.ErrnoException | undefined)?.code;
    if (code !== "ERR_MODULE_NOT_FOUND" && code !== "MODULE_NOT_FOUND") throw cause;
    throw new MissingPeerError(`${feature} needs an optional package. Run: npm install ${install}`, {
      cause,
    });
  }
}
