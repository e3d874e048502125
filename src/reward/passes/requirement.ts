import { LENGTH_BANDS } from "../../detect/index.js";
import { InputError } from "../../errors.js";
import { isSystemRole } from "../../judge/transcript.js";
import type { RubricSettings } from "../options.js";
import { type Rollout, textOf } from "../rollout.js";
import { RULE_SETS } from "../rule-sets.js";

export interface Requirement {
  name: string;
  /** Null where any count gets full credit. */
  band: { min: number; max: number; target: number } | null;
}

const ANY: Requirement = { name: "any", band: null };
const [OPENER, CLOSER] = ["<Response-Length>", "</Response-Length>"];

/** Makes the function that finds a rollout's length requirement. */
export function requirementReader(settings: RubricSettings): (rollout: Rollout) => Requirement {
  const { checksRequirement, defaultRequirement } = RULE_SETS[settings.rules];
  const keyOf = (text: string): string => (checksRequirement ? text.trim().toLowerCase() : text);
  const known = new Map([["any", ANY]]);
  // A band that redefines a built-in one still answers to that one's sentence.
  const sentences = new Map(Object.entries(LENGTH_BANDS).map(([name, band]) => [name, band.requirement]));
  const bands: RubricSettings["length"]["bands"] = { ...LENGTH_BANDS, ...settings.length.bands };
  for (const [name, { min, max, target = (min + max) / 2, requirement }] of Object.entries(bands)) {
    for (const text of [name, sentences.get(name), requirement]) {
      if (text !== undefined) known.set(keyOf(text), { name, band: { min, max, target } });
    }
  }

  return (rollout) => {
    const [field, stated] = statedIn(rollout, checksRequirement) ?? ["", defaultRequirement];
    const requirement = known.get(keyOf(stated));
    if (requirement || !checksRequirement) return requirement ?? ANY;
    const names = [...Object.keys(bands), "any"].join(", ");
    throw new InputError(
      `unknown length requirement ${JSON.stringify(stated.slice(0, 80))}; use one of ${names}, or define it in length.bands`,
      { field },
    );
  };
}

function statedIn(
  { info, prompt }: Rollout,
  readsPrompt: boolean,
): [field: string, stated: string] | undefined {
  if (info?.length) return ["info.length", info.length];
  if (info?.word_requirement) return ["info.word_requirement", info.word_requirement];
  if (!readsPrompt || typeof prompt === "string") return undefined;
  for (const text of prompt.filter(({ role }) => isSystemRole(role)).map(textOf)) {
    const end = text.lastIndexOf(CLOSER);
    const start = text.lastIndexOf(OPENER, end);
    const stated = start >= 0 && end > start ? text.slice(start + OPENER.length, end).trim() : "";
    if (stated) return ["prompt", stated];
  }
  return undefined;
}
