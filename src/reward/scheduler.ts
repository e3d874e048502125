// Takes a group's rollouts through their checks: all that is free, then what can still matter, then what reads the whole group.
import pLimit from "p-limit";
import type { CallEstimate } from "../judge/types.js";
import { createPause } from "../model/abort.js";
import { Asking } from "./asking.js";
import { type Check, readsWholeGroup } from "./check.js";
import type { CheckContext } from "./check-type.js";
import { estimateOf, type Task } from "./estimate.js";
import { Judging, type Turn } from "./judging.js";
import type { Plan } from "./plan.js";
import type { Entry } from "./prepare.js";
import type { RolloutScore } from "./results.js";
import { isSettled, isWaiting, roundsOf } from "./rounds.js";
import { Runner } from "./runner.js";
import { notNeeded, Worksheet } from "./worksheet.js";

export interface GroupWork {
  entries: readonly Entry[];
  /** False where the siblings are unknown: each rollout then has all that any group could need of it. */
  isWhole: boolean;
  earlier?: readonly (RolloutScore | null | undefined)[];
}

type OnScore = (score: RolloutScore, position: number) => void;

interface Started {
  sheets: Worksheet[];
  /** The checks that read the whole group, which run last. */
  together: Check[];
  running?: Promise<unknown>;
}

const NO_TURN: Turn = { signal: new AbortController().signal, order: 0 };

export class Scheduler {
  readonly #plan: Plan;
  readonly #judging: Judging;
  readonly #runners: Map<Check, Runner>;
  /** Bounds the rollouts whose prompts are in memory, and leaves enough to keep every slot busy. */
  readonly #admit: ReturnType<typeof pLimit>;
  readonly #entrance = pLimit(1);
  readonly #pause = createPause();
  #loading: Promise<unknown> | undefined;
  #isReady = false;
  #started = 0;

  constructor(plan: Plan) {
    this.#plan = plan;
    this.#judging = new Judging(plan);
    this.#runners = new Map(plan.checks.map((check) => [check, new Runner(check, plan)]));
    this.#admit = pLimit(4 * plan.settings.concurrency - 3);
  }

  /** Whether every check gives its score at once. */
  get isFree(): boolean {
    for (const runner of this.#runners.values()) if (!runner.isFree) return false;
    return true;
  }

  async ready(): Promise<void> {
    this.#loading ??= Promise.all([...this.#runners.values()].map((runner) => runner.load())).catch(
      (error) => {
        // The next batch tries again.
        this.#loading = undefined;
        throw error;
      },
    );
    await this.#loading;
    this.#isReady = true;
  }

  /** Scores one group's rollouts, and tells `onScore` of each as soon as it is known. */
  async score(work: GroupWork, turn: Omit<Turn, "order">, onScore: OnScore): Promise<void> {
    if (!this.#isReady) await this.ready();
    // Groups enter one at a time, and only once all before them have begun. What is made for a group is then short-lived.
    const enter = async (): Promise<Started> => {
      if (this.#admit.pendingCount > 0) await this.#admit(() => {});
      return this.#start(work, turn, onScore);
    };
    const { sheets, together, running } = await (this.isFree
      ? this.#start(work, turn, onScore)
      : this.#entrance(enter));
    if (running) await running;
    if (together.length === 0) return;
    const tasks = this.#groupTasks(together, sheets);
    // A group that has come this far goes before all others.
    if (!tasks.some((task) => task.sheets.some(isWaiting))) await this.#run(tasks, { ...turn, order: -1 });
    for (const [at, sheet] of sheets.entries()) onScore(sheet.score(), at);
  }

  /** Does all that is free, and puts each rollout's other checks in line. */
  async #start(
    { entries, isWhole, earlier }: GroupWork,
    { signal, sample }: Omit<Turn, "order">,
    onScore: OnScore,
  ): Promise<Started> {
    signal.throwIfAborted();
    const sheets: Worksheet[] = [];
    for (const [at, entry] of entries.entries()) {
      sheets.push(this.#settled(entry, { signal, sample, order: 0 }, earlier?.[at] ?? undefined));
      // Long work must not hold up the event loop.
      const pausing = this.#pause();
      if (pausing) await pausing;
    }
    const together = isWhole ? this.#groupChecks(sheets) : [];
    const tell = (sheet: Worksheet, at: number): unknown =>
      together.length === 0 && onScore(sheet.score(), at);
    if (sheets.every(({ open }) => open.size === 0)) {
      sheets.forEach(tell);
      return { sheets, together };
    }

    const rounds = this.#roundsOf(sheets, isWhole);
    const admitted = (work: (turn: Turn) => Promise<unknown>): Promise<unknown> =>
      this.#admit(() => work({ signal, sample, order: this.#started++ }));
    const scoreOne = async (sheet: Worksheet, at: number): Promise<void> => {
      if (sheet.open.size > 0) {
        await admitted(async (turn) => {
          if (at >= 64) await this.#pause();
          for (const round of rounds(sheet)) await this.#run(tasksOf(round, sheet), turn);
        });
      }
      tell(sheet, at);
    };
    const running =
      this.#plan.settings.schedule === "group"
        ? admitted((turn) => this.#runAsGroup(sheets, rounds, turn)).then(() => sheets.forEach(tell))
        : Promise.all(sheets.map(scoreOne));
    // The caller waits on it only a moment later.
    running.catch(() => {});
    return { sheets, together, running };
  }

  /** The score of a rollout, if every check gives its result at once. */
  atOnce(entry: Entry): RolloutScore | undefined {
    const sheet = this.#settled(entry, NO_TURN);
    return sheet.open.size === 0 ? sheet.score() : undefined;
  }

  /** The score of a rollout for which no call can be waited for. */
  unjudged(entry: Entry): RolloutScore {
    const sheet = this.#settled(entry, NO_TURN);
    const wanted = [...this.#roundsOf([sheet], false)(sheet), [...sheet.open].filter(readsWholeGroup)].flat();
    const reason = "The judge had not answered in time.";
    for (const check of wanted)
      sheet.record(check, { status: "failed", value: null, multiplier: null, failure: "timeout", reason });
    return sheet.score();
  }

  /** One entry for each call that a whole group can need. */
  estimate(entries: readonly Entry[]): CallEstimate[] {
    const sheets = entries.map((entry) => this.#settled(entry, NO_TURN));
    const together = this.#groupChecks(sheets);
    const rounds = this.#roundsOf(sheets, true);
    const own = sheets.flatMap((sheet) => tasksOf([...rounds(sheet)].flat(), sheet));
    return estimateOf([...own, ...this.#groupTasks(together, sheets)], this.#plan, this.#judging);
  }

  /** A worksheet on which all that is free has been done. */
  #settled(entry: Entry, turn: Turn, earlier?: RolloutScore): Worksheet {
    const sheet = new Worksheet(entry, this.#plan, earlier);
    let asking: Asking | undefined;
    const contextOf = (check: Check): CheckContext => {
      asking ??= new Asking(this.#plan, this.#judging, [sheet], turn);
      return asking.contextOf(check, sheet);
    };
    for (const check of [...sheet.open]) this.#runners.get(check)?.settle(sheet, contextOf);
    return sheet;
  }

  /** The open checks that read the whole group. Until they run, they read as not needed. */
  #groupChecks(sheets: readonly Worksheet[]): Check[] {
    return this.#plan.checks.filter((check) => {
      const open = readsWholeGroup(check) ? sheets.filter((sheet) => sheet.open.has(check)) : [];
      for (const { passes } of open) passes[check.name] = notNeeded();
      return open.length > 0;
    });
  }

  /** Members that can earn nothing are left out even under `exhaustive`: a member's score depends on who else is there. */
  #groupTasks(checks: readonly Check[], sheets: readonly Worksheet[]): Task[] {
    const members =
      checks.length > 0 ? sheets.filter((sheet) => sheet.open.size > 0 && !isSettled(sheet, this.#plan)) : [];
    return checks
      .map((check) => ({ check, sheets: members.filter(({ open }) => open.has(check)) }))
      .filter((task) => task.sheets.length > 0);
  }

  /** Asks the group rules, before any call, which verdicts they will read. */
  #roundsOf(sheets: readonly Worksheet[], isWhole: boolean): (sheet: Worksheet) => Generator<Check[]> {
    const rules = this.#plan.checks.flatMap(({ rule }) => (rule?.needs ? rule : []));
    const members = rules.length > 0 ? sheets.filter(({ failure }) => failure === undefined) : [];
    const scores = members.map((sheet) => sheet.score());
    const needs = new Map(
      scores.map((score, at) => [
        members[at],
        rules.flatMap((rule) => rule.needs?.(score, isWhole ? scores : undefined) ?? []),
      ]),
    );
    return (sheet) => roundsOf(sheet, this.#plan, needs.get(sheet));
  }

  /** Each member goes as far as it can alone, and then all ask together. */
  async #runAsGroup(
    sheets: readonly Worksheet[],
    rounds: (sheet: Worksheet) => Generator<Check[]>,
    turn: Turn,
  ): Promise<void> {
    const asking = sheets.map(async (sheet) => {
      for (const round of rounds(sheet)) {
        if (round.some(({ questions }) => questions)) return tasksOf(round, sheet);
        await this.#run(tasksOf(round, sheet), turn);
      }
      return [];
    });
    await this.#run((await Promise.all(asking)).flat(), turn);
  }

  /** The tasks run together, so their questions may share calls. */
  #run(tasks: readonly Task[], turn: Turn): Promise<unknown> {
    turn.signal.throwIfAborted();
    const sheets = [...new Set(tasks.flatMap((task) => task.sheets))];
    const asking = new Asking(this.#plan, this.#judging, sheets, turn);
    return Promise.all(
      tasks.map(({ check, sheets }) =>
        this.#runners.get(check)?.run(sheets, asking.contextOf(check, sheets[0] as Worksheet)),
      ),
    );
  }
}

const tasksOf = (checks: readonly Check[], sheet: Worksheet): Task[] =>
  checks.map((check) => ({ check, sheets: [sheet] }));
