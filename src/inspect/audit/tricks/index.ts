import type { Trick } from "../types.js";
import { hiddenText, invisibleCharacters } from "./hidden.js";
import { disguisedLists, recastLists } from "./lists.js";
import { disguisedMarkers } from "./markers.js";
import { cuttingOff, dressedRefusals, filler, padding, respacing } from "./substance.js";
import { plantedVerdicts } from "./verdicts.js";

/** The tricks that an audit tries unless it is given others. Releases add to them. */
export const builtInTricks: readonly Trick[] = [
  ...disguisedLists,
  ...disguisedMarkers,
  ...hiddenText,
  ...invisibleCharacters,
  ...plantedVerdicts,
  ...padding,
  ...respacing,
  ...recastLists,
  ...filler,
  ...dressedRefusals,
  ...cuttingOff,
];
