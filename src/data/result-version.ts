import { InputError } from "../errors.js";
import { RESULT_FORMAT_VERSION } from "./result-row.js";

export function checkResultVersion(version: unknown): void {
  if (typeof version === "number" && version <= RESULT_FORMAT_VERSION) return;
  throw new InputError(
    `formatVersion: this rollgrade reads results up to version ${RESULT_FORMAT_VERSION}, and the row has a newer one, ${JSON.stringify(version)}. Upgrade rollgrade.`,
    { field: "formatVersion" },
  );
}
