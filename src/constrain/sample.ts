import { InputError } from "../errors.js";
import { allows } from "./engine/bit-mask.js";
import { noTokenFits } from "./errors.js";

export interface SamplingOptions {
  temperature: number;
  topK?: number;
  topP?: number;
}

/** Draws one of the tokens that `mask` allows. Top-k and top-p are taken among those alone. */
export function sample(
  logits: ArrayLike<number>,
  mask: Uint32Array,
  { temperature, topK, topP }: SamplingOptions,
  random: () => number,
): number {
  const logitOf = (id: number): number => logits[id] as number;
  let ids: number[] = [];
  for (let id = 0; id < logits.length; id++) {
    if (!allows(mask, id) || logitOf(id) === -Infinity) continue;
    if (!Number.isFinite(logitOf(id)))
      throw new InputError(`logits: token ${id} has the logit ${logitOf(id)}`);
    ids.push(id);
  }
  if (ids.length === 0) throw noTokenFits();
  const best = ids.reduce((a, b) => (logitOf(b) > logitOf(a) ? b : a));
  if (temperature === 0) return best;

  if (topK !== undefined || topP !== undefined)
    ids = ids.sort((a, b) => logitOf(b) - logitOf(a)).slice(0, topK);
  let total = 0;
  const cumulative = ids.map((id) => {
    total += Math.exp((logitOf(id) - logitOf(best)) / temperature);
    return total;
  });
  const kept = cumulative.find((sum) => sum >= (topP ?? 1) * total) ?? total;
  const draw = random() * kept;
  return ids[cumulative.findIndex((sum) => sum > draw)] ?? best;
}
