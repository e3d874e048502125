import { groupBy } from "../../collections.js";
import { WEIGHTED } from "../../reward/formula.js";
import type { Comparison, GroupView, Mover, PassView, RolloutView, RunView } from "./page-data.js";

const MOST_MOVERS = 50;
const NO_CHANGE = 1e-9;

type Pair = [first: RolloutView, second: RolloutView];
type Likeness = (rollout: RolloutView) => string;

/** Rollouts of a group are paired by their text, then by their model, and the rest in order. */
const LIKENESSES: Likeness[] = [({ answer }) => answer, ({ model }) => model ?? "", () => ""];

/** Pairs the rollouts that two runs show, and finds those whose reward moved most. */
export function compareRuns(first: RunView, second: RunView): Comparison {
  const byStep = pairRuns(first, second, ({ exampleId, step }) => JSON.stringify([String(exampleId), step]));
  // Two checkpoints' evaluations share examples but no step.
  const all = byStep.length ? byStep : pairRuns(first, second, ({ exampleId }) => String(exampleId));
  const pairs = all.filter(([a, b]) => a.scored && b.scored);
  const moved = moversOf(pairs, ({ reward }) => reward ?? 0);
  const [rose, fell] = [moved.filter(({ change }) => change > 0), moved.filter(({ change }) => change < 0)];
  const shown = new Set([...rose.slice(0, MOST_MOVERS), ...fell.slice(0, MOST_MOVERS)]);
  return {
    paired: pairs.length,
    sameText: pairs.filter(([a, b]) => a.answer === b.answer).length,
    rose: rose.length,
    fell: fell.length,
    training: trainingChanges(first, all),
    movers: moved.filter((mover) => shown.has(mover)),
  };
}

/** The pairs in which a figure moved, the largest change first. */
function moversOf(pairs: Pair[], read: (rollout: RolloutView) => number): Mover[] {
  return pairs
    .map(([a, b]): Mover => ({ rows: [a.row, b.row], change: read(b) - read(a) }))
    .filter(({ change }) => Math.abs(change) > NO_CHANGE)
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
}

const signOf = (value: number): number => (Math.abs(value) > NO_CHANGE ? Math.sign(value) : 0);
/** How far a figure's sign moves: 2 if it is reversed, and 1 if it goes to 0 or from it. */
const turnOf = (before: number, after: number): number => Math.abs(signOf(before) - signOf(after));

/** A trainer goes by advantages, so they are compared, whatever the units of the two rewards. */
function trainingChanges(first: RunView, pairs: Pair[]): Comparison["training"] {
  const partners = new Map(pairs.filter(([a, b]) => a.answer === b.answer));
  const groups = first.groups
    .filter(({ rollouts }) => rollouts.length > 1 && rollouts.every((rollout) => partners.has(rollout)))
    .map(({ rollouts }) => rollouts.map((rollout): Pair => [rollout, partners.get(rollout) as RolloutView]));
  const turns = groups.map((group) => {
    const turnsAgainst = ([a, b]: Pair): number[] =>
      group.map(([c, d]) => turnOf(a.advantage - c.advantage, b.advantage - d.advantage));
    return Math.max(...group.map((pair) => Math.max(...turnsAgainst(pair))));
  });
  const turning = (by: number): Pair[] =>
    groups.flat().filter(([a, b]) => turnOf(a.advantage, b.advantage) === by);
  return {
    groups: groups.length,
    reordered: turns.filter((turn) => turn === 2).length,
    retied: turns.filter((turn) => turn === 1).length,
    signChanges: turning(2).length,
    zeroChanges: turning(1).length,
    flipped: moversOf(turning(2), ({ advantage }) => advantage).slice(0, MOST_MOVERS),
  };
}

function pairRuns(first: RunView, second: RunView, keyOf: (group: GroupView) => string): Pair[] {
  const pairs: Pair[] = [];
  const paired = new Set<RolloutView>();
  for (const likeness of LIKENESSES) {
    const unpaired = (run: RunView): [string, RolloutView][] =>
      run.groups.flatMap((group) =>
        group.rollouts
          .filter((rollout) => !paired.has(rollout))
          .map((rollout): [string, RolloutView] => [`${keyOf(group)}\n${likeness(rollout)}`, rollout]),
      );
    const waiting = groupBy(unpaired(second), ([key]) => key);
    for (const [key, rollout] of unpaired(first)) {
      const match = waiting.get(key)?.shift()?.[1];
      if (!match) continue;
      pairs.push([rollout, match]);
      paired.add(rollout).add(match);
    }
  }
  return pairs;
}

/** The pass that did most to put the lower of two rollouts below the higher. */
export function causeOf(before: RolloutView, after: RolloutView): PassView | undefined {
  const [low, high] = (before.reward ?? 0) < (after.reward ?? 0) ? [before, after] : [after, before];
  const inHigh = ({ name }: PassView): PassView | undefined => high.passes.find((pass) => pass.name === name);
  const most = (passes: PassView[], size: (pass: PassView) => number): PassView | undefined =>
    passes.filter((pass) => size(pass) > NO_CHANGE).sort((a, b) => size(b) - size(a))[0];
  // Rewards are products, so it is the ratio that counts. A pass that was skipped after a 0 is then never blamed.
  const factor = most(low.passes, (pass) => 1 - (pass.multiplier ?? 1) / (inHigh(pass)?.multiplier ?? 1));
  if (factor && factor.name !== WEIGHTED) return factor;
  const missed = (
    { passes }: RolloutView,
    { part = 0, score = 0, weight = 0 }: Partial<PassView> = {},
  ): number => {
    if (low.summed || high.summed) return -part;
    const weights = passes.reduce((sum, pass) => sum + Math.abs(pass.weight ?? 0), 0);
    return weight && (Math.abs(weight) * (weight < 0 ? score : 1 - score)) / weights;
  };
  return most(low.passes, (pass) => missed(low, pass) - missed(high, inHigh(pass))) ?? factor;
}
