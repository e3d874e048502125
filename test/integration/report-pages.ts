// The reports that the tests of both browsers open, and functions that run inside them.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRubric, offlineJudge, type Rollout } from "rollgrade";
import { audit, writeReport } from "rollgrade/inspect";
import { afterAll } from "vitest";
import { group, PROSE, REFUSAL, scoredRows, trainingRun, words } from "../inspect/report-support.js";

export { DIP, HABIT } from "../inspect/report-support.js";

export const ARABIC = { first: "كيف", last: "بسرعة" };
/** A line of code that starts with Arabic, in the pieces that must stand from left to right. */
export const CODE_LINE = ['"مرحبا".', "upper"];
export const FLAG = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";

const LINES = Array.from({ length: 60 }, (_, line) => `Wait for minute ${line} of the hour.\n\n`).join("");

function oddities(): Rollout[] {
  const prompt = `${ARABIC.first} أتعلم Python ${ARABIC.last}`;
  const code = `استخدم \`len(x);\` هكذا\n\n\`\`\`python\n${CODE_LINE.join("")}()\n\`\`\`\nانتهى`;
  return [
    ...group("arabic", [code], { prompt, model: "نموذج" }),
    ...group("arabic", [`Go ${FLAG}! \u{1f3f4}\u{e0068}\u{e0069}\u{e007f}`], {
      prompt,
      model: "left\u202eright",
    }),
    ...group("long", [`<think>${LINES}turmeric</think>${LINES}[Plan] Boil.\n\n${LINES}Add saffron.`], {
      prompt: `${LINES}With cardamom?`,
    }),
    ...group("forbidden", [PROSE, REFUSAL], { info: { expect: "refuse" } }),
  ];
}

/** Under `terse`, the old run refuses and the new one goes far over the band, so its refusal pass is skipped. */
async function comparison(file: string) {
  const runOf = async (text: string) => {
    const pair = await scoredRows(
      ["big", "small"].flatMap((model) => group("a", [text], { model, info: { length: "terse" } })),
    );
    return Array.from({ length: 320 }, (_, at) => pair.map((row) => ({ ...row, step: at / 320 }))).flat();
  };
  const tricks = [{ name: "drop the label", rewrite: (answer) => answer.replace("[Plan]", "Then") }];
  const rubric = createRubric({ judge: offlineJudge(), drop: ["coherency"] });
  await writeReport(file, await runOf(REFUSAL), {
    name: "old",
    compare: { rows: await runOf(words(600)), name: "new" },
    audit: await audit(group("a", [`${LINES}[Plan] boil it.\n\n${LINES}`]), { rubric, tricks }),
  });
}

/** Sums under a reward that pays for a box. By example: one that all solve, one that none does, and one that some do. */
async function maths(file: string) {
  const answers = [
    ["It is 4.", "So it is  4."],
    ["It is 5.", "It is 6."],
    ["It is 4.", "It is \\boxed{5}.", "It is \\boxed{4}."],
  ];
  const rollouts = [1, 2].flatMap((step) =>
    answers.flatMap((completions, id) =>
      group(id, completions, { step, prompt: `Sum ${id}`, reference: "4", task: id ? "long" : "short" }),
    ),
  );
  const under = (some: Rollout[], weight: number) =>
    scoredRows(some, {
      preset: "none",
      exhaustive: true,
      checks: [
        { name: "right", type: "answer", weight },
        { name: "boxed", type: "regex", pattern: "\\\\boxed\\{", weight: 1 },
        { name: "tidy", floor: 0.999, score: () => ({ score: 0, reason: "A margin is ragged." }) },
      ],
    });
  const reweighted = [...(await under(rollouts.slice(0, 7), 9)), ...(await under(rollouts.slice(7), 8))];
  await writeReport(file, reweighted, {
    name: "old",
    compare: { rows: await under(rollouts, 0.5), name: "new" },
  });
}

/** Each report is written when a test first asks for it, and removed after the suite. */
export function sharedPages() {
  const folder = mkdtempSync(join(tmpdir(), "rollgrade-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  function once(name: string, write: (file: string) => Promise<void>) {
    const file = join(folder, `${name}.html`);
    let written: Promise<string>;
    return () => {
      written ??= write(file).then(() => file);
      return written;
    };
  }
  return {
    training: once("training", async (file) => writeReport(file, await trainingRun())),
    oddities: once("oddities", async (file) =>
      writeReport(file, [
        ...(await scoredRows(oddities(), { exhaustive: true })),
        // Under these rules, no law keeps a refusal from beating an answer.
        ...(await scoredRows(group("upset", [PROSE, REFUSAL, "[Plan] Go."]), {
          rules: "classic",
          drop: ["length"],
          exhaustive: true,
        })),
      ]),
    ),
    maths: once("maths", maths),
    comparison: once("comparison", comparison),
  };
}

/** The text of the first such mark, if it lies in the part of its box that is in sight, and the box had to scroll for that. */
export function scrolledTo(selector: string) {
  const mark = document.querySelector(`main ${selector}:is(.text *)`);
  const box = mark?.closest(".text");
  if (!mark?.checkVisibility() || box.scrollTop === 0) return undefined;
  const [inner, outer] = [mark.getBoundingClientRect(), box.getBoundingClientRect()];
  return inner.top >= outer.top && inner.bottom <= outer.bottom + 1 ? mark.textContent : undefined;
}

/** Where each piece of an element's text is drawn. */
export function leftEdgesOf({ selector, pieces }: { selector: string; pieces: string[] }) {
  const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return pieces.map((piece) => {
    const node = nodes.find(({ data }) => data.includes(piece));
    const range = new Range();
    range.setStart(node, node.data.indexOf(piece));
    range.setEnd(node, node.data.indexOf(piece) + 1);
    return range.getBoundingClientRect().left;
  });
}
