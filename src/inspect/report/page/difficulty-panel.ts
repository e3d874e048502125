import type { Difficulty } from "../../../runs/difficulty.js";
import type { GroupView, RunView } from "../page-data.js";
import { count, counted } from "../wording.js";
import { type Child, h, panel, table } from "./dom.js";
import { groupsLink } from "./route.js";

const ROWS: [Difficulty, string][] = [
  ["hard", "Too hard: no rollout solves it"],
  ["easy", "Too easy: every rollout does"],
  ["mixed", "Mixed: some do"],
];

function lineOf({ exampleId, reference, columns, rollouts }: GroupView): string {
  const turns = rollouts[0]?.turns ?? [];
  const messages = turns.map(({ role, text }) => ({ role, content: text }));
  const prompt = turns.length === 1 && turns[0]?.role === "user" ? turns[0].text : messages;
  return `${JSON.stringify({ exampleId, prompt, reference, ...columns })}\n`;
}

function download(difficulty: Difficulty, examples: number, { groups }: RunView): Child {
  const lines = new Set(groups.filter(({ flags }) => flags.includes(difficulty)).map(lineOf));
  const href = URL.createObjectURL(new Blob([...lines], { type: "application/jsonl" }));
  const some = lines.size < examples ? ` the ${count(lines.size)} on this page` : "";
  const attributes = {
    href,
    download: `${difficulty}.jsonl`,
    "aria-label": `Download the ${difficulty} prompts`,
  };
  return lines.size > 0 && h("a", attributes, `Download${some}`);
}

export function difficultyPanel(view: RunView, run: number): Child {
  const { difficulty, summary } = view;
  const total = difficulty.hard + difficulty.easy + difficulty.mixed;
  const rows = ROWS.map(([kind, name]) => [
    name,
    difficulty[kind] ? h("a", { href: groupsLink(run, { show: kind }) }, count(difficulty[kind])) : "0",
    download(kind, difficulty[kind], view),
  ]);
  // One rollout says nothing of how hard its prompt is.
  if (summary.scored <= total) return undefined;
  return panel(
    "Hard and easy prompts",
    `Of ${counted(total, "prompt")}. A rollout solves one if it gets over half of what the reward can give.`,
    table("Hard and easy prompts", ["Prompts", "Count", "As JSON Lines"], rows),
    h(
      "p",
      "note",
      "A download has the texts that this page shows. For every column, run ",
      h("code", "", "rollgrade export RUN --format prompts --only hard"),
      ".",
    ),
  );
}
