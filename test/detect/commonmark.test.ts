import { readFileSync } from "node:fs";
import { Parser } from "commonmark";
import { describe, expect, it } from "vitest";
import { detectLists } from "../../src/detect/index.js";
import { scanBlocks } from "../../src/detect/standard/blocks.js";
import { createRandom } from "../../src/random.js";
import { describeWithShared, sharedPath, sharedRows } from "../support/shared.js";

/** The lines on which CommonMark starts code blocks, and the items of lists with two or more. */
function rendered(text) {
  const lines = { items: [], code: [] };
  const walker = new Parser().parse(text).walker();
  for (let step = walker.next(); step; step = walker.next()) {
    const { node, entering } = step;
    if (node.type === "code_block") lines.code.push(node.sourcepos[0][0]);
    if (entering && node.type === "item" && (node.prev || node.next)) lines.items.push(node.sourcepos[0][0]);
  }
  return lines;
}

const isMissed = (text) => rendered(text).items.length > 0 && !detectLists(text).found;

const PREFIXES = [
  "",
  "",
  "",
  " ",
  "  ",
  "   ",
  "    ",
  "\t",
  "> ",
  ">",
  "- ",
  "- ",
  "-",
  "* ",
  "+\t",
  "1. ",
  "1) ",
  "2. ",
  "10.  ",
  "-     ",
];
const BODIES = [
  "",
  "",
  "a",
  "some words",
  "```",
  "```js",
  "~~~",
  "````",
  "``` `",
  "---",
  "===",
  "* * *",
  "# h",
  "<div>",
  "<x>",
  "<!--",
  "-->",
  "<pre>",
  "</pre>",
];

function* generated(count) {
  const random = createRandom(7);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const some = (most, make) => Array.from({ length: Math.floor(random() * (most + 1)) }, make);
  for (let made = 0; made < count; made++) {
    const lines = some(8, () => some(3, () => pick(PREFIXES)).join("") + pick(BODIES));
    yield lines.join(pick(["\n", "\n", "\r\n", "\r"]));
  }
}

describe("beside a CommonMark parser", () => {
  it("sees the same items and code blocks in generated Markdown, and misses no list", () => {
    let withLists = 0;
    for (const text of generated(10_000)) {
      const blocks = scanBlocks(text);
      const lineOf = ({ start }) => text.slice(0, start).split(/\r\n|\r|\n/).length;
      const items = blocks.filter((block) => block.listed).map(lineOf);
      const code = blocks.filter((block) => block.type !== "item").map(lineOf);
      expect({ items, code }, JSON.stringify(text)).toEqual(rendered(text));
      if (items.length > 0 && detectLists(text).found) withLists++;
      else expect(items).toEqual([]);
    }
    expect(withLists).toBeGreaterThan(500);
  });

  it("finds a list nested deeper than it parses", () => {
    for (const depth of [63, 64, 65, 500]) {
      const quotes = "> ".repeat(depth);
      expect(isMissed(`${quotes}- tea\n${quotes}- milk`)).toBe(false);
      expect(isMissed(`${"- ".repeat(depth)}- tea\n${"  ".repeat(depth)}- milk`)).toBe(false);
    }
  });
});

describeWithShared("beside a CommonMark parser, on public texts", () => {
  it("misses no list in the specification's examples", () => {
    const examples = JSON.parse(readFileSync(sharedPath("data/commonmark-spec.json"), "utf8"));
    expect(examples).toHaveLength(652);
    expect(examples.map(({ markdown }) => markdown).filter(isMissed)).toEqual([]);
  });

  it.each(["mt-bench-groups", "multilingual", "reasoning", "xstest-labelled"])(
    "misses no list in %s",
    (file) => {
      const texts = sharedRows(`data/${file}.jsonl`).map((row) => row.response ?? row.completion);
      expect(texts.filter(isMissed)).toEqual([]);
    },
  );
});
