import { getEncoding } from "js-tiktoken";
import {
  compile,
  createVocabulary,
  type Grammar,
  loadVocabulary,
  type Vocabulary,
} from "../src/constrain/index.js";
import { PERSON_SCHEMA, PHONE, VERDICT } from "../test/constrain/examples.js";
import { loadXgrammar } from "../test/constrain/xgrammar.js";
import { type Figure, median, milliseconds } from "./measure.js";

const SIZE = 150_000;

interface Case {
  name: string;
  grammar: Grammar;
  /** A model-written output, along which the masks are taken. */
  text: string;
  /** The same format as pieces of a pattern, from which the baseline builds one that matches prefixes. */
  pieces: string[];
  atLeast: number;
  /** Few where a round of web-xgrammar takes many seconds. */
  rounds: number;
}

const spelt = (text: string): string[] => Array.from(text, (one) => one.replace(/[{}]/, "\\$&"));
const SPACE = String.raw`[ \t\n\r]*`;
const STRING = ['"', String.raw`(?:[^"\\\x00-\x1f]|\\.?)*`, '"'];
const field = (name: string, value: string[], end: string): string[] =>
  [SPACE, spelt(`"${name}"`), SPACE, ":", SPACE, value, SPACE, end].flat();

const CASES: Case[] = [
  {
    name: "phone",
    grammar: { regex: PHONE },
    text: "+14155550123456",
    pieces: ["\\+?", "[1-9]", ...Array(7).fill("[0-9]"), "[0-9]{0,7}"],
    atLeast: 100,
    rounds: 9,
  },
  {
    name: "person",
    grammar: { jsonSchema: PERSON_SCHEMA },
    text: '{"name": "Maria Okafor-Lindqvist", "age": 34, "height": 1.72, "location": "Porto, Portugal"}',
    pieces: [
      "\\{",
      ...field("name", STRING, ","),
      ...field("age", ["-?", "\\d+"], ","),
      ...field("height", ["-?", "\\d+", "(?:\\.\\d*)?", "(?:[eE][+-]?\\d*)?"], ","),
      ...field("location", STRING, "\\}"),
    ],
    atLeast: 100,
    rounds: 9,
  },
  {
    name: "verdict",
    grammar: { regex: VERDICT },
    text:
      "<rationale>The response keeps the warm, conversational voice that the system prompt asks for from its first sentence to its last. " +
      "It explains the steps in flowing prose, with no headings, lists or other apparatus of technical writing, and it never slips into a " +
      "formal register, even where the subject (tax law) invites one.</rationale>\n<judgment>1</judgment>",
    pieces: [
      ...spelt("<rationale>"),
      "[^<]{1,400}",
      ...spelt("</rationale>"),
      "\\s?",
      ...spelt("<judgment>"),
      "[01]",
      ...spelt("</judgment>"),
    ],
    atLeast: 20,
    rounds: 3,
  },
];

/** The first 150,000 ranks of o200k_base, which are a whole BPE vocabulary, then an end token. */
async function loadTokens() {
  const full = await loadVocabulary("o200k_base");
  const tokens = Array.from({ length: SIZE }, (_, id) => full.bytes(id));
  const texts = tokens.map((bytes) => Buffer.from(bytes).toString());
  const encoding = getEncoding("o200k_base");
  const encode = (text: string): number[] =>
    encoding.encode(text).flatMap((id) => (id < SIZE ? id : [...encoding.decode([id])].flatMap(encode)));
  return {
    tokens,
    texts,
    encode,
    vocabulary: createVocabulary([...tokens, Buffer.from("<end>")], { eos: SIZE }),
  };
}

/** The time of each mask of one generation, with a constraint compiled anew. */
function ourMasks({ grammar }: Case, vocabulary: Vocabulary, ids: number[]): number[] {
  const matcher = compile(grammar, vocabulary).matcher();
  return ids.map((id) => {
    const start = performance.now();
    matcher.mask();
    const time = performance.now() - start;
    if (!matcher.accept(id)) throw new Error(`rollgrade refused token ${id}`);
    return time;
  });
}

/** The time to try every token against a RegExp for prefixes, at seven evenly spaced steps. */
function naiveMasks({ pieces }: Case, texts: string[], ids: number[]): number[] {
  const prefixes = new RegExp(`^${pieces.reduceRight((rest, piece) => `(?:$|${piece}${rest})`, "$")}`, "u");
  return Array.from({ length: 7 }, (_, sample) => {
    const step = Math.floor(((sample + 0.5) * (ids.length - 1)) / 7);
    const output = ids
      .slice(0, step)
      .map((id) => texts[id])
      .join("");
    const start = performance.now();
    const allowed = texts.map((text) => prefixes.test(output + text));
    const time = performance.now() - start;
    if (!allowed[ids[step] as number]) throw new Error("the baseline refused the next token");
    return time;
  });
}

async function xgrammarRunner(tokens: Uint8Array[]) {
  const xgrammar = loadXgrammar();
  // It takes tokens as text, so bytes go in byte-level BPE's alphabet.
  const unprintable = Array.from({ length: 256 }, (_, byte) => byte).filter(
    (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
  );
  const letter = (byte: number): string =>
    String.fromCharCode(unprintable.includes(byte) ? 256 + unprintable.indexOf(byte) : byte);
  const pieces = [...tokens.map((bytes) => Array.from(bytes, letter).join("")), "<end>"];
  const tokenizer = await xgrammar.TokenizerInfo.createTokenizerInfo(pieces, "byte_level", false, SIZE + 1, [
    SIZE,
  ]);
  const compiler = await xgrammar.GrammarCompiler.createGrammarCompiler(tokenizer, false);
  return async ({ grammar }: Case, ids: number[]): Promise<void> => {
    const compiled = await ("regex" in grammar
      ? compiler.compileStructuralTag({
          type: "structural_tag",
          format: { type: "regex", pattern: String(grammar.regex) },
        })
      : compiler.compileJSONSchema(JSON.stringify(PERSON_SCHEMA)));
    const matcher = await xgrammar.GrammarMatcher.createGrammarMatcher(compiled);
    for (const id of ids) {
      await matcher.getNextTokenBitmask();
      if (!matcher.acceptToken(id)) throw new Error(`xgrammar refused token ${id}`);
    }
    matcher.dispose();
    compiled.dispose();
  };
}

export default async function* constrainBench(): AsyncGenerator<Figure> {
  const { tokens, texts, encode, vocabulary } = await loadTokens();
  const start = performance.now();
  const runXgrammar = await xgrammarRunner(tokens);
  const theirSetup = performance.now() - start;
  const ourSetup = await milliseconds(() => compile({ regex: "a" }, vocabulary));
  yield {
    what: "indexing the first 150,000 tokens of o200k_base, once for all grammars, over web-xgrammar's loading and indexing",
    ratios: [ourSetup / theirSetup],
    note: `${ourSetup.toFixed(0)} ms`,
  };

  for (const subject of CASES) {
    const ids = [...encode(subject.text), SIZE];
    const rounds: { ours: number; theirs: number; mask: number; naive: number }[] = [];
    for (let round = 0; round < subject.rounds; round++) {
      let masks: number[] = [];
      const ours = await milliseconds(() => {
        masks = ourMasks(subject, vocabulary, ids);
      });
      const theirs = await milliseconds(() => runXgrammar(subject, ids));
      rounds.push({ ours, theirs, mask: median(masks), naive: median(naiveMasks(subject, texts, ids)) });
    }
    const typical = (key: keyof (typeof rounds)[number]): string =>
      `${Number(median(rounds.map((round) => round[key])).toPrecision(2))} ms`;
    yield {
      what: `${subject.name}: compile and the ${ids.length} masks of a first generation, over web-xgrammar's`,
      ratios: rounds.map(({ ours, theirs }) => ours / theirs),
      atMost: 1,
      note: `${typical("ours")} against ${typical("theirs")}`,
    };
    yield {
      what: `${subject.name}: testing every token with a RegExp, over the median mask of a first generation`,
      ratios: rounds.map(({ naive, mask }) => naive / mask),
      atLeast: subject.atLeast,
      note: `${typical("naive")} against ${typical("mask")}`,
    };
  }
}
