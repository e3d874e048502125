// OpenRLHF sends no finish reason. But it sets no stop string and keeps special tokens, so only a response that ran out of tokens lacks an end token.
import type { Rubric } from "../../reward/rubric.js";
import { withoutTrailingTokens } from "../../rollout/templates.js";

const MOST_TEMPLATES = 10_000;
/** It may be an end token that the server does not know. */
const ENDS_LIKE_A_TOKEN = /[>\]〉]$/;

/** The templates, known by a prompt's two ends, whose responses have been seen to keep their end token. */
const keepingEnds = new WeakMap<Rubric, Set<string>>();

/** False until a response under the same template has had one, since another client may strip them all. */
export function lacksEndToken(rubric: Rubric, prompt: string, response: string): boolean {
  const known = keepingEnds.get(rubric) ?? new Set();
  const template = prompt.slice(0, 12) + prompt.slice(-20);
  if (withoutTrailingTokens(response) === response)
    return known.has(template) && !ENDS_LIKE_A_TOKEN.test(response.trimEnd().slice(-1));
  if (known.size < MOST_TEMPLATES) keepingEnds.set(rubric, known.add(template));
  return false;
}
