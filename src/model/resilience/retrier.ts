import { sleep } from "../abort.js";
import type { ModelError } from "../errors.js";
import { AttemptError } from "../errors.js";
import type { Endpoint } from "../openai/endpoint.js";
import type { ModelSettings } from "../openai/options.js";
import type { CallContext, Usage } from "../types.js";
import { Balancer } from "./balancer.js";
import { Breaker, backoffMs } from "./breaker.js";
import { Throttle } from "./throttle.js";

export interface Call<T> {
  expectedTokens: number;
  /** Makes one attempt, and tells `charge` what it used, even if it then throws. */
  send(endpoint: Endpoint, charge: (usage: Usage) => void): Promise<T>;
  /** False for a reply that the caller will ask for again. It counts against its address. */
  isUsable?(value: T): boolean;
}

interface Failure {
  endpoint: Endpoint;
  error: AttemptError;
}

/** What one call has met so far. */
interface History {
  /** Failures by address. */
  failedAt: Map<string, number>;
  /** Errors that another attempt at the same address would meet again. */
  refusals: Map<Endpoint, AttemptError>;
  hasBackedOff: boolean;
}

/** While the server answers other calls, having no room asks for patience and uses up only this much of a retry. */
const BUSY_RETRY_COST = 1 / 4;

/** Sees calls through faults: retries, limits, fail-over, and failing fast during an outage. */
export class Retrier {
  private readonly endpoints: readonly Endpoint[];
  private readonly settings: ModelSettings;
  private readonly balancer: Balancer<Endpoint>;
  private readonly breaker: Breaker;
  private readonly throttle: Throttle;
  private successes = 0;
  private lastFailure: Failure | undefined;

  constructor(endpoints: readonly Endpoint[], settings: ModelSettings) {
    this.endpoints = endpoints;
    this.settings = settings;
    this.balancer = new Balancer(endpoints);
    this.breaker = new Breaker(settings);
    this.throttle = new Throttle(settings);
  }

  async run<T>(call: Call<T>, context: CallContext): Promise<T> {
    const { signal, slot, failedAt = new Map() } = context;
    const history: History = { failedAt, refusals: new Map(), hasBackedOff: false };
    let successesSeen = this.successes;
    for (let attempts = 1, retries = 0; ; attempts++) {
      signal?.throwIfAborted();
      const attempt = () => this.attempt(call, context, history);
      const outcome = await (slot ? slot(attempt) : attempt());
      if ("value" in outcome) return outcome.value;

      const { endpoint, error } = outcome;
      if (error.details.mended) continue;
      if (!error.transient) history.refusals.set(endpoint, error);
      const refusal = this.finalRefusal(history);
      if (refusal) throw refusal.endpoint.explain(refusal.error, attempts);
      if (!error.transient) continue;

      const hopeless = retries >= this.settings.maxRetries;
      if (hopeless || (await this.breaker.staysDown(signal))) throw endpoint.explain(error, attempts);
      await sleep(backoffMs(this.settings, retries, error.details.retryAfterMs), signal);
      const isBusy = error.kind === "rate-limit" || error.details.isFull;
      retries += isBusy && this.successes > successesSeen ? BUSY_RETRY_COST : 1;
      successesSeen = this.successes;
      history.hasBackedOff = true;
    }
  }

  /**
   * The refusal with which a call ends, once no other address is worth a try.
   * It is fatal only if that of every address is. Otherwise the soundest address is believed.
   */
  private finalRefusal({ refusals, failedAt }: History): Failure | undefined {
    const { balancer } = this;
    const untried = this.endpoints.filter((endpoint) => !refusals.has(endpoint));
    const particular = [...refusals].flatMap(([endpoint, error]) => (error.fatal ? [] : endpoint));
    const endpoint = balancer.soundest(
      particular.length > 0 || untried.length > 0 ? particular : [...refusals.keys()],
    );
    if (!endpoint) return undefined;
    const isLost = (other: Endpoint): boolean =>
      balancer.rests(other) && (!balancer.rests(endpoint) || failedAt.has(other.address));
    return untried.every(isLost) ? { endpoint, error: refusals.get(endpoint) as AttemptError } : undefined;
  }

  private async attempt<T>(
    call: Call<T>,
    context: CallContext,
    history: History,
  ): Promise<{ value: T } | Failure> {
    const { signal, onUsage } = context;
    signal?.throwIfAborted();
    const admission = await this.breaker.enter(signal);
    if (admission === "refused") throw this.outage();
    try {
      await this.throttle.enter(call.expectedTokens, signal);
    } catch (abort) {
      this.breaker.leave(admission, "abandoned");
      throw abort;
    }

    const failuresAt = ({ address }: Endpoint): number => history.failedAt.get(address) ?? 0;
    const endpoint = this.balancer.enter(
      this.endpoints.filter((each) => !history.refusals.has(each)),
      failuresAt,
    );
    let tokens: number | undefined;
    let outcome: "answered" | "abandoned" | AttemptError = "abandoned";
    let health: "usable" | "failed" | "abandoned" = "abandoned";
    try {
      const value = await call.send(endpoint, (usage) => {
        tokens = usage.promptTokens + usage.completionTokens;
        onUsage?.(usage);
      });
      tokens ??= call.expectedTokens;
      outcome = "answered";
      health = call.isUsable?.(value) === false ? "failed" : "usable";
      this.successes++;
      if (health === "usable") this.blameOthers(endpoint, history, context);
      return { value };
    } catch (error) {
      if (!(error instanceof AttemptError)) throw error;
      outcome = error.transient && !error.details.isCrash ? error : "answered";
      if (!error.details.mended) health = "failed";
      if (error.transient) this.lastFailure = { endpoint, error };
      return { endpoint, error };
    } finally {
      const load = typeof outcome === "object" ? outcome.load : outcome === "answered" ? "success" : "other";
      this.throttle.leave(load, (tokens ?? 0) - call.expectedTokens);
      if (this.breaker.down) this.throttle.forgetCapacity();
      if (health === "failed") history.failedAt.set(endpoint.address, failuresAt(endpoint) + 1);
      this.balancer.leave(endpoint, health);
      this.breaker.leave(admission, outcome, !history.hasBackedOff);
    }
  }

  /** `sound` has answered the call, so the fault lay with the addresses that failed it. */
  private blameOthers(sound: Endpoint, { failedAt, refusals }: History, context: CallContext): void {
    for (const other of this.endpoints) {
      if (other === sound || !failedAt.has(other.address)) continue;
      if (refusals.get(other)?.fatal) this.balancer.takeOut(other);
      if (this.balancer.isBroken(other)) other.warnOfFailing(context);
    }
  }

  private outage(): ModelError {
    const { endpoint, error } = this.lastFailure as Failure;
    return endpoint.explain(error, 0, "down");
  }
}
