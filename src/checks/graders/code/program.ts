import { parseBlocks } from "../../../detect/index.js";
import { languageNamed, type Problem } from "./problem.js";

const DEFINITION = /^(?:export |async |default )*(?:def|class|function\*?|const|let|var) +([\w$]+)/gm;
const READS_INPUT = /\binput\b|stdin|\b(?:open|read|readFileSync)\(0/;

/**
 * The program in an answer: its last code block that defines what the tests name, or that reads the input. A block
 * that only shows its use or its output is passed over. An answer with no block is the program.
 */
export function programIn(answer: string, { language, tests, entryPoint }: Problem): string {
  const text = answer.replace(
    /<\/?answer>(?=\s*```)|(?<=```[ \t]*)<\/answer>|^\s*<answer>|<\/answer>\s*$/g,
    "\n",
  );
  const fences = parseBlocks(text).flatMap((block) => {
    if (block.kind !== "fence") return [];
    const opening = text.slice(text.lastIndexOf("\n", block.start) + 1, block.bodyStart);
    const indent = new RegExp(`^[ \\t>]{0,${opening.search(/[`~]/)}}`, "gm");
    const code = text.slice(block.bodyStart, block.bodyEnd).replace(indent, "");
    return { tag: /^[\w.]*/.exec(block.info.trim())?.[0] ?? "", code };
  });
  const tagged = fences.filter(({ tag }) => languageNamed(tag) === language);
  const blocks = (tagged.length > 0 ? tagged : fences.filter(({ tag }) => !tag)).map(({ code }) => code);
  if (blocks.length <= 1) return tidy(blocks[0] ?? text);

  if (typeof tests[0] !== "string") {
    return tidy(blocks.findLast((code) => READS_INPUT.test(code)) ?? (blocks.at(-1) as string));
  }
  const called = new Set([entryPoint, ...(tests.join("\n").match(/[\w$]+(?=[().])/g) ?? [])]);
  const definesCalled = (code: string): boolean =>
    [...code.matchAll(DEFINITION)].some(([, name]) => called.has(name as string));
  return tidy(blocks.findLast(definesCalled) ?? (blocks.at(-1) as string));
}

/** The first line keeps its indent, since it may go on from the prompt. */
const tidy = (code: string): string => `${code.replace(/^\s*\n/, "").trimEnd()}\n`;
