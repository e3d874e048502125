// Records the verdicts that `npm start` replays. Run it, have the requests answered, and run it again:
// npx tsx scripts/record-sample.ts DIR "who answered"
import { rmSync } from "node:fs";
import { batchJudge, readRollouts } from "../src/env/index.js";
import { type ChatModel, createRubric, type Judge, modelJudge, withRecording } from "../src/index.js";
import { requestId } from "../src/runs/batch/batch-judge.js";
import { History } from "../src/runs/batch/history.js";

const [dir = "out/sample-batch", id = "a model"] = process.argv.slice(2);
const [model, recording] = ["judge", "fixtures/recordings/sample.jsonl"];
const rollouts: object[] = [];
for await (const rollout of readRollouts("fixtures/sample.jsonl")) rollouts.push(rollout);
const score = (judge: Judge) => createRubric({ judge, schedule: "eager", concurrency: 1 }).score(rollouts);

const batch = batchJudge({ dir, model });
await batch.run(() => score(batch));
const history = await History.of(dir, { model }, "generic");
const chat: ChatModel["chat"] = async (request) =>
  history.outcomeOf(requestId({ model }, request)).reply ?? { content: null };
rmSync(recording, { force: true });
console.log((await score(modelJudge(withRecording({ id, chat }, recording)))).rewards);
