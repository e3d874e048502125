import { flatCopy, isWide } from "../scan.js";
import { asciiCensus } from "./ascii-census.js";
import { type Census, type Sign, takeCensus } from "./characters.js";

/** A text with what the detectors each need to know about its characters, worked out once and on first need. */
export class ScannedText {
  readonly text: string;
  /** The text with blank lines after it, in the form that is quickest to search. */
  readonly padded: string;
  #lineEnds: number[] | undefined;
  #census: Census | undefined;
  #signs: number | undefined;

  constructor(text: string) {
    this.text = text;
    this.padded = flatCopy(text);
  }

  /** Where each line ends: at its `\n`, or with the text. */
  get lineEnds(): readonly number[] {
    if (this.#lineEnds) return this.#lineEnds;
    const { padded } = this;
    const ends: number[] = [];
    for (let at = 0, length = padded.length - 2; at < length; at++) {
      if (padded.charCodeAt(at) !== 10) at = padded.indexOf("\n", at);
      ends.push(at);
    }
    this.#lineEnds = ends;
    return ends;
  }

  /** Tokens that hold a letter or digit, and an estimate for scripts without spaces. */
  words(): number {
    return this.#counted().words;
  }

  /** False if none of the sign's characters is there. */
  mayHold(sign: Sign): boolean {
    this.#signs ??= this.#counted().signs;
    return (this.#signs & sign.bit) !== 0;
  }

  /** The scan of a text that was made from this one by taking characters out or putting white space in. */
  reduced(text: string): ScannedText {
    if (text === this.text) return this;
    const reduced = new ScannedText(text);
    reduced.#signs = this.#signs ?? this.#counted().signs;
    return reduced;
  }

  #counted(): Census {
    this.#census ??= (isWide(this.padded) ? undefined : asciiCensus(this.padded)) ?? takeCensus(this.padded);
    return this.#census;
  }
}
