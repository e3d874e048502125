import { LLMClassifierFromTemplate } from "autoevals";
import OpenAI from "openai";
import { STYLE_QUESTIONS } from "../src/checks/style/questions.js";
import {
  type ChatRequest,
  createRubric,
  modelJudge,
  openaiJudge,
  type Rollout,
  type RubricOptions,
} from "../src/index.js";
import { valuesOf } from "../src/judge/verdict-format.js";
import { startMockServer } from "../src/testing/index.js";
import { FAVOURABLE_REPLY } from "../src/testing/mock-replies.js";
import { inPool, judgedRollouts, SYSTEM_PROMPT, startMockJudge } from "./judge-load.js";
import { type Figure, milliseconds, timeRatios } from "./measure.js";

const IN_FLIGHT = 32;
const LATENCY_MS = 100;
const model = "mock";

export default async function* (): AsyncIterable<Figure> {
  yield* costs();
  yield* slowJudge();
  yield* instantJudge();
}

function scorer(baseURL: string, rollouts: Rollout[], options: RubricOptions = {}): () => Promise<void> {
  const rubric = createRubric({ judge: openaiJudge({ baseURL, model }), concurrency: IN_FLIGHT, ...options });
  const calls = rollouts.length * (options.schedule === "combined" ? 1 : 3);
  return async () => {
    const { summary } = await rubric.score(rollouts);
    if (summary.unscored > 0 || summary.judge.calls !== calls)
      throw new Error("the rubric skipped or lost calls");
  };
}

/** What each schedule sends, counted. The mock's verdicts are favourable, so no call is spared. */
async function* costs(): AsyncIterable<Figure> {
  const rollouts = judgedRollouts(256, { min: 1100, max: 2400 }).map((rollout, at, all) => ({
    ...rollout,
    prompt: (all[at & ~7] as Rollout).prompt,
  }));
  const responses = rollouts.reduce((sum, { completion }) => sum + completion.length, 0);
  for (const schedule of ["thrifty", "combined", "group"] as const) {
    const server = await startMockServer();
    try {
      const rubric = createRubric({ judge: openaiJudge({ baseURL: server.baseURL, model }), schedule });
      if ((await rubric.score(rollouts)).summary.unscored > 0) throw new Error("the rubric lost verdicts");
      const read = server.requests.reduce((sum, { text }) => sum + text.length, 0);
      const what = `${schedule}, groups of 8 answers of ${Math.round(responses / rollouts.length)} characters:`;
      const isGroup = schedule === "group";
      yield {
        what: `${what} calls a rollout`,
        ratios: [server.requestCount / rollouts.length],
        ...(isGroup && { atMost: 0.13 }),
      };
      yield {
        what: `${what} text read over the responses'`,
        ratios: [read / responses],
        ...(isGroup && { atMost: 1.5 }),
      };
    } finally {
      await server.close();
    }
  }
}

async function* slowJudge(): AsyncIterable<Figure> {
  const rollouts = judgedRollouts(1024);
  const requests: ChatRequest[] = [];
  const chat = async (request: ChatRequest): Promise<{ content: string }> => {
    requests.push(request);
    return { content: FAVOURABLE_REPLY };
  };
  await createRubric({ judge: modelJudge({ chat }) }).score(rollouts);

  const { baseURL, stop } = await startMockJudge(LATENCY_MS);
  try {
    const client = new OpenAI({ baseURL, apiKey: "none" });
    const bareLoop = (): Promise<void> =>
      inPool(requests, IN_FLIGHT, ({ messages, temperature, maxTokens }) =>
        client.chat.completions.create({
          model,
          messages: messages as [],
          temperature,
          max_tokens: maxTokens,
        }),
      );
    const score = scorer(baseURL, rollouts);
    const rounds: { ours: number; bare: number }[] = [];
    while (rounds.length < 3)
      rounds.push({ ours: await milliseconds(score), bare: await milliseconds(bareLoop) });
    const floor = (requests.length * LATENCY_MS) / IN_FLIGHT;
    const what = "1,024 rollouts, judge of 100 ms, 32 in flight: time over";
    yield {
      what: `${what} calls × latency ÷ 32`,
      ratios: rounds.map(({ ours }) => ours / floor),
      atMost: 1.1,
    };
    yield {
      what: `${what} a bare openai loop`,
      ratios: rounds.map(({ ours, bare }) => ours / bare),
      atMost: 1,
    };
  } finally {
    stop();
  }
}

async function* instantJudge(): AsyncIterable<Figure> {
  const rollouts = judgedRollouts(1024);
  const { baseURL, stop } = await startMockJudge(0);
  try {
    const client = new OpenAI({ baseURL, apiKey: "none" });
    const shown = {
      system: "{{{system}}}",
      request: "{{{input}}}",
      conversation: "{{{system}}}\n{{{input}}}",
      reference: "",
    };
    const classifiers = STYLE_QUESTIONS.slice(0, 3).map((question) =>
      LLMClassifierFromTemplate<{ system: string; input: string }>({
        name: question.name,
        promptTemplate: [question.rubric, ...question.sees.map((part) => shown[part]), "{{{output}}}"].join(
          "\n\n",
        ),
        choiceScores: Object.fromEntries(
          valuesOf(question).map((value) => [value, value / question.scale.max]),
        ),
        model,
      }),
    );
    const asks = rollouts.flatMap((rollout) => classifiers.map((classify) => ({ rollout, classify })));
    const autoevals = (): Promise<void> =>
      inPool(asks, IN_FLIGHT, ({ rollout, classify }) =>
        classify({
          client: client as never,
          system: SYSTEM_PROMPT,
          input: rollout.request,
          output: rollout.completion,
        }),
      );
    for (const [schedule, atLeast] of [
      ["thrifty", 2],
      ["combined", 5],
    ] as const) {
      const score = scorer(baseURL, rollouts, { schedule });
      const spent = { ours: [] as number[], theirs: [] as number[] };
      const ratios = await timeRatios(noting(autoevals, spent.theirs), noting(score, spent.ours), 5);
      const what = `with an instant judge, ${schedule}, over autoevals'`;
      yield { what: `rollouts a second ${what}`, ratios, atLeast };
      yield {
        what: `rollouts a second of processor time ${what}`,
        ratios: spent.ours.map((ours, round) => (spent.theirs[round] as number) / ours).slice(1),
        atLeast,
      };
    }
  } finally {
    stop();
  }
}

/** The same work, which also notes the processor time of this process. A busy machine changes that little. */
function noting(work: () => Promise<void>, times: number[]): () => Promise<void> {
  return async () => {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    times.push(user + system);
  };
}
