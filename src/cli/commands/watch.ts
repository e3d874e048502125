import { existsSync } from "node:fs";
import type { Command } from "commander";
import { InputError } from "../../errors.js";
import { count, counted, decimal, percent, signed, UNSHUFFLED } from "../../inspect/report/wording.js";
import type { Alarm, WatchResult } from "../../inspect/watch/types.js";
import { interruptSignal, print, say } from "../terminal.js";

interface WatchFlags {
  once?: boolean;
  json?: boolean;
  check?: string;
}

const HELP = `
It exits with 1 if there was an alarm. Without --once it follows the run until it is interrupted.

Examples:
  rollgrade watch runs/rewards --check secondOpinion
  rollgrade watch runs/rewards --once --json`;

export function registerWatch(program: Command): void {
  program
    .command("watch")
    .description("Follow a training run, and raise alarms about what it is teaching.")
    .argument("<run>", "a run's folder, or a results file")
    .option("--once", "read what is there, and stop")
    .option("--json", "print { alarms }; without --once, each alarm on a line")
    .option("--check <name>", "the check that should keep up with the reward (default: those of weight 0)")
    .addHelpText("after", HELP)
    .action(async (run: string, flags: WatchFlags) => {
      const alarms = await (flags.once || run === "-" ? readOnce : follow)(run, flags);
      if (alarms > 0) process.exitCode = 1;
    });
}

async function readOnce(run: string, { json, check }: WatchFlags): Promise<number> {
  const { readResults } = await import("../../runs/results.js");
  const { watchRows } = await import("../../inspect/watch/watcher.js");
  const result = await watchRows(readResults(run, { withoutTexts: true }), { check });
  if (json) print(JSON.stringify({ alarms: result.alarms }));
  else for (const alarm of result.alarms) print(formatAlarm(alarm));
  for (const line of [...blindSpots(result, check), statusOf(result)]) say(line);
  return result.alarms.length;
}

async function follow(run: string, { json, check }: WatchFlags): Promise<number> {
  if (/\.(?:json|gz|parquet)$/i.test(run))
    throw new InputError(`Only JSON Lines can be followed. Add --once to read ${run} as it is.`);
  const { followResults } = await import("../../runs/follow.js");
  const { createWatcher } = await import("../../inspect/watch/watcher.js");
  let watcher = createWatcher({ check });
  const signal = interruptSignal();
  say(`${existsSync(run) ? "Following" : "Waiting for"} ${run}. Interrupt to stop.`);
  const [shown, warned] = [new Set<string>(), new Set<string>()];
  const show = (alarms: readonly Alarm[]): void => {
    for (const alarm of alarms) {
      const key = JSON.stringify([alarm.code, alarm.habit ?? alarm.series]);
      if (!shown.has(key)) print(json ? JSON.stringify(alarm) : formatAlarm(alarm));
      shown.add(key);
    }
  };
  let isNews = false;
  for await (const next of followResults(run, signal)) {
    if (next === "restart") {
      say(`${run} was rewritten, and is read again from its start.`);
      watcher = createWatcher({ check });
    } else if (next !== "idle") {
      show(watcher.add(next));
      isNews = true;
    } else if (isNews) {
      isNews = false;
      show(watcher.flush());
      const result = watcher.result();
      for (const line of blindSpots(result, check)) if (!warned.has(line) && warned.add(line)) say(line);
      say(statusOf(result));
    }
  }
  show(watcher.flush());
  return shown.size;
}

const oneLine = (value: unknown): string => String(value).replace(/\s+/g, " ");

/** Each text is kept to one line, so that a model cannot write what looks like another alarm. */
function formatAlarm({ code, step, message, rollouts }: Alarm): string {
  const examples = rollouts.map(({ step, exampleId, index, reward, advantage, excerpt }) => {
    const score = reward === null ? "unscored" : `reward ${decimal(reward)}, advantage ${signed(advantage)}`;
    return `  ${oneLine(`step ${step}, example ${exampleId}, rollout ${index} (${score}): ${excerpt}`)}`;
  });
  return [oneLine(`step ${step}, ${code}: ${message}`), ...examples].join("\n");
}

/** Why no alarm may mean nothing. */
function blindSpots(result: WatchResult, check: string | undefined): string[] {
  const { withoutStep, series, points, rewardChanges, unshuffled } = result;
  const isUnchecked =
    check !== undefined && points.length > 0 && !series.some(({ id }) => id === `check:${check}`);
  return [
    withoutStep > 0 &&
      "warning: Rows with no step are not watched. Give each row its training step in a column named step.",
    isUnchecked && `warning: No row so far has a score for the check "${check}". Is that its name?`,
    unshuffled && UNSHUFFLED,
    ...rewardChanges.map(({ step, change }) => oneLine(`The reward changed at step ${step}: ${change}.`)),
  ].filter((line) => line !== false);
}

function statusOf({ rollouts, points, series, alarms }: WatchResult): string {
  const last = points.at(-1);
  const figures = series.flatMap(({ id, label, unit, habit, values }) => {
    const value = values.at(-1) ?? null;
    const isShown = unit === "score" || alarms.some((alarm) => alarm.series === id);
    if (!isShown || value === null) return [];
    return `${habit ? JSON.stringify(habit.text) : label.replace(/^./, (first) => first.toLowerCase())} ${unit === "score" ? decimal(value) : percent(value)}`;
  });
  const totals = `${count(rollouts)} rollouts, ${counted(alarms.length, "alarm")}`;
  return oneLine(last ? `Step ${last.lastStep}: ${[totals, ...figures].join(", ")}.` : `${totals}.`);
}
