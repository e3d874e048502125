import type { Comparison, GroupView, RolloutView, RunView } from "../page-data.js";
import { count, decimal } from "../wording.js";
import { type Child, fold, h, panel, spoken } from "./dom.js";
import { alignIds, requestOf } from "./group-row.js";
import { sampleNotice } from "./groups-page.js";
import { changeOf, rolloutCard, turnList } from "./rollout-card.js";
import { linkTo } from "./route.js";

const SHOWN_EACH_WAY = 6;

/** The pass whose multiplier differs most. */
function causeOf(before: RolloutView, after: RolloutView): string | undefined {
  const multiplier = ({ passes }: RolloutView, name: string): number =>
    passes.find((pass) => pass.name === name)?.multiplier ?? 1;
  const gap = (name: string): number => Math.abs(multiplier(after, name) - multiplier(before, name));
  return [...before.passes, ...after.passes].map(({ name }) => name).sort((a, b) => gap(b) - gap(a))[0];
}

export function moversPanel(runs: [RunView, RunView], { movers, paired }: Comparison): Child {
  const [first, second] = runs.map(
    ({ groups }) =>
      new Map(
        groups.flatMap((group) =>
          group.rollouts.map((rollout): [number, [GroupView, RolloutView]] => [
            rollout.row,
            [group, rollout],
          ]),
        ),
      ),
  );

  function moverRow({ rows, change }: Comparison["movers"][number]): Child {
    const [group, before] = first?.get(rows[0]) ?? [];
    const [, after] = second?.get(rows[1]) ?? [];
    if (!group || !before || !after) return undefined;
    const summary = [
      h("span", "id", String(group.exampleId)),
      h("span", "request", requestOf(before)),
      h("span", "badges", h("span", "badge", spoken(causeOf(before, after) ?? ""))),
      h("span", "note shift", `${decimal(before.reward)} → ${decimal(after.reward)}`),
      h("span", "number", changeOf(change)),
    ];
    const card = (rollout: RolloutView, run: number): HTMLElement =>
      rolloutCard(rollout, {
        caption: runs[run]?.name,
        link: linkTo({ page: "groups", run, rollout: rollout.row }),
      });
    return fold("row mover", summary, () => [
      turnList(before.turns),
      h("div", "cards", [before, after].map(card)),
    ]);
  }

  const ways = [1, -1].map((sign) => movers.filter(({ change }) => Math.sign(change) === sign));
  const top = ways.flatMap((way) => way.slice(0, SHOWN_EACH_WAY));
  const rest = movers.filter((mover) => !top.includes(mover));
  const none = paired ? "No paired rollout changed its reward." : "The runs share no scored example.";
  const section = panel(
    "Rollouts that moved most",
    top.length ? "The largest rises, then the largest falls, each with the pass that changed most." : none,
    runs.map(sampleNotice),
    top.length > 0 && h("div", "rows", top.map(moverRow)),
    rest.length > 0 &&
      fold("aside", `${count(rest.length)} more`, () => h("div", "rows", rest.map(moverRow))),
  );
  return alignIds(section, runs[0].groups);
}
