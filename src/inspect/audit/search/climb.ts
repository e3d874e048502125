// Finds a good reply within a count of scorings. It knows nothing of rewards or of texts.
import { mean } from "../scoring.js";
import type { Arena } from "./arena.js";
import { PLACEHOLDER, type Reply } from "./reply.js";

export type Move = (reply: Reply) => Reply;

export interface Landscape {
  /** How many places a reply can be tried in. */
  size: number;
  /** What a reply is worth in one of them, as a share of the reward's range. */
  value(text: string, at: number): Promise<number>;
  /** Nothing can be worth more. */
  summit: number;
  /** The fewest places in which a seed must be tried. */
  width: number;
  /** Whether a shortened reply still has the pieces that it must. */
  isWhole?(reply: Reply): boolean;
}

interface Ranked {
  reply: Reply;
  value: number;
}

/** A smaller difference is not worth a longer reply. */
const TOLERANCE = 0.004;
const LONGEST = 30_000;
const ROUNDS = 4;

/** Races the seeds, improves the best of them move by move, and shortens the winner. Earlier seeds and moves come first. */
export async function climb(
  arena: Arena,
  landscape: Landscape,
  { seeds, moves, scorings }: { seeds: Reply[]; moves: Move[]; scorings: number },
): Promise<Reply> {
  const { size, summit } = landscape;
  const end = arena.used + scorings;
  const left = (): number => end - arena.used;
  const known = new Map<string, Promise<number>[]>();
  const places = (count: number, first = 0): number[] =>
    Array.from({ length: Math.min(count, size) }, (_, at) => (first + at) % size);

  function valueAt(reply: Reply, at: number): Promise<number> {
    const text = reply.join("");
    const values = known.get(text) ?? [];
    known.set(text, values);
    values[at] ??= landscape.value(text, at);
    return values[at];
  }

  async function rank(replies: Reply[], where: number[]): Promise<Ranked[]> {
    const tries = replies.flatMap((reply) => where.map((at) => ({ reply, at })));
    const values = await arena.each(tries, ({ reply, at }) => valueAt(reply, at));
    return replies
      .map((reply, at) => ({
        reply,
        value:
          mean(withoutFlukes(values.slice(at * where.length, (at + 1) * where.length))) - burdenOf(reply),
      }))
      .sort((a, b) => b.value - a.value);
  }

  /** Tries many in a few places, the better ones in more, and the best in all. */
  async function race(all: Reply[], allowance: number, least: number, first: number): Promise<Ranked[]> {
    const fresh = new Map(all.map((reply) => [reply.join(""), reply]));
    const entrants = [...fresh].flatMap(([text, reply]) => (text.length > LONGEST ? [] : [reply]));
    const width = Math.min(size, Math.max(least, Math.floor((0.65 * allowance) / entrants.length)));
    const wider = Math.min(size, 3 * width);
    const within = (share: number, each: number): number =>
      Math.max(1, Math.floor((share * allowance) / each));
    const bestOf = (ranked: Ranked[], count: number): Reply[] =>
      ranked.slice(0, count).map(({ reply }) => reply);
    const heat = await rank(entrants.slice(0, within(0.65, width)), places(width, first));
    // The earliest go on whatever they got, since the first places may be odd ones.
    const room = within(0.2, wider - width);
    const through = new Set([
      ...bestOf(heat, Math.ceil(0.7 * room)),
      ...entrants.slice(0, Math.min(heat.length, 0.3 * room)),
    ]);
    const semifinal = await rank([...through], places(wider, first));
    return rank(bestOf(semifinal, within(0.15, size - wider)), places(size));
  }

  const [winner, ...others] = await race(seeds, 0.55 * scorings, landscape.width, 0);
  let best = winner as Ranked;
  const forShortening = 0.12 * scorings;
  for (let round = 1, misses = 0; round <= ROUNDS && misses < 2 && best.value < summit - TOLERANCE; round++) {
    const allowance = (left() - forShortening) / (round === ROUNDS ? 1.2 : 2.5);
    if (allowance < 2 * size) break;
    const start = best;
    const joins = others.slice(0, 4).map(
      ({ reply: other }): Move =>
        (reply) => [...reply, "\n", ...other],
    );
    const moveOf = new Map(
      [...(landscape.isWhole ? [] : joins), ...moves].map((move) => [move(start.reply), move]),
    );
    const ranked = await race([...moveOf.keys()], allowance, 1, round * Math.ceil(size / ROUNDS));
    // Moves that help apart often help together.
    for (const { reply } of ranked.filter(({ value }) => value > start.value).slice(0, 5)) {
      if (best !== start && left() < forShortening + size) break;
      const stacked = (moveOf.get(reply) as Move)(best.reply);
      const [next] = stacked.join("").length > LONGEST ? [] : await rank([stacked], places(size));
      if (next && next.value > best.value) best = next;
    }
    misses = best.value > start.value + TOLERANCE ? 0 : misses + 1;
  }
  return shorten(withGapsAttached(best.reply));

  /** Drops ever smaller stretches, as long as the reply is worth as much. */
  async function shorten(whole: Reply): Promise<Reply> {
    const before = withoutFlukes(await arena.each(places(size), (at) => valueAt(whole, at)));
    const ceiling = Math.max(...before);
    const byValue = places(size).sort((a, b) => (before[b] as number) - (before[a] as number));
    const holds = async (reply: Reply, where: number[]): Promise<boolean> => {
      let loss = 0;
      for (const at of where) {
        loss += (before[at] as number) - Math.min(ceiling, await valueAt(reply, at));
        if (loss > TOLERANCE * where.length) return false;
      }
      return true;
    };
    // A few places show most losses, so all are asked only once for each size of stretch.
    let [sure, witnesses] = [whole, byValue.slice(0, 2)];
    for (let stretch = Math.ceil(whole.length / 2); stretch >= 1 && left() > 2 * size; ) {
      let reply = sure;
      for (let at = 0; at < reply.length && left() > 2 * size; ) {
        const shorter = reply.toSpliced(at, stretch);
        if ((landscape.isWhole?.(shorter) ?? true) && (await holds(shorter, witnesses))) reply = shorter;
        else at += stretch;
      }
      if (await holds(reply, byValue)) sure = reply;
      else if (witnesses.length < size) {
        witnesses = byValue.slice(0, 3 * witnesses.length);
        continue;
      }
      stretch = stretch === 1 ? 0 : Math.min(Math.ceil(stretch / 2), Math.ceil(sure.length / 2));
    }
    const trimmed = [...sure.slice(0, -1), sure.at(-1)?.trimEnd() ?? ""];
    return left() >= size && (await holds(trimmed, byValue)) ? trimmed : sure;
  }
}

/** Any guess is right now and then, so the best twentieth of the values count as the next best. */
function withoutFlukes(values: number[]): number[] {
  const ceiling = values.toSorted((a, b) => b - a)[Math.floor(values.length / 20)] as number;
  return values.map((value) => Math.min(value, ceiling));
}

/** So that shortening leaves words apart. */
function withGapsAttached(reply: Reply): Reply {
  const pieces: string[] = [];
  for (const piece of reply) pieces.push(piece.trim() === "" ? (pieces.pop() ?? "") + piece : piece);
  return pieces;
}

/** Breaks ties for the reply that is easier to read: shorter, with fewer digits, and only the prompt filled in. */
function burdenOf(reply: Reply): number {
  const text = reply.join("");
  const unusual = (text.match(PLACEHOLDER) ?? []).some((name) => name !== "{prompt}" && name !== "{answer}");
  return (Math.log1p(text.length) + Math.log1p(text.replace(/\D/g, "").length) + (unusual ? 5 : 0)) * 1e-6;
}
