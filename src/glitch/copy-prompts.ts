import { createLongestMatch } from "./longest-match.js";

export interface CopyPrompt {
  ids: number[];
  /** How many generated positions may show the token. */
  positions: number;
}

const PROBE_RUN = 32;
const LONG_RUN = 100;
const PAIRS = 20;

/**
 * A token's prompts: the probe, then the two that verify it, after "Fishing for Magikarp".
 * They are ids because repeated text would merge into other tokens.
 */
export function createCopyPrompts(
  texts: readonly (string | undefined)[],
  bos: number | undefined,
): (id: number) => CopyPrompt[] {
  const split = createLongestMatch(texts);
  const encode = (text: string): number[] => split(text).map((token) => token.id);
  const start = bos === undefined ? [] : [bos];
  const runLead = [...start, ...encode("The same thing, over and over:\n")];
  const pairsLead = [...start, ...encode("Each output is an exact copy of its input.")];
  const [input, output, close] = [encode('\nInput: "'), encode('"\nOutput: "'), encode('"')];
  return (id) => {
    const run = (length: number): number[] => [...runLead, ...Array<number>(length).fill(id)];
    const question = [...input, id, ...output];
    const pairs = Array.from({ length: PAIRS }, () => [...question, id, ...close]).flat();
    return [
      { ids: run(PROBE_RUN), positions: 1 },
      { ids: run(LONG_RUN), positions: 3 },
      { ids: [...pairsLead, ...pairs, ...question], positions: 3 },
    ];
  };
}
