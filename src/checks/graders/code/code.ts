import { z } from "zod";
import { InputError } from "../../../errors.js";
import { defineCheck } from "../../../reward/check-type.js";
import { addressOption } from "../../kinds/endpoint.js";
import { findOnPath } from "./find-on-path.js";
import type { CodeOptions, Grader } from "./grader.js";
import { LANGUAGES, type Problem, problemOf } from "./problem.js";

const options = {
  language: z.enum(LANGUAGES).optional().describe("By default, the example's `language`."),
  from: z
    .string()
    .min(1)
    .optional()
    .describe("The column with the tests. By default `tests`, `test` or `test_list`."),
  partial: z.boolean().default(false).describe("Gives the share of the tests that pass."),
  timeoutMs: z
    .number()
    .int()
    .positive()
    .max(600_000)
    .default(5000)
    .describe("For each test. CPU time and sleep count, but not waiting for a core."),
  memoryMb: z.number().int().min(256).default(1024).describe("Memory for the program."),
  python: z
    .string()
    .min(1)
    .optional()
    .describe("The Python to use under bubblewrap, with its packages. By default `python3`."),
  url: addressOption("http://localhost:8080")
    .optional()
    .describe("A SandboxFusion service, to use in place of bubblewrap."),
  apiKeyEnv: z
    .string()
    .min(1)
    .default("ROLLGRADE_CHECK_API_KEY")
    .describe("The variable that holds the service's bearer token."),
};

export interface Settings extends z.output<z.ZodObject<typeof options>> {
  name: string;
  grader(): Promise<Grader>;
}

export const codeCheck = defineCheck({
  type: "code",
  description: "Runs the answer's program against the example's tests, in a sandbox.",
  options,
  setup(given): Settings {
    if (given.url === undefined) requireSandbox(given);
    let grader: Promise<Grader> | undefined;
    const load = async (): Promise<Grader> => {
      try {
        return await (await import("./grader.js")).openGrader(given);
      } catch (error) {
        // A service that was down may be up the next time.
        grader = undefined;
        throw error;
      }
    };
    return { ...given, grader: () => (grader ??= load()) };
  },
  load: (settings) => settings.grader(),
  prepare(example, settings) {
    const problem = problemOf(example, settings);
    return "status" in problem ? problem : { problem, settings };
  },
  async score(subject, { problem, settings }: { problem: Problem; settings: Settings }, context) {
    return (await settings.grader()).grade(subject, problem, context);
  },
  display: {
    cure: "Read the reasons of a few rollouts. The tests may need a preamble or an entry_point column, or a package.",
  },
  describe: ({ language, from, partial, timeoutMs, memoryMb, python, url }) => ({
    type: "code",
    language,
    from,
    partial,
    timeoutMs,
    memoryMb,
    python,
    // Not the address, so that a run can resume after the service has moved.
    service: url !== undefined || undefined,
  }),
});

function requireSandbox({ name, python = "python3" }: CodeOptions): void {
  if (process.platform !== "linux" || !findOnPath("bwrap")) {
    throw new InputError(
      `The check "${name}" runs code only in a sandbox, and there is none. On Linux, install bubblewrap (apt-get install bubblewrap). Or give the address of a SandboxFusion service as the check's url.`,
    );
  }
  if (!findOnPath(python)) {
    throw new InputError(
      `The check "${name}" needs Python 3.8 or later, and ${python} was not found. Install it, or give its path as the check's python.`,
    );
  }
}
