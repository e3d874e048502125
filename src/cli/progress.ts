import { printable } from "./terminal.js";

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
