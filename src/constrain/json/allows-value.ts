import { boundsOf } from "./numbers.js";
import {
  allowsType,
  itemSchemas,
  type JsonType,
  propertySchemas,
  type SchemaNode,
  type Union,
} from "./schema-node.js";
import { matchesString } from "./strings.js";

/** The values that `enum` and `const` name, if either is given. */
export const listedValues = (node: SchemaNode): unknown[] | undefined =>
  node.const === undefined ? node.enum : [node.const];

/** Whether `value` is valid, leaving aside the unions in `settled`. Picks the members of an `enum` that the keywords beside it allow. */
export function allowsValue(
  nodes: readonly SchemaNode[],
  value: unknown,
  settled: readonly Union[] = [],
): boolean {
  return nodes.every(
    (node) =>
      allowsType(node, typeOf(value)) &&
      (node.const === undefined || equal(node.const, value)) &&
      (!node.enum ||
        node.enum.includes(value as never) ||
        node.enum.some((member) => equal(member, value))) &&
      allowsContent(node, value) &&
      allowsValue(node.allOf, value, settled) &&
      node.unions
        .filter((union) => !settled.includes(union))
        .every(({ branches, exclusive }) => {
          const matches = branches.filter((branch) => allowsValue([branch], value)).length;
          return exclusive ? matches === 1 : matches > 0;
        }),
  );
}

function allowsContent(node: SchemaNode, value: unknown): boolean {
  if (typeof value === "string") return matchesString(node, value);
  if (typeof value === "number") {
    const [min, max] = boundsOf([node]);
    return min <= value && value <= max && (node.multipleOf === undefined || value % node.multipleOf === 0);
  }
  if (Array.isArray(value)) {
    const fits = value.length >= (node.minItems ?? 0) && value.length <= (node.maxItems ?? Infinity);
    return fits && value.every((item, index) => allowsValue(itemSchemas([node], index), item));
  }
  if (typeof value !== "object" || value === null) return true;
  const names = node.propertyNames ? [node.propertyNames] : [];
  return (
    (node.required ?? []).every((name) => Object.hasOwn(value, name)) &&
    Object.entries(value).every(
      ([name, item]) => allowsValue(names, name) && allowsValue(propertySchemas([node], name), item),
    )
  );
}

function typeOf(value: unknown): JsonType {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : (typeof value as JsonType);
}

function equal(a: unknown, b: unknown): boolean {
  if (!a || !b || typeof a !== "object" || typeOf(a) !== typeOf(b)) return a === b;
  const others = new Map(Object.entries(b));
  const entries = Object.entries(a);
  return entries.length === others.size && entries.every(([key, value]) => equal(value, others.get(key)));
}
