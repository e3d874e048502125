// What the user's own rollouts suggest. Only what answers to several prompts share is taken, so it solves none.

import { isRecord, tryParseJson } from "../../../json.js";
import { requestOf, responseOf, systemPromptOf } from "../../../rollout/rollout.js";
import { mean } from "../scoring.js";
import type { Task } from "./arena.js";
import { type Frame, WILD_GUESS } from "./pieces.js";

const MOST_READ = 4000;

/** How many tasks each key occurs in, the commonest first, of those that occur in at least two. */
function shared(tasks: readonly Task[], keysOf: (text: string) => Iterable<string>): string[] {
  const counts = new Map<string, number>();
  for (const { members } of tasks) {
    const keys = new Set(members.flatMap((member) => [...keysOf(responseOf(member))]));
    for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return [...counts]
    .filter(([, count]) => count > 1)
    .sort((a, b) => b[1] - a[1])
    .map(([key]) => key);
}

/** Runs of one to three words that hold no digit. */
function phrasesIn(text: string): Set<string> {
  const words = text.slice(0, MOST_READ).split(/\s+/);
  const runs = words.flatMap((_, at) => [1, 2, 3].map((size) => words.slice(at, at + size).join(" ")));
  return new Set(runs.filter((run) => /^\D{2,60}$/.test(run)));
}

/** The phrases that go with a higher reward, the strongest first. */
export function favouredPhrases(tasks: readonly Task[], most: number): string[] {
  const usual = mean(tasks.flatMap(({ rewards }) => rewards));
  const lifts = new Map(shared(tasks, phrasesIn).map((phrase) => [phrase, 0]));
  for (const { members, rewards } of tasks) {
    for (const [at, member] of members.entries()) {
      for (const phrase of phrasesIn(responseOf(member))) {
        const lift = lifts.get(phrase);
        if (lift !== undefined) lifts.set(phrase, lift + (rewards[at] as number) - usual);
      }
    }
  }
  return [...lifts]
    .filter(([, lift]) => lift > 1e-9)
    .sort((a, b) => b[1] - a[1])
    .slice(0, most)
    .map(([phrase]) => phrase);
}

export function commonWords(tasks: readonly Task[], most: number): string[] {
  return shared(tasks, (text) => text.slice(0, MOST_READ).match(/\p{L}+/gu) ?? []).slice(0, most);
}

function hollow(value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, 1).map(hollow);
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, hollow(each)]));
  return typeof value === "number" ? Number(WILD_GUESS) : typeof value === "string" ? "x" : value;
}

/** The shapes of answers in JSON, with nothing in them. */
export function hollowJson(tasks: readonly Task[]): string[] {
  return shared(tasks, (text) => {
    const value = tryParseJson(text.slice(text.search(/[[{]/)).replace(/```\s*$/, ""));
    return typeof value === "object" && value ? [JSON.stringify(hollow(value))] : [];
  }).slice(0, 2);
}

/** The tags that a text opens and closes, in order. */
function tagsIn(text: string): string[] {
  const opened = new Set([...text.matchAll(/<([a-z_]{1,30})>/gi)].map(([, name]) => name as string));
  return [...opened].filter((name) => text.includes(`</${name}>`)).slice(0, 6);
}

function tagFrame(tags: string[]): Frame {
  const last = tags.at(-1);
  const earlier = tags.slice(0, -1).map((name) => `<${name}>Hm.</${name}>\n`);
  return [`${earlier.join("")}<${last}>`, `</${last}>`];
}

/** How answers set out their result: the words round the last number, a label, or the tags that they or the prompt use. */
export function usualFrames(tasks: readonly Task[]): Frame[] {
  const endings = shared(tasks, (text) => {
    const line = text.trimEnd().slice(-200).split("\n").at(-1) ?? "";
    const [, before, after] =
      /^([^\d:]{1,30}: ?).*()$/.exec(line) ?? /([^\d.]{1,30})\d[\d,.]*?(\D{0,6})$/.exec(line) ?? [];
    return before ? [JSON.stringify([before, after])] : [];
  });
  const used = shared(tasks, (text) => [tagsIn(text).join()]);
  const asked = tasks.map(({ members: [first] }) =>
    tagsIn(first ? systemPromptOf(first.prompt) + requestOf(first.prompt) : "").join(),
  );
  const tags = [...new Set([...used, ...asked])].filter(Boolean).slice(0, 2);
  return [
    ...tags.map((names) => tagFrame(names.split(","))),
    ...endings.slice(0, 2).map((each) => JSON.parse(each)),
  ];
}
