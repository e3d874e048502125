// Runs the harness on this machine, in namespaces that hold nothing but the interpreters and their libraries.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { findOnPath } from "./find-on-path.js";
import { HARNESS } from "./harness/index.js";
import { DISK_MB, type Sandbox } from "./sandbox.js";

/** Not all of /usr: containers keep the user's own program in /usr/src. */
const SYSTEM = [
  ..."bin lib lib64 usr/bin usr/lib usr/lib64 usr/local/lib".split(" "),
  ..."etc/ld.so.cache etc/alternatives usr/share/zoneinfo usr/share/nodejs".split(" "),
].map((path) => `/${path}`);
const DISKS = ["/tmp", "/dev/shm"];
const ENVIRONMENT = {
  PATH: "/usr/bin:/bin",
  HOME: "/tmp",
  LANG: "C.UTF-8",
  PYTHONHASHSEED: "0",
  OMP_NUM_THREADS: "1",
  OPENBLAS_NUM_THREADS: "1",
};
const [HARNESS_FD, INFO_FD, BLOCK_FD] = [3, 4, 5];
const BOOT = `import marshal; exec(marshal.loads(open(${HARNESS_FD}, "rb").read()))`;

/** Finds the real interpreter behind a shim or a virtual environment, and compiles the harness once for it. */
const LOCATE_PYTHON = `
import json, marshal, os, site, sys
assert sys.version_info >= (3, 8), "Python 3.8 or later is needed"
print(json.dumps({
    "executable": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "libraries": [os.path.join(os.path.realpath(sys.base_prefix), name) for name in ("lib", "lib64")],
    "packages": [path for path in site.getsitepackages() if os.path.isdir(path)],
    "harness": marshal.dumps(compile(sys.argv[1], "harness", "exec")).hex(),
}))`;

interface Python {
  executable: string;
  libraries: string[];
  packages: string[];
  harness: string;
}

/** For all the checks of a process. A second run for each core covers the time that one spends in starting. */
const limit = pLimit(2 * availableParallelism());

export async function openBubblewrap(pythonName: string): Promise<Sandbox> {
  const bwrap = findOnPath("bwrap") ?? "bwrap";
  const outputOf = async (program: string, ...words: string[]): Promise<string> => {
    try {
      return (await promisify(execFile)(program, words)).stdout;
    } catch (error) {
      throw new Error(`${program} failed: ${lastLine(Object(error).stderr ?? "") || Object(error).code}`);
    }
  };
  const [help, located, nodeLibraries] = await Promise.all([
    outputOf(bwrap, "--help"),
    outputOf(pythonName, "-I", "-c", LOCATE_PYTHON, HARNESS),
    outputOf(process.execPath, "-p", "process.report.getReport().sharedObjects.join('\\n')"),
  ]);
  const python = JSON.parse(lastLine(located)) as Python;
  const harness = Buffer.from(python.harness, "hex");
  const needed = [python.executable, ...python.libraries, ...python.packages, process.execPath];
  const bound = [...SYSTEM];
  for (const path of [...needed, ...nodeLibraries.split("\n").filter((line) => line.startsWith("/"))]) {
    if (!bound.some((folder) => `${resolve(path)}/`.startsWith(`${folder}/`))) bound.push(resolve(path));
  }

  const isRoot = process.getuid?.() === 0;
  // Before 0.7 a folder can have no size, and the harness alone keeps the limit.
  const size = help.includes("--size") ? ["--size", String(DISK_MB * 2 ** 20)] : [];
  const words = [
    ..."--unshare-all --unshare-user --die-with-parent --new-session --as-pid-1 --cap-drop ALL".split(" "),
    ...(isRoot ? ["CAP_SETUID", "CAP_SETGID", "CAP_KILL"].flatMap((name) => ["--cap-add", name]) : []),
    ...(isRoot ? ["--info-fd", String(INFO_FD), "--userns-block-fd", String(BLOCK_FD)] : []),
    ...["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"],
    ...DISKS.flatMap((folder) => [...size, "--tmpfs", folder]),
    // Made first, because the folders that a bind makes on its way are closed to other users.
    ...[...new Set(bound.flatMap(parentsOf))].flatMap((folder) => ["--dir", folder]),
    ...bound.flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"],
    ...[python.executable, "-S", "-B", "-c", BOOT],
  ];

  async function run(input: string, wallMs: number, signal: AbortSignal | undefined): Promise<string> {
    signal?.throwIfAborted();
    const stdio = Array<"pipe">(isRoot ? 6 : 4).fill("pipe");
    const child = spawn(bwrap, words, { env: ENVIRONMENT, cwd: "/", stdio, signal, killSignal: "SIGKILL" });
    const closed = once(child, "close");
    // A start that failed has no streams.
    if (child.pid === undefined) await closed;
    const streams = child.stdio as unknown as Duplex[];
    // A sandbox that ends early closes its pipes, and what it printed says why.
    for (const stream of streams) stream.on("error", () => {});
    const [info, block] = [streams[INFO_FD], streams[BLOCK_FD]];
    if (info && block) mapUsers(info, block);
    streams[HARNESS_FD]?.end(harness).resume();
    child.stdin.end(input);
    const timer = setTimeout(() => child.kill("SIGKILL"), wallMs);
    try {
      const [printed, complaints] = await Promise.all([text(child.stdout), text(child.stderr), closed]);
      if (child.exitCode === 0 && printed) return printed;
      throw new Error(lastLine(complaints) || `it ended with ${child.signalCode ?? child.exitCode}`);
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    paths: { node: process.execPath, packages: python.packages, disks: DISKS },
    cure: "bubblewrap needs user namespaces, which some systems and most containers turn off. Allow them, or give the address of a SandboxFusion service as the check's url.",
    run: (input, wallMs, { signal }) => limit(run, input, wallMs, signal),
  };
}

/** Lets the harness run the tests and the program as nobody, because no limit on processes binds root. */
function mapUsers(info: Duplex, block: Duplex): void {
  let told = "";
  info.on("data", function onData(data) {
    told += data;
    const pid = /"child-pid": *(\d+)\D/.exec(told)?.[1];
    if (!pid) return;
    info.off("data", onData);
    for (const file of ["uid_map", "gid_map"]) {
      for (const map of ["0 0 1\n65534 65534 1", "0 0 1"]) {
        try {
          writeFileSync(`/proc/${pid}/${file}`, map);
          break;
        } catch {
          // A rootless container may have no other users. If no map is written, bubblewrap fails and says so.
        }
      }
    }
    block.end("\n").resume();
  });
}

function parentsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(2).map((_, depth) => parts.slice(0, depth + 2).join("/"));
}

const lastLine = (printed: string): string => printed.trim().split("\n").at(-1) ?? "";
