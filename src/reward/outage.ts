// Lets a long job sit out the restart of a server, and tells that from a request which always fails.
import { randomInt } from "node:crypto";
import { z } from "zod";
import { abortable, sleep } from "../model/abort.js";
import { addSpend, emptySpend, type Spend } from "../model/budget.js";
import { ModelError, mayBeOutage } from "../model/errors.js";
import type { RolloutInput } from "../rollout/rollout.js";
import { callable } from "../validate.js";
import type { RolloutScore } from "./results.js";
import type { Rubric } from "./rubric.js";
import type { Scorer } from "./stream.js";

export interface OutageOptions {
  /** How long to wait for a server that stops answering, before the job stops. Without it, failed rows are kept as they are. */
  outageWaitMs?: number;
  /** Is told when a wait begins and ends. */
  onWarning?: (message: string) => void;
}

export const outageOptionsShape = {
  outageWaitMs: z.number().nonnegative().optional(),
  onWarning: callable<(message: string) => void>().optional(),
};

/** Makes a call that is known to be good, and gives the reason if it fails. */
type Probe = () => Promise<string | undefined>;

const PROBE_EVERY_MS = 1000;
/** A request that is caught in this many outages may be what brings the server down. */
const MOST_RETRIES = 4;

/** One job's watch on one server. All who have lost work share its probes and its deadline. */
export class OutageWatch {
  readonly #who: string;
  readonly #options: OutageOptions;
  #waiting: Promise<boolean> | undefined;

  constructor(who: "judge" | "policy", options: OutageOptions) {
    this.#who = who;
    this.#options = options;
  }

  /**
   * Calls `retry` whenever the server is up, until that returns true or has failed with no outage to blame.
   * Throws if the server stays down.
   */
  async recover(retry: () => Promise<boolean>, probe: Probe, signal?: AbortSignal): Promise<void> {
    for (let retries = 0; retries < MOST_RETRIES; retries++) {
      this.#waiting ??= this.#untilUp(probe, signal).finally(() => {
        this.#waiting = undefined;
      });
      const wasDown = await abortable(this.#waiting, signal);
      if ((retries > 0 && !wasDown) || (await retry())) return;
    }
  }

  async #untilUp(probe: Probe, signal?: AbortSignal): Promise<boolean> {
    const { outageWaitMs = 0, onWarning } = this.#options;
    const deadline = performance.now() + outageWaitMs;
    const wait = `${outageWaitMs / 1000} s`;
    let reason = await probe();
    if (reason === undefined) return false;
    onWarning?.(`The ${this.#who} has stopped answering. Waiting up to ${wait} for it. ${reason}`);
    while (reason !== undefined) {
      if (performance.now() >= deadline) {
        const cure = "Start it and run the command again, or raise --outage-wait (in code, outageWaitMs).";
        throw new ModelError("down", `The ${this.#who} did not come back within ${wait}. ${reason} ${cure}`);
      }
      await sleep(Math.min(PROBE_EVERY_MS, outageWaitMs / 10), signal);
      reason = await probe().catch(whileStarting);
    }
    onWarning?.(`The ${this.#who} is back.`);
    return true;
  }
}

/** A server that is starting may not know its model or its routes yet. */
function whileStarting(error: unknown): string {
  if (error instanceof ModelError && ["unknown-model", "setup"].includes(error.kind)) return error.message;
  throw error;
}

const isLost = ({ status, failure }: RolloutScore): boolean => status === "unscored" && mayBeOutage(failure);

/** The rubric as a scorer that waits out an outage, and then scores again what the outage left unscored. */
export function outlastingOutages(rubric: Rubric, options: OutageOptions): Scorer {
  if (options.outageWaitMs === undefined) return rubric;
  const watch = new OutageWatch("judge", options);
  /** Rollouts that the judge has scored, and so could score again. */
  let proven: readonly RolloutInput[] | undefined;
  let hasAnswered = false;

  function note(rollouts: readonly RolloutInput[], scores: readonly RolloutScore[]): void {
    const judged = scores.findIndex(({ status, spend }) => status === "scored" && spend?.calls);
    if (judged >= 0) proven = rubric.readsGroups ? rollouts : rollouts.slice(judged, judged + 1);
    hasAnswered ||=
      judged >= 0 ||
      scores.some(({ passes }) => Object.values(passes).some(({ raw, reused }) => raw && !reused));
  }

  return {
    finishGroup: rubric.finishGroup,
    async scoreMembers(rollouts, { onScore, ...given } = {}) {
      const { signal } = given;
      let scores = await rubric.scoreMembers(rollouts, {
        ...given,
        onScore: (score) => isLost(score) || onScore?.(score),
      });
      note(rollouts, scores);
      const lost = [...scores.keys()].filter((at) => isLost(scores[at] as RolloutScore));
      const down = scores.find(({ failure }) => failure === "down");
      // A wrong address is not worth waiting for.
      if (down && !hasAnswered) {
        throw new ModelError(
          "down",
          `Nothing could be scored that needs the judge: it has answered no call. ${down.reason}`,
        );
      }

      const wasted = emptySpend();
      const countCalls = (spends: readonly { spend?: Spend }[]): void => {
        for (const { spend } of spends) if (spend) addSpend(wasted, spend);
      };
      const probe: Probe = async () => {
        // Another sample gets past any cache.
        const fresh = { signal, sample: randomInt(1, 2 ** 20), groupRules: rubric.readsGroups };
        const probed = await rubric.scoreMembers(proven ?? rollouts, fresh);
        countCalls(probed);
        return probed.some(({ status, spend }) => status === "scored" && spend?.calls)
          ? undefined
          : probed.find(isLost)?.reason;
      };
      const retry = async (): Promise<boolean> => {
        countCalls(scores.filter(isLost));
        const earlier = scores.map((score) => (isLost(score) ? undefined : score));
        scores = await rubric.scoreMembers(rollouts, { ...given, earlier });
        return !scores.some(isLost);
      };
      const [payer] = lost;
      if (payer !== undefined && hasAnswered) {
        await watch.recover(retry, probe, signal);
        countCalls(scores.slice(payer, payer + 1));
        scores[payer] = { ...(scores[payer] as RolloutScore), spend: wasted };
      }
      for (const at of lost) onScore?.(scores[at] as RolloutScore);
      return scores;
    },
  };
}
