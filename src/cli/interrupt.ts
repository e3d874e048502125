import { RollgradeError } from "../errors.js";

/** A signal that aborts on the first Ctrl-C or SIGTERM, so that finished work is kept. A second one kills. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    process.off("SIGINT", stop).off("SIGTERM", stop);
    controller.abort(new RollgradeError("Interrupted."));
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return controller.signal;
}
