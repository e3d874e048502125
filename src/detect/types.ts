export type RuleSet = "standard" | "classic";

/** A piece of evidence: `text.slice(start, end)` of the text that was given. */
export interface Span {
  start: number;
  end: number;
  kind: string;
}

export interface Detection {
  found: boolean;
  /** Every kind that was found, in alphabetical order. */
  kinds: string[];
  /** In the order of the text; at most 1,000 of each kind. */
  spans: Span[];
}

export interface DetectOptions {
  /** `"standard"` by default. */
  rules?: RuleSet | undefined;
}

export interface MarkerOptions extends DetectOptions {
  /** Exempts each marker that lies inside an occurrence of one of these strings or patterns. */
  allow?: readonly (string | RegExp)[] | undefined;
  /** The verdict tags of your own judges, which standard finds anywhere, like the built-in ones. */
  verdictTags?: readonly string[] | undefined;
}
