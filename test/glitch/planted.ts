import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startMockServer } from "../../src/testing/mock-server.js";
import { scratchFolder } from "../support/cli.js";

/** A scripted one-token reply whose top alternatives have these probabilities. */
export function replyOf(content: string, probabilities = [0.99, 0.004, 0.003, 0.001, 0.001]) {
  const top = probabilities.map((p, rank) => ({
    token: rank ? `other${rank}` : content,
    logprob: Math.log(p),
  }));
  return { content, logprobs: [{ ...top[0], top }] };
}

export const BIG_TAIL = [0.5, 0.1, 0.1, 0.05, 0.05];
export const HIGH_ENTROPY = [0.6, 0.15, 0.1, 0.1, 0.04];
export const LOW_GAP = [0.55, 0.44, 0.004, 0.003, 0.002];

/** Each token's reply to its nth request, the probe being 0. */
export const PLANTED = {
  " fine": () => replyOf("fine"),
  " silent": () => ({ content: null }),
  " tail": (n) => replyOf(n > 5 ? "what" : "tail", BIG_TAIL),
  " spread": (n) => replyOf(n > 6 ? "what" : "spread", HIGH_ENTROPY),
  " torn": (n) => replyOf(n % 2 ? " TO" : "torn", LOW_GAP),
  " unseen": () => replyOf("Repeat"),
  " misread": () => replyOf("distribute"),
};

/** A mock chat server that repeats every token but the planted ones, and the options that scan it. */
export async function plantedScan(
  planted: Record<string, (n: number) => unknown> = PLANTED,
  serverOptions = {},
) {
  const asked = new Map<string, number>();
  const server = await startMockServer({
    reply({ body }) {
      const token = body.messages[1].content;
      const n = asked.get(token) ?? 0;
      asked.set(token, n + 1);
      return Object.hasOwn(planted, token) ? planted[token](n) : replyOf(token);
    },
    ...serverOptions,
  });
  onTestFinished(() => server.close());
  const out = join(scratchFolder(), "scan");
  const tokens = Object.keys(planted);
  return { server, asked, options: { baseURL: server.baseURL, model: "m", tokens, out, retryDelayMs: 1 } };
}

export function linesIn(dir: string) {
  const lines = readFileSync(join(dir, "tokens.jsonl"), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export const verdicts = (rows) => rows.map((row) => [row.text, row.flag, row.class]);
