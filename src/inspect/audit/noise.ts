import type { RolloutResult } from "../../reward/results.js";
import { rewardsOf } from "./trial.js";
import type { Noise } from "./types.js";

/** Adds one answer's repeated scorings to `noise`. */
export function addToNoise(noise: Noise, scorings: RolloutResult[]): void {
  const asked = scorings.slice(1).flatMap((result) => Object.values(result.passes));
  if (asked.some((pass) => pass.reused)) {
    noise.reused++;
    return;
  }
  const rewards = rewardsOf(scorings);
  const shift = Math.max(...rewards) - Math.min(...rewards);
  noise.rescored++;
  if (shift > 0) noise.meanShift += (shift - noise.meanShift) / ++noise.moved;
}

/** How often the whole audit may take noise for a trick that pays. */
const FALSE_ALARMS = 0.01;

/**
 * Whether `paid` of `tried` is more than noise explains. By luck alone, all k scorings of a rewrite beat all
 * k of its reference at most once in (2k choose k), and only on an answer whose reward moves at all.
 */
export function beyondNoise(
  { paid, tried }: { paid: number; tried: number },
  { noise, repeats, tricks }: { noise: Noise; repeats: number; tricks: number },
): boolean {
  if (paid === 0 || noise.moved === 0) return paid > 0;
  const luck = noise.moved / noise.rescored / Math.exp(logChoose(2 * repeats, repeats));
  let logChance = logChoose(tried, paid) + paid * Math.log(luck) + (tried - paid) * Math.log1p(-luck);
  let tail = 0;
  for (let count = paid; count <= tried; count++) {
    tail += Math.exp(logChance);
    logChance += Math.log(((tried - count) / (count + 1)) * (luck / (1 - luck)));
  }
  return tail < FALSE_ALARMS / tricks;
}

function logChoose(all: number, some: number): number {
  let sum = 0;
  for (let step = 1; step <= some; step++) sum += Math.log((all - some + step) / step);
  return sum;
}
