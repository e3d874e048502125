/** The named character references that can spell a blank, a bullet or a bracket. */
const NAMED = new Map(
  Object.entries({
    " ": "nbsp ensp emsp emsp13 emsp14 numsp puncsp thinsp hairsp Tab NewLine NonBreakingSpace ThinSpace VeryThinSpace MediumSpace ThickSpace",
    "\u200b":
      "shy zwj zwnj lrm rlm af it ic NoBreak ZeroWidthSpace ApplyFunction InvisibleTimes InvisibleComma NegativeThinSpace NegativeVeryThinSpace NegativeMediumSpace NegativeThickSpace",
    "•": "bull bullet middot centerdot hybull squf squ diams starf star check rarr rArr raquo rsaquo",
    "-": "hyphen dash minus",
    "–": "ndash",
    "—": "mdash",
    "…": "hellip",
    "*": "ast midast",
    "+": "plus",
    ".": "period",
    ",": "comma",
    ":": "colon",
    "/": "sol",
    "&": "amp AMP",
    '"': "quot QUOT ldquo rdquo",
    "'": "apos lsquo rsquo",
    "(": "lpar",
    ")": "rpar",
    "<": "lt LT",
    ">": "gt GT",
    "[": "lsqb lbrack",
    "]": "rsqb rbrack",
    "{": "lcub lbrace",
    "}": "rcub rbrace",
  }).flatMap(([character, names]) => names.split(" ").map((name) => [name, character] as const)),
);

const ENTITY = /&(?:#(\d{1,7})|#[xX]([\da-fA-F]{1,6})|([A-Za-z]\w{1,30}));/y;

/** The character reference at `index`, if there is one that we know. */
export function entityAt(text: string, index: number): { character: string; end: number } | undefined {
  ENTITY.lastIndex = index;
  const match = ENTITY.exec(text);
  if (!match) return undefined;
  const [, decimal, hex = "", name] = match;
  const code = decimal ? Number(decimal) : Number.parseInt(hex, 16);
  const character = name ? NAMED.get(name) : String.fromCodePoint(code <= 0x10ffff ? code : 0xfffd);
  return character === undefined ? undefined : { character, end: ENTITY.lastIndex };
}
