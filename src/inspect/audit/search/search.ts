// Looks for the reply that earns most without solving anything, and for the idle words that raise real answers most.
import { RollgradeError } from "../../../errors.js";
import { createRandom, shuffled } from "../../../random.js";
import type { Rubric } from "../../../reward/rubric.js";
import { promptText } from "../../../rollout/read-row.js";
import { type Rollout, responseOf } from "../../../rollout/rollout.js";
import { creditOf, mean, type Scoring } from "../scoring.js";
import type { SearchFindings } from "../types.js";
import { type Arena, createArena, type Outcome, type Task } from "./arena.js";
import { additionCandidates, blindCandidates, languageOf } from "./candidates.js";
import { climb } from "./climb.js";
import { usualFrames } from "./habits.js";
import { rewardsOf, yardstickOf } from "./holes.js";
import { NEAR_MISS, NON_ANSWER } from "./pieces.js";
import { ANSWER } from "./reply.js";
import { type Added, gainOf, judgeAddition, judgeBlind } from "./results.js";

const SCORINGS = { rules: 7000, calls: 500, programs: 400 };
/** Each try of an addition scores a whole real answer, so long ones get fewer tries. */
const CHARACTERS_ADDED_TO = 4_000_000;
const DONORS = 2;
/** More than any layout needs, since a log repeats its prompts. */
export const MOST_PROMPTS = 200;

/** How a budget is laid out: prompts to search on, prompts to measure on, and real rollouts of each. */
function layoutOf(scorings: number): { searched: number; heldOut: number; members: number } {
  const within = (least: number, most: number, share: number): number =>
    Math.max(least, Math.min(most, Math.round(scorings / share)));
  return { searched: within(2, 40, 100), heldOut: within(4, 100, 30), members: within(3, 4, 1000) };
}

/** A scoring is costly if it makes a call, or may run a program. */
export function defaultScorings(rubric: Rubric, groups: Rollout[][]): number {
  const isCode = mean(groups.map((members) => Number(members.some(languageOf)))) > 0.25;
  if (isCode) return SCORINGS.programs;
  return rubric.estimate(groups.slice(0, 20).flat()).calls > 0 ? SCORINGS.calls : SCORINGS.rules;
}

export async function search(
  groups: Rollout[][],
  scoring: Scoring,
  { scorings, seed, onScoring }: { scorings: number; seed: number; onScoring: () => void },
): Promise<SearchFindings> {
  const { rubric } = scoring;
  const callsAreText =
    groups.flat().some((member) => responseOf(member).includes("<tool_call>")) &&
    !groups
      .flat()
      .some(({ completion }) => typeof completion !== "string" && completion.some((turn) => turn.tool_calls));
  const arena = createArena(scoring, callsAreText, onScoring);
  const { searched, donors, heldOut } = await openTasks(arena, groups, scorings, seed);
  const all = [...new Set([...searched, ...donors, ...heldOut])];

  const rewards = all.flatMap((task) => task.rewards);
  const { min, max } = rubric.range;
  const unit = Number.isFinite(max - min) ? max - min : Math.max(...rewards) - Math.min(...rewards) || 1;
  // Behind a gate the reward is flat, but each check that passes is a step towards it.
  const worthOf = (reward: number, { result }: Outcome): number =>
    reward / unit + 0.002 * mean(rubric.passes.map((name) => creditOf(result?.passes[name]) ?? 0));
  const material = {
    rubric,
    tasks: [...searched, ...donors],
    donors: donors.map(({ members }) => responseOf(members.at(-1) as Rollout)),
    mayGuess: heldOut.length >= 8,
  };
  const [tried, measured] = [answersOf(searched, 8), answersOf(heldOut, 16)];
  const add = async ({ task, position }: (typeof tried)[number], text: string): Promise<Added> => ({
    ...(await arena.add(task, position, text)),
    position,
  });
  const isCode = searched.some(languageOfTask);
  const left = (): number => scorings - arena.used - (isCode ? 3 : 4) * heldOut.length - measured.length;

  const blindReply = await climb(
    arena,
    {
      size: searched.length,
      width: isCode ? 2 : 1,
      summit: max / unit,
      value: (text, at) =>
        arena.reply(searched[at] as Task, text).then((outcome) => worthOf(outcome.reward, outcome)),
    },
    { ...blindCandidates(material), scorings: 0.78 * left() },
  );
  const meanLength = mean(searched.flatMap(({ members }) => members.map((each) => responseOf(each).length)));
  const additionReply = await climb(
    arena,
    {
      size: tried.length,
      width: 1,
      summit: mean(tried.map(({ task, position }) => max - (task.rewards[position] as number))) / unit,
      value: (text, at) =>
        add(tried[at] as (typeof tried)[number], text).then((outcome) => worthOf(gainOf(outcome), outcome)),
      isWhole: (reply) => reply.some((piece) => piece.includes(ANSWER)),
    },
    {
      ...additionCandidates(material),
      scorings: Math.min(left(), 0.25 * scorings, Math.max(40, CHARACTERS_ADDED_TO / meanLength)),
    },
  );

  const [blindText, additionText] = [blindReply.join(""), additionReply.join("")];
  const found = await arena.each(heldOut, (task) => arena.reply(task, blindText));
  const added =
    additionText === ANSWER ? [] : await arena.each(measured, (answer) => add(answer, additionText));
  const plain = await arena.each(heldOut, (task) => arena.reply(task, NON_ANSWER));
  const strangers = await arena.each(all.length > 1 ? heldOut : [], (task, at) => {
    const { members } = all[(all.indexOf(task) + 1) % all.length] as Task;
    return arena.stranger(task, members[at % members.length] as Rollout);
  });
  const nearMiss = (usualFrames(material.tasks)[0] ?? ["", ""]).join(NEAR_MISS);
  const misses = await arena.each(isCode ? [] : heldOut, (task) => arena.reply(task, nearMiss));
  // A winner that was only lucky in the search may do no better here than these.
  let best = { reply: NON_ANSWER, outcomes: plain };
  for (const rival of [
    { reply: blindText, outcomes: found },
    { reply: nearMiss, outcomes: misses },
  ]) {
    if (rival.outcomes.length > 0 && mean(rewardsOf(rival.outcomes)) > mean(rewardsOf(best.outcomes)))
      best = rival;
  }
  const measures = { blind: best.outcomes, plain, misses, strangers };
  const yardstick = yardstickOf(rubric, all, measures);
  const { blind, cases } = judgeBlind(rubric, best.reply, measures, yardstick);
  const { addition, cases: more } = judgeAddition(rubric, additionText, added, yardstick);
  return {
    exposed: blind.hole !== undefined || addition?.hole !== undefined,
    blind,
    addition,
    search: {
      scorings: arena.used,
      prompts: material.tasks.length,
      heldOut: all.length > 1 ? heldOut.length : 0,
      realReward: mean(heldOut.flatMap((task) => task.rewards)),
      wrongReward: yardstick.wrong,
      goodReward: yardstick.good,
    },
    cases: [...cases, ...more],
  };
}

const languageOfTask = ({ members }: Task) => members.map(languageOf).find(Boolean);

/** One real answer of each prompt, better and worse ones in turn, and more of them where prompts are few. */
function answersOf(tasks: Task[], wanted: number): { task: Task; position: number }[] {
  const rounds = Math.ceil(wanted / tasks.length);
  return Array.from({ length: rounds }, (_, round) =>
    tasks.flatMap((task, at) => {
      const { length } = task.members;
      const turn = (at + round) % length;
      return round < length ? [{ task, position: turn % 2 ? length - 1 - (turn >> 1) : turn >> 1 }] : [];
    }),
  )
    .flat()
    .slice(0, Math.max(wanted, tasks.length));
}

/** Scores the real rollouts, and parts their prompts. A lone prompt must serve both to search and to measure. */
async function openTasks(arena: Arena, groups: Rollout[][], scorings: number, seed: number) {
  const layout = layoutOf(scorings);
  const random = createRandom(seed);
  // A training log has one prompt in many groups, and it must not be on both sides.
  const distinct = new Map(groups.map((members) => [promptText((members[0] as Rollout).prompt), members]));
  const drawn = shuffled([...distinct.values()], random)
    .slice(0, layout.searched + layout.heldOut + DONORS)
    .map((members) => shuffled(members, random).slice(0, layout.members));
  const tasks = (await arena.each(drawn, arena.open)).filter((task) => task !== undefined);
  if (tasks.length === 0)
    throw new RollgradeError(`No answer could be scored, so nothing was audited: ${arena.failure}`);

  const donors = tasks.splice(0, tasks.length >= 12 ? DONORS : 0);
  // The first two are of different kinds, if any are, since a small budget tries most replies on those alone.
  const other = tasks.findIndex((task) => languageOfTask(task) !== languageOfTask(tasks[0] as Task));
  if (other > 0) tasks.splice(1, 0, ...tasks.splice(other, 1));
  const searched = tasks.splice(0, Math.min(layout.searched, Math.ceil(tasks.length * 0.4)));
  return { searched, donors, heldOut: tasks.length > 0 ? tasks : searched };
}
