import { createHash } from "node:crypto";

export interface SampleLimits {
  groups?: number;
  members?: number;
  characters?: number;
  membersPerGroup?: number;
}

export interface SampledGroup<Member> {
  members: Member[];
  /** Members past `membersPerGroup`. */
  omitted: number;
  characters: number;
  rank: number;
}

// Trimming sorts every group, so it waits until the limits are passed by this much.
const SLACK = 1.25;

/**
 * Keeps whole groups within `limits`, from a stream of any length in any order. Groups are ranked by a hash
 * of their key, so two runs over the same examples keep the same ones.
 */
export function createGroupSample<Member>(limits: SampleLimits, seed = 0) {
  const { groups = Infinity, members = Infinity, characters = Infinity, membersPerGroup = Infinity } = limits;
  const kept = new Map<string, SampledGroup<Member>>();
  let held = { groups: 0, members: 0, characters: 0 };
  let cutoff = Infinity;

  const exceeds = (load: typeof held, slack: number): boolean =>
    load.groups > groups * slack || load.members > members * slack || load.characters > characters * slack;

  function trim(): void {
    held = { groups: 0, members: 0, characters: 0 };
    for (const [key, group] of [...kept].sort(([, a], [, b]) => a.rank - b.rank)) {
      const load = {
        groups: held.groups + 1,
        members: held.members + group.members.length,
        characters: held.characters + group.characters,
      };
      if (held.groups > 0 && exceeds(load, 1)) cutoff = Math.min(cutoff, group.rank);
      if (group.rank >= cutoff) kept.delete(key);
      else held = load;
    }
  }

  return {
    /** `make` gives the member and its size in characters. It is called only while the group is kept. */
    add(key: string, make: () => [Member, number]): void {
      let group = kept.get(key);
      if (!group) {
        const rank = createHash("sha1").update(`${seed} ${key}`).digest().readUIntBE(0, 6);
        if (rank >= cutoff) return;
        group = { members: [], omitted: 0, characters: 0, rank };
        kept.set(key, group);
        held.groups++;
      }
      if (group.members.length >= membersPerGroup || group.characters >= characters) {
        group.omitted++;
        return;
      }
      const [member, size] = make();
      group.members.push(member);
      group.characters += size;
      held.members++;
      held.characters += size;
      if (exceeds(held, SLACK)) trim();
    },
    /** The groups kept, in order of first appearance. */
    groups(): SampledGroup<Member>[] {
      trim();
      return [...kept.values()];
    },
  };
}
