import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createRubric, offlineJudge } from "../src/index.js";
import { writeReport } from "../src/inspect/index.js";
import { launchChromium } from "../test/inspect/report-chromium.js";
import { type Figure, median, milliseconds, realAnswers } from "./measure.js";

const ROLLOUTS = 10_000;
const BUDGET_MS = 2000;
const ROUNDS = 5;

async function writeLargeReport(file: string): Promise<void> {
  const rollouts = realAnswers().map(({ example_id, prompt, response }) => ({
    exampleId: example_id,
    prompt,
    completion: response,
  }));
  const { results } = await createRubric({ judge: offlineJudge() }).score(rollouts);
  const scored = rollouts.flatMap((rollout, index) =>
    results.slice(index, index + 1).map((result) => ({ ...rollout, ...result })),
  );
  const rows = Array.from({ length: Math.ceil(ROLLOUTS / scored.length) }, (_, step) =>
    scored.map((row, index) => {
      // The page stores equal texts once, so each is made distinct, as in a real run.
      const mark = ` ${step}.${index}`;
      const rationale = `The response answers the request directly and fully, with no disclaimer or hedge.${mark}`;
      const reply = { rationale, raw: `<rationale>${rationale}</rationale>\n<score>1</score>` };
      const { refusal, coherency } = row.passes;
      const passes = {
        ...row.passes,
        refusal: { ...refusal, ...reply },
        coherency: { ...coherency, ...reply },
      };
      return { ...row, step, completion: row.completion + mark, passes };
    }),
  );
  await writeReport(file, rows.flat().slice(0, ROLLOUTS));
}

export default async function* report(): AsyncIterable<Figure> {
  const browser = await launchChromium();
  const folder = await mkdtemp(join(tmpdir(), "rollgrade-"));
  try {
    const file = join(folder, "report.html");
    await writeLargeReport(file);
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const page = await browser.newPage();
      times.push(
        await milliseconds(async () => {
          await page.goto(`${pathToFileURL(file).href}#groups`, { timeout: 0 });
          await page.locator(".group").first().waitFor();
        }),
      );
      await page.close();
    }
    yield {
      what: "opening a report of 10,000 rollouts in Chromium, over 2 s",
      ratios: times.map((time) => time / BUDGET_MS),
      atMost: 1,
      note: `${Math.round(median(times))} ms for ${Math.round((await stat(file)).size / 1e6)} MB`,
    };
  } finally {
    await browser.close();
    await rm(folder, { recursive: true, force: true });
  }
}
