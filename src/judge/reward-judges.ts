// The judges of one reward, each given as a judge or as the options of `openaiJudge`.
import { z } from "zod";
import { type KeyUser, keyVariables } from "../model/key-scope.js";
import { under, validate } from "../validate.js";
import { type OpenaiJudgeOptions, openaiJudge, openaiJudgeOptionsShape } from "./model-judge.js";
import type { Judge } from "./types.js";

export type JudgeOrOptions = Judge | OpenaiJudgeOptions;

const namesSchema = z.strictObject(
  Object.fromEntries(Object.keys(openaiJudgeOptionsShape).map((name) => [name, z.unknown().optional()])),
);

/** Makes the judges, so that none at another address is sent the main judge's key. */
export function toJudges(given: { judge?: JudgeOrOptions; judges?: Record<string, JudgeOrOptions> }): {
  judge: Judge | undefined;
  judges: Record<string, Judge>;
} {
  const named = Object.entries(given.judges ?? {});
  const variables = keyVariables(
    "JUDGE",
    named.map(([name, each]) => keyUser(name, each)),
    given.judge && keyUser("", given.judge),
  );
  const judges = named.map(([name, each], at) => {
    const judge = toJudge(each, `options.judges.${name}`);
    const variable = variables[at] as string;
    const isShared = each === given.judge || variable === "ROLLGRADE_JUDGE_API_KEY";
    return [name, isShared ? judge : withKeyVariable(judge, variable)];
  });
  return { judge: given.judge && toJudge(given.judge, "options.judge"), judges: Object.fromEntries(judges) };
}

function toJudge(given: JudgeOrOptions, field: string): Judge {
  if ("ask" in given) return given;
  return under(field, () => {
    // Unknown names first: a mistyped one also leaves the right one missing.
    validate(namesSchema, given, "");
    return openaiJudge(given);
  });
}

/** Of a judge that is already made, only its id tells the address. */
function keyUser(name: string, given: JudgeOrOptions): KeyUser {
  if ("ask" in given) return { name, addresses: given.id?.match(/https?:\/\/[^\s",]+/g) ?? [] };
  return { ...given, name, addresses: [given.baseURL].flat().map(String) };
}

/** The variable goes in the context, which reaches the client through any wrappers. */
function withKeyVariable(judge: Judge, keyVariable: string): Judge {
  const { id, takesSlots, askGroup, serverKind } = judge;
  return {
    id,
    takesSlots,
    verdictId: judge.verdictId?.bind(judge),
    estimate: judge.estimate?.bind(judge),
    estimateGroup: judge.estimateGroup?.bind(judge),
    ask: (questions, transcript, context) => judge.ask(questions, transcript, { ...context, keyVariable }),
    askGroup:
      askGroup &&
      ((questions, transcripts, context) =>
        askGroup.call(judge, questions, transcripts, { ...context, keyVariable })),
    serverKind: serverKind && ((context) => serverKind.call(judge, { ...context, keyVariable })),
  };
}
