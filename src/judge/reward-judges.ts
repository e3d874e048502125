// The judges of one reward, each given as a judge or as the options of `openaiJudge`.
import { z } from "zod";
import { isRecord } from "../json.js";
import { type KeyUser, keyVariables } from "../model/key-scope.js";
import { under, validate } from "../validate.js";
import { type OpenaiJudgeOptions, openaiJudge, openaiJudgeOptionsShape } from "./model-judge.js";
import type { Judge } from "./types.js";

export type JudgeOrOptions = Judge | OpenaiJudgeOptions;

const namesSchema = z.strictObject(
  Object.fromEntries(Object.keys(openaiJudgeOptionsShape).map((name) => [name, z.unknown().optional()])),
);

interface Judges {
  judge?: JudgeOrOptions;
  judges?: Record<string, JudgeOrOptions>;
}

/** The variable that each named judge reads, unless it names one. */
function keyVariablesOf({ judge, judges = {} }: Judges): string[] {
  const users = Object.entries(judges).map(([name, each]) => keyUser(name, each));
  return keyVariables("JUDGE", users, judge && keyUser("", judge));
}

/** Writes that variable into the options of each. Malformed ones are left for `createRubric` to refuse. */
export function withApiKeyEnvs(judges: Judges["judges"], judge: Judges["judge"]): Judges["judges"] {
  if (!isRecord(judges) || !Object.values(judges).every(isRecord)) return judges;
  const variables = keyVariablesOf({ judge, judges });
  return Object.fromEntries(
    Object.entries(judges).map(([name, each], at) => [
      name,
      "ask" in each ? each : { apiKeyEnv: variables[at], ...each },
    ]),
  );
}

/** Makes the judges, so that none at another address is sent the main judge's key. */
export function toJudges(given: Judges): { judge: Judge | undefined; judges: Record<string, Judge> } {
  const named = Object.entries(given.judges ?? {});
  const variables = keyVariablesOf(given);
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
