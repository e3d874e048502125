import { callModel } from "../model/call-model.js";
import { withCache, withMerging } from "../model/index.js";
import type { ChatModel, ChatReply, ChatRequest, OutputFormat } from "../model/types.js";
import { validate } from "../validate.js";
import { failedVerdict } from "./failure.js";
import { judgeOptionsSchema, type ModelJudgeOptions } from "./judge-options.js";
import { type JudgeCall, planCalls } from "./judge-request.js";
import { readReply } from "./read-reply.js";
import { withReasks } from "./reasks.js";
import type { Judge, JudgeContext, Question, Verdict } from "./types.js";
import { verdictFormat } from "./verdict-format.js";
import { countVotes } from "./votes.js";

/** Tokenizers rarely pack fewer UTF-8 bytes than this into a token of prose, so estimates err high. */
const BYTES_PER_TOKEN = 3;

/** A judge that puts its questions to any ChatModel. */
export function modelJudge(chatModel: ChatModel, options: ModelJudgeOptions = {}): Judge {
  const settings = validate(judgeOptionsSchema, options, "options");
  const { cache, ...verdictSettings } = settings;
  const patient = withReasks(chatModel, settings.reasks);
  const model = withMerging(cache === undefined ? patient : withCache(patient, cache));
  const formats = new Map<string, Promise<OutputFormat>>();

  function formatFor(questions: readonly Question[]): Promise<OutputFormat> {
    const key = JSON.stringify(questions.map(({ tag, scale }) => [tag, scale]));
    const format = formats.get(key) ?? verdictFormat(questions);
    formats.set(key, format);
    return format;
  }

  async function vote({ questions, request }: JudgeCall, context: JudgeContext): Promise<Verdict[]> {
    let last: { reply: ChatReply; verdicts: Verdict[] } | undefined;
    const read = (reply: ChatReply): Verdict[] => {
      if (last?.reply !== reply)
        last = { reply, verdicts: questions.map((each) => readReply(reply, each, settings)) };
      return last.verdicts;
    };
    const accept = (reply: ChatReply): boolean => read(reply).every((verdict) => verdict.status === "done");
    const { signal, slot, onUsage } = context;
    try {
      return read(await callModel(model, request, { signal, slot, onUsage, accept }));
    } catch (error) {
      const failure = failedVerdict(error, signal);
      return questions.map(() => failure);
    }
  }

  async function poll(
    { questions, request }: JudgeCall,
    context: JudgeContext,
  ): Promise<[string, Verdict][]> {
    const sent = settings.structured ? { ...request, format: await formatFor(questions) } : request;
    const ballots = await Promise.all(
      samplesOf(sent, settings.votes, context.sample).map((sample) =>
        vote({ questions, request: sample }, context),
      ),
    );
    return questions.map(({ name }, index) => {
      const verdicts = ballots.map((ballot) => ballot[index] as Verdict);
      return [name, settings.votes > 1 ? countVotes(verdicts, settings.voteBy) : (verdicts[0] as Verdict)];
    });
  }

  return {
    id: JSON.stringify({ model: chatModel.id ?? "custom", ...verdictSettings }),
    takesSlots: true,
    async ask(questions, transcript, context) {
      const calls = planCalls(questions, transcript, context, settings);
      return Object.fromEntries((await Promise.all(calls.map((call) => poll(call, context)))).flat());
    },
    estimate(questions, transcript, context) {
      const calls = planCalls(questions, transcript, context, settings);
      const messages = calls.flatMap(({ request }) => request.messages);
      const bytes = messages.reduce((total, { content }) => total + Buffer.byteLength(content), 0);
      return {
        calls: calls.length * settings.votes,
        promptTokens: Math.ceil(bytes / BYTES_PER_TOKEN) * settings.votes,
        completionTokens: calls.length * settings.votes * settings.maxTokens,
      };
    },
  };
}

function samplesOf(request: ChatRequest, votes: number, round = 0): ChatRequest[] {
  if (votes === 1 && round === 0) return [request];
  const { seed } = request;
  return Array.from({ length: votes }, (_, vote) => {
    const sample = round * votes + vote;
    return { ...request, sample, seed: seed === undefined ? undefined : seed + sample };
  });
}
