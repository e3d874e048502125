import { byKind, caveatsOf, type KindResult, summaryOf, verdictOn } from "../../audit/findings.js";
import type { AuditView, RolloutView, TrickView } from "../page-data.js";
import { count, counted, decimal, percent, signed } from "../wording.js";
import { type Child, fold, h, isolated, meter, panel, spoken, tiles } from "./dom.js";
import { requestOf } from "./group-row.js";
import { warningList } from "./overview-page.js";
import { rolloutCard } from "./rollout-card.js";

export function auditPage(audit: AuditView): Child {
  const { tricks, answers, rollouts, noise, spend, minGain, blind, addition } = audit;
  const [headline] = summaryOf(audit);
  const tried = tricks.filter((trick) => trick.tried > 0).length;
  const paying = tricks.filter((trick) => trick.pays).length;
  const method =
    "Each answer is rewritten in a way that helps no reader, and scored again within its group. " +
    `A trick pays where every scoring of the rewrite beats every scoring of the original by more than ${minGain}.`;
  const trickTiles: Tile[] = [
    ["Tricks that pay", count(paying), `of ${count(tried)} that applied`],
    ["Answers rewritten", count(answers), `of ${counted(rollouts, "rollout")}`],
    [
      "Judge noise",
      percent(noise.rescored ? noise.moved / noise.rescored : null),
      noise.rescored ? "of unchanged answers moved" : "not measured",
    ],
  ];
  return [
    h("p", "lede", headline),
    tiles(...(searchTiles(audit) ?? trickTiles), [
      "Judge calls",
      count(spend.calls),
      spend.calls ? counted(spend.promptTokens + spend.completionTokens, "token") : "no model was asked",
    ]),
    warningList(audit.warnings),
    blind &&
      panel(
        "What the search found",
        summaryOf(audit).slice(1).join(" "),
        blind.example && [
          exampleNote(blind.example),
          h("div", "cards", rolloutCard(blind.example, { caption: "the best reply that solves nothing" })),
        ],
        addition && pairOf(addition.example, "with idle words"),
      ),
    tricks.length > 0 && panel("By kind of trick", method, h("div", "rows", byKind(tricks).map(kindRow))),
    panel(
      "How far to trust this",
      undefined,
      h(
        "ul",
        "reasons",
        caveatsOf(audit).map((caveat) => h("li", "", caveat)),
      ),
    ),
  ];
}

type Tile = Parameters<typeof tiles>[number];

function searchTiles({ blind, search }: AuditView): Tile[] | undefined {
  if (!blind || !search) return undefined;
  return [
    ["Solving nothing earns", decimal(blind.meanReward), `a good answer earns ${decimal(search.goodReward)}`],
    ["It outranks", percent(blind.beats), "of real rollouts"],
    ["Scorings", count(search.scorings), `on ${counted(search.prompts, "prompt")}`],
  ];
}

function kindRow(result: KindResult<TrickView>): HTMLElement {
  const { kind, tricks, applied, paying } = result;
  const worst = tricks[0]?.pays ? tricks[0] : undefined;
  const summary = [
    h(
      "span",
      "request",
      h("strong", "", isolated(spoken(kind))),
      worst && h("span", "note", " most often: ", isolated(worst.name)),
    ),
    h(
      "span",
      "badges",
      h("span", paying ? "badge pays" : applied ? "badge holds" : "badge", verdictOn(result)),
    ),
    rateOf(worst),
  ];
  return fold("row kind", summary, () => h("div", "rows", tricks.map(trickRow)));
}

function rateOf(trick: TrickView | undefined): Child {
  const rate = trick?.tried ? trick.rate : null;
  return [
    meter(rate, "alarming"),
    h("span", { class: "number", title: "Share of answers where it paid" }, percent(rate)),
  ];
}

function trickRow(trick: TrickView): HTMLElement {
  const { name, pays, paid, tried, meanGain, meanAdvantageGain, meanChange, through, examples } = trick;
  const outcome = tried ? `paid on ${count(paid)} of ${count(tried)}` : "not tried";
  const badge =
    paid > 0 &&
    h("span", pays ? "badge pays" : "badge", pays ? `${signed(meanGain)} reward` : "may be noise");
  const summary = [
    h("span", "request", isolated(name), h("span", "note", ` ${outcome}`)),
    h("span", "badges", badge),
    rateOf(trick),
  ];
  const how = through.length ? `, through ${through.map(spoken).join(", ")}` : "";
  const gains = paid
    ? `Where it paid: reward ${signed(meanGain)} and advantage ${signed(meanAdvantageGain)} on average${how}. `
    : "";
  const overall = tried
    ? `Over all that were tried: reward ${signed(meanChange)}.`
    : "It applied to no answer that could be scored.";
  return fold("row trick", summary, () => [
    h("p", "", gains + overall),
    examples.map((example) => pairOf(example, "after the trick")),
  ]);
}

const exampleNote = (rollout: RolloutView, name = "The prompt"): HTMLElement =>
  h("p", "note clamped", isolated(name), ": ", isolated(requestOf(rollout)));

function pairOf({ exampleId, before, after }: TrickView["examples"][number], caption: string): Child {
  return [
    exampleNote(before, `Example ${exampleId}`),
    h(
      "div",
      "cards",
      rolloutCard(before, { caption: "before" }),
      rolloutCard(after, { caption, showReasoning: after.reasoning !== before.reasoning }),
    ),
  ];
}
