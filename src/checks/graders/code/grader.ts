// Turns the harness's reports into a score.
import { setBounded } from "../../../collections.js";
import { fingerprint } from "../../../digest.js";
import { InputError, messageOf } from "../../../errors.js";
import { tryParseJson } from "../../../json.js";
import { failedVerdict } from "../../../judge/verdicts.js";
import type { CallContext } from "../../../model/types.js";
import type { CheckContext, Finding } from "../../../reward/check-type.js";
import type { Subject } from "../../../reward/subject.js";
import { clip } from "../../../text.js";
import { openBubblewrap } from "./bubblewrap.js";
import { NODE_DRIVER, NODE_REPEATER } from "./harness/index.js";
import { LANGUAGES, type Problem } from "./problem.js";
import { programIn } from "./program.js";
import { DISK_MB, type Sandbox } from "./sandbox.js";

export interface CodeOptions {
  name: string;
  language?: Problem["language"];
  partial: boolean;
  timeoutMs: number;
  memoryMb: number;
  python?: string;
  url?: string;
  apiKeyEnv: string;
}

/** One line from the harness. `passed`, `failed` and `stopped` each end a test; `stopped` also ends the run. */
type Report = Partial<Record<"passed" | "failed" | "stopped" | "invalid" | "broken", string>>;

const PROCESSES = 64;
/** Under `partial`, the tests after so many time-outs or crashes count as failed. */
const MOST_STOPS = 3;
const MOST_REMEMBERED = 20_000;

/** Tries the sandbox on a right and a wrong program. Throws, with the cure, unless it tells them apart. */
export async function openGrader(options: CodeOptions): Promise<Grader> {
  const { name, url, apiKeyEnv, python = "python3" } = options;
  let sandbox: Sandbox | undefined;
  try {
    sandbox = url
      ? (await import("./sandbox-fusion.js")).openSandboxFusion(url, apiKeyEnv)
      : await openBubblewrap(python);
    const trial = new Grader(sandbox, { ...options, partial: true, timeoutMs: 10_000 });
    for (const language of options.language ? [options.language] : LANGUAGES) {
      const tests = ["one() == 1", "one() == 2"];
      const program = language === "python" ? "def one(): return 1" : "const one = () => 1";
      const problem = { language, tests, preamble: "", entryPoint: "", prompt: "" };
      const { score, reason } = await trial.run(program, problem, {});
      if (score !== 0.5) throw new Error(`a ${language} program was misjudged. ${reason ?? ""}`);
    }
    return new Grader(sandbox, options);
  } catch (cause) {
    const why = messageOf(cause).trim().replace(/\.$/, "");
    throw new InputError(
      `The sandbox of the check "${name}" does not work: ${why}. ${sandbox?.cure ?? ""}`.trim(),
    );
  }
}

export class Grader {
  private readonly sandbox: Sandbox;
  private readonly options: CodeOptions;
  private readonly keys = new WeakMap<Problem, string>();
  private readonly known = new Map<string, Promise<Finding>>();

  constructor(sandbox: Sandbox, options: CodeOptions) {
    this.sandbox = sandbox;
    this.options = options;
  }

  async grade(subject: Subject, problem: Problem, context: CheckContext): Promise<Finding> {
    const program = programIn(subject.answer, problem);
    if (!program.trim()) return { score: 0, reason: "The answer has no program." };
    const { signal, sample } = context;
    const run = () =>
      this.run(program, problem, this.options.url ? context.callContext(subject) : { signal });
    try {
      return await (sample ? run() : this.once(this.keyOf(program, problem), run));
    } catch (error) {
      return failedVerdict(error, signal) as Finding;
    }
  }

  private keyOf(program: string, problem: Problem): string {
    if (!this.keys.has(problem)) this.keys.set(problem, fingerprint([problem]));
    return `${this.keys.get(problem)}${fingerprint([program])}`;
  }

  /** A run that fails, or whose caller gives up, is forgotten, and whoever waited for it makes their own. */
  private async once(key: string, run: () => Promise<Finding>): Promise<Finding> {
    const earlier = this.known.has(key) && (await this.known.get(key)?.catch(() => undefined));
    if (earlier) return { ...earlier, reused: true };
    const running = run();
    setBounded(this.known, key, running, MOST_REMEMBERED);
    running.catch(() => this.known.delete(key));
    return running;
  }

  async run(program: string, problem: Problem, context: CallContext): Promise<Finding> {
    const { partial } = this.options;
    const total = problem.tests.length;
    const verdicts: Report[] = [];
    for (let runs = 0; runs < (partial ? MOST_STOPS : 1) && verdicts.length < total; runs++) {
      for (const report of await this.reportsFrom(verdicts.length, program, problem, context)) {
        if (verdicts.length === total) break;
        if (report.invalid !== undefined) {
          const reason = `The example's tests cannot be run: ${report.invalid}.`;
          return { status: "failed", failure: "missing-input", code: "missing-input", reason };
        }
        if ((report.passed ?? report.failed ?? report.stopped) === undefined) {
          throw new Error(`The sandbox failed: ${report.broken ?? "its report cannot be read"}.`);
        }
        verdicts.push(report);
        if (report.stopped !== undefined || (report.failed !== undefined && !partial)) break;
      }
    }

    const passed = verdicts.filter((report) => report.passed !== undefined).length;
    if (passed === total) return { score: 1 };
    const at = verdicts.findIndex((report) => report.passed === undefined);
    if (at < 0) throw new Error("The sandbox failed: its report was cut short.");
    const why = verdicts[at]?.failed ?? verdicts[at]?.stopped ?? "";
    const count = partial && total > 1 ? `${passed} of ${total} tests passed. ` : "";
    return {
      score: partial ? passed / total : 0,
      reason: `${count}${nameOf(problem, at, why)} failed: ${why}`,
    };
  }

  private async reportsFrom(first: number, program: string, problem: Problem, context: CallContext) {
    const { timeoutMs, memoryMb, partial } = this.options;
    const { language } = problem;
    const tests = problem.tests.slice(first);
    const onStdin = typeof tests[0] !== "string";
    const wallMs = 60_000 + 30 * timeoutMs;
    const driver = language === "python" ? undefined : onStdin ? NODE_REPEATER : NODE_DRIVER;
    const limits = { timeoutMs, wallMs, memoryMb, diskMb: DISK_MB, processes: PROCESSES };
    const whole = onStdin && problem.preamble ? `${problem.preamble}\n${program}` : program;
    // The supervisor reads the job, and leaves the suite for the tests' process.
    const job = JSON.stringify({ language, onStdin, driver, ...limits, ...this.sandbox.paths });
    const suite = JSON.stringify({ ...problem, tests, program: whole, partial, isWhole: first === 0 });
    const input = `${String(Buffer.byteLength(job)).padStart(10)}${job}${suite}`;
    const printed = await this.sandbox.run(
      input,
      Math.min(wallMs * (tests.length + 2), 2 ** 31 - 1),
      context,
    );
    return printed
      .trim()
      .split("\n")
      .map((line): Report => Object(tryParseJson(line)));
  }
}

/** Names a test, and shows it unless `why` does. */
function nameOf({ tests }: Problem, at: number, why: string): string {
  const test = tests[at] ?? "";
  if (typeof test === "string" && tests.length === 1 && test.trim().includes("\n")) return "The tests";
  const name = `Test ${at + 1} of ${tests.length}`;
  if (typeof test !== "string") return `${name}, on the input ${JSON.stringify(clip(test.input, 100))},`;
  return why.includes(test.trim().slice(0, 100)) ? name : `${name} (${clip(test.trim(), 100)})`;
}
