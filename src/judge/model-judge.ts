import { callModel, warner } from "../model/call-model.js";
import { type OpenaiModel, type OpenaiModelOptions, openaiModel, withMerging } from "../model/index.js";
import { openaiModelOptionsSchema } from "../model/openai/options.js";
import type { ChatModel, ChatReply, ChatRequest, OutputFormat } from "../model/types.js";
import { cachedAs } from "../model/wrappers/cache.js";
import { validate } from "../validate.js";
import { type BlameContext, withBlame } from "./blame.js";
import {
  type JudgeSettings,
  judgeOptionsSchema,
  judgeOptionsShape,
  type ModelJudgeOptions,
} from "./judge-options.js";
import {
  byPrompt,
  type JudgeCall,
  planCalls,
  planControl,
  planGroupCall,
  withReasks,
} from "./judge-request.js";
import { unknownPlaceholders } from "./prompt.js";
import { verdictIn } from "./read-verdict.js";
import type { CallEstimate, Judge, JudgeContext, Question, Transcript, Verdict } from "./types.js";
import { verdictFormat } from "./verdict-format.js";
import { countVotes, failedVerdict } from "./verdicts.js";

/** Tokenizers rarely pack fewer UTF-8 bytes than this into a token of prose, so estimates err high. */
export const BYTES_PER_TOKEN = 3;

/** A judge that puts its questions to any ChatModel. */
export function modelJudge(chatModel: ChatModel, options: ModelJudgeOptions = {}): Judge {
  const settings = validate(judgeOptionsSchema, options, "options");
  // Version 1 of the prompts stays out of the id, so that stored runs still resume.
  const { cache, promptVersion, ...verdictSettings } = settings;
  const reasking = withReasks(withBlame(chatModel), settings.reasks);
  const model = withMerging(cache === undefined ? reasking : cachedAs(chatModel, reasking, cache));
  const warners = Object.entries(settings.prompts).flatMap(([name, template]) => {
    const unknown = unknownPlaceholders(template).join(", ");
    const message = `prompts.${name} holds ${unknown}, which is sent as it is. Only {system}, {request}, {conversation}, {reference} and {response} are filled in.`;
    return unknown ? warner({ code: "unknown-placeholder", message }) : [];
  });
  // The same model at another address, or in a batch, gives the same verdicts.
  const modelName = chatModel.id?.replace(/ at https?:[^#]*?(?= #|$)| in a batch/, "");
  const voting = settings.votes > 1 ? [settings.votes, settings.voteBy] : 1;
  const asking = askingOf(settings);
  const formats = new Map<string, Promise<OutputFormat>>();
  let firstAsked: WeakRef<Transcript> | undefined;
  let hasOthers = false;

  function formatFor(questions: readonly Question[]): Promise<OutputFormat> {
    const key = JSON.stringify(questions.map(({ tag, scale, reasonTag }) => [tag, scale, reasonTag]));
    const format = formats.get(key) ?? verdictFormat(questions);
    formats.set(key, format);
    return format;
  }

  async function vote(
    { questions, request, takesPart }: JudgeCall,
    context: JudgeContext,
  ): Promise<Verdict[]> {
    let last: { reply: ChatReply; verdicts: Verdict[] } | undefined;
    const read = (reply: ChatReply): Verdict[] => {
      if (last?.reply !== reply)
        last = { reply, verdicts: questions.map((each) => verdictIn(reply, request, each, settings)) };
      return last.verdicts;
    };
    const { signal, slot, countCall, onUsage, onWarning, keyVariable } = context;
    const own: BlameContext = {
      signal,
      slot,
      countCall,
      onUsage,
      onWarning,
      keyVariable,
      accept: (reply) => read(reply)[takesPart ? "some" : "every"]((verdict) => verdict.status === "done"),
      failedAt: new Map(),
      canDropFormat: true,
      canDropThinking: true,
      control() {
        // Blame matters only among several rollouts, so the first and only one needs no control.
        const control = hasOthers ? planControl(questions, context, settings) : undefined;
        return control && { ...control, format: request.format };
      },
    };
    try {
      return read(await callModel(model, request, own));
    } catch (error) {
      const failure = failedVerdict(error, signal);
      return questions.map(() => failure);
    }
  }

  async function poll(call: JudgeCall, context: JudgeContext): Promise<[string, Verdict][]> {
    const { questions, request } = call;
    const sent = settings.structured ? { ...request, format: await formatFor(questions) } : request;
    const ballots = await Promise.all(
      samplesOf(sent, settings.votes, context.sample).map((sample) =>
        vote({ ...call, request: sample }, context),
      ),
    );
    return questions.map(({ name }, index) => {
      const verdicts = ballots.map((ballot) => ballot[index] as Verdict);
      return [name, settings.votes > 1 ? countVotes(verdicts, settings.voteBy) : (verdicts[0] as Verdict)];
    });
  }

  function note(transcript: Transcript): void {
    firstAsked ??= new WeakRef(transcript);
    hasOthers ||= firstAsked.deref() !== transcript;
  }

  const ask: Judge["ask"] = async (questions, transcript, context) => {
    for (const warn of warners) warn(context);
    note(transcript);
    const calls = planCalls(questions, transcript, context, settings);
    return Object.fromEntries((await Promise.all(calls.map((call) => poll(call, context)))).flat());
  };

  function estimateOf(calls: readonly JudgeCall[]): CallEstimate {
    const messages = calls.flatMap(({ request }) => request.messages);
    const bytes = messages.reduce((total, { content }) => total + Buffer.byteLength(content), 0);
    const caps = calls.reduce((total, { request }) => total + (request.maxTokens ?? 0), 0);
    return {
      calls: calls.length * settings.votes,
      promptTokens: Math.ceil(bytes / BYTES_PER_TOKEN) * settings.votes,
      completionTokens: caps * settings.votes,
    };
  }

  return {
    id: JSON.stringify({ model: chatModel.id ?? "custom", ...verdictSettings }),
    takesSlots: true,
    serverKind: (chatModel as Partial<OpenaiModel>).server?.bind?.(chatModel),
    verdictId: ({ name }) =>
      JSON.stringify([modelName, settings.prompts[name], voting, settings.weighted, ...asking]),
    ask,
    async askGroup(questions, transcripts, context) {
      transcripts.forEach(note);
      const [together, apart] = byPrompt(questions, settings);
      const [shared, own] = await Promise.all([
        together.length > 0 && transcripts.length > 0
          ? poll(planGroupCall(together, transcripts, context, settings), context)
          : [],
        Promise.all(transcripts.map((transcript) => ask(apart, transcript, context))),
      ]);
      return own.map((verdicts, member) => ({
        ...verdicts,
        ...Object.fromEntries(
          together.map(({ name }, at) => [name, shared[member * together.length + at]?.[1] as Verdict]),
        ),
      }));
    },
    estimate: (questions, transcript, context) =>
      estimateOf(planCalls(questions, transcript, context, settings)),
    estimateGroup(questions, transcripts, context) {
      const [together, apart] = byPrompt(questions, settings);
      return estimateOf([
        ...(together.length > 0 ? [planGroupCall(together, transcripts, context, settings)] : []),
        ...transcripts.flatMap((transcript) => planCalls(apart, transcript, context, settings)),
      ]);
    },
  };
}

const DEFAULTS = judgeOptionsSchema.parse({});

/** The further settings that can change a verdict. Those at their defaults are left out, as in saved rows. */
function askingOf(settings: JudgeSettings): unknown[] {
  return (["temperature", "minP", "topP", "seed", "maxTokens", "reasks", "structured"] as const)
    .filter((name) => settings[name] !== DEFAULTS[name])
    .map((name) => [name, settings[name]]);
}

function samplesOf(request: ChatRequest, votes: number, round = 0): ChatRequest[] {
  if (votes === 1 && round === 0) return [request];
  const { seed } = request;
  return Array.from({ length: votes }, (_, vote) => {
    const sample = round * votes + vote;
    return { ...request, sample, seed: seed === undefined ? undefined : seed + sample };
  });
}

export type OpenaiJudgeOptions = OpenaiModelOptions & ModelJudgeOptions;

/** A judge on any OpenAI-compatible server: `modelJudge` over `openaiModel`, with the options of both. */
export function openaiJudge(options: OpenaiJudgeOptions): Judge {
  const [judge, model] = splitJudgeOptions(options);
  return modelJudge(openaiModel(model), judge);
}

export function splitJudgeOptions(options: OpenaiJudgeOptions): [ModelJudgeOptions, OpenaiModelOptions] {
  const entries = Object.entries(options ?? {});
  const pick = (forJudge: boolean): unknown =>
    Object.fromEntries(entries.filter(([key]) => Object.hasOwn(judgeOptionsShape, key) === forJudge));
  return [pick(true) as ModelJudgeOptions, pick(false) as OpenaiModelOptions];
}

export const openaiJudgeOptionsShape = { ...openaiModelOptionsSchema.shape, ...judgeOptionsShape };
