import { InputError } from "../errors.js";
import type { RubricSettings } from "./options.js";
import { adherencePass, coherencyPass, correctnessPass, refusalPass } from "./passes/judged.js";
import { lengthPass } from "./passes/length.js";
import { listMajorityRule } from "./passes/list-majority.js";
import { markersPass } from "./passes/markers.js";
import type { GroupRule, JudgePass, Pass } from "./types.js";

/** The passes and group rules in use, with the settings that they came from. */
export interface Pipeline {
  settings: RubricSettings;
  passes: Pass[];
  groupRules: GroupRule[];
}

export function isJudgePass(pass: Pass): pass is JudgePass {
  return "question" in pass;
}

export function buildPipeline(settings: RubricSettings): Pipeline {
  const { correctness, drop } = settings;
  const builtIn = [lengthPass, adherencePass, markersPass, refusalPass, coherencyPass].map((make) =>
    make(settings),
  );
  if (correctness) builtIn.push(correctnessPass(correctness === true ? {} : correctness));
  const passes = merged(builtIn, settings.passes);
  const groupRules = merged([listMajorityRule(settings)], settings.groupRules);

  const names = [...passes, ...groupRules].map(({ name }) => name);
  const unknown = drop.find((name) => !names.includes(name));
  if (unknown !== undefined) refuse("drop", `there is no pass "${unknown}"; choose from ${names.join(", ")}`);
  const isKept = ({ name }: { name: string }): boolean => !drop.includes(name);
  const pipeline = { settings, passes: passes.filter(isKept), groupRules: groupRules.filter(isKept) };

  const questions = pipeline.passes.filter(isJudgePass).map(({ question }) => question);
  checkDistinct(
    "name",
    [...settings.passes, ...settings.groupRules].map(({ name }) => name),
  );
  checkDistinct("name", names);
  checkDistinct(
    "question name",
    questions.map(({ name }) => name),
  );
  checkDistinct("verdict tag", ["rationale", ...questions.map(({ tag }) => tag.toLowerCase())]);
  return pipeline;
}

function merged<T extends { name: string }>(builtIn: readonly T[], own: readonly T[]): T[] {
  return [...new Map([...builtIn, ...own].map((item) => [item.name, item])).values()];
}

function checkDistinct(what: string, values: readonly string[]): void {
  const twice = values.find((value, index) => values.indexOf(value) !== index);
  if (twice !== undefined) refuse("passes", `the ${what} "${twice}" is used twice; give each its own`);
}

function refuse(option: string, problem: string): never {
  throw new InputError(`options.${option}: ${problem}`, { field: `options.${option}` });
}
