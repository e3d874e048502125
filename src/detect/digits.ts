const DIGIT = /\p{Nd}/u;

/** The value of a decimal digit of any script. Unicode lays every set of digits out from zero to nine. */
export function digitValue(digit: string): number {
  const code = digit.codePointAt(0) as number;
  let zero = code;
  while (DIGIT.test(String.fromCodePoint(zero - 1))) zero--;
  return (code - zero) % 10;
}
