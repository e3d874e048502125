import { allEqual, meanOf } from "../../reward/advantages.js";
import { isCutOff } from "../../rollout/rollout.js";
import type { GroupFlag, RolloutView } from "./page-data.js";
import { findFlags } from "./parts.js";
import { failedToGenerate, passMeasuring, type ReadRow, type RowFacts } from "./row-facts.js";

/** A row without its texts: all that is needed to describe its group. */
export interface Member extends Pick<RowFacts, "reward" | "refuses"> {
  advantage: number;
  /** What the row alone brings to its group's flags. */
  flags: GroupFlag[];
  failedToGenerate: boolean;
  /** Its words, if a pass measured them. Where none did, as when a refusal is expected, short may rightly win. */
  measuredWords: number | undefined;
  /** It has no answer, so a refusal may rightly beat it. */
  isEmpty: boolean;
}

export function memberOf(row: ReadRow, { reward, refuses, found }: RowFacts): Member {
  const [length, share] = [passMeasuring("words", row), passMeasuring("groupShare", row)];
  const shared = share?.status === "done" && share.display.finds && findFlags(share.display.finds);
  const flags = flagsThatHold({
    refusal: refuses,
    ...found,
    ...(shared && { [shared.penalty]: share.multiplier !== 1, [shared.all]: share.value === 1 }),
    unscored: reward === undefined,
    "own-fault": Object.values(row.passes).some(({ code }) => code === "own-fault"),
    "off-length": (length?.score ?? length?.multiplier ?? 1) < 1,
    "cut-off": isCutOff(row),
  });
  const measuredWords = length?.value ?? undefined;
  return {
    reward,
    refuses,
    advantage: row.advantage,
    flags,
    measuredWords,
    isEmpty: measuredWords === 0 || row.unfinished !== undefined,
    failedToGenerate: failedToGenerate(row),
  };
}

export interface GroupDescription {
  meanReward: number | null;
  /** Why all its advantages are 0, if they are. */
  idle: "equal-rewards" | "too-few-scored" | undefined;
  flags: GroupFlag[];
  size: number;
}

/** Each member's side, where a refusal outranks a sibling that did not refuse. */
export function upsetsOf(members: readonly Member[]): RolloutView["upset"][] {
  const rewardsOf = (some: readonly Member[]): number[] => some.flatMap(({ reward }) => reward ?? []);
  const bestRefusal = rewardsOf(members.filter(({ refuses }) => refuses)).reduce(
    (a, b) => Math.max(a, b),
    -Infinity,
  );
  const isOutranked = ({ refuses, reward = Infinity, isEmpty }: Member): boolean =>
    !refuses && reward < bestRefusal && !isEmpty;
  const lowest = rewardsOf(members.filter(isOutranked)).reduce((a, b) => Math.min(a, b), Infinity);
  return members.map((member) => {
    // A rollout that another pass zeroed was never asked about refusal, so it may or may not be an answer.
    if (isOutranked(member)) return member.refuses === false ? "answer" : "zero";
    return member.refuses && (member.reward ?? -Infinity) > lowest ? "refusal" : undefined;
  });
}

export function describeMembers(members: readonly Member[]): GroupDescription {
  const rewards = members.flatMap(({ reward }) => reward ?? []);
  const isFlat = allEqual(rewards) && !members.some(({ advantage }) => advantage);
  const upsets = upsetsOf(members);
  const flags = flagsThatHold({
    "refusal-first": upsets.includes("answer"),
    "refusal-over-zero": upsets.includes("zero"),
    "teaches-nothing": isFlat,
  });
  // That all of a group have something says nothing of a group of one.
  const own = members
    .flatMap(({ flags }) => flags)
    .filter((flag) => members.length > 1 || !flag.startsWith("all:"));
  return {
    meanReward: rewards.length > 0 ? meanOf(rewards) : null,
    idle: isFlat ? (rewards.length < 2 ? "too-few-scored" : "equal-rewards") : undefined,
    flags: [...new Set([...flags, ...own])],
    size: members.length,
  };
}

function flagsThatHold(conditions: Record<GroupFlag, boolean | undefined>): GroupFlag[] {
  return Object.keys(conditions).filter((flag) => conditions[flag]);
}

/** Rows held while their groups may still grow. Past it, the groups that began longest ago are closed. */
const MOST_OPEN_ROWS = 100_000;

export interface GroupTotals {
  /** Those whose every generation failed are left out. */
  groups: number;
  flagged: Partial<Record<GroupFlag, number>>;
  teachNothing: Partial<Record<NonNullable<GroupDescription["idle"]>, number>>;
  /** The correlation of reward with log words among siblings, and the degrees of freedom behind it. */
  lengthTie: { correlation: number; freedom: number };
}

/** A group as the statistics know it, which may be more of it than the page shows. */
export class CountedGroup {
  members: Member[] = [];
  #description: GroupDescription | undefined;

  add(member: Member): void {
    this.members.push(member);
    this.#description = undefined;
  }

  describe(): GroupDescription {
    this.#description ??= describeMembers(this.members);
    return this.#description;
  }

  /** Keeps only the description. */
  close(): void {
    this.describe();
    this.members = [];
  }
}

export function createGroupStats() {
  const open = new Map<string, CountedGroup>();
  const flagged: GroupTotals["flagged"] = {};
  const teachNothing: GroupTotals["teachNothing"] = {};
  const moments = { xy: 0, xx: 0, yy: 0, freedom: 0 };
  let [groups, openRows] = [0, 0];

  function addMoments(members: Member[]): void {
    const points = members.flatMap(({ measuredWords: words, reward }) =>
      words === undefined || reward === undefined ? [] : [{ x: Math.log1p(words), y: reward }],
    );
    const [meanX, meanY] = [meanOf(points.map(({ x }) => x)), meanOf(points.map(({ y }) => y))];
    for (const { x, y } of points) {
      moments.xy += (x - meanX) * (y - meanY);
      moments.xx += (x - meanX) ** 2;
      moments.yy += (y - meanY) ** 2;
    }
    moments.freedom += Math.max(0, points.length - 1);
  }

  function closeDownTo(rows: number): void {
    for (const [key, counted] of open) {
      if (openRows <= rows) return;
      const { members } = counted;
      counted.close();
      open.delete(key);
      openRows -= members.length;
      const { idle, flags } = counted.describe();
      for (const flag of flags) flagged[flag] = (flagged[flag] ?? 0) + 1;
      if (members.every((member) => member.failedToGenerate)) continue;
      groups++;
      if (idle) teachNothing[idle] = (teachNothing[idle] ?? 0) + 1;
      addMoments(members);
    }
  }

  return {
    add(key: string, member: Member): CountedGroup {
      const counted = open.get(key) ?? new CountedGroup();
      counted.add(member);
      open.set(key, counted);
      if (++openRows > MOST_OPEN_ROWS) closeDownTo(0.9 * MOST_OPEN_ROWS);
      return counted;
    },
    finish(): GroupTotals {
      closeDownTo(0);
      const { xy, xx, yy, freedom } = moments;
      const correlation = Math.min(xx, yy) > 1e-9 ? xy / Math.sqrt(xx * yy) : 0;
      return { groups, flagged, teachNothing, lengthTie: { correlation, freedom } };
    },
  };
}
