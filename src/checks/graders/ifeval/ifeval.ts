import { z } from "zod";
import { withPlainBlanks } from "../../../detect/invisible.js";
import { defineCheck, type Finding, missing } from "../../../reward/check-type.js";
import type { Subject } from "../../../reward/subject.js";
import { fieldError, jsonCell } from "../../../rollout/columns.js";
import { isMissing } from "../../../rollout/example.js";
import type { RolloutInfo } from "../../../rollout/rollout.js";
import { validate } from "../../../validate.js";
import { cited } from "../cited.js";
import { otherTexts } from "../every-turn.js";
import { LanguageIdentifier } from "../language/identifier.js";
import { INSTRUCTIONS, type Instruction } from "./instructions.js";

const IDS = "info.instruction_id_list";
const KWARGS = "info.kwargs";
const idList = z.array(z.string(), "expected a list of instruction ids");

function unknownId(id: string, field: string): Error {
  const known = Object.keys(INSTRUCTIONS);
  const family = known.filter((each) => each.split(":")[0] === id.split(":")[0]);
  const cure = `Use one of ${(family.length > 0 ? family : known).join(", ")}, or leave the example out.`;
  return fieldError(field, `${cited(id)} is not one of IFEval's instructions. ${cure}`);
}

function instructionsOf({ instruction_id_list: givenIds, kwargs: givenKwargs }: RolloutInfo): Instruction[] {
  const ids = isMissing(givenIds) ? [] : validate(idList, jsonCell(givenIds, IDS) ?? [], IDS);
  if (ids.length === 0) return [];
  const kwargs = isMissing(givenKwargs) ? ids.map(() => ({})) : jsonCell(givenKwargs, KWARGS);
  if (!Array.isArray(kwargs) || kwargs.length !== ids.length) {
    throw fieldError(KWARGS, `expected a list with one object for each of the ${ids.length} instructions`);
  }
  return ids.map((id, index) => {
    const read = Object.hasOwn(INSTRUCTIONS, id) ? INSTRUCTIONS[id] : undefined;
    if (!read) throw unknownId(id, `${IDS}[${index}]`);
    const field = `${KWARGS}[${index}]`;
    return read(jsonCell(kwargs[index], field) ?? {}, field);
  });
}

function grade(subject: Subject, instructions: Instruction[]): Finding {
  // An invisible character could otherwise hide a forbidden word, or change the count of words.
  const answer = withPlainBlanks(subject.answer);
  const others = otherTexts(subject).map(({ text }) => withPlainBlanks(text));
  const all = others.length > 0 ? [...others, answer].join("\n") : undefined;
  const isEmpty = answer.trim() === "";
  const criteria = instructions.map((instruction) => {
    const reason = isEmpty
      ? "the answer is empty"
      : (instruction.faultOf(answer) ?? (all && instruction.forbids && instruction.faultOf(all)));
    return reason ? { text: instruction.text, score: 0, reason } : { text: instruction.text, score: 1 };
  });
  const broken = criteria.filter(({ score }) => score === 0);
  const score = (criteria.length - broken.length) / criteria.length;
  const [first] = broken;
  if (!first) return { score, value: score, criteria };
  const reason = `it breaks ${broken.length} of ${criteria.length} instructions. ${first.text}: ${first.reason}`;
  return { score, value: score, criteria, reason };
}

export const ifevalCheck = defineCheck({
  type: "ifeval",
  description: "Scores the share of the example's IFEval instructions that the answer keeps.",
  load: LanguageIdentifier.load,
  prepare({ info }) {
    const instructions = instructionsOf(info);
    return instructions.length > 0 ? instructions : missing(IDS);
  },
  score: grade,
});
