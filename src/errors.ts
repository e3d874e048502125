/** The base of every error that rollgrade raises on purpose. Its message names the cause and the cure. */
export class RollgradeError extends Error {
  override name = "RollgradeError";
}

/** A bad option, row or file. The command exits with status 2 on it, and the server answers 4xx. */
export class InputError extends RollgradeError {
  override name = "InputError";
  /** The path of the field at fault, such as `rollouts[3].info.length`. */
  readonly field: string | undefined;

  constructor(message: string, options: ErrorOptions & { field?: string } = {}) {
    super(message, options);
    this.field = options.field;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
