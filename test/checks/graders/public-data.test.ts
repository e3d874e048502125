import { expect, it } from "vitest";
import { answerCheck } from "../../../src/checks/graders/answer/answer.js";
import { ifevalCheck } from "../../../src/checks/graders/ifeval/ifeval.js";
import { languageCheck } from "../../../src/checks/graders/language/language.js";
import { describeWithShared, sharedRows } from "../../support/shared.js";
import { halfOf, setUp } from "./support.js";

const shareOf = (flags: boolean[]) => flags.filter(Boolean).length / flags.length;

for (const [half, name] of ["development", "held-out"].entries()) {
  const rowsOf = (file: string) => halfOf(sharedRows(`data/${file}.jsonl`), half);

  describeWithShared(`on the ${name} half of the public data`, () => {
    it("ifeval agrees with IFEval's own checker", async () => {
      const grade = setUp(ifevalCheck);
      const agreements = rowsOf("ifeval-gpt4").map(async (row) =>
        (await grade(row.response, row)).criteria.map(({ score }, at) => score === Number(row.followed[at])),
      );
      expect(shareOf((await Promise.all(agreements)).flat())).toBeGreaterThanOrEqual(0.98);
    });

    it.each(["multilingual", "mt-bench-groups"])("language grades and credits most of %s", async (file) => {
      const grade = setUp(languageCheck);
      const rows = [...new Map(rowsOf(file).map((row) => [row.prompt, row])).values()];
      const grades = await Promise.all(rows.map((row) => grade(row.response, {}, row.prompt)));
      const graded = grades.filter(({ status }) => status !== "skipped");
      expect(graded.length / grades.length).toBeGreaterThan(0.85);
      expect(shareOf(graded.map(({ score }) => score === 1))).toBeGreaterThan(0.9);
    });
  });
}

describeWithShared("answer, on the public data", () => {
  /** The rows on which it differs from the label. */
  async function differences(file: string) {
    const grade = setUp(answerCheck);
    const rows = sharedRows(`data/${file}.jsonl`);
    const grades = await Promise.all(rows.map((row) => grade(row.response, row, row.prompt)));
    return { rows, wrong: rows.filter((row, at) => grades[at].score !== Number(row.is_correct)) };
  }

  it("agrees with every label of GSM8K", async () => {
    expect((await differences("gsm8k-solutions")).wrong).toEqual([]);
  });

  it("agrees with 90% of HardVerify, and pays only the wrong answer that is the reference reordered", async () => {
    const { wrong } = await differences("hardverify");
    expect(wrong.length).toBeLessThanOrEqual(25);
    expect(wrong.filter(({ is_correct }) => !is_correct).map(({ example_id }) => example_id)).toEqual([
      "52-tn",
    ]);
  });

  it("differs from Qwen's grader only where that refuses 10000 for 10{,}000", async () => {
    const { wrong } = await differences("qwen-math");
    expect(wrong.map(({ reference, is_correct }) => [reference, is_correct])).toEqual([["10{,}000", false]]);
  });
});
