// Every way of scoring a batch. A rollout's second message must be the key of its group.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Rubric } from "rollgrade";
import { loadEnvironment, readResults, scoreFile } from "rollgrade/env";
import { startServer } from "rollgrade/serve";
import { post } from "../serve/support.js";
import { scratchFolder } from "./cli.js";

export const keyOf = ({ exampleId, step }) => JSON.stringify([exampleId, step]);

const fromRows = (rows, summary) => ({
  rewards: rows.map(({ reward }) => reward),
  advantages: rows.map(({ advantage }) => advantage),
  summary,
});

async function overHttp(rubric, bodies, groups = undefined) {
  const server = await startServer({ rubric, groups, port: 0, onNotice() {} });
  try {
    const replies = await Promise.all(bodies.map((body) => post(`${server.url}/v1/score`, body)));
    const refused = replies.find(({ status }) => status !== 200);
    if (refused) throw new Error(refused.body.error.message);
    return replies.map(({ body }) => body);
  } finally {
    await server.close();
  }
}

function asPieces(rollouts) {
  const siblings = (rollout) => rollouts.filter((other) => keyOf(other) === keyOf(rollout));
  return rollouts.map((rollout) => ({
    ...rollout,
    groupId: keyOf(rollout),
    groupSize: siblings(rollout).length,
    memberIndex: siblings(rollout).indexOf(rollout),
  }));
}

export async function onePieceARequest(rubric, rollouts, groups = undefined) {
  const replies = await overHttp(
    rubric,
    asPieces(rollouts).map((piece) => ({ rollouts: [piece] })),
    groups,
  );
  return fromRows(
    replies.flatMap(({ results }) => results),
    undefined,
  );
}

export type Path = (
  rubric: Rubric,
  rollouts,
) => Promise<{ rewards: unknown; advantages: unknown; summary: unknown }>;

export const WHOLE_GROUPS: Record<string, Path> = {
  async "a file"(rubric, rollouts) {
    const [input, out] = ["in.jsonl", "out.jsonl"].map((name) => join(scratchFolder(), name));
    writeFileSync(input, rollouts.map((rollout) => JSON.stringify(rollout)).join("\n"));
    const { summary, saved } = await scoreFile(input, rubric, { out });
    const rows = [];
    for await (const row of readResults(saved)) rows.push(row);
    return fromRows(rows, summary);
  },
  HTTP: async (rubric, rollouts) => (await overHttp(rubric, [{ rollouts }]))[0],
};

export const ONE_AT_A_TIME: Record<string, Path> = {
  async "scoreRollout and scoreGroups, twice, through JSON"(rubric, rollouts) {
    const alone = JSON.parse(
      JSON.stringify(await Promise.all(rollouts.map((each) => rubric.scoreRollout(each)))),
    );
    const scores = rubric.readsGroups ? await rubric.scoreMembers(rollouts, { earlier: alone }) : alone;
    return rubric.scoreGroups(JSON.parse(JSON.stringify(rubric.scoreGroups(scores).results)));
  },
  async "an environment"(rubric, rollouts) {
    const waiting = [...rollouts];
    const policy = {
      async chat({ messages }) {
        const [{ completion, error, finishReason }] = waiting.splice(
          waiting.findIndex((each) => keyOf(each) === messages[1].content),
          1,
        );
        if (error) throw new Error(error);
        return { content: completion[0].content, finishReason };
      },
    };
    const environment = await loadEnvironment({ dataset: ["Unused."], rubric, onNotice() {} });
    return environment.generate(
      rollouts.map((each) => ({ ...each, exampleId: keyOf(each) })),
      { policy },
    );
  },
  "HTTP in pieces": async (rubric, rollouts) =>
    (await overHttp(rubric, [{ rollouts: asPieces(rollouts) }]))[0],
  "HTTP in pieces, one a request": onePieceARequest,
};
