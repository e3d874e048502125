import type { z } from "zod";
import type { Rubric } from "../reward/types.js";
import type { ScoreJob } from "./score-entries.js";
import type { ScoreReply } from "./wire.js";

/** One wire format in which rollouts can be sent. */
export interface Route {
  path: string;
  summary: string;
  requestSchema: z.ZodType;
  replySchema: z.ZodType;
  /** `admit` is told the number of rollouts before any of them is looked at, and throws beyond a limit. */
  read(body: unknown, rubric: Rubric, admit: (rollouts: number) => void): ScoreJob;
  write(reply: ScoreReply): unknown;
}
