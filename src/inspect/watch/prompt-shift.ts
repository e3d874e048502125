// Tells a rise that the policy learnt from one that came with other prompts, as in a curriculum or a file sorted by topic.
import { createRandom, shuffled } from "../../random.js";
import { meanOf } from "../../reward/advantages.js";
import { type Origin, promptWeights, type Rise } from "./rise.js";
import { tokenise } from "./tokens.js";

const SHUFFLES = 99;
/** How many prompts before it each is compared with. */
const NEIGHBOURS = 4;
/** After a change of prompts, it takes this many to show that those that follow are of one kind. */
const LEAST_STRETCH = 32;
const LEAST_MET_AGAIN = 3;

/** Whether the prompts from the rise's onset on account for it. `values` has one for each origin. */
export function cameWithPrompts(rise: Rise, values: readonly number[], origins: readonly Origin[]): boolean {
  const sides = new Map<number, { early: number[]; late: number[] }>();
  for (const [at, { prompt }] of origins.entries()) {
    const own = sides.get(prompt) ?? { early: [], late: [] };
    sides.set(prompt, own);
    own[at < rise.onset ? "early" : "late"].push(values[at] as number);
  }
  // Prompts that were met on both sides settle it, whatever their words.
  const asked = [...sides.values()].filter(({ late }) => late.length > 0);
  const gains = asked.flatMap(({ early, late }) => (early.length > 0 ? meanOf(late) - meanOf(early) : []));
  if (gains.length >= Math.max(LEAST_MET_AGAIN, asked.length / 2))
    return meanOf(gains) < (rise.after - rise.before) / 2;

  const { likeness, isOrdered } = promptsOf(origins);
  if (isOrdered) return true;
  // A few prompts cannot prove that they differ from the rest, so a suspicion is enough to wait for more.
  const doubt = Math.min(0.4, Math.max(0.02, 1.5 / asked.length));
  const weights = [...promptWeights(origins, rise.onset).values()];
  const distanceOf = (order: number[]): number =>
    sumOverPairs(order, likeness, order.length, (a, b) => (weights[a] as number) * (weights[b] as number));
  return isRare(likeness.length, distanceOf, doubt);
}

/** Whether the prompts are seen not to be shuffled. */
export const comeInOrder = (origins: readonly Origin[]): boolean => promptsOf(origins).isOrdered;

/** Whether enough prompts follow a rise that came with them to look for another there. */
export function leavesStretch({ onset }: Rise, origins: readonly Origin[]): boolean {
  return new Set(origins.slice(onset).map(({ prompt }) => prompt)).size >= LEAST_STRETCH;
}

interface Prompts {
  texts: string[];
  /** Of each two different prompts, in the order that they first came. */
  likeness: Float32Array[];
  /** Each is more like those just before it than a shuffle would make it. */
  isOrdered: boolean;
}

/** One batch puts many rises to the test on the same prompts, so the last answer is kept. */
let latest: Prompts | undefined;

function promptsOf(origins: readonly Origin[]): Prompts {
  const texts = [...new Map(origins.map(({ prompt, asked }) => [prompt, asked])).values()];
  if (latest?.texts.length !== texts.length || latest.texts.some((text, at) => text !== texts[at])) {
    const likeness = likenessOf(texts);
    const isOrdered = isRare(texts.length, (order) => sumOverPairs(order, likeness, NEIGHBOURS), 0.01);
    latest = { texts, likeness, isOrdered };
  }
  return latest;
}

/** Whether at most the share `chance` of all orders give as high a figure as the real one. */
function isRare(size: number, figureOf: (order: number[]) => number, chance: number): boolean {
  const order = Array.from({ length: size }, (_, at) => at);
  const [figure, random, most] = [figureOf(order), createRandom(1), chance * (SHUFFLES + 1)];
  let asHigh = 1;
  for (let tried = 0; tried < SHUFFLES && asHigh <= most; tried++)
    if (figureOf(shuffled(order, random)) > figure - 1e-9) asHigh++;
  return asHigh <= most;
}

/** The likeness of each prompt to the `reach` before it in an order, weighted by their places. */
function sumOverPairs(
  order: number[],
  likeness: Float32Array[],
  reach: number,
  weightOf = (_a: number, _b: number) => 1,
): number {
  let total = 0;
  for (let a = 1; a < order.length; a++) {
    const row = likeness[order[a] as number] as Float32Array;
    for (let b = Math.max(0, a - reach); b < a; b++)
      total += weightOf(a, b) * (row[order[b] as number] as number);
  }
  return total;
}

/** Cosines of the words that the texts share, with rare ones counting for more. All numbers are one word: they may merely count up. */
function likenessOf(texts: readonly string[]): Float32Array[] {
  const holders = new Map<number, number[]>();
  for (const [at, text] of texts.entries()) {
    for (const word of new Set(tokenise(text.replace(/\b[a-z]*\d[a-z\d]*/gi, " 0 "))))
      holders
        .set(word, holders.get(word) ?? [])
        .get(word)
        ?.push(at);
  }
  const products = texts.map(() => new Float32Array(texts.length));
  for (const some of holders.values()) {
    const square = Math.log(texts.length / some.length) ** 2;
    for (const a of some.length > 1 && square > 0 ? some : []) {
      const row = products[a] as Float32Array;
      for (const b of some) row[b] = (row[b] as number) + square;
    }
  }
  const lengths = products.map((row, at) => Math.sqrt(row[at] || 1));
  return products.map((row, a) =>
    row.map((product, b) => product / (lengths[a] as number) / (lengths[b] as number)),
  );
}
