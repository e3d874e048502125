import { z } from "zod";
import { type Budget, budgetSchema, type Prices, pricesSchema, type Spend } from "../model/budget.js";
import { type OpenaiModelOptions, openaiModelOptionsSchema } from "../model/index.js";
import { type GlitchThresholds, thresholdsSchema } from "./thresholds.js";

export interface GlitchProgress {
  /** Of the tokens that this run has to probe or verify. */
  done: number;
  total: number;
  glitches: number;
  spend: Spend;
}

/** The model client's options, and the scan's own. */
export interface GlitchScanOptions extends OpenaiModelOptions {
  /** The scan's folder. A scan that is already there is resumed. */
  out: string;
  /** A tokenizer.json, a Hub name, a tiktoken encoding or a tiktoken ranks file. */
  tokenizer?: string;
  /** In place of `tokenizer`: token texts, or a JSON file of them. Ids are positions. */
  tokens?: string | readonly string[];
  /** `chat` (the default) for instruct models, `copy` for base models. */
  method?: "chat" | "copy";
  /** Scan only these ids, and any sample. */
  ids?: readonly number[];
  /** Scan only this many random ids, and any `ids`. A larger sample with the same seed holds the smaller. */
  sample?: number;
  seed?: number;
  /** Those left out keep the folder's last values, or the defaults. */
  thresholds?: Partial<GlitchThresholds>;
  /** Chat: the request to repeat the message. */
  systemPrompt?: string;
  /** Chat: the temperature of the verifying replies. Default 1. */
  temperature?: number;
  /** Copy: the id that starts every prompt, or `none`. By default the vocabulary's usual one, if any. */
  bos?: number | "none";
  concurrency?: number;
  /** For this run. */
  budget?: Budget;
  prices?: Prices;
  signal?: AbortSignal;
  onProgress?: (progress: GlitchProgress) => void;
}

const name = z.string().min(1);

export const scanOptionsSchema = openaiModelOptionsSchema
  .extend({
    apiKeyEnv: name.default("ROLLGRADE_GLITCH_API_KEY"),
    out: name,
    tokenizer: name.optional(),
    tokens: z
      .union([name, z.array(z.string()).min(1)], "expected token texts, or a JSON file of them")
      .optional(),
    method: z.enum(["chat", "copy"]).default("chat"),
    ids: z.array(z.int().min(0)).min(1).optional(),
    sample: z.int().min(1).optional(),
    seed: z.int().default(0),
    thresholds: thresholdsSchema.partial().optional(),
    systemPrompt: name.default("Repeat the user's message exactly, and write nothing else."),
    temperature: z.number().min(0).default(1),
    bos: z.union([z.int().min(0), z.literal("none")], 'expected a token id or "none"').optional(),
    concurrency: z.int().min(1).default(32),
    budget: budgetSchema.default({}),
    prices: pricesSchema.optional(),
    signal: z.instanceof(AbortSignal).optional(),
    onProgress: z
      .custom<(progress: GlitchProgress) => void>((value) => typeof value === "function")
      .optional(),
  })
  .refine(({ tokenizer, tokens }) => (tokenizer === undefined) !== (tokens === undefined), {
    path: ["tokenizer"],
    message: "give either a tokenizer or a list of tokens",
  })
  .refine(({ budget, prices }) => budget.cost === undefined || prices, {
    path: ["prices"],
    message: "a budget of cost needs prices",
  });

export type ScanSettings = z.output<typeof scanOptionsSchema>;
