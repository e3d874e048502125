// Runs the harness on a SandboxFusion service, through its `POST /run_code`.
import { z } from "zod";
import { tryParseJson } from "../../../json.js";
import { AttemptError } from "../../../model/errors.js";
import { Endpoint } from "../../../model/openai/endpoint.js";
import { type Exchange, jsonOfReply } from "../../../model/openai/http-reply.js";
import { openaiModelOptionsSchema } from "../../../model/openai/options.js";
import { Retrier } from "../../../model/resilience/retrier.js";
import { HARNESS } from "./harness/index.js";
import type { Sandbox } from "./sandbox.js";

const LONGEST_RUN_MS = 900_000;
const CURE = "Check that the check's url is that of a SandboxFusion service that is running.";

const replySchema = z.object({
  status: z.string(),
  run_result: z
    .object({ status: z.string(), stdout: z.string().nullish(), stderr: z.string().nullish() })
    .nullish(),
});

export function openSandboxFusion(url: string, apiKeyEnv: string): Sandbox {
  const base = new URL(url);
  base.pathname = base.pathname.replace(/\/run_code\/?$/, "");
  const settings = openaiModelOptionsSchema.parse({
    baseURL: base.href,
    model: "SandboxFusion",
    apiKeyEnv,
    maxRetries: 3,
    timeoutMs: LONGEST_RUN_MS + 60_000,
  });
  const retrier = new Retrier([new Endpoint(base.href, settings)], settings);
  return {
    paths: { node: "node", packages: [], disks: [] },
    cure: CURE,
    run(stdin, wallMs, context) {
      const body = {
        code: HARNESS,
        language: "python",
        stdin,
        run_timeout: Math.min(wallMs, LONGEST_RUN_MS) / 1000,
      };
      const send = (at: Endpoint) => at.send("run_code", body, context.signal, reportIn) as Promise<string>;
      return retrier.run({ expectedTokens: 0, send }, context);
    },
  };
}

function reportIn(exchange: Exchange): string {
  const { status, text } = exchange.reply;
  if (status === 404 || status === 405) throw new AttemptError("setup", `HTTP ${status}`);
  if (status >= 300) jsonOfReply(exchange);
  const reply = replySchema.safeParse(tryParseJson(text)).data;
  if (!reply) throw new AttemptError("bad-reply", "its reply is not that of /run_code");
  const { status: ending = reply.status, stdout, stderr } = reply.run_result ?? {};
  if (reply.status === "Success" && stdout?.endsWith("\n")) return stdout;
  // The service's own `message` may quote the whole request.
  const why = `the run gave no report (${ending}). ${stderr?.trim().split("\n").at(-1)?.slice(0, 300) ?? ""}`;
  throw new AttemptError(ending === "TimeLimitExceeded" ? "rejected" : "server", why.trim(), {
    isCrash: true,
  });
}
