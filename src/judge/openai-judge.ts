import { type OpenaiModelOptions, openaiModel } from "../model/index.js";
import { judgeOptionsShape, type ModelJudgeOptions } from "./judge-options.js";
import { modelJudge } from "./model-judge.js";
import type { Judge } from "./types.js";

export type OpenaiJudgeOptions = OpenaiModelOptions & ModelJudgeOptions;

/** A judge on any OpenAI-compatible server: `modelJudge` over `openaiModel`, with the options of both. */
export function openaiJudge(options: OpenaiJudgeOptions): Judge {
  const [judge, model] = splitJudgeOptions(options);
  return modelJudge(openaiModel(model), judge);
}

function splitJudgeOptions(options: OpenaiJudgeOptions): [ModelJudgeOptions, OpenaiModelOptions] {
  const entries = Object.entries(options ?? {});
  const pick = (forJudge: boolean): unknown =>
    Object.fromEntries(entries.filter(([key]) => Object.hasOwn(judgeOptionsShape, key) === forJudge));
  return [pick(true) as ModelJudgeOptions, pick(false) as OpenaiModelOptions];
}
