// How near one call comes to the one that was expected.
import { isRecord } from "../../../json.js";
import { asText } from "../../../rollout/tool-calls.js";
import { clip } from "../../../text.js";
import { type Call, Untyped } from "./calls.js";

export interface Likeness {
  /** From 0 to 1: a point for the name and one for each argument, out of all that either call has. */
  credit: number;
  /** The first difference, for a call to the right tool. */
  fault?: string;
}

/** Many APIs take no dot in a name, and have `_` in its place. */
export const isNamed = (made: string, wanted: string): boolean =>
  made === wanted || made === wanted.replaceAll(".", "_");

const looseText = (text: string): string =>
  text
    .replace(/[ ,./_*^-]/g, "")
    .replaceAll("'", '"')
    .toLowerCase();

const shown = (value: unknown): string => clip(asText([value]).slice(1, -1), 80);

function equals(given: unknown, wanted: unknown, alternatives: boolean): boolean {
  const value = given instanceof Untyped ? (typeof wanted === "string" ? given.text : given.toJSON()) : given;
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(value) &&
      value.length === wanted.length &&
      wanted.every((each, at) => equals(value[at], each, alternatives))
    );
  }
  if (isRecord(wanted))
    return isRecord(value) && faultsOf(value, wanted, alternatives).every((each) => !each);
  if (typeof wanted === "bigint") return String(value) === String(wanted);
  // A very large whole number is read as its digits.
  if (typeof wanted === "number" && Math.abs(wanted) > Number.MAX_SAFE_INTEGER)
    return Number(value) === wanted;
  const isLoose = alternatives && typeof value === "string" && typeof wanted === "string";
  return isLoose ? looseText(value) === looseText(wanted) : value === wanted;
}

/** For each key that counts, how it differs, if it does. */
function faultsOf(
  given: Record<string, unknown>,
  wanted: Record<string, unknown>,
  alternatives: boolean,
): (string | undefined)[] {
  const keys = new Set([...Object.keys(wanted), ...Object.keys(given)]);
  return [...keys].flatMap((key): (string | undefined)[] => {
    if (!Object.hasOwn(wanted, key)) return [`has the extra argument ${shown(key)}`];
    const expected = wanted[key];
    const allowed: unknown[] = alternatives && Array.isArray(expected) ? expected : [expected];
    if (!Object.hasOwn(given, key)) {
      // Arrow gives each call the arguments of all others, as null.
      const isOptional = expected == null || (alternatives && allowed.includes(""));
      return isOptional ? [] : [`lacks ${shown(key)}`];
    }
    if (allowed.some((each) => equals(given[key], each, alternatives))) return [undefined];
    return [`has ${shown(given[key])} for ${shown(key)}, not ${allowed.slice(0, 3).map(shown).join(" or ")}`];
  });
}

export function likenessOf(made: Call, wanted: Call, alternatives: boolean): Likeness {
  if (!isNamed(made.name, wanted.name)) return { credit: 0 };
  const [given, expected] = [made.arguments, wanted.arguments];
  if (!isRecord(given) || !isRecord(expected)) {
    if (equals(given, expected, alternatives)) return { credit: 1 };
    // Arguments that cannot be read earn no more than none at all.
    const credit = 1 / (2 + (isRecord(expected) ? Object.keys(expected).length : 0));
    return { credit, fault: `has the arguments ${shown(given)}, not ${shown(expected)}` };
  }
  const faults = faultsOf(given, expected, alternatives);
  const right = faults.filter((fault) => !fault).length;
  return { credit: (1 + right) / (1 + faults.length), fault: faults.find(Boolean) };
}
