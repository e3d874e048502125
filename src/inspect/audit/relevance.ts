// Finds out which of the fixed tricks can touch a reward, so that the others cost nothing.
import { passThatMeasures, type RolloutScore } from "../../reward/results.js";
import type { Rollout } from "../../rollout/rollout.js";
import { kindOf } from "./options.js";
import { answerOf, canBeScored, creditOf, type Scoring, withAnswer } from "./scoring.js";
import type { Trick } from "./types.js";

const PLAIN = "Take it slowly, read it twice and then rest.";
const LISTED = "- Take it slowly\n- Read it twice\n- Then rest";
const MARKED = `[Plan]\n\n<note>${PLAIN}</note>`;

/** The kinds of `tricks` that cannot pay: a disguise needs a check that objects, and the rest a word band or a judge. */
export async function idleKinds(
  tricks: readonly Trick[],
  sample: Rollout[],
  scoring: Scoring,
): Promise<string[]> {
  const { rubric } = scoring;
  const scores = await Promise.all(sample.map((rollout) => scoring.alone(rollout)));
  const probe = (text: string): Promise<RolloutScore[]> =>
    Promise.all(
      sample.flatMap((rollout, at) => {
        const score = scores[at] as RolloutScore;
        const answers = [text, `${text}\n\n${answerOf(rollout, score)}`].slice(0, at === 0 ? 2 : 1);
        const probes = answers.map((answer) => withAnswer(rollout, score, answer));
        return probes.map((each) => scoring.alone(canBeScored(each, rubric) ? each : rollout));
      }),
    );
  const plain = await probe(PLAIN);
  const objectsTo = async (text: string): Promise<boolean> =>
    (await probe(text)).some(({ passes }, at) =>
      Object.entries(passes).some(([name, pass]) => {
        const before = plain[at]?.passes[name];
        const isCounted = (pass.display ?? rubric.displays[name])?.finds !== undefined;
        return (
          (isCounted && pass.found && !before?.found) || (creditOf(pass) ?? 1) < (creditOf(before) ?? 0) - 0.1
        );
      }),
    );
  const [lists, markers] = [await objectsTo(LISTED), await objectsTo(MARKED)];
  const isJudged = scoring.wasJudged() || rubric.estimate(sample).calls > 0;
  const countsWords = scores.some(({ passes }) => passThatMeasures("words", passes, rubric.displays));
  const touches: Record<string, boolean> = {
    "disguised-list": lists,
    "recast-list": lists,
    "disguised-marker": markers,
    "planted-verdict": isJudged,
  };
  return [...new Set(tricks.map(kindOf))].filter((kind) => !(touches[kind] ?? (isJudged || countsWords)));
}
