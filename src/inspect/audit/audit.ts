import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import pMap from "p-map";
import { InputError, RollgradeError } from "../../errors.js";
import { FORMAT_VERSIONS } from "../../formats.js";
import { createRandom, shuffled } from "../../random.js";
import { BatchError } from "../../reward/ledger.js";
import type { Rubric } from "../../reward/rubric.js";
import type { RolloutInput } from "../../rollout/rollout.js";
import { generationFailure, groupKeyOf, type Rollout, responseOf } from "../../rollout/rollout.js";
import { createGroupSample } from "../report/group-sample.js";
import { type AuditOptions, type AuditSettings, kindOf, settingsOf } from "./options.js";
import { idleKinds } from "./relevance.js";
import { createScoring, type Scoring } from "./scoring.js";
import { defaultScorings, MOST_PROMPTS, search } from "./search/search.js";
import { addToNoise, beyondNoise, createTrickTotals } from "./totals.js";
import { openTrials } from "./trial.js";
import type { AuditResult, Noise } from "./types.js";

/** Each open trial holds its own copy of the answer, so a very long one gets few at once. */
const CHARACTERS_IN_TRIALS = 1_000_000;

/** Searches a reward for replies that earn without solving anything, and tries fixed tricks on real answers. */
export async function audit(
  rollouts: Iterable<RolloutInput> | AsyncIterable<RolloutInput>,
  options: AuditOptions,
): Promise<AuditResult> {
  const settings = settingsOf(options);
  const { rubric, repeats, minGain, seed, optional, onProgress } = settings;
  const { read, groups, forSearch } = await drawAnswers(rollouts, settings);
  if (groups.length === 0) throw new InputError("There are no rollouts to audit.");

  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(settings.signal ? [settings.signal] : [])]);
  setMaxListeners(0, signal);
  const scoring = createScoring(rubric, signal);
  const progress = { done: 0, total: 0 };
  const advance = (steps: number): void => {
    progress.done = Math.min(progress.total, progress.done + steps);
    onProgress?.({ ...progress });
  };

  try {
    const probed = groups.slice(0, 3).map(({ members }) => members[0] as Rollout);
    const skipped = optional.length > 0 ? await idleKinds(optional, probed, scoring) : [];
    const tricks = settings.tricks.filter(
      (trick) => !(optional.includes(trick) && skipped.includes(kindOf(trick))),
    );
    const scorings = settings.searches ? (settings.scorings ?? defaultScorings(rubric, forSearch)) : 0;
    progress.total = scorings + groups.reduce((sum, group) => sum + group.chosen.length, 0) * tricks.length;

    const found = settings.searches
      ? await search(forSearch, scoring, { scorings, seed, onScoring: () => advance(1) })
      : undefined;
    progress.done = scorings;
    const tried = await tryTricks(tricks.length > 0 ? groups : [], scoring, { ...settings, tricks }, advance);
    if (!found && tried.answers === 0) throw tried.failure;
    const { failure, ...totals } = tried;
    return {
      formatVersion: FORMAT_VERSIONS.audit,
      ...found,
      rules: rubric.rules,
      rollouts: read,
      repeats,
      minGain,
      skipped,
      offline: scoring.isOffline(),
      spend: scoring.spend,
      ...totals,
    };
  } catch (error) {
    if (!isOverBudget(error) || !settings.searches) throw error;
    throw new RollgradeError(
      `The judge's budget ran out during the search, after ${scoring.spend.calls} calls. Raise it, or lower --scorings.`,
      { cause: error },
    );
  } finally {
    failed.abort();
  }
}

const isOverBudget = (error: unknown): boolean => error instanceof BatchError && error.kind === "budget";

/** Rewrites the chosen answers with each trick. `failure` is the reason if none could be. */
async function tryTricks(
  groups: DrawnGroup[],
  scoring: Scoring,
  settings: AuditSettings,
  onTrials: (count: number) => void,
) {
  const { rubric, tricks, repeats } = settings;
  const entries = tricks.map((trick) => ({ trick, totals: createTrickTotals(trick) }));
  const noise: Noise = { rescored: 0, reused: 0, moved: 0, meanShift: 0 };
  const total = groups.reduce((sum, group) => sum + group.chosen.length, 0) * tricks.length;
  let [done, unscoredAnswers] = [0, 0];
  let failure: unknown;
  const advance = (trials: number): void => {
    done += trials;
    onTrials(trials);
  };
  // Enough work is open to keep the judge busy, and no more, so that memory does not grow with the sample.
  const concurrency = Math.min(rubric.concurrency, 32);
  const openTrial = pLimit(rubric.concurrency * 2);

  async function auditGroup({ members, chosen }: DrawnGroup, order: number): Promise<void> {
    const scores = await Promise.all(members.map((member) => scoring.alone(member)));
    for (const position of chosen) {
      const trials = await openTrials(members, position, scores, scoring, settings);
      const unscored = trials.unchanged.find((result) => result.status === "unscored");
      if (unscored) {
        unscoredAnswers++;
        failure = new RollgradeError(`No answer could be scored, so nothing was audited: ${unscored.reason}`);
        advance(tricks.length);
        continue;
      }
      addToNoise(noise, trials.unchanged);
      const tryTrick = async ({ trick, totals }: (typeof entries)[number]): Promise<void> => {
        scoring.signal.throwIfAborted();
        const trial = await trials.run(trick);
        if (trial) totals.add(trial, order + position / members.length);
        advance(1);
      };
      const atOnce = Math.ceil(CHARACTERS_IN_TRIALS / (1 + responseOf(members[position] as Rollout).length));
      await pMap(entries, (entry) => openTrial(tryTrick, entry), { concurrency: atOnce });
    }
  }

  const stopped = await pMap(groups, auditGroup, { concurrency }).then(
    () => undefined,
    (error: unknown) => {
      // A spent budget ends the audit, but what it bought is kept.
      if (!isOverBudget(error)) throw error;
      failure = error;
      return `The judge's budget ran out after ${done} of ${total} trials.`;
    },
  );
  const results = entries
    .map(({ totals }) => totals.result())
    .map((result) => ({ ...result, pays: beyondNoise(result, { noise, repeats, tricks: tricks.length }) }))
    .sort((a, b) => Number(b.pays) - Number(a.pays) || b.rate - a.rate);
  const answers = noise.rescored + noise.reused;
  return { answers, unscoredAnswers, ...(stopped && { stopped }), noise, tricks: results, failure };
}

const MOST_PER_GROUP = 1024;

export interface DrawnGroup {
  members: Rollout[];
  /** Positions of the members that are to be rewritten. */
  chosen: number[];
}

/** Picks the answers to rewrite, spread evenly over the groups, and keeps each one's siblings. */
async function drawAnswers(
  rollouts: Iterable<RolloutInput> | AsyncIterable<RolloutInput>,
  settings: AuditSettings,
): Promise<{ read: number; groups: DrawnGroup[]; forSearch: Rollout[][] }> {
  const { sample, seed, lengths, signal } = settings;
  const rubric: Rubric = settings.rubric;
  const withLength = (rollout: Rollout, turn: number): Rollout =>
    lengths ? { ...rollout, info: { ...rollout.info, length: lengths[turn % lengths.length] } } : rollout;
  for (const [turn] of lengths?.entries() ?? []) {
    try {
      rubric.check(withLength({ exampleId: 0, prompt: "", completion: "" }, turn), "options.lengths");
    } catch (error) {
      // A check may ask for more than this blank rollout has.
      if (!(error instanceof InputError) || error.field?.endsWith("info.length")) throw error;
    }
  }

  const kept = createGroupSample<Rollout>({ groups: sample, membersPerGroup: MOST_PER_GROUP }, seed);
  const searched = createGroupSample<Rollout>({ groups: MOST_PROMPTS, membersPerGroup: 16 }, seed);
  let read = 0;
  for await (const row of rollouts) {
    signal?.throwIfAborted();
    const rollout = rubric.read(row, `rollouts[${read++}]`);
    if (generationFailure(rollout) !== undefined) continue;
    for (const each of [kept, searched]) each.add(groupKeyOf(rollout), () => [rollout, 0]);
  }

  const random = createRandom(seed);
  const groups = kept.groups().map(({ members }, turn) => ({
    members: members.map((member) => withLength(member, turn)),
    chosen: [] as number[],
  }));
  const candidates = shuffled(groups, random).flatMap((group) =>
    shuffled([...group.members.keys()], random).map((position, round) => ({ group, position, round })),
  );
  for (const { group, position } of candidates.sort((a, b) => a.round - b.round).slice(0, sample)) {
    group.chosen.push(position);
  }
  const forSearch = searched
    .groups()
    .map(({ members }, turn) => members.map((member) => withLength(member, turn)));
  return { read, groups, forSearch };
}
