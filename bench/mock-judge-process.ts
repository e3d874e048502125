// A mock judge in a process of its own, so that its work is not counted as the client's. Argument: latency in ms.
import { type MockReply, type MockRequest, startMockServer } from "../src/testing/index.js";

/** autoevals asks for its verdict as a tool call. */
function reply({ body }: MockRequest): MockReply {
  if (!body.tools) return undefined;
  const verdict = {
    name: "select_choice",
    arguments: '{"reasons":"The response does what was asked.","choice":"1"}',
  };
  const message = {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "1", type: "function", function: verdict }],
  };
  return { status: 200, body: { choices: [{ index: 0, message, finish_reason: "tool_calls" }] } };
}

const server = await startMockServer({ latencyMs: Number(process.argv[2]), keepRequests: false, reply });
process.send?.(server.baseURL);
process.once("disconnect", () => server.close());
