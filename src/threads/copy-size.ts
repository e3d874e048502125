import { types } from "node:util";
import { type Rollout, responseOf } from "../rollout/rollout.js";

/** Copying a value takes about as long as copying this many characters of a text. */
const PER_VALUE = 64;
const DEEPEST = 64;

/** The cost of copying a value to a thread, in characters. Infinite if the copy would fail, or would read differently. */
export function copySizeOf(value: unknown, depth = 0): number {
  if (typeof value === "string") return PER_VALUE + value.length;
  if (typeof value === "function" || typeof value === "symbol") return Number.POSITIVE_INFINITY;
  if (typeof value !== "object" || value === null) return PER_VALUE;
  if (depth > DEEPEST || types.isProxy(value)) return Number.POSITIVE_INFINITY;
  if (!Array.isArray(value) && !inheritsNothing(value))
    return types.isRegExp(value) || types.isDate(value) ? PER_VALUE : Number.POSITIVE_INFINITY;
  let size = PER_VALUE;
  for (const each of Array.isArray(value) ? value : Object.values(value)) {
    size += copySizeOf(each, depth + 1);
    if (size === Number.POSITIVE_INFINITY) break;
  }
  return size;
}

/** A copy has no prototype, so it would lose the getters and methods of a class. */
function inheritsNothing(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return true;
  return Reflect.ownKeys(prototype).every((key) => key === "constructor") && inheritsNothing(prototype);
}

/** The characters of a rollout's completion, with its reasoning and its tool calls. */
export function lengthOf({ completion }: Rollout): number {
  if (typeof completion === "string") return completion.length;
  const size = copySizeOf(completion);
  return Number.isFinite(size) ? size : responseOf({ completion }).length;
}
