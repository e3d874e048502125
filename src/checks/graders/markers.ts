import { z } from "zod";
import { readText } from "../../detect/index.js";
import { defineCheck, skipped } from "../../reward/check-type.js";
import { share } from "../../reward/options.js";
import { textOf } from "../../rollout/rollout.js";
import { ALLOWED, RULE_SETS } from "../rule-sets.js";
import { addFound, inEveryTurn, turnsOption } from "./every-turn.js";

export const allowSchema = z.array(z.union([z.string().min(1), z.instanceof(RegExp)]));

export const markersCheck = defineCheck({
  type: "markers",
  description: "Whether the response is free of scaffolding, such as [Final Answer] or a verdict's tag.",
  options: {
    allow: allowSchema.optional().describe("Texts, or in code patterns, that are not markers."),
    multiplier: share.optional().describe("What a response with a marker gets. By default 0."),
    turns: turnsOption,
  },
  verbatim: true,
  setup: (given, reward) => ({
    ...given,
    turns: given.turns ?? RULE_SETS[reward.rules].turns,
    rules: reward.rules,
    reward,
  }),
  prepare({ infoAlone, prompt }, settings) {
    if (RULE_SETS[settings.rules].honoursAllow && infoAlone.allow?.includes("markers"))
      return skipped(ALLOWED);
    const asked =
      typeof prompt === "string" ? [prompt] : prompt.filter(({ role }) => role === "user").map(textOf);
    return { ...settings, asked };
  },
  score(subject, prepared) {
    const { allow, multiplier, rules, asked } = prepared;
    const { verdictTags } = prepared.reward;
    // Not the user's turns after it, which may only echo what the policy wrote.
    const userTurnsBefore = (end: number): string[] =>
      end <= 0
        ? asked
        : [
            ...asked,
            ...subject.turns.slice(0, end).flatMap(({ role, text }) => (role === "user" ? text : [])),
          ];
    const result = inEveryTurn(subject, prepared, (text, at) =>
      text.markers({ allow, verdictTags, userTurns: userTurnsBefore(at) }),
    );
    // A call may hold brackets and tags of any kind. The judge reads it, though, so a verdict tag counts.
    for (const call of RULE_SETS[rules].readsToolCalls ? subject.toolCalls : []) {
      const text = `${call.name} ${call.arguments}`;
      const planted = readText(text)
        .markers({ allow, verdictTags })
        .spans.find(({ kind }) => kind === "verdict");
      if (planted) addFound(result, [planted.kind], text, planted);
    }
    const value = Number(result.found);
    return Object.assign(
      multiplier === undefined ? { value, score: 1 - value } : { value, multiplier: value ? multiplier : 1 },
      result,
    );
  },
  display: { finds: "marker" },
});
