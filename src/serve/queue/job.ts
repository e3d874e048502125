import { InputError, messageOf, RollgradeError } from "../../errors.js";
import type { Judge } from "../../judge/types.js";
import { ModelError, type ModelErrorKind } from "../../model/errors.js";
import type { RolloutScore } from "../../reward/results.js";
import type { Rollout } from "../../reward/rollout.js";
import type { Rubric } from "../../reward/types.js";
import { digest } from "../digest.js";

export const JOB_FORMAT_VERSION = 1;
export const JOBS = "jobs";

/** A digest of each setting that can change a reward. */
export type Settings = Record<string, string>;

export interface JobData {
  formatVersion: number;
  /** The list that the sender reads replies from. */
  replyTo: string;
  settings: Settings;
  /** Whether the rollouts are a whole group, or one rollout whose siblings are unknown. */
  whole: boolean;
  rollouts: readonly Rollout[];
  sample?: number;
}

export interface Fault {
  message: string;
  kind?: ModelErrorKind;
  field?: string;
}

export type JobReply = { id: string } & ({ scores: RolloutScore[]; judge: string } | { fault: Fault });

const WORKERS_JUDGE = "the workers' judge";

/** Stands in for the judge in a rubric that is given to `queue.rubric`, so that only workers need name one. */
export function workersJudge(): Judge {
  return {
    id: WORKERS_JUDGE,
    async ask() {
      throw new ModelError("setup", "workersJudge() only works in a rubric that is given to queue.rubric().");
    },
  };
}

export function settingsOf(rubric: Rubric): Settings {
  const entries = Object.entries(rubric.describe()).filter(([, value]) => value !== WORKERS_JUDGE);
  return Object.fromEntries(entries.map(([name, value]) => [name, digest(value).slice(0, 8)]));
}

/** The names of the settings that differ. One side may leave the judge open. */
export function differences(ours: Settings, theirs: Settings): string[] {
  const names = new Set([...Object.keys(ours), ...Object.keys(theirs)]);
  if (!(ours.judge && theirs.judge)) names.delete("judge");
  return [...names].filter((name) => ours[name] !== theirs[name]);
}

export function toFault(error: unknown): Fault {
  const message = messageOf(error);
  if (error instanceof ModelError) return { message, kind: error.kind };
  return error instanceof InputError ? { message, field: error.field ?? "rollouts" } : { message };
}

export function fromFault({ message, kind, field }: Fault): Error {
  if (kind) return new ModelError(kind, message);
  return field ? new InputError(message, { field }) : new RollgradeError(message);
}
