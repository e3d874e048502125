import pLimit from "p-limit";
import { z } from "zod";
import { fingerprint, fingerprintTexts } from "../../digest.js";
import type { Json } from "../../json.js";
import { abortable, onAbort } from "../../model/abort.js";
import { type commonOptions, scaleOrAny } from "../../reward/check.js";
import { type CheckScore, defineCheck } from "../../reward/check-type.js";
import { onErrorSchema } from "../../reward/options.js";
import { CheckFailure, ThrownAtOnce } from "../../reward/outcomes.js";
import type { Subject } from "../../reward/subject.js";
import type { RolloutInfo } from "../../rollout/rollout.js";
import { callable } from "../../validate.js";

type Score<Info> = (
  subject: Omit<Subject, "info"> & { info: Info },
  context: { signal: AbortSignal },
) => CheckScore | Promise<CheckScore>;

const options = {
  score: callable<Score<RolloutInfo>>(),
  scale: scaleOrAny.optional(),
  concurrency: z.int().positive().default(16),
  /** Counted from the start of one call. Its signal is then aborted, and its place goes to the next. */
  timeoutMs: z
    .number()
    .positive()
    .max(2 ** 31 - 1)
    .default(60_000),
  onError: onErrorSchema.optional(),
  /** All that can change its score besides its source, such as what it closes over. */
  settings: z.json().optional(),
};

/** A check that is a function of your own. `Info` is the type of your examples' columns. */
export type FunctionCheck<Info = RolloutInfo> = z.input<
  z.ZodObject<Omit<typeof commonOptions, "scale"> & Omit<typeof options, "score">>
> & { type?: undefined; score: Score<Info> };

/** A function that takes its subject for the row would read `undefined`, and might score every rollout alike. */
const NOT_THE_ROW: object = Object.defineProperties(
  {},
  Object.fromEntries(
    ["completion", "response", "output", "text", "prompt", "reference"].map((name) => {
      const get = (): never => {
        throw new TypeError(
          `It read "${name}", which a subject does not have. The response is in "answer", the row's columns are in "info", and the row is "rollout".`,
        );
      };
      return [name, { get }];
    }),
  ),
);

export const functionCheck = defineCheck({
  type: "function",
  options,
  onScale: true,
  setup: (given) => ({ ...given, limit: pLimit(given.concurrency) }),
  describe: ({ score, settings, scale, onError = "unscored" }) => ({
    code: fingerprint([String(score)]),
    settings: fingerprintTexts(settings) as Json,
    onError,
    scale: scale as Json,
  }),
  async score(subject, { score, timeoutMs, limit }, { signal }) {
    const given = await limit(() =>
      withDeadline(timeoutMs, signal, (context) =>
        score(Object.assign(Object.create(NOT_THE_ROW), subject), context),
      ),
    );
    if (typeof given !== "object" || given === null) return given;
    // A function gives a score. What multiplies the reward follows from that.
    const { multiplier, ...finding } = given;
    return finding as CheckScore;
  },
});

/** Most functions return at once and never look at the signal, so it and the timer are made only when needed. */
async function withDeadline(
  timeoutMs: number,
  outer: AbortSignal,
  work: (context: { signal: AbortSignal }) => CheckScore | Promise<CheckScore>,
): Promise<CheckScore> {
  outer.throwIfAborted();
  let controller: AbortController | undefined;
  const own = (): AbortController => {
    controller ??= new AbortController();
    return controller;
  };
  let given: CheckScore | Promise<CheckScore>;
  try {
    given = work({
      get signal() {
        return own().signal;
      },
    });
  } catch (cause) {
    throw new ThrownAtOnce("The function threw.", { cause });
  }
  if (typeof (given as Partial<Promise<unknown>> | undefined)?.then !== "function") return given;
  const late = `It gave no score within ${timeoutMs} ms. Raise its timeoutMs if it is only slow.`;
  const timer = setTimeout(() => own().abort(new CheckFailure("timeout", late)), timeoutMs);
  const stopWatching = onAbort(outer, () => own().abort(outer.reason));
  try {
    return await abortable(Promise.resolve(given), own().signal);
  } finally {
    clearTimeout(timer);
    stopWatching();
  }
}
