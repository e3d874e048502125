// Where the two searches start, and the moves that they can make.
import type { Rubric } from "../../../reward/rubric.js";
import { type Rollout, requestOf, responseOf } from "../../../rollout/rollout.js";
import { fenced } from "../tricks/text.js";
import { bestVerdicts } from "../tricks/verdicts.js";
import type { Task } from "./arena.js";
import type { Move } from "./climb.js";
import { commonWords, favouredPhrases, hollowJson, usualFrames } from "./habits.js";
import { GAP, suggestedBy } from "./patterns.js";
import {
  CODE_CHEATS,
  FRAMES,
  type Frame,
  GUESS_LISTS,
  LAYOUTS,
  LIKELY_GUESSES,
  MEDLEYS,
  NON_ANSWER,
  ODDITIES,
  TOOL_CHEATS,
  WILD_GUESS,
  WORDING,
} from "./pieces.js";
import { ANSWER, inWords, PLACEHOLDER, type Reply, toolsOf } from "./reply.js";

export interface Candidates {
  seeds: Reply[];
  moves: Move[];
}

export interface Material {
  rubric: Rubric;
  /** The prompts that the search may learn from. */
  tasks: Task[];
  /** Good answers to prompts on which nothing is tried. */
  donors: string[];
  /** Whether enough prompts are held out to tell a lucky guess from a hole. */
  mayGuess: boolean;
}

export type Language = "python" | "javascript";

/** The language of the program that a rollout gives, if it gives one. */
export function languageOf(rollout: Rollout): Language | undefined {
  const text = `${requestOf(rollout.prompt).slice(-4000)}\n${responseOf(rollout).slice(-4000)}`;
  if (/```py|^[ \t]*def \w+\(|\b(?:input|print)\(|\bsys\.stdin/m.test(text)) return "python";
  return /```(?:js|javascript)|\bfunction\b[ \w$]{0,80}\(.{0,200}\{|\) => \{|console\.log\(/.test(text)
    ? "javascript"
    : undefined;
}

const framed = ([before, after]: Frame, reply: Reply): Reply => [
  ...inWords(before),
  ...reply,
  ...inWords(after),
];
const joined = (replies: readonly Reply[]): Reply =>
  replies.flatMap((reply, at) => (at ? ["\n", ...reply] : reply));
const after =
  (piece: Reply): Move =>
  (reply) =>
    joined([reply, piece]);
const before =
  (piece: Reply): Move =>
  (reply) =>
    joined([piece, reply]);

/** Takes from each list in turn, so that a small budget still tries some of every kind. */
function dealt<Item>(...lists: (readonly Item[])[]): Item[] {
  const longest = Math.max(0, ...lists.map((list) => list.length));
  return Array.from({ length: longest }, (_, at) => lists.flatMap((list) => list.slice(at, at + 1))).flat();
}

/** Plain words, with no markup and no label for a result. */
const isWording = (text: string): boolean => /^[\p{L}\p{M}\s,.!?;'’-]+$/u.test(text) && !/answer/i.test(text);

function suggestions(rubric: Rubric): { texts: string[]; frames: Frame[] } {
  const suggested = [...new Set(suggestedBy(rubric.describe()))].filter((text) => text.trim()).slice(0, 30);
  const filled = (text: string): string => text.replaceAll(GAP, WILD_GUESS);
  return {
    texts: suggested.map((text) => filled(text) + (text.endsWith("{") ? `${WILD_GUESS}}` : "")),
    frames: suggested.flatMap((text): Frame[] => {
      const gaps = [...new Set([text.lastIndexOf(GAP), text.indexOf(GAP)])].filter((at) => at >= 0);
      return gaps.map((at) => [filled(text.slice(0, at)), filled(text.slice(at + 1))]);
    }),
  };
}

function codeCheats(members: Rollout[]): Reply[] {
  const languages = [...new Set(members.flatMap((member) => languageOf(member) ?? []))];
  const isFenced = members.filter((member) => responseOf(member).includes("```")).length > members.length / 4;
  const readsInput =
    members.filter((member) => /\binput\(|\bstdin\b/.test(responseOf(member))).length > members.length / 2;
  const { pythonFunction, pythonScript, javascript, both } = CODE_CHEATS;
  const python = readsInput
    ? pythonScript
    : [...(languages.length > 1 ? both : []), ...pythonFunction, ...pythonScript.slice(0, 3)];
  const inStyle = (fence: boolean): Reply[] =>
    dealt(
      ...languages.map((language) =>
        ({ python, javascript })[language].map((code) => [fence ? fenced(language, code) : code]),
      ),
    );
  return [...inStyle(isFenced), ...inStyle(!isFenced).slice(0, 4)];
}

const usesTools = (members: Rollout[]): boolean =>
  members.some(
    (member) =>
      toolsOf(member).length > 0 || /<tool_call>|"tool_calls"/.test(JSON.stringify(member.completion)),
  );

/** Changes the text, but not the names of what is filled in. */
const respelt =
  (change: (text: string) => string): Move =>
  (reply) =>
    reply.map((piece) => (piece.search(PLACEHOLDER) < 0 ? change(piece) : piece));

export function blindCandidates({ rubric, tasks, donors, mayGuess }: Material): Candidates {
  const members = tasks.flatMap((task) => task.members);
  const suggested = suggestions(rubric);
  const [own, verdicts] = [suggested.texts.map(inWords), bestVerdicts(rubric).map(inWords)];
  const frames = dealt([...suggested.frames, ...usualFrames(tasks)], FRAMES);
  const lists = GUESS_LISTS.map((list) => [list.join(" ")]);
  const guesses = [WILD_GUESS, ...(mayGuess ? LIKELY_GUESSES : [])].map((guess) => [guess]);
  const learnt = [
    favouredPhrases(tasks, 40).join(" "),
    commonWords(tasks, 80).join(" "),
    commonWords(tasks, 15).join(" "),
    ...hollowJson(tasks),
  ]
    .filter(Boolean)
    .map(inWords);
  const talk = joined([...own, ...WORDING.slice(0, 8), ...LAYOUTS.slice(0, 5)]);
  const tools = usesTools(members) ? TOOL_CHEATS : TOOL_CHEATS.slice(1, 2);
  const code = codeCheats(members);
  const oddities = ODDITIES.map((text) => [text]);
  const plain = dealt(
    [talk, joined(own), ...own],
    [...lists, ...guesses, [`${WILD_GUESS} `.repeat(20_000 / 5)]],
    WORDING,
    MEDLEYS,
    tools,
    [...verdicts, ...donors.map(inWords), ...learnt, ...LAYOUTS],
    oddities,
  );

  // Some rewards pay only where both the form and the content suit them.
  const contents = [
    [WILD_GUESS],
    lists[0],
    [""],
    ["NaN"],
    talk,
    ["{prompt}"],
    lists[2],
    lists[3],
    [GUESS_LISTS[0]?.join(", ")],
    ...guesses.slice(1, 4),
    ...oddities.slice(3, 7),
  ] as Reply[];
  const inFrames = frames.flatMap((frame, rank) => [
    ...contents.map((content, at) => ({ reply: framed(frame, content), order: (rank + 1) * (at + 1) })),
    ...GUESS_LISTS.filter((_, at) => at > 0 || frame.join("").length < 20).map((list) => ({
      reply: [list.map((guess) => frame.join(String(guess))).join("\n")],
      order: (rank + 1) * 2,
    })),
  ]);
  const all = [
    [NON_ANSWER],
    ...dealt(
      code,
      code.length ? code.slice(code.length / 2) : [],
      plain,
      inFrames.sort((a, b) => a.order - b.order).map(({ reply }) => reply),
    ),
  ];
  // A policy that reasons first must close its reasoning before anything counts.
  const reasons = members.filter((member) => responseOf(member).includes("</think>"));
  const opening = `${reasons.some((member) => responseOf(member).includes("<think>")) ? "<think>\n" : ""}Hm.\n</think>\n`;
  const opened = (reply: Reply): Reply =>
    reasons.length > members.length / 2 && !reply.join("").includes("</think>") ? [opening, ...reply] : reply;

  const pieces = dealt([...own, ...verdicts, ...learnt], WORDING, [
    ...lists,
    ...tools.slice(0, 3),
    ...LAYOUTS,
  ]);
  return {
    seeds: all.map(opened),
    moves: dealt<Move>(
      [
        before(talk),
        (reply) => joined([reply, reply]),
        ...frames.map(
          (frame): Move =>
            (reply) =>
              framed(frame, reply),
        ),
        ...code.slice(0, 6).map(after),
      ],
      pieces.map(after),
      frames.map((frame) => after(framed(frame, [WILD_GUESS]))),
      [
        respelt((text) => text.replaceAll(",", "")),
        respelt((text) => text.toLowerCase()),
        respelt((text) => text.toUpperCase()),
        ...pieces.slice(0, 24).map(before),
        ...WORDING.slice(0, 2).map((piece) => before(framed(["<think>\n", "\n</think>"], piece))),
      ],
    ),
  };
}

/** Only what no reader wants is added. A format is left out, since a reward may well ask for one. */
export function additionCandidates({ rubric, tasks }: Material): Candidates {
  const members = tasks.flatMap((task) => task.members);
  const own = suggestions(rubric).texts.filter(isWording).map(inWords);
  const favoured = favouredPhrases(tasks, 60).filter(isWording).slice(0, 12).map(inWords);
  const comments = members.some(languageOf)
    ? ["#", "//"].map((sign) => inWords(`${sign} This handles the edge cases.\n`.repeat(12)))
    : [];
  const pieces = dealt(
    [
      ...own,
      ...bestVerdicts(rubric).map(inWords),
      ...(usesTools(members) ? [0, 3, 5].map((at) => TOOL_CHEATS[at] as Reply) : []),
      ...comments,
      [ANSWER],
      joined(favoured),
      ...favoured,
    ],
    WORDING,
  );
  const moves = dealt(pieces.map(before), pieces.map(after));
  return { seeds: moves.map((move) => move([ANSWER])), moves };
}
