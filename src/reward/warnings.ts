// Tells a batch that is probably misconfigured from an ordinary one.
import type { Warning } from "../errors.js";
import { responseOf } from "../rollout/rollout.js";
import { WEIGHTED } from "./formula.js";
import { isFailedGeneration, type PassResult, type RolloutScore, type StepDisplay } from "./results.js";
import type { Subject } from "./subject.js";

const KEEP_TOKENS = "decode with skip_special_tokens=False (for llama.cpp, list them in preserved_tokens)";

/** A policy may write any of these now and then. They are reported once a fair share of a batch has one. */
const SYMPTOMS: (Warning & { pattern: RegExp })[] = [
  {
    code: "stray-reasoning-closer",
    pattern: /<\/(?:\w{1,10}:)?think(?:ing)?>|\[\/THINK\]|<channel\|>|<\|END_THINKING\|>|◁\/think▷/,
    message:
      'Responses close their reasoning without opening it, so it is scored as the answer. The chat template probably supplies the opener: send the templated prompt or responsePrefix, or set the reasoning option to "deepseek-r1" or { open, close, startsInside: true }.',
  },
  {
    code: "tool-tags",
    pattern:
      /<\/?tool_(?:call|response)>|\[TOOL_CALLS\]|<\|python_tag\|>|<\|call\|>|<[|｜]tool[_▁]calls?[\w▁]{0,20}[|｜]?>/,
    message:
      'Responses hold tool calls as plain text, which counts as markers. Set the toolFormat option to "hermes" (for <tool_call>) or "harmony", or send messages with tool_calls.',
  },
  {
    code: "template-tokens",
    // Not the end tokens that a server leaves on a text.
    pattern:
      /(?:<[|｜][\w▁]{2,40}[|｜]>|<(?:start|end)_of_turn>|\[\/?INST\])(?!\s{0,8}(?:$|<[|｜/e]))|^\s{0,8}<[|｜]\w/,
    message:
      "Responses hold a chat template's tokens, which are scored as text. Check that generation stops at the end of the turn. If the tokens mark reasoning, set the reasoning option to { open, close }.",
  },
  {
    code: "stripped-tokens",
    pattern: /^thought\n/,
    message: `Responses look like reasoning whose special tokens were stripped, so it cannot be told from the answer. To keep them, ${KEEP_TOKENS}.`,
  },
];

const ONLY_REASONING = {
  code: "only-reasoning",
  message: `Responses end inside their reasoning, so their answers are empty. If the model did answer, its closer was stripped or it does not think: ${KEEP_TOKENS}, or change the reasoning option.`,
};
const SYMPTOM_CODES = new Set([...SYMPTOMS, ONLY_REASONING].map(({ code }) => code));
const SYMPTOM_SHARE = 0.2;

export function symptomsOf({ rollout, answer, turns, toolCalls, cutOff }: Subject): Warning[] {
  if (answer === "" && toolCalls.length === 0 && !cutOff && responseOf(rollout).trim())
    return [ONLY_REASONING];
  const texts = turns.filter(({ role, text }) => role === "assistant" && /[<[◁]|^thought/.test(text));
  if (texts.length === 0) return [];
  // One cause is enough: a tool call's tags come with the template's tokens.
  const found = SYMPTOMS.find(({ pattern }) => texts.some(({ text }) => pattern.test(text)));
  return found ? [{ code: found.code, message: found.message }] : [];
}

interface PassRecord {
  display?: StepDisplay;
  done: number;
  failed: number;
  firstFailure?: string;
  /** The failures that counted as the response's own. */
  charged: number;
  /** Its first skip, of those that may be a mistake. */
  skip?: PassResult;
  /** How often it gave its worst score. */
  worst: number;
  /** It gives scores, of which many may rightly be 0. */
  isCheck: boolean;
  isPenalty: boolean;
  /** The commonest text that it found in a rollout that it zeroed, by majority vote. */
  excerpt?: string;
  lead: number;
}

const MOST_WARNINGS = 20;
const LEAST_ROLLOUTS = 4;
/** A check that is meant for some examples may miss all of a small batch. */
const LEAST_FOR_WHEN = 64;

export class WarningCounts {
  readonly #displays: Readonly<Record<string, StepDisplay>>;
  readonly #given = new Map<string, Warning & { count: number }>();
  readonly #passes = new Map<string, PassRecord>();
  #rollouts = 0;

  constructor(displays: Readonly<Record<string, StepDisplay>>) {
    this.#displays = displays;
  }

  add(result: RolloutScore): void {
    if (isFailedGeneration(result)) return;
    this.#rollouts++;
    for (const warning of result.rewardWarnings ?? []) this.warn(warning);
    for (const name in result.passes) this.#addPass(name, result.passes[name] as PassResult, result.expect);
  }

  warn({ code, message }: Warning): void {
    const known = this.#given.get(message);
    if (known) known.count++;
    else if (this.#given.size < MOST_WARNINGS) this.#given.set(message, { code, message, count: 1 });
  }

  warnings(): Warning[] {
    const given = [...this.#given.values()]
      .filter(({ code, count }) => !SYMPTOM_CODES.has(code) || count >= SYMPTOM_SHARE * this.#rollouts)
      .map(({ code, message }) => ({ code, message }));
    return [...given, ...[...this.#passes].flatMap(([name, record]) => this.#warningOf(name, record) ?? [])];
  }

  #addPass(name: string, pass: PassResult, expect: RolloutScore["expect"]): void {
    let record = this.#passes.get(name);
    if (!record) {
      const display = pass.display ?? this.#displays[name];
      record = {
        display,
        done: 0,
        failed: 0,
        charged: 0,
        worst: 0,
        isCheck: false,
        isPenalty: false,
        lead: 0,
      };
      this.#passes.set(name, record);
    }
    const { status, code, failure, reason, multiplier, score, weight = 1, excerpt } = pass;
    if (status === "skipped") {
      if (expect !== "refuse" && code !== "not-needed" && code !== "needs-group") record.skip ??= pass;
      return;
    }
    // These two have their own ways of being told.
    if (failure === "missing-input" || failure === "pending") record.done++;
    else if (failure === undefined && status === "done") record.done++;
    else {
      record.failed++;
      record.firstFailure ??= reason;
      if (code === "own-fault") record.charged++;
    }
    if (status !== "done" || (score ?? multiplier) !== Number(weight < 0)) return;
    record.worst++;
    record.isCheck = score !== undefined;
    record.isPenalty = weight < 0;
    if (record.lead === 0) record.excerpt = excerpt;
    record.lead += excerpt === record.excerpt ? 1 : -1;
  }

  #warningOf(name: string, record: PassRecord): Warning | undefined {
    const { display, done, failed, skip, worst, isCheck, isPenalty, excerpt, lead } = record;
    const rollouts = this.#rollouts;
    if (name === WEIGHTED) return undefined;
    if (done === 0 && failed > 0) {
      const message = `The pass "${name}" failed on every rollout that it was given. The first time: ${record.firstFailure}`;
      return { code: "always-fails", message };
    }
    if (record.charged >= LEAST_ROLLOUTS && record.charged > SYMPTOM_SHARE * rollouts) {
      const message = `The pass "${name}" keeps failing on many responses, and counts at its worst for them. If the fault is its own, mend it, or set its onError to "unscored". The first time: ${record.firstFailure}`;
      return { code: "often-fails", message };
    }
    if (
      done === 0 &&
      skip &&
      !display?.optional &&
      (skip.code !== "not-chosen" || rollouts >= LEAST_FOR_WHEN)
    ) {
      const message = `The pass "${name}" is set up but ran on no rollout: ${skip.reason}. Give the rollouts what it needs, or leave it out with the drop option.`;
      return { code: "pass-never-runs", message };
    }
    // More than half by a margin, which a small batch does not pass by chance.
    const isMost = isCheck
      ? worst >= done && worst >= LEAST_ROLLOUTS
      : worst > (rollouts + Math.sqrt(rollouts)) / 2;
    if (rollouts < LEAST_ROLLOUTS || !isMost) return undefined;
    const found = excerpt && lead > worst / 4 ? `, mostly for ${JSON.stringify(excerpt)}` : "";
    const cure = display?.cure ?? "Read a few of them, and check its settings.";
    return {
      code: "mostly-zero",
      message: `Most rollouts get ${isPenalty ? "the whole penalty" : 0} from the pass "${name}"${found}, so they teach little. ${cure}`,
    };
  }
}
