import { z } from "zod";
import { InputError } from "../../errors.js";
import { validate } from "../../validate.js";
import type { Route } from "../route.js";
import type { ServedResult } from "../wire.js";
import { responseInQuery } from "./split-query.js";
import { trainerEntry, trainerJob } from "./trainer-entry.js";

const requestSchema = z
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
  requestSchema,
  replySchema: z.object({ rewards: numbers, scores: numbers, extra_logs: z.record(z.string(), numbers) }),
  read(body, rubric, admit) {
    const { query, prompts, labels } = validate(requestSchema, body, "");
    admit(query.length);
    const entries = prompts.map((prompt, at) => {
      const response = responseInQuery(query[at] as string, prompt);
      if (response === undefined) {
        const fault = `does not hold the end of prompts[${at}], so its response cannot be found`;
        throw new InputError(`query[${at}]: ${fault}`, { field: `query[${at}]` });
      }
      return trainerEntry(rubric, { prompt, response, label: labels?.[at] }, `labels[${at}]`);
    });
    return trainerJob(entries);
  },
  write({ results }) {
    // OpenRLHF wraps the value as one sample without indexing it, so one rollout gets plain numbers.
    const column = (pick: (result: ServedResult) => number | null): unknown =>
      results.length === 1 ? results.map(pick)[0] : results.map(pick);
    const rewards = column((result) => result.reward);
    const passes = Object.keys(results[0]?.passes ?? {});
    const logs = {
      rollgrade_unscored: column((result) => Number(result.status === "unscored")),
      rollgrade_incomplete: column((result) => Number(result.incomplete ?? false)),
      ...Object.fromEntries(
        passes.map((name) => [`rollgrade_${name}`, column((result) => result.passes[name]?.multiplier ?? 1)]),
      ),
    };
    return { rewards, scores: rewards, extra_logs: logs };
  },
};
