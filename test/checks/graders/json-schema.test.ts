import { expect, it } from "vitest";
import { checking } from "./rules.js";

it.each([undefined, "http://json-schema.org/draft-07/schema#"])(
  "an empty array contains nothing, whatever stands before it, under the draft %s",
  async ($schema) => {
    const grade = checking("json", { schema: { $schema, items: { contains: { const: 1 } } } });
    expect([(await grade("[[1], []]")).score, (await grade("[[1], [2, 1]]")).score]).toEqual([0, 1]);
  },
);

it("an empty array fits where minContains is 0", async () => {
  expect((await checking("json", { schema: { contains: { const: 1 }, minContains: 0 } })("[]")).score).toBe(
    1,
  );
});
