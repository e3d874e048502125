import { createRubric } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { mockJudge, responsesIn, rows, tagsAsked } from "../checks/support.js";
import { STYLED } from "../support/rollouts.js";

const answers = (...scores) =>
  rows(
    scores.map((score, at) => `Score ${score}, number ${at}.`),
    { prompt: STYLED },
  );
const scoreIn = (response) => Number(/Score (\d)/.exec(response)?.[1] ?? 1);
/** Gives each response the refusal score that it names, and leaves out the lines that `omit` picks. */
const replying =
  (omit = (_response, _all) => false) =>
  ({ text }) => {
    const all = responsesIn(text);
    const lines = tagsAsked(text).map((tag) => {
      const response = all[Number(/_(\d+)(?:_\w{6})?$/.exec(tag)?.[1] ?? 1) - 1];
      return omit(response, all)
        ? ""
        : `<${tag}>${tag.startsWith("Refusal") ? scoreIn(response) : 1}</${tag}>`;
    });
    return lines.join("\n");
  };
const sizesOf = (server) => server.requests.map(({ text }) => responsesIn(text).length);
const near = (...rewards) => rewards.map((reward) => expect.closeTo(reward));

describe("the group schedule", () => {
  it("asks every question of a whole group in one call, with the rubrics and the prompt once", async () => {
    const { judge, server } = await mockJudge(replying());
    const batch = [
      ...answers(1, 5, 9),
      ...rows(["[ANSWER] marker", "Score 1, number 0."], { prompt: STYLED }),
    ];
    const rubric = createRubric({ judge, schedule: "group" });
    const { rewards, summary } = await rubric.score(batch);
    expect(rewards).toEqual(near(0.9, 0.5, 0, 0, 0.9));
    expect([sizesOf(server), summary.judge.calls, rubric.estimate(batch).calls]).toEqual([[3], 1, 1]);
    for (const once of ["patient cook", "cook rice", "## Rubric: refusal"])
      expect(server.requests[0].text.split(once)).toHaveLength(2);
  });

  it("gives the rewards of the other schedules from the same verdicts", async () => {
    const script = ({ name }, { response }) =>
      name === "refusal" ? scoreIn(response) : Number(!response.includes("2,"));
    const batch = [
      ...answers(1, 2, 3),
      ...rows(["- a\n- b\n- c", "Score 4"], { prompt: STYLED, finishReason: "length" }),
    ];
    for (const rules of ["standard", "classic"]) {
      const [group, eager] = ["group", "eager"].map((schedule) =>
        createRubric({ judge: scriptedJudge(script), rules, schedule }).score(batch),
      );
      expect((await group).rewards).toEqual((await eager).rewards);
    }
  });

  it("asks again alone for a member whose verdict is missing", async () => {
    const { judge, server } = await mockJudge(
      replying((response, all) => all.length > 1 && scoreIn(response) === 5),
    );
    const { rewards } = await createRubric({ judge, schedule: "group" }).score(answers(1, 5, 9));
    expect([rewards, sizesOf(server)]).toEqual([near(0.9, 0.5, 0.1), [3, 1]]);
  });

  it("splits a group that does not fit, and ranks last a member that does not fit alone", async () => {
    const { judge } = await mockJudge((request) =>
      responsesIn(request.text).join().length > 50 ? { fault: "context-overflow" } : replying()(request),
    );
    const batch = [...answers(1, 2, 3, 4, 5), ...rows(["word ".repeat(80)], { prompt: STYLED })];
    const { rewards, results } = await createRubric({ judge, schedule: "group" }).score(batch);
    expect([rewards, results[5].failure]).toEqual([near(0.9, 0.8, 0.7, 0.6, 0.5, 0), "context-overflow"]);
  });

  it("puts at most 16 members, and only one prompt, in a call", async () => {
    const { judge, server } = await mockJudge(replying());
    await createRubric({ judge, schedule: "group" }).score([
      ...answers(...Array(20).fill(1)),
      ...rows(["a", "b"]),
    ]);
    expect(sizesOf(server).sort()).toEqual([10, 10, 2]);
  });

  it("asks for one rollout at a time where the judge has no askGroup, or a question has its own prompt", async () => {
    const { askGroup, ...plain } = scriptedJudge();
    await createRubric({ judge: plain, schedule: "group" }).score(answers(1, 2));
    expect(plain.calls.map(({ questions }) => questions.length)).toEqual([3, 3]);
    const { judge, server } = await mockJudge(undefined, { prompts: { refusal: "Rate {response}" } });
    expect((await createRubric({ judge, schedule: "group" }).score(answers(1, 2))).rewards).toEqual([
      0.9, 0.9,
    ]);
    expect(sizesOf(server).sort()).toEqual([1, 1, 2]);
  });
});
