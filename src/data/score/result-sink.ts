import { existsSync } from "node:fs";
import { appendFile, realpath } from "node:fs/promises";
import { extname } from "node:path";
import { type Draft, openDraft } from "../atomic-write.js";
import type { Scratch } from "./scratch.js";

/** Where result lines go. */
export interface ResultSink {
  write(lines: string): Promise<void>;
  /** Gives the file that now holds the results, if there is one. */
  finish(outcome: "done" | "nothing-scored" | "stopped"): Promise<{ saved?: string; readable?: string }>;
  discard(): Promise<void>;
}

/** A file, or standard output for `-`. With `copyIn`, what cannot be read back is also kept in a temporary file. */
export async function openResultSink(out: string, copyIn?: Scratch): Promise<ResultSink> {
  const draft = out === "-" ? undefined : await openDraft(out);
  if (draft && !draft.direct) return fileSink(draft, out);
  const copy = copyIn?.newPath();
  if (copy) await appendFile(copy, "", { flag: "wx", mode: 0o600 });
  return {
    async write(lines) {
      if (copy) await appendFile(copy, lines);
      await (draft ? draft.write(lines) : toStandardOutput(lines));
    },
    finish: async () => ({ readable: copy }),
    discard: async () => draft?.discard(),
  };
}

function toStandardOutput(text: string): Promise<void> {
  return new Promise((resolve, reject) =>
    process.stdout.write(text, (error) => (error ? reject(error) : resolve())),
  );
}

function fileSink(draft: Draft, out: string): ResultSink {
  return {
    write: draft.write,
    discard: draft.discard,
    async finish(outcome) {
      const aside = outcome === "stopped" || (outcome === "nothing-scored" && draft.replaces);
      const saved = aside ? await freeSidePath(out) : out;
      await draft.commit(aside ? saved : undefined);
      return { saved, readable: saved };
    },
  };
}

/** `results.partial.jsonl`, or `results.partial-2.jsonl` if that is taken. */
async function freeSidePath(out: string): Promise<string> {
  const target = await realpath(out).catch(() => out);
  const ending = extname(target);
  const stem = target.slice(0, target.length - ending.length);
  for (let count = 1; ; count++) {
    const path = `${stem}.partial${count > 1 ? `-${count}` : ""}${ending}`;
    if (!existsSync(path)) return path;
  }
}
