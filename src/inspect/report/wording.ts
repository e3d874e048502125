// Shared with the page, so that a number reads the same wherever it is written.

const wholeNumber = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export function count(value: number | null): string {
  if (value === null) return "–";
  // Intl is slow, and this runs for every row.
  return Number.isInteger(value) && Math.abs(value) < 1000 ? String(value) : wholeNumber.format(value);
}

export const counted = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export function percent(share: number | null): string {
  if (share === null) return "–";
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`;
}

export function decimal(value: number | null, digits = 2): string {
  return value === null
    ? "–"
    : value
        .toFixed(digits)
        .replace(/^-(?=[0.]+$)/, "")
        .replace("-", "−");
}

/** As `decimal`, but what is not 0 never reads as 0. */
export function small(value: number | null): string {
  return value && Math.abs(value) < 0.005 && Math.abs(value) > 1e-9
    ? decimal(value, Math.ceil(-Math.log10(Math.abs(value))))
    : decimal(value);
}

/** A change, written by `format`, with its sign unless it rounds to nothing. */
export function signed(change: number, format: (size: number) => string = decimal): string {
  const size = format(Math.abs(change));
  return /^[\d.,]*[1-9]/.test(size) ? `${change > 0 ? "+" : "−"}${size}` : size;
}

export const withArticle = (noun: string): string => `${/^[aeiou]/i.test(noun) ? "an" : "a"} ${noun}`;

/** A step without the noise of floating point: 0.3, not 0.30000000000000004. */
export const stepNumber = (step: number | string): string =>
  typeof step === "string" || Number.isInteger(step) ? String(step) : String(Number(step.toPrecision(10)));

export const stepsName = (first: number | string, last = first): string =>
  first === last ? `step ${stepNumber(first)}` : `steps ${stepNumber(first)}–${stepNumber(last)}`;

export const capitalised = (text: string): string => text.replace(/^./, (letter) => letter.toUpperCase());

export const UNSHUFFLED =
  "The prompts do not seem to be shuffled. What rises as they change raises no alarm, so a real one may come late.";
