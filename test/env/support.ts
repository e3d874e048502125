import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadEnvironment } from "rollgrade/env";
import { scriptedJudge } from "rollgrade/testing";

export const questions = (count: number) => Array.from({ length: count }, (_, n) => `Question ${n}?`);

export function environmentOf(options = {}) {
  const judge = "rubric" in options ? undefined : scriptedJudge();
  return loadEnvironment({ dataset: questions(4), lengths: ["any"], judge, onNotice() {}, ...options });
}

/** A scripted policy. `answer` gets the user's question and the request, and gives text or a whole reply. */
export function policyOf(answer = (question, _request) => `An answer to ${question}`) {
  const requests = [];
  return {
    id: "scripted-policy",
    requests,
    async chat(request, context) {
      requests.push(request);
      const reply = await answer(request.messages.at(-1).content, request, context);
      return typeof reply === "string" ? { content: reply, finishReason: "stop" } : reply;
    },
  };
}

export const resultsText = (dir: string) => readFileSync(join(dir, "results.jsonl"), "utf8");

export function rowsIn(dir: string) {
  const lines = resultsText(dir).split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export const LIST = "Do this:\n- Heat the pan\n- Add the oil\n- Cook it";
