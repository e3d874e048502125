import { InputError, RollgradeError } from "../errors.js";

/** Bad input that has a status of its own, such as 409 or 413. */
export class RefusedError extends InputError {
  readonly status: number;

  constructor(status: number, message: string, field?: string) {
    super(message, { field });
    this.status = status;
  }
}

/** Nothing is wrong with the request, and it may succeed when sent again. The server answers 503. */
export class UnavailableError extends RollgradeError {
  override name = "UnavailableError";
}
