import { parseBlocks } from "../../../detect/index.js";
import { type Language, languageNamed, type Problem } from "./problem.js";

const DEFINITION = /^(?:(?:export|async|default) )*(?:def|class|function\*?|const|let|var) +([\w$]+)/gm;
const ONLY_IMPORTS = /^(?:(?:import|from) .*\n)+$/;
const READS_INPUT = /\binput\b|stdin|\b(?:open|read|readFileSync)\(0/;
/** A fence at the end of a line of prose or code, where Markdown would not see it. */
const LATE_FENCE = /^(?![-*>\d.) \t]*```)([^`\n\r\u2028\u2029]+)(```\w*)[ \t\r]*$/gm;

/**
 * The program in an answer: its last code block that defines what the tests name, or that reads the input, after the
 * blocks that it builds on. One that only shows its use or its output is passed over. With no block, it is the answer.
 */
export function programIn(answer: string, { language, tests, entryPoint }: Problem): string {
  const text = answer
    .replace(/^\s*<answer>|<answer>(?=\n?```)|<\/answer>\s*$|(?<=```)<\/answer>/g, "\n")
    .replace(LATE_FENCE, "$1\n$2");
  const blocks = blocksIn(text, language);
  if (blocks.length <= 1) return blocks[0] ?? tidy(text);

  const called = wordsIn(typeof tests[0] === "string" ? `${entryPoint}(\n${tests.join("\n")}` : "");
  const isMain = (code: string): boolean =>
    typeof tests[0] === "string" ? namesIn(code).some((name) => called.has(name)) : READS_INPUT.test(code);
  const at = blocks.findLastIndex(isMain);
  const main = blocks.at(at) as string;
  const [used, defined] = [wordsIn(main), new Set(namesIn(main))];
  const isHelper = (code: string): boolean =>
    ONLY_IMPORTS.test(code) || namesIn(code).some((name) => used.has(name) && !defined.has(name));
  const helpers = blocks
    .slice(0, at)
    .filter((code) => isHelper(code) && !namesIn(code).some((name) => defined.has(name)));
  return [...helpers, main].join("\n");
}

/** Those that are marked with the language, or else those with no mark. */
function blocksIn(text: string, language: Language): string[] {
  const fences = parseBlocks(text).flatMap((block) => {
    if (block.kind !== "fence") return [];
    const opening = text.slice(text.lastIndexOf("\n", block.start) + 1, block.bodyStart);
    const indent = new RegExp(`^[ \\t>]{0,${opening.search(/[`~]/)}}`, "gm");
    const code = tidy(text.slice(block.bodyStart, block.bodyEnd).replace(indent, ""));
    return { tag: /^[\w.]*/.exec(block.info.trim())?.[0] ?? "", code };
  });
  const tagged = fences.filter(({ tag }) => languageNamed(tag) === language);
  return (tagged.length > 0 ? tagged : fences.filter(({ tag }) => !tag)).map(({ code }) => code);
}

const namesIn = (code: string): string[] => [...code.matchAll(DEFINITION)].map(([, name]) => name as string);

/** The names that are called, looked into, or passed as the last argument. */
const wordsIn = (code: string): Set<string> => new Set(code.match(/(?<![\w$])[\w$]+(?=[().])/g));

/** The first line keeps its indent, since it may go on from the prompt. */
const tidy = (code: string): string => `${code.replace(/^\s*\n/, "").trimEnd()}\n`;
