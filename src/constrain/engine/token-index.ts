import type { Vocabulary } from "../../tokens/vocabulary.js";
import { allow, emptyMask } from "./bit-mask.js";
import { type Token, TokenTrie } from "./token-trie.js";

/** Letters, digits, the space and all that is not ASCII: what free text allows, whatever its delimiters. */
const PLAIN_TEXT = /^[A-Za-z0-9 \u0080-\u{10ffff}]+$/u;
export const MAX_PLAIN_LENGTH = 24;

export const isPlainByte = (byte: number): boolean => PLAIN_TEXT.test(String.fromCharCode(byte));

/**
 * A vocabulary, split so that masks in free text are quick. Nine tokens in ten are plain text; where any
 * plain text may follow, their bits are known in advance and only the others need a walk.
 */
export interface TokenIndex {
  plain: TokenTrie;
  others: TokenTrie;
  /** At `n`, the mask of the plain tokens of at most `n` characters. */
  plainUpTo: Uint32Array[];
}

const indexes = new WeakMap<Vocabulary, TokenIndex>();

export function indexOf(vocabulary: Vocabulary): TokenIndex {
  const index = indexes.get(vocabulary) ?? buildIndex(vocabulary);
  indexes.set(vocabulary, index);
  return index;
}

function buildIndex(vocabulary: Vocabulary): TokenIndex {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  // Tokens by their number of characters, with those that are not plain at 0.
  const byLength = Array.from({ length: MAX_PLAIN_LENGTH + 1 }, (): Token[] => []);
  for (let id = 0; id < vocabulary.size; id++) {
    if (vocabulary.isSpecial(id)) continue;
    const bytes = vocabulary.bytes(id);
    const spelling = bytes.reduce((text, byte) => text + String.fromCharCode(byte), "");
    const text = bytes.every((byte) => byte < 0x80) ? spelling : decoder.decode(bytes);
    const length = PLAIN_TEXT.test(text) && !text.includes("\ufffd") ? [...text].length : 0;
    byLength[length <= MAX_PLAIN_LENGTH ? length : 0]?.push({ id, spelling });
  }
  const [others = [], ...plain] = byLength;
  const mask = emptyMask(vocabulary);
  const plainUpTo = [[], ...plain].map((tokens) => {
    for (const { id } of tokens) allow(mask, id);
    return mask.slice();
  });
  return { plain: new TokenTrie(plain.flat()), others: new TokenTrie(others), plainUpTo };
}
