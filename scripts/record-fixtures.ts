// Records a real judge's replies for test/judge/recorded.test.ts: npx tsx scripts/record-fixtures.ts
import { rmSync } from "node:fs";
import { createRubric, modelJudge, openaiModel, withRecording } from "../src/index.js";
import { startLlama } from "./llama.js";
import { RECORDED_RUNS, recordingFile } from "./recorded-runs.js";

const server = await startLlama({ model: "360m" });
try {
  const id = `${server.model} (Q8_0) on llama.cpp`;
  const live = openaiModel({ baseURL: server.baseURL, model: server.model, server: "llama.cpp", id });
  for (const [name, run] of Object.entries(RECORDED_RUNS)) {
    const file = recordingFile(name);
    rmSync(file, { force: true });
    const judge = modelJudge(withRecording(live, file), run.judge);
    const { rewards } = await createRubric({ ...run.rubric, judge, concurrency: 1 }).score(run.rollouts);
    console.log(name, rewards);
  }
} finally {
  await server.stop();
}
