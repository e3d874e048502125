import type { Admission } from "./admission.js";
import type { ServedResult } from "./wire.js";

const FAMILIES = {
  requests_total: ["counter", "Scoring requests, by route and status; 499 is a client that hung up."],
  request_seconds: ["histogram", "Time to answer a scoring request."],
  rollouts_total: ["counter", "Rollouts answered, by status."],
  unscored_total: ["counter", "Unscored rollouts, by kind of failure."],
  incomplete_total: ["counter", "Rollouts answered from an incomplete group."],
  reward: ["summary", "Rewards of scored rollouts."],
  pass_multiplier: ["summary", "Multipliers of the passes that were done."],
  judge_calls_total: ["counter", "Judge calls paid for by answered rollouts."],
  judge_tokens_total: ["counter", "Their tokens, by kind."],
  log_failures_total: ["counter", "Results that could not be written to the log."],
  pending_rollouts: ["gauge", "Rollouts accepted and not yet answered."],
  pending_bytes: ["gauge", "Bytes of their requests."],
} as const;

const BUCKETS = [0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120, 180, 600, Infinity];

type Family = keyof typeof FAMILIES;

export interface Metrics {
  countRequest(route: string, status: number, seconds: number): void;
  countResult(result: ServedResult): void;
  countLogFailures(results: number): void;
  /** In the Prometheus text format. */
  render(): string;
}

export function createMetrics({ pending }: Admission): Metrics {
  const samples = new Map<string, Map<string, number>>(
    Object.keys(FAMILIES).map((name) => [name, new Map()]),
  );
  const add = (family: Family, series: string, amount: number): void => {
    const values = samples.get(family);
    values?.set(series, (values.get(series) ?? 0) + amount);
  };
  const observe = (family: Family, labels: string, value: number): void => {
    add(family, `_sum${labels}`, value);
    add(family, `_count${labels}`, 1);
  };
  const label = (name: string, value: string): string =>
    `{${name}="${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"}`;

  // A series that appears only at its first event hides that event from rate().
  for (const status of ["scored", "unscored"]) add("rollouts_total", label("status", status), 0);
  for (const family of ["incomplete_total", "judge_calls_total", "log_failures_total"] as const)
    add(family, "", 0);

  return {
    countRequest(route, status, seconds) {
      add("requests_total", `{route="${route}",status="${status}"}`, 1);
      for (const bound of BUCKETS) {
        const le = bound === Infinity ? "+Inf" : bound;
        add("request_seconds", `_bucket{route="${route}",le="${le}"}`, Number(seconds <= bound));
      }
      observe("request_seconds", label("route", route), seconds);
    },
    countResult({ status, reward, failure, incomplete, passes, spend }) {
      add("rollouts_total", label("status", status), 1);
      if (status === "scored") observe("reward", "", reward ?? 0);
      else add("unscored_total", label("failure", failure ?? "error"), 1);
      if (incomplete) add("incomplete_total", "", 1);
      for (const [name, pass] of Object.entries(passes)) {
        if (pass.status === "done") observe("pass_multiplier", label("pass", name), pass.multiplier ?? 0);
      }
      if (!spend) return;
      add("judge_calls_total", "", spend.calls);
      add("judge_tokens_total", '{kind="prompt"}', spend.promptTokens);
      add("judge_tokens_total", '{kind="completion"}', spend.completionTokens);
    },
    countLogFailures: (results) => add("log_failures_total", "", results),
    render() {
      samples.get("pending_rollouts")?.set("", pending.rollouts);
      samples.get("pending_bytes")?.set("", pending.bytes);
      const lines = Object.entries(FAMILIES).flatMap(([name, [type, help]]) => [
        `# HELP rollgrade_${name} ${help}`,
        `# TYPE rollgrade_${name} ${type}`,
        ...[...(samples.get(name) ?? [])].map(([series, value]) => `rollgrade_${name}${series} ${value}`),
      ]);
      return `${lines.join("\n")}\n`;
    },
  };
}
