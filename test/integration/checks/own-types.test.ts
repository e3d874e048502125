// The preset as a reward file, and a check type from another package, as users would meet them.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRubric, loadRubric, modelJudge } from "rollgrade";
import { expect, it, onTestFinished } from "vitest";
import { rows, tagsAsked } from "../../checks/support.js";
import { startCommand } from "../../serve/processes.js";
import { startRedis } from "../../serve/redis.js";
import { post } from "../../serve/support.js";
import { ROOT, runCli, scratchFolder } from "../../support/cli.js";
import { describeNeeding, findProgram } from "../../support/programs.js";
import { rowsOf, sharedRows } from "../../support/shared.js";

/** Its verdicts follow from the prompt's length, so that every branch of the preset is taken. */
function scriptedModel() {
  const prompts: string[] = [];
  const chat = async (request) => {
    prompts.push(JSON.stringify(request));
    const text = request.messages.at(-1).content;
    const verdictOf = (tag) =>
      tag === "Refusal_Score" ? 1 + (text.length % 9) : Number(text.length % 7 > 0);
    return {
      content: tagsAsked(text)
        .map((tag) => `<${tag}>${verdictOf(tag)}</${tag}>`)
        .join(""),
    };
  };
  return { id: "scripted", prompts, chat };
}

it.each(["standard", "classic"])(
  "prints a preset that gives the built-in one's rewards, prompts and calls under %s",
  async (rules) => {
    const file = join(scratchFolder(), "style.yaml");
    writeFileSync(file, (await runCli(["preset", "style", "--rules", rules])).stdout);
    const styled = sharedRows("data/mt-bench-groups.jsonl").map((row) => ({
      ...row,
      system: "Be plain.",
      length: "medium",
    }));
    const batch = [...rowsOf(join(ROOT, "fixtures/sample.jsonl")), ...styled];
    const [builtIn, printed] = [scriptedModel(), scriptedModel()];
    const expected = await createRubric({ rules, judge: modelJudge(builtIn) }).score(batch);
    const rubric = await loadRubric(file, { judge: modelJudge(printed) });
    expect(rubric.describe().preset).toBe("none");
    const { rewards, advantages, summary } = await rubric.score(batch);
    expect([rewards, advantages, summary]).toEqual([expected.rewards, expected.advantages, expected.summary]);
    expect(printed.prompts.sort()).toEqual(builtIn.prompts.sort());
    expect(new Set(rewards).size).toBeGreaterThan(2);
  },
);

function rewardUsing(use: string) {
  const folder = scratchFolder();
  const home = join(folder, "node_modules/calm-checks");
  mkdirSync(home, { recursive: true });
  symlinkSync(join(ROOT, "node_modules/zod"), join(folder, "node_modules/zod"));
  writeFileSync(
    join(home, "package.json"),
    '{ "name": "calm-checks", "type": "module", "exports": { "import": "./main.js" } }',
  );
  writeFileSync(
    join(home, "main.js"),
    `import { z } from "zod";
     export default [{ type: "exclaims", options: { most: z.number() }, score: ({ answer }, { most }) => answer.split("!").length - 1 <= most }];`,
  );
  const file = join(folder, "reward.yaml");
  writeFileSync(file, `preset: none\nuse: [${use}]\nchecks:\n  - { name: calm, type: exclaims, most: 1 }\n`);
  return file;
}

const rollouts = rows(["Go!", "Go!!"]);

async function rewardsFrom(...commands: string[][]) {
  const started = await Promise.all(commands.map((args) => startCommand(args)));
  for (const each of started) onTestFinished(async () => void (await each.stop()));
  return (await post(`${started[0].url}/v1/score`, { rollouts })).body.rewards;
}

it("takes a type by its package's name or by a path from the reward file", async () => {
  for (const use of ["calm-checks", "./node_modules/calm-checks/main.js"])
    expect((await (await loadRubric(rewardUsing(use))).score(rollouts)).rewards).toEqual([1, 0]);
  await expect(loadRubric(rewardUsing("./absent.mjs"))).rejects.toThrow(
    /use\[0\]: cannot load ".\/absent.mjs".*\(line 2\)/,
  );
});

it("serves a type from another package", async () => {
  expect(await rewardsFrom(["serve", "--port", "0", "--config", rewardUsing("calm-checks")])).toEqual([1, 0]);
});

const program = findProgram("redis-server", "valkey-server");

describeNeeding("redis-server on PATH", program, "on the queue", () => {
  it("has a worker run a type from another package", async () => {
    const redis = await startRedis(program);
    onTestFinished(() => redis.stop());
    const flags = ["--queue", redis.url, "--config", rewardUsing("calm-checks")];
    expect(await rewardsFrom(["serve", "--port", "0", ...flags], ["worker", ...flags])).toEqual([1, 0]);
  });
});
