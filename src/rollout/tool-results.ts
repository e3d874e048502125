// What a tool returned, and whether its call failed or was denied, as each SDK writes it.
import { isRecord } from "../json.js";

type Fields = Record<string, unknown>;

const DENIAL = /^(?:output|execution|tool-output)-denied$/;
const FAILED =
  /^(?:error(?:-text|-json)?|failed|tool-error|output-error|[\w-]+-denied|\w+_error|OUTCOME_(?:FAILED|DEADLINE_EXCEEDED))$/;

/** Whether a tool's result says that the call failed or was denied, in any SDK's way. */
export function isFlaggedAsError(result: Fields): boolean {
  const { is_error, isError, error, status, state, type, outcome, output, content, response } = result;
  const kinds = [status, state, type, outcome, Object(output).type, Object(content).type];
  return (
    [is_error, isError, Object(output).isError].includes(true) ||
    Boolean(error || Object(response).error || denialIn(result)) ||
    kinds.some((kind) => typeof kind === "string" && FAILED.test(kind))
  );
}

export function outputOf(result: unknown): unknown {
  const { content, output, response, result: returned, error } = Object(result);
  const found = denialIn(result) ?? denialIn(output) ?? content ?? output ?? response ?? returned ?? error;
  if (found instanceof Error) return String(found);
  // Vercel wraps it as { type: "json", value }.
  return isRecord(found) && "type" in found && "value" in found ? found.value : found;
}

/** The AI SDK gives a call that the user denied no output, and a judge would take it for done. */
export function denialIn(part: unknown): string | undefined {
  const { type, state, approval, reason = approval?.reason } = Object(part);
  if (!DENIAL.test(state ?? type) && approval?.approved !== false) return undefined;
  return `The user denied this call, and it was not run.${reason ? ` Reason: ${reason}` : ""}`;
}

export function errorIn({ state, errorText }: Fields): unknown {
  return errorText || (state === "output-error" ? "The call failed." : errorText);
}
