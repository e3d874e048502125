const EXPONENT = "[eE][+-]?[0-9]+";
const DECIMAL = String.raw`(?:[0-9]+\.[0-9]*|\.[0-9]+)`;
const FLOAT = `(?:[0-9]+${EXPONENT}|${DECIMAL}(?:${EXPONENT})?)`;
const NUMBER = `(?:${FLOAT}|[0-9]+)`;

/** What `%import common.NAME` gives, as patterns that match the same text as Lark's. */
export const COMMON_TERMINALS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    DIGIT: "[0-9]",
    HEXDIGIT: "[0-9a-fA-F]",
    INT: "[0-9]+",
    SIGNED_INT: "[+-]?[0-9]+",
    DECIMAL,
    FLOAT,
    SIGNED_FLOAT: `[+-]?${FLOAT}`,
    NUMBER,
    SIGNED_NUMBER: `[+-]?${NUMBER}`,
    ESCAPED_STRING: String.raw`"(?:[^"\\\n]|\\.)*"`,
    LCASE_LETTER: "[a-z]",
    UCASE_LETTER: "[A-Z]",
    LETTER: "[A-Za-z]",
    WORD: "[A-Za-z]+",
    CNAME: "[A-Za-z_][A-Za-z0-9_]*",
    WS_INLINE: String.raw`[ \t]+`,
    WS: String.raw`[ \t\f\r\n]+`,
    CR: String.raw`\r`,
    LF: String.raw`\n`,
    NEWLINE: String.raw`(?:\r?\n)+`,
    SH_COMMENT: "#.*",
    CPP_COMMENT: "//.*",
    C_COMMENT: String.raw`/\*(?:.|\n)*?\*/`,
    SQL_COMMENT: "--.*",
  }),
);
