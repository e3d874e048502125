import { z } from "zod";
import { rolloutSchema } from "../../reward/rollout.js";
import { validate } from "../../validate.js";
import type { Route } from "../route.js";
import { trainerEntry, trainerJob } from "./trainer-entry.js";

const requestSchema = z.looseObject({
  prompt: rolloutSchema.shape.prompt,
  response: z.string(),
  label: z.unknown().optional(),
});

export const slimeRoute: Route = {
  path: "/v1/slime",
  summary: "slime's remote_rm; the reply is the reward itself",
  requestSchema,
  replySchema: z.number(),
  read(body, rubric, admit) {
    const { prompt, response, label } = validate(requestSchema, body, "");
    admit(1);
    return trainerJob([trainerEntry(rubric, { prompt, response, label }, "label")]);
  },
  write: ({ rewards }) => rewards[0],
};
