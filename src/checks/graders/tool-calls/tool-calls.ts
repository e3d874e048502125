import { z } from "zod";
import { isRecord } from "../../../json.js";
import { defineCheck, type Finding, missing } from "../../../reward/check-type.js";
import { fieldError } from "../../../rollout/columns.js";
import { isMissing, valueAt } from "../../../rollout/example.js";
import { cited } from "../cited.js";
import { type Call, expectedCalls, madeCalls } from "./calls.js";
import { isNamed, likenessOf } from "./compare.js";
import { pairInAnyOrder, pairInOrder } from "./pairing.js";

const options = {
  from: z
    .string()
    .min(1)
    .default("expected")
    .describe("The column with the expected calls. An empty list means none."),
  order: z
    .enum(["strict", "any"])
    .default("strict")
    .describe("Whether the calls must come in the expected order."),
  alternatives: z
    .boolean()
    .default(false)
    .describe('Each expected argument lists its allowed values, with "" if it may be left out, as in BFCL.'),
  ignore: z
    .array(z.string())
    .default([])
    .describe("Tools whose calls do not count, whether expected or made."),
  failed: z
    .enum(["count", "ignore"])
    .default("count")
    .describe('Whether a call counts if its result is flagged as an error or opens with "Error".'),
  partial: z.boolean().default(false).describe("Gives a share for the right names and arguments."),
};
type Options = z.output<z.ZodObject<typeof options>>;
type Prepared = Options & { expected: Call[] };

const without = (ignored: readonly string[], calls: Call[]): Call[] =>
  calls.filter(({ name }) => !ignored.some((each) => isNamed(name, each)));

function checkAlternatives(calls: readonly Call[], field: string): void {
  for (const [at, call] of calls.entries()) {
    const entries = isRecord(call.arguments) ? Object.entries(call.arguments) : [];
    const [key] = entries.find(([, value]) => value !== null && !Array.isArray(value)) ?? [];
    if (key === undefined) continue;
    const cure = "List the allowed values of every argument, or leave out alternatives.";
    throw fieldError(`${field}[${at}]`, `the argument ${cited(key)} is no list. ${cure}`);
  }
}

function grade(made: Call[], { expected, order, alternatives, partial }: Prepared): Finding {
  const likenesses = expected.map((wanted) => made.map((call) => likenessOf(call, wanted, alternatives)));
  const credits = likenesses.map((row) => row.map(({ credit }) => credit));
  const pairs = order === "any" ? pairInAnyOrder(credits) : pairInOrder(credits);
  const paired = new Set(pairs);
  const extras = [...made.keys()].filter((at) => !paired.has(at));

  let earned = 0;
  const faults = expected.map(({ name }, wanted) => {
    const at = pairs[wanted];
    if (at === undefined) {
      const isMisplaced = extras.some((extra) => credits[wanted]?.[extra] === 1);
      return isMisplaced ? `it calls ${cited(name)} out of order` : `it lacks a call to ${cited(name)}`;
    }
    const { credit = 0, fault } = likenesses[wanted]?.[at] ?? {};
    earned += credit;
    return fault && `its call to ${cited(name)} ${fault}`;
  });
  const extra = made[extras[0] ?? -1];
  const reason =
    extra?.name === ""
      ? "it has a <tool_call> that could not be read"
      : (faults.find(Boolean) ?? (extra && `it makes an extra call to ${cited(extra.name)}`));
  if (!reason) return { score: 1, value: 1 };
  const score = partial ? earned / (expected.length + extras.length) : 0;
  return { score, value: score, reason };
}

export const toolCallsCheck = defineCheck({
  type: "toolCalls",
  description: "Compares the tool calls that were made with those that the example expects.",
  options,
  prepare({ info }, settings) {
    const field = `info.${settings.from}`;
    const given = valueAt(info, settings.from);
    if (isMissing(given)) return missing(field);
    const expected = expectedCalls(given, field);
    if (settings.alternatives) checkAlternatives(expected, field);
    return { ...settings, expected: without(settings.ignore, expected) };
  },
  score: ({ turns }, prepared: Prepared) =>
    grade(without(prepared.ignore, madeCalls(turns, prepared.failed === "count")), prepared),
  display: { scale: { min: 0, max: 1 } },
});
