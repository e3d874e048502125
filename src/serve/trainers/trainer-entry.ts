import { isRecord } from "../../data/files/source-row.js";
import type { Rubric } from "../../reward/types.js";
import { digest } from "../digest.js";
import { type Entry, readEntry } from "../read-entry.js";
import type { ScoreJob } from "../score-entries.js";
import { readChatTemplate, withoutTrailingTokens } from "./chat-template.js";

export interface Sample {
  prompt: unknown;
  response: string;
  label: unknown;
}

/** Makes a rollout of what a trainer sends. The label, which comes from the dataset, carries all the rest. */
export function trainerEntry(rubric: Rubric, sample: Sample, labelPath: string): Entry {
  const { exampleId, groupId, groupSize, memberIndex, prompt, info, ...rest } = readLabel(sample.label);
  const templated = typeof sample.prompt === "string" ? sample.prompt : undefined;
  // A template that opens the reasoning itself leaves the response with a closer alone, which is a marker.
  const opener = rubric.rules === "standard" && templated?.trimEnd().endsWith("<think>") ? "<think>" : "";
  const messages = prompt ?? (templated === undefined ? sample.prompt : readChatTemplate(templated));
  const response = withoutTrailingTokens(sample.response);
  const rollout = {
    exampleId: exampleId ?? groupId ?? digest(sample.prompt).slice(0, 12),
    prompt: messages,
    completion: response.trimStart().startsWith(opener) ? response : opener + response,
    info: { ...rest, ...(isRecord(info) ? info : {}) },
    groupId,
    groupSize,
    memberIndex,
  };
  return readEntry(rubric, rollout, labelPath);
}

/** These trainers cannot take null, and what shares a request with a rollout need not be its whole group. */
export function trainerJob(entries: Entry[]): ScoreJob {
  return { entries, groupRules: false, requireNumbers: true };
}

function readLabel(label: unknown): Record<string, unknown> {
  if (isRecord(label)) return label;
  if (typeof label === "number") return { reference: label };
  if (typeof label !== "string" || label === "") return {};
  try {
    const parsed: unknown = JSON.parse(label);
    if (isRecord(parsed)) return parsed;
  } catch {
    // Plain text is the usual label.
  }
  return { reference: label };
}
