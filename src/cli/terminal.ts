import { RollgradeError, type Warning } from "../errors.js";
import { REDACTED, withoutKeyShapes } from "../model/secrets.js";
import { scoredNothing } from "../reward/ledger.js";
import type { PassSummary, Summary } from "../reward/results.js";

// Control and direction characters in model or user text could rewrite the terminal.
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A key that was typed into a flag would come back in the message about that flag. */
export function withoutKeys(text: string): string {
  const known = ["JUDGE", "POLICY"].flatMap(
    (whose) => process.env[`ROLLGRADE_${whose}_API_KEY`]?.trim() ?? [],
  );
  return known
    .filter((key) => key.length >= 12)
    .reduce((rest, key) => rest.replaceAll(key, REDACTED), withoutKeyShapes(text));
}

/** Writes a line for people to standard error, which keeps standard output for data. */
export function say(text: string): void {
  process.stderr.write(`${printable(withoutKeys(text))}\n`);
}

/** Writes a line of a command's own result to standard output. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** A signal that aborts on the first Ctrl-C or SIGTERM, so that finished work is kept. A second one kills. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    process.off("SIGINT", stop).off("SIGTERM", stop);
    controller.abort(new RollgradeError("Interrupted."));
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return controller.signal;
}

export interface ProgressBar {
  update(done: number, note?: string): void;
  finish(): void;
}

const BAR_WIDTH = 20;

/** A bar with rate and time left on a terminal; elsewhere a line now and then. `start` is work already done. */
export function createProgress(unit: string, total: number, start = 0): ProgressBar {
  const live = process.stderr.isTTY === true;
  const began = Date.now();
  let shownAt = began;
  let pause = live ? 100 : 5000;
  return {
    update(done, note = "") {
      const now = Date.now();
      if (now - shownAt < pause) return;
      shownAt = now;
      const rate = ((done - start) * 1000) / (now - began);
      const left = rate > 0 ? `${duration((total - done) / rate)} left` : "";
      const facts = [`${done}/${total} ${unit}`, `${rate.toFixed(1)}/s`, left, printable(note)];
      const line = facts.filter(Boolean).join(", ");
      if (live) {
        const bar = "█".repeat(Math.round(BAR_WIDTH * Math.min(1, done / total))).padEnd(BAR_WIDTH, "░");
        process.stderr.write(`\r\x1b[K${`${bar} ${line}`.slice(0, (process.stderr.columns || 120) - 1)}`);
      } else {
        process.stderr.write(`${line}\n`);
        pause = Math.min(pause * 2, 600_000);
      }
    },
    finish() {
      if (live) process.stderr.write("\r\x1b[K");
    },
  };
}

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const count = (value: number): string => value.toLocaleString("en-US");
const mean = (value: number | null): string => value?.toFixed(3) ?? "-";

export function formatSummary(summary: Summary, warnings: readonly Warning[] = []): string {
  const { rollouts, scored, unscored, groups, groupsPenalised, groupsTeachingNothing, judge } = summary;
  const reasons = Object.entries(summary.unscoredReasons).map(([kind, times]) => `${count(times)} ${kind}`);
  const tokens = `${count(judge.promptTokens)} prompt and ${count(judge.completionTokens)} completion tokens`;
  const penalised = groupsPenalised > 0 ? `${count(groupsPenalised)} penalised for lists; ` : "";
  const spend = [
    `${count(judge.calls)} calls`,
    judge.calls > 0 && tokens,
    judge.reusedVerdicts > 0 && `${count(judge.reusedVerdicts)} verdicts reused`,
    judge.cost !== undefined && `cost ${judge.cost.toFixed(4)}`,
  ];
  return [
    `Scored ${count(scored)} of ${count(rollouts)} rollouts. Mean reward ${mean(summary.meanReward)}.`,
    unscored > 0 && `Unscored: ${reasons.join(", ")}. Each such row gives its reason.`,
    `Groups: ${count(groups)}; ${penalised}${count(groupsTeachingNothing)} teach nothing.`,
    ...Object.entries(summary.passes).map(([name, pass]) => passLine(name, pass)),
    `Judge: ${spend.filter(Boolean).join(", ")}.`,
    ...warnings.map(({ message }) => `warning: ${message}`),
  ]
    .filter(Boolean)
    .join("\n");
}

const MUCH_UNSCORED = 0.25;

/** Throws for a finished job that a script must not take for a success. `allowed` is the user's own limit. */
export function checkEnoughScored(
  { summary, firstFailure }: { summary: Summary; firstFailure?: string },
  allowed = 0,
): void {
  if (scoredNothing(summary)) {
    const except = summary.scored > 0 ? ", except rollouts that were already worth 0" : "";
    throw new RollgradeError(`Nothing could be scored${except}. ${firstFailure}`);
  }
  const { unscored, rollouts } = summary;
  const limit = Math.max(MUCH_UNSCORED, allowed);
  if (unscored / rollouts <= limit) return;
  throw new RollgradeError(
    `${count(unscored)} of ${count(rollouts)} rollouts are unscored, over ${Math.round(limit * 100)}%. To accept that, raise --max-unscored-share. The first: ${firstFailure}`,
  );
}

function passLine(name: string, pass: PassSummary): string {
  const counts = (["done", "skipped", "failed"] as const).filter((status) => pass[status] > 0);
  const figure = pass.meanScore === undefined ? `×${mean(pass.meanMultiplier)}` : ` ${mean(pass.meanScore)}`;
  const factor = pass.done > 0 ? `mean ${figure}` : "";
  return `  ${name.padEnd(13)} ${factor.padEnd(12)} ${counts.map((status) => `${count(pass[status])} ${status}`).join(", ")}`;
}
