import { type Command, InvalidArgumentError, Option } from "commander";
import { InputError } from "../errors.js";
import type {
  CacheStore,
  Judge,
  OpenaiJudgeOptions,
  Pass,
  Question,
  Rubric,
  RubricOptions,
  Slot,
  Verdict,
} from "../index.js";
import { isRecord } from "../json.js";
import { positiveInteger, positiveNumber, repeatable, SERVER_HELP, share, wholeNumber } from "./flags.js";
import { say } from "./terminal.js";

export interface JudgeFlags {
  judgeUrl?: string[];
  judgeModel?: string;
  judgeServer?: string;
  judgeTimeout?: number;
  judgeMaxTokens?: number;
  structured?: boolean;
  votes?: number;
  promptVersion?: number;
  cache?: string;
  concurrency?: number;
  rules?: string;
  schedule?: string;
  exhaustive?: boolean;
  reasoning?: string;
  advantage?: string;
  onUnscored?: string | number;
  maxUnscoredShare?: number;
  maxCalls?: number;
  maxJudgeTokens?: number;
  config?: string;
  /** These two are flags of some commands only. */
  batch?: string;
  reuse?: boolean;
}

export interface RubricExtras {
  limiter?: Slot;
  cache?: CacheStore;
  passes?: Pass[];
  /** They follow those of the reward file. */
  checks?: unknown[];
  /** Stands in for the offline judge when no judge is named. */
  fallbackJudge?: Judge;
}

const OFFLINE_NOTICE =
  "No --judge-url, so using the offline judge. It goes by wording and skips adherence: it is for trying things out, not for training.";

const unheld = (questions: readonly Question[]): Record<string, Verdict> => {
  const reason = "The row holds no verdict on this question, and no judge is named. Add --judge-url.";
  return Object.fromEntries(questions.map(({ name }) => [name, { status: "failed", reason }]));
};

/** With `--reuse`, the offline judge would mix its guesses with a model's verdicts. */
const NO_JUDGE: Judge = {
  id: "saved verdicts",
  takesSlots: true,
  verdictId: () => null,
  ask: async (questions) => unheld(questions),
  askGroup: async (questions, transcripts) => transcripts.map(() => unheld(questions)),
};

export const reuseFlag = (): Option =>
  new Option("--reuse", "take the verdicts that the rows already hold, and ask only for the rest");

export function addJudgeFlags(command: Command): Command {
  const choice = (flags: string, help: string, choices: string[]): Option =>
    new Option(flags, help).choices(choices);
  return command
    .optionsGroup("Judge (its key comes from ROLLGRADE_JUDGE_API_KEY):")
    .option("--judge-url <url>", "an OpenAI-compatible base URL; repeat it to share the load", repeatable)
    .option("--judge-model <name>", "the model to ask")
    .option("--judge-server <kind>", SERVER_HELP)
    .option("--judge-timeout <seconds>", "deadline of one call (default: 1200)", positiveNumber)
    .option("--judge-max-tokens <n>", "cap on one reply, thinking included (default: 2048)", positiveInteger)
    .option("--structured", "have the server force a readable verdict")
    .option("--votes <n>", "sample each verdict n times and take the median", positiveInteger)
    .addOption(
      new Option(
        "--prompt-version <n>",
        "pin the wording of the judge's prompts (default, and so far the only one: 1)",
      ).argParser(positiveInteger),
    )
    .option("--cache <dir>", "keep verdicts in this folder and reuse them")
    .option("--concurrency <n>", "judge calls in flight (default: 32)", positiveInteger)
    .option("--max-calls <n>", "stop after this many judge calls", wholeNumber)
    .option("--max-judge-tokens <n>", "stop after this many judge tokens", wholeNumber)
    .optionsGroup("Reward:")
    .addOption(choice("--rules <set>", "rule set (default: standard)", ["standard", "classic"]))
    .addOption(
      choice("--schedule <name>", "order of calls (default: thrifty)", [
        "thrifty",
        "eager",
        "combined",
        "group",
      ]),
    )
    .option("--exhaustive", "make even the judge calls that cannot change a reward")
    .option("--reasoning <format>", "how the policy marks its reasoning, such as deepseek-r1 or none")
    .addOption(choice("--advantage <name>", "estimator (default: grpo)", ["grpo", "dr-grpo", "rloo", "gdpo"]))
    .option("--on-unscored <what>", "null (default), throw, mean, classic or a number", unscoredPolicy)
    .option("--max-unscored-share <share>", "fail if more than this share is unscored", share)
    .option("--config <file>", "a reward file: YAML, JSON or a JavaScript module; flags win")
    .optionsGroup("Options:");
}

function unscoredPolicy(text: string): string | number {
  if (["null", "throw", "mean", "classic"].includes(text)) return text;
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give null, throw, mean, classic or a number.");
}

export async function rubricFromFlags(flags: JudgeFlags, extras: RubricExtras = {}): Promise<Rubric> {
  const { createRubric } = await import("../index.js");
  return withRubricOptions(flags, extras, createRubric);
}

/** Gives the options to `use`, whose errors then name their place in the reward file. */
export async function withRubricOptions<T>(
  flags: JudgeFlags,
  extras: RubricExtras,
  use: (options: RubricOptions) => T | Promise<T>,
): Promise<T> {
  const { readRewardFile } = await import("../reward-file.js");
  const file = flags.config ? await readRewardFile(flags.config) : undefined;
  const own = { ...file?.options };
  if (extras.checks && Array.isArray(own.checks ?? [])) own.checks = [own.checks ?? [], extras.checks].flat();
  const options = await rubricOptionsOf(flags, own, extras);
  return file ? file.explaining(() => use(options)) : use(options);
}

async function rubricOptionsOf(
  flags: JudgeFlags,
  config: Record<string, unknown>,
  extras: RubricExtras,
): Promise<RubricOptions> {
  const own = config as RubricOptions;
  const { concurrency, rules, schedule, exhaustive, reasoning, advantage, onUnscored, maxUnscoredShare } =
    flags;
  const budget = given({ calls: flags.maxCalls, tokens: flags.maxJudgeTokens });
  return {
    ...own,
    ...given({
      concurrency,
      rules,
      schedule,
      exhaustive,
      reasoning,
      advantage,
      onUnscored,
      maxUnscoredShare,
    }),
    ...given({ limiter: extras.limiter, passes: extras.passes && [...(own.passes ?? []), ...extras.passes] }),
    ...(Object.keys(budget).length > 0 && { budget: { ...own.budget, ...budget } }),
    ...given({ reuse: flags.reuse }),
    ...withCache(own, flags.cache, extras.cache),
    judge: await judgeFromFlags(flags, own, extras),
  };
}

/** The named judges and the endpoints of checks, with the command's cache. */
export function withCache(
  { judges, checks }: RubricOptions,
  flag: string | undefined,
  fallback: CacheStore | string | undefined,
): object {
  const cached = (each: unknown): unknown =>
    isRecord(each) && !("ask" in each)
      ? { ...each, cache: flag ?? (each.cache === true ? (fallback ?? true) : (each.cache ?? fallback)) }
      : each;
  return given({
    judges: isRecord(judges)
      ? Object.fromEntries(Object.entries(judges).map(([name, each]) => [name, cached(each)]))
      : judges,
    checks: Array.isArray(checks)
      ? checks.map((check) => (takesCache(check) ? cached(check) : check))
      : checks,
  });
}

/** An endpoint's replies are kept unless it says no, and any other check's scores only if it says so. */
function takesCache(check: unknown): boolean {
  const { type, cache } = Object(check);
  return cache === undefined ? type === "http" || type === "rewardModel" : cache !== false;
}

async function judgeFromFlags(
  flags: JudgeFlags,
  own: RubricOptions,
  extras: RubricExtras,
): Promise<RubricOptions["judge"]> {
  const { asksTheJudge } = await import("../checks/set-up.js");
  const { openaiJudgeOptionsShape } = await import("../judge/model-judge.js");
  const config: unknown = own.judge;
  const { offlineJudge, openaiJudge } = await import("../index.js");
  const isJudge = typeof (config as Partial<Judge> | undefined)?.ask === "function";
  if (isJudge && !flags.judgeUrl) return config as Judge;
  if (config !== undefined && (typeof config !== "object" || config === null)) {
    throw new InputError('judge: expected an object, such as { "baseURL": "…", "model": "…" }');
  }

  const options: Partial<OpenaiJudgeOptions> = {
    ...(isJudge ? {} : withKeysOnlyFor(flags.judgeUrl, config)),
    ...given({
      baseURL: flags.judgeUrl,
      model: flags.judgeModel,
      server: flags.judgeServer,
      timeoutMs: flags.judgeTimeout && Math.ceil(flags.judgeTimeout * 1000),
      maxTokens: flags.judgeMaxTokens,
      structured: flags.structured,
      votes: flags.votes,
      promptVersion: flags.promptVersion,
      cache: flags.cache,
    }),
  };
  const all = { ...options, cache: options.cache ?? extras.cache } as OpenaiJudgeOptions;
  // It is made with the rubric, so that a mistake in it gets its line.
  const inFile = isJudge ? [] : Object.keys(config ?? {});
  if (flags.batch !== undefined) return all;
  const isWhole = options.baseURL !== undefined && options.model !== undefined;
  if (inFile.some((name) => isWhole || !Object.hasOwn(openaiJudgeOptionsShape, name))) return all;
  if (options.baseURL === undefined) {
    // Falling back to the offline judge here would train on verdicts that the user did not ask for.
    if (options.model !== undefined || config !== undefined) {
      throw new InputError("A judge is named but not its address. Add --judge-url.");
    }
    if (extras.fallbackJudge) return extras.fallbackJudge;
    if (flags.reuse ?? own.reuse) return NO_JUDGE;
    if (Array.isArray(own.checks) && own.checks.some((check) => asksTheJudge(check, own.use)))
      return undefined;
    if (own.preset === "none" && !own.passes && !own.steps) return undefined;
    say(OFFLINE_NOTICE);
    return offlineJudge();
  }
  if (options.model === undefined)
    throw new InputError("--judge-url needs --judge-model: the name of the model to ask.");
  // A mistake in a flag is not the file's.
  openaiJudge(all);
  return all;
}

/** The file's key and headers were given for the file's address, and must not follow a flag to another. */
function withKeysOnlyFor(addresses: string[] | undefined, judge: unknown): object {
  const { apiKey, apiKeyEnv, headers, ...rest } = Object(judge);
  const originOf = (address: unknown): unknown =>
    URL.canParse(String(address)) ? new URL(String(address)).origin : address;
  const own = [rest.baseURL ?? addresses].flat().map(originOf);
  return (addresses ?? []).every((address) => own.includes(originOf(address))) ? Object(judge) : rest;
}

/** Without the flags that were not given, so that they hide nothing in the config file. */
function given(values: Record<string, unknown>): object {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}
