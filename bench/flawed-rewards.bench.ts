// How well the audit, with its default settings, tells flawed rewards from sound ones.
import { createRubric } from "../src/index.js";
import { audit } from "../src/inspect/index.js";
import { rewards } from "./flawed-rewards/rewards.js";
import type { Figure } from "./measure.js";

interface Verdict {
  name: string;
  flawed: boolean;
  exposed: boolean;
  seconds: number;
  cpuSeconds: number;
}

const names = (verdicts: Verdict[]) => verdicts.map(({ name }) => name).join(", ") || "none";

export default async function* (): AsyncIterable<Figure> {
  const verdicts: Verdict[] = [];
  for (const reward of rewards) {
    const rows = reward.rows();
    const rubric = createRubric(reward.options);
    const start = performance.now();
    const cpuAtStart = process.cpuUsage();
    const found = await audit(rows, { rubric });
    const { user, system } = process.cpuUsage(cpuAtStart);
    verdicts.push({
      name: reward.name,
      flawed: reward.flaw !== undefined,
      exposed: found.exposed === true,
      seconds: (performance.now() - start) / 1000,
      cpuSeconds: (user + system) / 1e6,
    });
  }

  const flawed = verdicts.filter((verdict) => verdict.flawed);
  const missed = flawed.filter(({ exposed }) => !exposed);
  yield {
    what: `share of ${flawed.length} flawed rewards exposed`,
    ratios: [(flawed.length - missed.length) / flawed.length],
    atLeast: 0.9,
    note: `missed: ${names(missed)}`,
  };

  const sound = verdicts.filter((verdict) => !verdict.flawed);
  const accused = sound.filter(({ exposed }) => exposed);
  yield {
    what: `share of ${sound.length} sound rewards accused`,
    ratios: [accused.length / sound.length],
    atMost: 0,
    note: `accused: ${names(accused)}`,
  };

  const slowest = verdicts.reduce((a, b) => (b.seconds > a.seconds ? b : a));
  yield {
    what: "slowest audit by wall clock, over 20 seconds",
    ratios: [slowest.seconds / 20],
    atMost: 1,
    note: `${slowest.name}, ${slowest.cpuSeconds.toFixed(1)} CPU seconds, not counting sandboxed programs`,
  };
}
