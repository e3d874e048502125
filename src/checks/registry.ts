// The stock types of check. Anybody's types join them through `use`.
import type { z } from "zod";
import type { commonOptions } from "../reward/check.js";
import type { CheckType } from "../reward/check-type.js";
import { answerCheck } from "./graders/answer/answer.js";
import { codeCheck } from "./graders/code/code.js";
import { formatCheck } from "./graders/format.js";
import { ifevalCheck } from "./graders/ifeval/ifeval.js";
import { jsonCheck } from "./graders/json.js";
import { languageCheck } from "./graders/language/language.js";
import { lengthCheck } from "./graders/length.js";
import { listsCheck } from "./graders/lists.js";
import { markersCheck } from "./graders/markers.js";
import { matchCheck } from "./graders/match.js";
import { regexCheck } from "./graders/regex.js";
import { repetitionCheck } from "./graders/repetition.js";
import { toolCallsCheck } from "./graders/tool-calls/tool-calls.js";
import { checklistCheck } from "./kinds/checklist.js";
import { httpCheck } from "./kinds/http.js";
import { questionCheck } from "./kinds/question.js";
import { rankingCheck } from "./kinds/ranking.js";
import { rewardModelCheck } from "./kinds/reward-model/reward-model.js";

export const STOCK_TYPES = [
  answerCheck,
  matchCheck,
  codeCheck,
  toolCallsCheck,
  jsonCheck,
  ifevalCheck,
  regexCheck,
  formatCheck,
  languageCheck,
  lengthCheck,
  repetitionCheck,
  markersCheck,
  listsCheck,
  questionCheck,
  checklistCheck,
  rankingCheck,
  httpCheck,
  rewardModelCheck,
] as const;

/** What `defineCheck` gives, whatever its options. */
export type AnyCheckType = Pick<CheckType, "type" | "options">;

/** A check of this type as a reward writes it. */
export type CheckOf<Type> = Type extends { type: infer Name; options?: infer Shape extends z.ZodRawShape }
  ? z.input<z.ZodObject<Omit<typeof commonOptions, keyof Shape> & Shape>> & { type: Name }
  : never;

export type StockCheck = CheckOf<(typeof STOCK_TYPES)[number]>;
