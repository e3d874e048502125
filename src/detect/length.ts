import { checkKeys, refuse } from "./check-options.js";

/** Word counts from `min` to `max` get full credit; `target` sets how fast it falls outside them. */
export interface LengthBand {
  min: number;
  max: number;
  target: number;
}

export const LENGTH_BANDS = {
  terse: { requirement: "Respond tersely", min: 75, max: 250, target: 163 },
  medium: { requirement: "Respond in a medium-length response", min: 200, max: 400, target: 300 },
  verbose: { requirement: "Be verbose", min: 1900, max: 2100, target: 2000 },
} as const;

function checkAmount(field: string, value: unknown): void {
  if (typeof value !== "number" || !(value >= 0)) refuse(field, "a number of 0 or more", value);
}

/** The credit in 0..1 for a count of words. A `null` band takes any count. */
export function lengthMultiplier(
  words: number,
  band: LengthBand | null,
  options: { toleranceShare?: number | undefined } = {},
): number {
  checkKeys(options, ["toleranceShare"]);
  const { toleranceShare = 0.6 } = options;
  checkAmount("words", words);
  checkAmount("toleranceShare", toleranceShare);
  if (band === null) return 1;
  if (typeof band !== "object")
    refuse("band", "{ min, max, target }, such as LENGTH_BANDS.terse, or null", band);
  for (const key of ["min", "max", "target"] as const) checkAmount(`band.${key}`, band[key]);
  if (band.max < band.min) refuse("band.max", `at least band.min (${band.min})`, band.max);

  if (words >= band.min && words <= band.max) return 1;
  const distance = Math.max(band.min - words, words - band.max);
  const tolerance = Math.floor(band.target * toleranceShare);
  return distance < tolerance ? 1 - distance / tolerance : 0;
}
