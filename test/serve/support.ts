import { createRubric } from "rollgrade";
import { startServer } from "rollgrade/serve";
import { scriptedJudge } from "rollgrade/testing";
import { onTestFinished } from "vitest";

export const PROSE = "A pear is a good fruit for the autumn.";
export const LIST = "Some fruit:\n\n- apples\n- pears\n- plums";

export const rollout = (completion = PROSE, more = {}) => ({
  exampleId: 1,
  prompt: "Name a fruit.",
  completion,
  ...more,
});

export const member = (memberIndex, completion = PROSE, more = {}) =>
  rollout(completion, { groupId: "g", groupSize: 4, memberIndex, ...more });

export async function post(url, body, init = {}) {
  const response = await fetch(url, {
    method: "POST",
    body: typeof body === "string" ? body : JSON.stringify(body),
    ...init,
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

/** A server that is closed when the running test ends. */
export async function serve({ judge = scriptedJudge(), rubricOptions = {}, ...options } = {}) {
  const notices = [];
  const rubric = options.rubric ?? createRubric({ judge, ...rubricOptions });
  const server = await startServer({ port: 0, onNotice: (text) => notices.push(text), ...options, rubric });
  onTestFinished(() => server.close());
  const metrics = async () => (await fetch(`${server.url}/metrics`)).text();
  return {
    ...server,
    judge,
    rubric,
    notices,
    metrics,
    post: (path, body, init) => post(server.url + path, body, init),
    score: (rollouts, init) => post(`${server.url}/v1/score`, { rollouts }, init),
    pending: async () => Number(/^rollgrade_pending_rollouts (\d+)/m.exec(await metrics())[1]),
  };
}

/** A scripted judge that keeps its verdicts on responses that match `held` until `release` is called. */
export function heldJudge(held = /./) {
  let release = (_verdict) => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const judge = scriptedJudge((_, { response }) => (held.test(response) ? released : 1));
  return { judge, release: () => release(1) };
}

export const failingOn = (pattern, failure = "server") =>
  scriptedJudge((question, { response }) =>
    pattern.test(response)
      ? { status: "failed", failure, reason: "The judge is down." }
      : /hedge/.test(response) && question.name === "refusal"
        ? 3
        : 1,
  );
