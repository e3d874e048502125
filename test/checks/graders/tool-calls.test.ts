import { describe, expect, it } from "vitest";
import { createRubric } from "../../../src/index.js";
import { describeWithShared, sharedRows } from "../../support/shared.js";
import { checking } from "./rules.js";

const call = (name, input = {}) => ({ name, arguments: input });
const calling = (...calls) => [{ role: "assistant", content: null, tool_calls: calls }];
const [oslo, rome] = ["Oslo", "Rome"].map((city) => call("weather", { city, days: 2 }));
const grade = (made, expected, options = {}) =>
  checking("toolCalls", options)(calling(...made), { expected });
const score = async (...given) => (await grade(...given)).score;

describe("the toolCalls check", () => {
  it("compares arguments by value", async () => {
    expect(await score([call("weather", '{ "days": 2.0, "city": "\\u004fslo" }')], [oslo])).toBe(1);
    expect(
      await score([call("get", '{"id": 9007199254740993}')], [call("get", '{"id": 9007199254740992}')]),
    ).toBe(0);
  });

  it.each([
    [[{ name: "weather", kwargs: oslo.arguments }]],
    [[{ name: "weather", parameters: { ...oslo.arguments, unit: null } }]],
    [[{ type: "function", function: call("weather", JSON.stringify(oslo.arguments)) }]],
    [[{ weather: oslo.arguments }]],
    [oslo],
    [JSON.stringify([oslo])],
    [`<think>Ask.</think>\n<tool_call>\n${JSON.stringify(oslo)}\n</tool_call>`],
  ])("reads the expected calls from %j", async (expected) => {
    expect([await score([oslo], expected), await score([rome], expected)]).toEqual([1, 0]);
  });

  it.each([
    [[rome], 'its call to "weather" has "Rome" for "city", not "Oslo"'],
    [[call("weather", { city: "Oslo", days: "2" })], 'its call to "weather" has "2" for "days", not 2'],
    [[call("weather", { city: "Oslo" })], 'its call to "weather" lacks "days"'],
    [[call("weather", { ...oslo.arguments, x: 1 })], 'its call to "weather" has the extra argument "x"'],
    [
      [call("weather", "{city")],
      'its call to "weather" has the arguments "{city", not {"city":"Oslo","days":2}',
    ],
    [[call("news")], 'it lacks a call to "weather"'],
    [[oslo, oslo], 'it makes an extra call to "weather"'],
  ])("names the first difference of %j", async (made, reason) => {
    expect(await grade(made, [oslo])).toMatchObject({ score: 0, reason });
  });

  it("wants the order, unless any will do", async () => {
    const expected = [oslo, call("news")];
    expect((await grade([call("news"), oslo], expected)).reason).toMatch(/out of order/);
    expect(await score([call("news"), oslo], expected, { order: "any" })).toBe(1);
  });

  it("takes any of the alternatives, loosely, and finds a pairing where they overlap", async () => {
    const options = { alternatives: true, order: "any" };
    const expected = [
      call("city.weather", { city: ["Oslo", "New York, NY"], days: [2, ""] }),
      call("city.weather", { city: ["Oslo"], where: [{ floor: [1, 2] }, ""] }),
    ];
    const made = [
      call("city_weather", { city: "oslo" }),
      call("city.weather", { city: "new york ny", days: 2 }),
    ];
    expect(await score(made, expected, options)).toBe(1);
    await expect(grade([oslo], [oslo], options)).rejects.toThrow(/"city" is no list/);
  });

  it("passes over ignored tools, whether made or expected", async () => {
    expect(
      await score([call("search"), oslo], [oslo, call("search", { q: 1 })], { ignore: ["search"] }),
    ).toBe(1);
  });

  it.each([{ content: "Error: no such city" }, { content: "No such city", is_error: true }])(
    "can pass over a call whose result is %j",
    async (failure) => {
      const episode = [
        ...calling({ id: "a", ...oslo }, { id: "b", ...rome }),
        { role: "tool", tool_call_id: "b", ...failure },
        { role: "tool", tool_call_id: "a", content: "Errors: none. It snows." },
        { role: "assistant", content: "It snows." },
      ];
      const scoreIf = async (failed) =>
        (await checking("toolCalls", { failed })(episode, { expected: [oslo] })).score;
      expect([await scoreIf("ignore"), await scoreIf("count")]).toEqual([1, 0]);
    },
  );

  it("gives a share under partial, which every extra call lowers", async () => {
    const share = (...made) => score(made, [oslo, call("news")], { partial: true, order: "any" });
    expect(await share(oslo)).toBe(1 / 2);
    expect(await share(oslo, call("noop"))).toBe(1 / 3);
    expect(await share(rome, call("news"))).toBeCloseTo((2 / 3 + 1) / 2);
    expect(await share(call("news"), oslo, ...Array(18).fill(rome))).toBe(1 / 10);
  });

  it("takes an empty list to forbid calls, those that are written badly included", async () => {
    const none = async (completion) => (await checking("toolCalls")(completion, { expected: [] })).score;
    expect([
      await none("I cannot look that up."),
      await none(calling(oslo)),
      await none("<tool_call>{oops"),
    ]).toEqual([1, 0, 0]);
  });

  it.each([
    JSON.stringify(oslo),
    "<function=weather>\n<parameter=city>\nOslo\n</parameter>\n<parameter=days>\n2\n</parameter>\n</function>",
    "weather\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>\n<arg_key>days</arg_key>\n<arg_value>2</arg_value>",
  ])("reads the flat call %j", async (inside) => {
    const flat = checking("toolCalls", {}, { toolFormat: "hermes" });
    const text = `<tool_call>\n${inside}\n</tool_call>`;
    expect([
      (await flat(text, { expected: [oslo] })).score,
      (await flat(text, { expected: [rome] })).score,
    ]).toEqual([1, 0]);
  });

  it("lacks its input without expected calls, and refuses those that it cannot read", async () => {
    expect((await grade([oslo], "n/a")).code).toBe("missing-input");
    await expect(grade([oslo], [{ name: "weather", with: { city: "Oslo" } }])).rejects.toThrow(
      /info\.expected\[0\]/,
    );
  });
});

async function agreement(options, rows) {
  const rubric = createRubric({
    preset: "none",
    checks: [{ name: "calls", type: "toolCalls", order: "any", ...options }],
  });
  const { rewards } = await rubric.score(
    rows.map(({ isRight: _, ...row }, exampleId) => ({ exampleId, ...row })),
  );
  return rows.filter(({ isRight }, at) => rewards[at] === Number(isRight)).length / rows.length;
}

describeWithShared("on public data, toolCalls", () => {
  it("agrees with BFCL's checker", async () => {
    const rows = sharedRows("data/bfcl.jsonl").flatMap(({ question, expected, samples }) =>
      samples.map(({ calls, text, valid }) => ({
        prompt: question,
        completion: calls?.length ? calling(...calls) : (text ?? ""),
        expected,
        isRight: valid,
      })),
    );
    expect(await agreement({ alternatives: true }, rows)).toBeGreaterThanOrEqual(0.98);
  });

  it("agrees with tau-bench's check of the database, given the tools that write nothing", async () => {
    const ignore = [
      ...["get_user_details", "get_reservation_details", "search_direct_flight", "search_onestop_flight"],
      ...["list_all_airports", "calculate", "think", "transfer_to_human_agents"],
    ];
    const rows = sharedRows("data/tau-airline.jsonl").flatMap(({ actions, trials }) =>
      trials.map(({ messages, reward }) => ({
        prompt: messages.slice(0, 1),
        completion: messages.slice(1),
        actions,
        isRight: reward === 1,
      })),
    );
    expect(await agreement({ from: "actions", ignore, failed: "ignore" }, rows)).toBeGreaterThanOrEqual(0.95);
  });
});
