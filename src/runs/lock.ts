import { randomBytes } from "node:crypto";
import { utimesSync } from "node:fs";
import { readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../digest.js";
import { RollgradeError } from "../errors.js";

const CLAIM = /^\.lock-([0-9a-f]+)-(\d+)-[0-9a-f]+$/;
const HEARTBEAT_MS = 5000;
const STALE_MS = 30_000;
const ATTEMPTS = 10;
/** The longest wait for claims that are each held for one write. */
const PATIENCE_MS = 300_000;

export interface RunLock {
  /** Throws if another process took the folder over while this one was suspended. */
  confirm(): void;
  release(): Promise<void>;
}

/**
 * Makes this process the folder's only writer. A claim names its process, so a killed run resumes at once,
 * where proper-lockfile would wait for it to go stale. Each contender leaves a claim of its own and then
 * looks for others, so two that clear a dead process's claim at the same moment cannot both win.
 * A claim that `isBrief` says so by its content, and others wait their turn behind it.
 */
export async function lockRun(dir: string, isBrief = false): Promise<RunLock> {
  const host = sha256(hostname()).slice(0, 8);
  const mine = `.lock-${host}-${process.pid}-${randomBytes(4).toString("hex")}`;
  const path = join(dir, mine);
  const deadline = Date.now() + PATIENCE_MS;
  for (let attempt = 1; ; attempt++) {
    await writeFile(path, isBrief ? "brief" : "");
    const rival = await findRival(dir, mine, host);
    if (!rival) return hold(dir, path);
    await rm(path, { force: true });
    if (rival.isBrief && Date.now() < deadline) attempt = 0;
    if (attempt === ATTEMPTS) {
      throw new RollgradeError(
        `${dir} is in use by ${rival.name}. Wait for it or choose another folder. If that process is gone, try again in ${STALE_MS / 1000} s.`,
      );
    }
    await sleep(Math.random() * 100);
  }
}

async function findRival(
  dir: string,
  mine: string,
  host: string,
): Promise<{ name: string; isBrief: boolean } | undefined> {
  for (const name of await readdir(dir)) {
    const claim = CLAIM.exec(name);
    if (!claim || name === mine) continue;
    const { mtimeMs: touchedAt, size } = (await stat(join(dir, name)).catch(() => undefined)) ?? {};
    if (touchedAt === undefined) continue;
    const local = claim[1] === host;
    if (Date.now() - touchedAt < STALE_MS && (!local || isRunning(Number(claim[2]), touchedAt))) {
      return { name: `process ${claim[2]}${local ? "" : " on another machine"}`, isBrief: size !== 0 };
    }
    await rm(join(dir, name), { force: true });
  }
  return undefined;
}

function isRunning(pid: number, touchedAt: number): boolean {
  // A restarted container is given the id of the process that died in it.
  if (pid === process.pid) return touchedAt > Date.now() - process.uptime() * 1000;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function hold(dir: string, path: string): RunLock {
  // A lost claim is reported by the next write.
  const heartbeat = setInterval(
    () => utimes(path, new Date(), new Date()).catch(() => {}),
    HEARTBEAT_MS,
  ).unref();
  return {
    confirm() {
      try {
        utimesSync(path, new Date(), new Date());
      } catch (cause) {
        const message = `${dir} was removed or taken over by another process, so this one stopped writing.`;
        throw new RollgradeError(message, { cause });
      }
    },
    async release() {
      clearInterval(heartbeat);
      await rm(path, { force: true });
    },
  };
}
