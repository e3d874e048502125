import { describe, expect, it } from "vitest";
import { formatCheck } from "../../../src/checks/graders/format.js";
import { marked, setUp } from "./support.js";

const FORMATTED = {
  headings: [
    "# Tea\nHot.",
    "Tea\n===",
    "> ## Tea",
    "<H2 id=a>Tea</H2>",
    "**Tea**\n\nHot.",
    "\u200b# Tea",
    "```markdown\n# Tea\nIt is hot.\n```",
  ],
  tables: [
    "a | b\n--|--\n1 | 2",
    "<table><tr><td>1",
    "| a | b |\n| 1 | 2 |",
    "a | b | c\n1 | 2 | 3",
    "```\n+---+---+\n| a | b |\n+---+---+\n```",
    "┌──┬──┐\n│a │b │\n└──┴──┘",
  ],
  bold: [
    "It is **hot**.",
    "It is __hot__.",
    "It is ____hot____.",
    "It is ***very\nhot***.",
    "很**热**的茶",
    "It is *\u200b*hot*\u200b*.",
    "Use **`tea`** now.",
    "<strong>hot</strong>",
    '<span style="font-weight: 700">hot</span>',
    "It is 𝐡𝐨𝐭.",
    "It is 𝗵𝗼𝘁.",
  ],
  emoji: ["Hot 😀", "Hot ❤", "1️⃣ Tea", "🇫🇷", "Hot ™️", "Hot &#x1F600;", "Hot :fire:", "`😀`"],
  code: [
    "Run `ls`.",
    "```\nls\n```",
    "~~~text\nHot tea.\n~~~",
    "Run:\n\n    ls -l",
    "<code>ls</code>",
    "Run 𝚕𝚜.",
  ],
};

describe("the format check", () => {
  it.each(Object.entries(FORMATTED).flatMap(([kind, answers]) => answers.map((answer) => [kind, answer])))(
    "finds %s in %j",
    async (kind, answer) => {
      const grade = await setUp(formatCheck, { forbid: [kind] })(answer);
      expect(grade).toMatchObject({ score: 0, found: true, kinds: [kind], reason: `the answer has ${kind}` });
    },
  );

  it.each([
    "#1 in C# is #tea.",
    "2 ** 3 and x**2 + y**2, with *italics* and \\*\\*stars\\*\\*.",
    "Name: ______ and date: ______, in snake__case__words.",
    "So |x| + |y| = 1,\nand |a| + |b| = 2.",
    "© 2024 Tea™, a ↔ b, ✓ done, ★ 10:30:45, A♠, the vector 𝐯.",
    "- a list\n- is allowed\n\n***\n\nSo is a rule.",
    "",
  ])("passes %j", async (answer) => {
    expect(await setUp(formatCheck)(answer)).toEqual({ score: 1, found: false, kinds: [], spans: [] });
  });

  it("does not take code for markup", async () => {
    const answer = "`# a` is **x\n\n```python\n# comment\ndef f(**a, **b): return '<b>' | x | y\n```";
    expect((await setUp(formatCheck, { forbid: ["headings", "bold", "tables"] })(answer)).score).toBe(1);
  });

  it("forbids all five by default, and marks each in the answer", async () => {
    const answer = "Run `ls` **now** 👩‍🔬\r\n\r\n## Next";
    const grade = await setUp(formatCheck)(answer);
    expect(grade.kinds).toEqual(["bold", "code", "emoji", "headings"]);
    expect(marked(answer, grade)).toEqual(["`ls`", "**now**", "👩‍🔬", "## Next"]);
  });
});
