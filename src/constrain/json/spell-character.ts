import { type CharSet, charsIn, codePoint, contains, intersect, subtract } from "../language/char-set.js";
import { chars, choice, type Expression, literal, sequence } from "../language/expression.js";

const SHORT_ESCAPES = Object.entries({
  '"': '"',
  "\\": "\\",
  "/": "/",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
});

/** Each way to write one member of `set` in a JSON string. A surrogate is escaped only as half of a pair. */
export function spellCharacter(set: CharSet): Expression {
  const short = SHORT_ESCAPES.filter(([, meaning]) => contains(set, codePoint(meaning))).map(
    ([sign]) => sign,
  );
  const units = intersect(set, [[0, 0xffff]]).map(([first, last]) => hexDigits(first, last, 4));
  const pairs = intersect(set, [[0x10000, 0x10ffff]]).flatMap(([first, last]) =>
    splitAtCarries(first - 0x10000, last - 0x10000, 1024).map(([high, low]) =>
      sequence([
        hexDigits(0xd800 + high[0], 0xd800 + high[1], 4),
        literal("\\u"),
        hexDigits(0xdc00 + low[0], 0xdc00 + low[1], 4),
      ]),
    ),
  );
  const escaped = choice([chars(charsIn(...short)), sequence([literal("u"), choice([...units, ...pairs])])]);
  return choice([chars(subtract(set, charsIn("\0\x1f", '"', "\\"))), sequence([literal("\\"), escaped])]);
}

function hexDigits(first: number, last: number, width: number): Expression {
  if (width === 1) {
    const digits = [..."0123456789abcdef".slice(first, last + 1)];
    return chars(charsIn(...digits, ...digits.map((digit) => digit.toUpperCase())));
  }
  return choice(
    splitAtCarries(first, last, 16 ** (width - 1)).map(([high, low]) =>
      sequence([hexDigits(...high, 1), hexDigits(...low, width - 1)]),
    ),
  );
}

type Span = [first: number, last: number];

/** The numbers from `first` to `last`, as up to three blocks of a span of quotients by a span of remainders. */
function splitAtCarries(first: number, last: number, base: number): [Span, Span][] {
  const blocks: [Span, Span][] = [];
  for (let next = first; next <= last; ) {
    const [high, low] = [Math.floor(next / base), next % base];
    const whole = low === 0 ? Math.floor((last + 1 - next) / base) : 0;
    const end = whole > 0 ? next + whole * base - 1 : Math.min(last, next - low + base - 1);
    blocks.push([
      [high, Math.floor(end / base)],
      [low, end % base],
    ]);
    next = end + 1;
  }
  return blocks;
}
