// A check of each type, with the public rows that it is timed on.
import { realAnswers } from "../measure.js";

export type Row = { prompt: string; completion: string; [column: string]: unknown };

export interface Load {
  /** Rows of one example stand together. `count` makes each answer distinct, so that no cache can help. */
  rows(count: number): Row[];
  check(mock: string): Record<string, unknown>;
  reward?: Record<string, unknown>;
  /** Scores at most this many rollouts. */
  most?: number;
}

const GROUP = 8;

/** Takes examples in turn, and goes round their answers until each group is full. */
function groups<T>(examples: () => T[][], toRow: (sample: T, serial: number) => Row): Load["rows"] {
  return (count) => {
    const all = examples();
    return Array.from({ length: count }, (_, serial) => {
      const exampleId = Math.floor(serial / GROUP);
      const samples = all[exampleId % all.length] as T[];
      return { exampleId, ...toRow(samples[serial % samples.length] as T, serial) };
    });
  };
}

const read = <T>(file: string): T[] => realAnswers(`${file}.jsonl`) as T[];

function prose(file: string, columns: string[] = []): Load["rows"] {
  const examples = () => {
    const byPrompt = new Map<string, Row[]>();
    for (const row of read<Row>(file)) byPrompt.set(row.prompt, [...(byPrompt.get(row.prompt) ?? []), row]);
    return [...byPrompt.values()];
  };
  return groups(examples, (row, serial) => ({
    prompt: row.prompt,
    completion: `This is try ${serial}.\n\n${row.response}`,
    ...Object.fromEntries(columns.map((name) => [name, row[name]])),
  }));
}

const samplesIn =
  <T>(file: string) =>
  (): T[][] =>
    read<{ samples: T[] }>(file).map(({ samples, ...example }) =>
      samples.map((sample) => ({ ...example, ...sample })),
    );

interface Calls {
  question: string;
  expected: unknown;
  calls: unknown[] | null;
}
const bfcl = samplesIn<Calls>("bfcl");
const chat = prose("mt-bench-groups");
const rubric = "Is it helpful and correct?";
const on = (rows: Load["rows"], check: object): Load => ({ rows, check: () => ({ ...check }) });

export const LOADS: Record<string, Load> = {
  answer: on(prose("qwen-math", ["reference"]), {}),
  match: on(prose("gsm8k-solutions", ["reference"]), { measure: "f1" }),
  code: {
    rows: groups(
      samplesIn<Row & { code: string }>("code-functions"),
      ({ prompt, language, preamble, test, code }, serial) => ({
        prompt,
        completion: `\`\`\`${language}\n${code}\n${language === "python" ? "#" : "//"} ${serial}\n\`\`\``,
        language,
        preamble,
        test,
      }),
    ),
    check: () => ({}),
    most: 64,
  },
  toolCalls: {
    rows: groups(bfcl, ({ question, expected, calls }, serial) => ({
      prompt: question,
      completion: `This is try ${serial}.\n${(calls ?? []).map((call) => `<tool_call>${JSON.stringify(call)}</tool_call>`).join("\n")}`,
      expected,
    })),
    check: () => ({ order: "any", alternatives: true }),
    reward: { toolFormat: "hermes" },
  },
  json: on(
    groups(bfcl, ({ question, calls }, serial) => ({
      prompt: question,
      completion: JSON.stringify({ serial, calls }, null, 2),
    })),
    {
      schema: {
        type: "object",
        required: ["calls"],
        properties: { calls: { type: "array", minItems: 1, items: { required: ["name", "arguments"] } } },
      },
    },
  ),
  ifeval: on(prose("ifeval-gpt4", ["instruction_id_list", "kwargs"]), {}),
  regex: on(chat, { pattern: "\\b(delve|tapestry)\\b", flags: "i", want: "absent" }),
  format: on(chat, {}),
  language: on(prose("multilingual"), {}),
  length: on(chat, { min: 50, max: 300, tolerance: 100 }),
  repetition: on(chat, {}),
  markers: on(chat, {}),
  lists: on(chat, {}),
  question: on(chat, { rubric }),
  checklist: on(chat, { criteria: ["It answers the question.", "It is correct.", "It is brief."] }),
  ranking: on(chat, { rubric }),
  http: { rows: chat, check: (mock) => ({ url: `${mock}/score` }) },
  rewardModel: { rows: chat, check: (mock) => ({ baseURL: mock, model: "mock" }) },
  function: on(chat, {}),
};

/** The reasoning of real models, end to end, cut to 128 kB. */
export function longReasoning(): string {
  const thoughts = realAnswers("reasoning.jsonl").flatMap(
    ({ response }) => /^<think>(.*?)<\/think>/s.exec(response)?.[1] ?? [],
  );
  const bytes = Buffer.alloc(128_000, thoughts.join(""));
  return bytes.toString().replace(/\uFFFD$/, "");
}
