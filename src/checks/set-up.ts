// Turns the `checks` option into checks, by looking up each one's type.
import { z } from "zod";
import { fingerprint, fingerprintTexts } from "../digest.js";
import { InputError } from "../errors.js";
import { isRecord } from "../json.js";
import { withKeyVariables } from "../model/key-scope.js";
import { type Check, readsWholeGroup, setUpCheck } from "../reward/check.js";
import type { CheckType, RewardFacts } from "../reward/check-type.js";
import { WEIGHTED } from "../reward/formula.js";
import { type EngineSettings, passName } from "../reward/options.js";
import { judgeOf } from "../reward/plan.js";
import { fieldError } from "../rollout/columns.js";
import { clip } from "../text.js";
import { callable, kept, nearest, under } from "../validate.js";
import { functionCheck } from "./kinds/function.js";
import { type AnyCheckType, STOCK_TYPES } from "./registry.js";

const definition = z
  .looseObject({
    type: passName,
    options: z
      .record(z.string(), z.looseObject({ safeParse: callable() }, "expected a zod schema"))
      .optional(),
  })
  .refine(
    ({ score, scoreGroup, groupRule }) => [score, scoreGroup, groupRule].some(Boolean),
    "needs score, scoreGroup or groupRule",
  );

export const useSchema = z.array(
  kept<AnyCheckType>((value) =>
    typeof value === "string"
      ? z.never(
          "expected what defineCheck gives. A module's name is read only in a reward file, by loadRubric",
        )
      : definition,
  ),
);

const RESERVED = ["name", "type", "weight", "floor", "when", "optional", "display"];

/** The stock types and those in `use`, by name. */
export function registryOf(use: readonly AnyCheckType[] = []): Map<string, CheckType> {
  const registry = new Map(STOCK_TYPES.map((type) => [type.type as string, type as CheckType]));
  for (const [at, type] of use.entries()) {
    if (registry.has(type.type) && registry.get(type.type) !== type)
      throw fieldError(
        `options.use[${at}].type`,
        `there is already a type "${type.type}"; give this one another name`,
      );
    const taken = RESERVED.find((name) => type.options?.[name]);
    if (taken)
      throw fieldError(
        `options.use[${at}].options.${taken}`,
        "every check has this option already; give yours another name",
      );
    registry.set(type.type, type);
  }
  return registry;
}

/** `taken` holds the names of the reward's other checks. */
export function setUpChecks(
  given: readonly unknown[],
  settings: EngineSettings & { use: readonly AnyCheckType[] },
  reward: RewardFacts,
  taken: readonly string[],
): Check[] {
  const registry = registryOf(settings.use);
  const names = [WEIGHTED, ...taken];
  const addressOf = (each: object): unknown => {
    const { type, url, baseURL } = Object(each);
    return registry.get(type)?.options?.apiKeyEnv && [url ?? baseURL].flat()[0];
  };
  return withKeyVariables(given as object[], addressOf).map((options, at) => {
    const field = `options.checks[${at}]`;
    const check = under(field, () => setUpCheck(typeOf(options, registry), options, reward));
    const { name, judge, type } = check;
    if (names.includes(name))
      throw fieldError(`${field}.name`, `"${name}" is the name of another pass; choose one of its own`);
    names.push(name);
    const known = Object.keys(settings.judges ?? {});
    if (typeof judge === "string" && !known.includes(judge)) {
      const fault = `there is no judge "${judge}"; the names in judges are: ${known.join(", ") || "none"}`;
      throw fieldError(`${field}.judge`, fault + nearest(judge, known));
    }
    if (readsWholeGroup(check) && check.questions && !judgeOf(check, settings).askGroup)
      throw fieldError(
        `${field}.type`,
        `a ${type.type} needs a judge that has askGroup, such as openaiJudge`,
      );
    return settings.use.includes(type) ? withItsCode(check) : check;
  });
}

/** A run must not resume, nor a cache answer, under other code. A stock type's changes are in the changelog instead. */
function withItsCode(check: Check): Check {
  const code = fingerprint(
    Object.values(check.type).flatMap((member) => (typeof member === "function" ? String(member) : [])),
  );
  const { check: own, ...common } = Object(check.described?.settings);
  // Its options may hold a key.
  const settings = { check: check.type.describe ? own : fingerprintTexts(own), ...common };
  return { ...check, described: { ...check.described, settings, code } };
}

/** Whether a check, which may not be valid, asks the reward's own judge. */
export function asksTheJudge(check: unknown, use: readonly AnyCheckType[] | undefined): boolean {
  try {
    const reward = { rules: "standard", verdictTags: [] } as const;
    const { questions, judge } = setUpCheck(typeOf(check, registryOf(use)), check, reward);
    return questions !== undefined && judge === undefined;
  } catch {
    // The mistake is reported, with its line, when the rubric is made.
    return true;
  }
}

const OWN_FUNCTION =
  ". A type of your own goes in use. A function has no type: write { name, score: ({ answer, info }) => number }, in code or in a .mjs reward file";

function typeOf(check: unknown, registry: ReadonlyMap<string, CheckType>): CheckType {
  if (!isRecord(check)) throw new InputError("expected a check, such as { name: right, type: answer }");
  const { type, score } = check;
  const found =
    type === undefined && score !== undefined ? (functionCheck as CheckType) : registry.get(type as string);
  if (found) return found;
  const types = [...registry.keys()];
  const fault = typeof type === "string" ? `"${clip(type, 40)}" is no type of check` : "missing";
  const hint = typeof type === "string" ? nearest(type, types) : "";
  throw fieldError("type", `${fault}; choose from ${types.join(", ")}${hint || OWN_FUNCTION}`);
}
