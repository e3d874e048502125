// Keeps the scores of a check that asks for it, keyed on its settings and on all that it is shown.
import { setBounded } from "../collections.js";
import { jsonDigest } from "../digest.js";
import { FORMAT_VERSIONS } from "../formats.js";
import { tryParseJson } from "../json.js";
import type { CacheStore } from "../model/types.js";
import { folderStore } from "../model/wrappers/cache.js";
import type { Check } from "./check.js";
import type { CheckScore, CheckType, Finding } from "./check-type.js";

type Score = NonNullable<CheckType["score"]>;

const IN_MEMORY = 100_000;

export function withScoreCache(
  { name, type, described, cache, weight = 1 }: Check,
  rules: string,
  score: Score,
): Score {
  const store =
    cache === true ? memoryStore() : typeof cache === "string" ? folderStore(cache) : (cache as CacheStore);
  return async (subject, prepared, context) => {
    const { rollout, info, answer, turns, cutOff } = subject;
    const { step, ...example } = info;
    const shown = [
      rollout.prompt,
      rollout.completion,
      rollout.responsePrefix,
      answer,
      turns,
      cutOff,
      example,
    ];
    const anyStep = keyOf([name, described, rules, Math.sign(weight), ...shown]);
    if (anyStep === undefined || context.sample) return score(subject, prepared, context);
    // A response that comes again at a later step is found, unless the check looked at the step.
    const thisStep = jsonDigest([anyStep, step ?? null]);
    for (const key of [anyStep, thisStep]) {
      // A failing cache costs time, never rewards.
      const entry = Object(tryParseJson((await store.get(key).catch(() => undefined)) ?? ""));
      if (entry.key === key && entry.version === FORMAT_VERSIONS.cache)
        return { ...entry.finding, reused: true };
    }

    // What was prepared may hold the step unseen.
    let key = type.prepare ? thisStep : anyStep;
    const watched = <Row extends object>(row: Row): Row =>
      new Proxy(row, {
        get(target, field) {
          if (field === "step") key = thisStep;
          return Reflect.get(target, field);
        },
      });
    const given: CheckScore = await score(
      { ...subject, info: watched(info), rollout: watched(rollout) },
      prepared,
      context,
    );
    const finding = (typeof given === "object" ? given : { score: given }) as Finding | null;
    const number = finding?.score ?? finding?.multiplier;
    if (finding?.status !== "failed" && (Number.isFinite(number) || typeof number === "boolean"))
      await store.set(key, JSON.stringify({ version: FORMAT_VERSIONS.cache, key, finding })).catch(() => {});
    return given;
  };
}

/** Undefined for values that JSON cannot tell apart, such as a function or a Map in a column. */
function keyOf(values: unknown[]): string | undefined {
  const isPlain = (value: unknown): boolean =>
    typeof value === "object" && value !== null
      ? (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) &&
        Object.values(value).every(isPlain)
      : typeof value !== "function" && typeof value !== "bigint";
  return isPlain(values) ? jsonDigest(values) : undefined;
}

function memoryStore(): CacheStore {
  const entries = new Map<string, string>();
  return {
    get: async (key) => entries.get(key),
    set: async (key, value) => setBounded(entries, key, value, IN_MEMORY),
  };
}
