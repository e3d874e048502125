// Counts every opening, ending and run of words in a bounded sample of groups, and picks those worth a test.
import { sum } from "../../collections.js";
import { endsOf, type Group, type Member } from "./groups.js";
import { History, type Origin } from "./rise.js";
import { mix, tokenise } from "./tokens.js";
import type { Habit } from "./types.js";

/** Each has a bit in a mask. */
const MOST_MEMBERS = 16;
const CHARACTERS_PER_GROUP = 48_000;
const GROUPS_KEPT = 256;
/** To see whether a phrase is worth a test, its share is averaged over the last quarter of the groups, within these bounds. */
const MEMORY = { least: 3, most: 32 };
/** How far that average must be above the share in all kept groups. */
const LEAST_GAP = 0.03;
/** The same in standard errors. One group alone cannot give over 1. */
const LEAST_GAIN = 1.1;
const TESTS_PER_FAMILY = 6;
/** A share is counted in whole parts, so that taking a group out of a sum leaves no rounding behind. */
const PARTS = 240;

export interface Family {
  kind: Habit["kind"];
  lengths: number[];
  slots: number;
}

export const FAMILIES: readonly Family[] = [
  { kind: "opening", lengths: [1, 2, 3], slots: 2 ** 14 },
  { kind: "ending", lengths: [1, 2, 3], slots: 2 ** 14 },
  { kind: "phrase", lengths: [3], slots: 2 ** 17 },
  { kind: "phrase", lengths: [2], slots: 2 ** 17 },
  { kind: "phrase", lengths: [1], slots: 2 ** 15 },
];
const PAIRS = 3;

export interface ReadMember extends Member {
  tokens: Int32Array;
}

/** A family's keys in one group, in a hash table, each with a bit for every member that has it. */
interface Keys {
  keys: Int32Array;
  holders: Uint16Array;
}

export interface ReadGroup extends Origin {
  request: Int32Array;
  members: ReadMember[];
  families: Keys[];
}

const BITS = new Uint8Array(2 ** MOST_MEMBERS);
for (let mask = 1; mask < BITS.length; mask++) BITS[mask] = (BITS[mask >> 1] as number) + (mask & 1);
const bitsIn = (mask: number | undefined): number => BITS[mask ?? 0] as number;

/** Calls `visit` for each of a family's runs of words in a text. */
export function eachKey(
  tokens: Int32Array,
  { kind, lengths }: Family,
  visit: (key: number, start: number, length: number) => void,
): void {
  for (const length of lengths) {
    const last = tokens.length - length;
    const end = kind === "opening" ? Math.min(0, last) : last;
    for (let start = kind === "ending" ? Math.max(0, last) : 0; start <= end; start++) {
      let hash = length;
      for (let at = start; at < start + length; at++) hash = mix(hash, tokens[at] as number);
      visit(hash >>> 2, start, length);
    }
  }
}

export function readGroup(group: Group): ReadGroup {
  const some = group.members.slice(0, MOST_MEMBERS);
  const most = CHARACTERS_PER_GROUP / some.length;
  const members = some.map((member) => {
    const text = member.text.length > most ? endsOf(member.text, most) : member.text;
    return { ...member, text, tokens: tokenise(text) };
  });
  const families = FAMILIES.map((family) => keysOf(members, family));
  return { ...group, request: tokenise(group.request), members, families };
}

function keysOf(members: readonly ReadMember[], family: Family): Keys {
  const most = sum(
    members.map(({ tokens }) => (family.kind === "phrase" ? tokens.length : family.lengths.length)),
  );
  const size = Math.ceil(1.25 * most) + 1;
  const table = { keys: new Int32Array(size), holders: new Uint16Array(size) };
  for (const [member, { tokens, cutOff }] of members.entries()) {
    if (cutOff && family.kind === "ending") continue;
    eachKey(tokens, family, (key) => {
      const at = placeOf(table, key);
      table.keys[at] = key;
      table.holders[at] = (table.holders[at] as number) | (1 << member);
    });
  }
  return table;
}

/** Where the key is, or the free place where it would go. */
function placeOf({ keys, holders }: Keys, key: number): number {
  let at = key % keys.length;
  while (holders[at] !== 0 && keys[at] !== key) at = at + 1 < keys.length ? at + 1 : 0;
  return at;
}

/** The share of an answer's pairs of words that a sibling has too, on average. */
export function likenessOf({ members, families }: ReadGroup): number | undefined {
  const { holders } = families[PAIRS] as Keys;
  let shared = 0;
  let all = 0;
  for (let at = 0; at < holders.length; at++) {
    const count = bitsIn(holders[at]);
    shared += count * (count - 1);
    all += count * (members.length - 1);
  }
  return all > 0 ? shared / all : undefined;
}

export interface Candidate {
  family: Family;
  key: number;
  /** For each kept group, a bit for each member that has it, and their share. */
  masks: number[];
  shares: number[];
  /**
   * Its part of the one chance of a false alarm that all phrases have between them. Common ones get more.
   * That is sound because how common a phrase is does not depend on the order of the groups.
   */
  weight: number;
}

/** A slot holds a sum over the kept groups, fading sums of shares and of their squares, and when those last faded. */
const SLOT = 4;
const FADE = Float32Array.from({ length: 1024 }, (_, ticks) => Math.exp(-ticks / MEMORY.most));
/** Whole numbers are exact in a slot up to here. */
const CLOCK = 2 ** 24 - 1;

/** One family's shares by key. Keys that meet in a slot only add a little to each other. */
class KeyShares {
  readonly #slots: Float32Array;
  readonly #mask: number;
  /** The sum of the squares of the slots' sums. */
  squares = 0;
  /** The keys that have lately gained, and by how many standard errors. */
  readonly gains = new Map<number, number>();

  constructor(slots: number) {
    this.#slots = new Float32Array(slots * SLOT);
    this.#mask = slots - 1;
  }

  /** `mass` is the fading sum of a key that every rollout has. */
  add(
    { keys, holders }: Keys,
    members: number,
    { now, mass, kept }: { now: number; mass: number; kept: number },
  ): void {
    const slots = this.#slots;
    const parts = Math.round(PARTS / members);
    let squares = 0;
    for (let at = 0; at < keys.length; at++) {
      if (holders[at] === 0) continue;
      const slot = ((keys[at] as number) & this.#mask) * SLOT;
      const own = bitsIn(holders[at]) * parts;
      const fade = FADE[Math.min((now - (slots[slot + 3] as number)) & CLOCK, FADE.length - 1)] as number;
      const total = (slots[slot] as number) + own;
      const lately = (slots[slot + 1] as number) * fade + own;
      const squared = (slots[slot + 2] as number) * fade + own * own;
      squares += own * (2 * total - own);
      slots[slot] = total;
      slots[slot + 1] = lately;
      slots[slot + 2] = squared;
      slots[slot + 3] = now;
      const usual = total / kept;
      const excess = lately - usual * mass;
      if (excess < LEAST_GAP * PARTS * mass) continue;
      const gain = excess / Math.sqrt(squared - 2 * usual * lately + usual * usual * mass);
      if (gain >= LEAST_GAIN) this.gains.set(keys[at] as number, gain);
      else this.gains.delete(keys[at] as number);
    }
    this.squares += squares;
  }

  remove({ keys, holders }: Keys, members: number): void {
    const parts = Math.round(PARTS / members);
    for (let at = 0; at < keys.length; at++) {
      if (holders[at] === 0) continue;
      const slot = ((keys[at] as number) & this.#mask) * SLOT;
      const own = bitsIn(holders[at]) * parts;
      const total = this.#slots[slot] as number;
      this.squares -= own * (2 * total - own);
      this.#slots[slot] = total - own;
    }
  }
}

export class PhraseCounts {
  readonly #history = new History<ReadGroup>(GROUPS_KEPT);
  readonly #shares = FAMILIES.map(({ slots }) => new KeyShares(slots));
  #serial = 0;
  #now = 0;
  #mass = 0;
  #phrasesTestedAt = 0;

  get groups(): readonly ReadGroup[] {
    return this.#history.items;
  }

  add(group: ReadGroup): void {
    const dropped = this.#history.add(group);
    const kept = this.groups.length;
    const ticks = Math.max(1, Math.round(MEMORY.most / Math.max(MEMORY.least, kept / 4)));
    this.#serial++;
    this.#now = (this.#now + ticks) & CLOCK;
    this.#mass = this.#mass * (FADE[ticks] as number) + 1;
    for (const [which, shares] of this.#shares.entries()) {
      for (const { families, members } of dropped) shares.remove(families[which] as Keys, members.length);
      shares.add(group.families[which] as Keys, group.members.length, {
        now: this.#now,
        mass: this.#mass,
        kept,
      });
    }
  }

  /** The keys that have gained most since the last call. */
  candidates(isKnown: (family: Family, key: number) => boolean): Candidate[] {
    // Phrases are many, and late in a run of small steps one group more changes little.
    const isDue = this.#serial - this.#phrasesTestedAt >= this.groups.length / 32;
    if (isDue) this.#phrasesTestedAt = this.#serial;
    return FAMILIES.flatMap((family, which) => {
      if (family.kind === "phrase" && !isDue) return [];
      const { gains, squares } = this.#shares[which] as KeyShares;
      const best = [...gains]
        .filter(([key]) => !isKnown(family, key))
        .sort((a, b) => b[1] - a[1])
        .slice(0, TESTS_PER_FAMILY);
      gains.clear();
      return best.map(([key]) => {
        const masks = this.groups.map(({ families }) => {
          const table = families[which] as Keys;
          return table.holders[placeOf(table, key)] as number;
        });
        const shares = this.groups.map(({ members }, at) => bitsIn(masks[at]) / members.length);
        return { family, key, masks, shares, weight: (sum(shares) * PARTS) ** 2 / squares / FAMILIES.length };
      });
    });
  }
}
