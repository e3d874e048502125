// Each bar and row of the overview stands for a part of the run. A rollout lists the parts that it is in, so
// the page and the sample agree on which rollouts lie behind a figure.

export const PARTS = {
  reward: (bin: number): string => `reward:${bin}`,
  words: (requirement: string, bin: number): string => `words:${requirement}:${bin}`,
  lost: (pass: string): string => `lost:${pass}`,
  unscored: (kind: string): string => `unscored:${kind}`,
  label: (by: string, label: string): string => `${by}:${label}`,
};

/** The flags of a group in which a check finds `noun`: in some rollout, often enough for a penalty, or in all. */
export const findFlags = (noun: string) => ({ some: noun, penalty: `penalty:${noun}`, all: `all:${noun}` });
