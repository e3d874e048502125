import { z } from "zod";
import { jsonDigest } from "../../digest.js";
import { InputError } from "../../errors.js";
import { isRecord, parseJson } from "../../json.js";
import { figureOf, type PassResult } from "../../reward/results.js";
import type { Rubric } from "../../reward/rubric.js";
import { readChatTemplate, withoutLeadingTokens, withoutTrailingTokens } from "../../rollout/templates.js";
import { validate } from "../../validate.js";
import type { ScoreJob } from "../route.js";
import { type Entry, type Route, readEntry } from "../route.js";
import type { ServedResult } from "../wire.js";
import { lacksEndToken } from "./cut-off.js";
import { responseInQuery } from "./split-query.js";

const openrlhfSchema = z
  .looseObject({
    query: z.array(z.string()).describe("Each prompt and response, decoded with special tokens."),
    prompts: z.array(z.string()),
    labels: z.array(z.unknown()).nullish(),
  })
  .superRefine((body, context) => {
    for (const name of ["prompts", "labels"] as const) {
      if (body[name] && body[name].length !== body.query.length) {
        context.addIssue({ code: "custom", path: [name], message: "must be as long as query" });
      }
    }
  });

const numbers = z.union([z.number(), z.array(z.number())]);

export const openrlhfRoute: Route = {
  path: "/v1/openrlhf",
  summary: "OpenRLHF's remote reward model",
  requestSchema: openrlhfSchema,
  replySchema: z.object({ rewards: numbers, scores: numbers, extra_logs: z.record(z.string(), numbers) }),
  read(body, rubric, admit) {
    const { query, prompts, labels } = validate(openrlhfSchema, body, "");
    admit(query.length);
    const entryAt = (prompt: string, at: number): Entry => {
      const response = responseInQuery(query[at] as string, prompt);
      if (response === undefined) {
        const fault = `does not hold the end of prompts[${at}], so its response cannot be found`;
        throw new InputError(`query[${at}]: ${fault}`, { field: `query[${at}]` });
      }
      const cutOff = lacksEndToken(rubric, prompt, response);
      return trainerEntry(rubric, { prompt, response, label: labels?.[at], cutOff }, `labels[${at}]`);
    };
    function* entries(): Iterable<Entry> {
      for (const [at, prompt] of prompts.entries()) yield entryAt(prompt, at);
    }
    return trainerJob(entries());
  },
  write({ results }) {
    // OpenRLHF wraps the value as one sample without indexing it, so one rollout gets plain numbers.
    const column = (pick: (result: ServedResult) => number | null): unknown =>
      results.length === 1 ? results.map(pick)[0] : results.map(pick);
    const rewards = column((result) => result.reward);
    const passes = Object.keys(results[0]?.passes ?? {});
    const logs = {
      rollgrade_unscored: column((result) => Number(result.status === "unscored")),
      rollgrade_unfinished: column((result) => Number(result.unfinished !== undefined)),
      rollgrade_incomplete: column((result) => Number(result.incomplete ?? false)),
      ...Object.fromEntries(
        passes.map((name) => [
          `rollgrade_${name}`,
          column(({ passes }) => logged(passes[name] as PassResult)),
        ]),
      ),
    };
    return { rewards, scores: rewards, extra_logs: logs };
  },
};

/** Every row needs a number for every pass, and a failure must not look healthy. */
const logged = (pass: PassResult): number => figureOf(pass) ?? Number(pass.status === "skipped");

const slimeSchema = z.looseObject({
  prompt: z.union([z.string(), z.array(z.unknown())], "expected a string or an array of messages"),
  response: z.string(),
  label: z.unknown().optional(),
});

export const slimeRoute: Route = {
  path: "/v1/slime",
  summary: "slime's remote_rm; the reply is the reward itself",
  requestSchema: slimeSchema,
  replySchema: z.number(),
  read(body, rubric, admit) {
    const { prompt, response, label } = validate(slimeSchema, body, "");
    admit(1);
    return trainerJob([trainerEntry(rubric, { prompt, response, label }, "label")]);
  },
  write: ({ rewards }) => rewards[0],
};

interface Sample {
  prompt: unknown;
  response: string;
  label: unknown;
  cutOff?: boolean;
}

/** Makes a rollout of what a trainer sends. The label, which comes from the dataset, carries all the rest. */
function trainerEntry(rubric: Rubric, sample: Sample, labelPath: string): Entry {
  const { exampleId, groupId, groupSize, memberIndex, prompt, info, ...rest } = readLabel(sample.label);
  const text = typeof sample.prompt === "string" ? sample.prompt : undefined;
  const template = text === undefined ? undefined : readChatTemplate(text, true);
  // The label's fields are all the rollout's info, and are also read as the columns of any row are.
  const { completion, error, system, step, ...columns } = rest;
  const rollout = {
    ...columns,
    exampleId: exampleId ?? groupId ?? jsonDigest(sample.prompt).slice(0, 12),
    prompt:
      prompt ??
      template?.messages ??
      (text === undefined ? sample.prompt : [{ role: "user", content: withoutLeadingTokens(text).trim() }]),
    completion: withoutTrailingTokens(sample.response),
    ...(sample.cutOff && { finishReason: "length" }),
    responsePrefix: template?.responsePrefix ?? text?.slice(-64) ?? rest.responsePrefix,
    readWarnings: prompt == null && template?.warning ? [template.warning] : undefined,
    info: { ...rest, ...(isRecord(info) ? info : {}) },
    groupId,
    groupSize,
    memberIndex,
  };
  return readEntry(rubric, rollout, labelPath);
}

/** These trainers cannot take null, and what shares a request with a rollout need not be its whole group. */
function trainerJob(entries: Iterable<Entry>): ScoreJob {
  return { entries, groupRules: false, requireNumbers: true };
}

function readLabel(label: unknown): Record<string, unknown> {
  const parsed = typeof label === "string" ? objectIn(label) : label;
  // verl's Search-R1 data has its answers as { target }.
  if (isRecord(parsed)) return "target" in parsed ? { reference: parsed.target, ...parsed } : parsed;
  return label == null || label === ""
    ? {}
    : { reference: typeof label === "boolean" ? String(label) : label };
}

function objectIn(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    // Plain text is the usual label.
    return undefined;
  }
}
