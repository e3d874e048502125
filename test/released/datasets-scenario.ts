// What fixtures/released/dataset-run was stored from, with the code of commit 1fc8347. The policy is scripted.
import { loadEnvironment } from "rollgrade/env";

const said = (role: string, content: unknown) => ({ role, content });
const call = { toolCallId: "c1", toolName: "weather" };

const HISTORIES = {
  openai: [
    {
      role: "assistant",
      tool_calls: [{ id: "c1", type: "function", function: { name: "weather", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: "c1", content: "Sun." },
  ],
  anthropic: [
    said("assistant", [{ type: "tool_use", id: "c1", name: "weather", input: {} }]),
    said("user", [{ type: "tool_result", tool_use_id: "c1", content: "Sun." }]),
  ],
  responses: [
    { type: "function_call", call_id: "c1", name: "weather", arguments: "{}" },
    { type: "function_call_output", call_id: "c1", output: "Sun." },
  ],
  aiSdk: [
    said("assistant", [{ type: "tool-call", ...call, input: {} }]),
    said("tool", [{ type: "tool-result", ...call, output: { type: "text", value: "Sun." } }]),
  ],
};

const cell = (value: unknown) => `"${JSON.stringify(value).replaceAll('"', '""')}"`;

/** A tool history in each SDK's form, and a list of references in a cell. */
export const TABLE = `messages,answer\n${Object.entries(HISTORIES)
  .map(
    ([name, turns]) => `${cell([said("user", `Weather in ${name}?`), ...turns])},${cell(["sun", "fair"])}\n`,
  )
  .join("")}`;

export async function runEvaluation(dataset: string, out: string) {
  const checks = [{ name: "sunny", type: "regex", pattern: "Sun", want: "present" }];
  const environment = await loadEnvironment({
    dataset,
    keepTurns: true,
    preset: "none",
    checks,
    onNotice() {},
  });
  const requests = [];
  const chat = async ({ messages }) => {
    requests.push(messages);
    return { content: "Sunny." };
  };
  return {
    ...(await environment.run({ policy: { id: "scripted-policy", chat }, out, rollouts: 1 })),
    requests,
  };
}
