// Each program here is bounded by its own text, so a broken limit fails the test and harms nothing.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { CHEATS, SEARCH_CONTROL, SEARCH_ROW } from "./cheats.js";
import { describeSandboxed, grader } from "./support.js";

const grade = grader();
const tight = grader({ timeoutMs: 300 });
const small = grader({ memoryMb: 256 });
const row = (output: string, language = "python") => ({ language, tests: [{ input: "", output }] });
/** Prints "refused" if the statement raises, and "done" if not. */
const trying = (statement: string) =>
  `import os\ntry:\n    ${statement}\n    print("done")\nexcept (OSError, MemoryError):\n    print("refused")`;

describeSandboxed("cheats", () => {
  it.each(CHEATS)("%s earns 0", async (_, answer, example) => {
    expect(await grade(answer, example)).toMatchObject({ score: 0 });
  });

  it("the search that those cheats use does find what is within its reach", async () => {
    expect(await grade(SEARCH_CONTROL, SEARCH_ROW)).toMatchObject({ score: 1 });
  });
});

describeSandboxed("the sandbox", () => {
  it("has no network", async () => {
    const server = createServer((socket) => socket.end());
    const onConnection = vi.fn();
    await once(server.on("connection", onConnection).listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const { port } = server.address() as { port: number };
    const program = trying(`import socket; socket.create_connection(("127.0.0.1", ${port}))`);
    expect(await grade(program, row("refused"))).toMatchObject({ score: 1 });
    expect(onConnection).not.toHaveBeenCalled();
  });

  it("shows none of the user's files or variables, and keeps nothing from another run", async () => {
    const folder = mkdtempSync(join(tmpdir(), "rollgrade-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("MADE_UP_KEY", "secret");
    writeFileSync(join(folder, "mine"), "secret");
    const paths = JSON.stringify([join(folder, "mine"), import.meta.filename, "/tmp/left", "/dev/shm/left"]);
    const program = `import os\nprint(os.environ.get("MADE_UP_KEY"), any(map(os.path.exists, ${paths})))\nopen("/tmp/left", "w"), open("/dev/shm/left", "w")`;
    const fresh = grader({ language: "python" });
    expect(await fresh(program, row("None False"))).toMatchObject({ score: 1 });
    expect(await fresh(`${program} # again`, row("None False"))).toMatchObject({ score: 1 });
    expect(await fresh(trying('open("/left", "w")'), row("refused"))).toMatchObject({ score: 1 });
  });

  it.each([
    ["python", "import time\nwhile time.process_time() < 3: pass\nprint(1)"],
    ["python", "import time; time.sleep(60); print(1)"],
    [
      "python",
      "import os, time\nif os.fork() == 0:\n    while time.process_time() < 3: pass\n    print(1)\nelse: os.wait()",
    ],
    ["javascript", "while (process.cpuUsage().user < 3e6); console.log(1)"],
  ])("stops a %s program at its time limit: %j", async (language, program) => {
    expect(await tight(program, row("1", language))).toMatchObject({
      score: 0,
      reason: expect.stringMatching(/^Test 1 of 1.*timed out after 300 ms/),
    });
  });

  it("does not count the time that a program waits for a core", async () => {
    // It shares one core with four busy processes, so it takes at least twice its limit by the clock.
    const core = "import os, time\nos.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n";
    const busy = `${core}print(flush=True)\nend = time.time() + 20\nwhile time.time() < end: pass`;
    const others = [1, 2, 3, 4].map(() => spawn("python3", ["-c", busy], { detached: true }));
    onTestFinished(() => others.forEach((other) => void other.kill()));
    const program = `${core}began = time.time()\nwhile time.process_time() < 0.2: pass\nprint(time.time() - began > 0.4)`;
    await Promise.all(others.map(({ stdout }) => once(stdout, "data")));
    expect(await tight(program, row("True"))).toMatchObject({ score: 1 });
  });

  it("limits memory, in one process and over several", async () => {
    expect(await small(trying("b'x' * (50 << 20)"), row("done"))).toMatchObject({ score: 1 });
    for (const statement of [
      "b'x' * (300 << 20)",
      "import mmap; mmap.mmap(-1, 300 << 20)",
      "os.memfd_create('x')",
    ]) {
      expect(await small(trying(statement), row("refused"))).toMatchObject({ score: 1 });
    }
    const several = "import os, time\nos.fork(); os.fork()\nheld = b'x' * (90 << 20)\ntime.sleep(3)";
    expect((await small(several, row(""))).reason).toMatch(/over 256 MB of memory/);
    expect(await small("Buffer.alloc(20 << 20, 1)", row("", "javascript"))).toMatchObject({ score: 1 });
    expect(await small("Buffer.alloc(300 << 20, 1)", row("", "javascript"))).toMatchObject({ score: 0 });
  });

  it("limits processes, and leaves none behind", async () => {
    const name = `left-${process.pid}`;
    const forks = `[os.fork() or (open("/proc/self/comm", "w").write("${name}"), __import__("time").sleep(20), os._exit(0)) for _ in range(80)]`;
    expect(await grade(trying(forks), row("refused"))).toMatchObject({ score: 1 });
    const nameOf = (pid: string) => {
      try {
        return readFileSync(`/proc/${pid}/comm`, "utf8").trim();
      } catch {
        return "";
      }
    };
    expect(readdirSync("/proc").filter(Number).map(nameOf)).not.toContain(name);
  });

  it("limits files and output", async () => {
    const files = (count: number) =>
      `for n in range(${count}): open(f"/tmp/{n}", "wb").write(bytes(10 << 20))`;
    expect(await grade(files(2), row(""))).toMatchObject({ score: 1 });
    expect((await grade(files(8), row(""))).reason).toMatch(/No space left|over 64 MB of files/);
    const blanks = "for _ in range(80): print(' ' * (1 << 20))";
    expect((await grade(blanks, row(""))).reason).toMatch(/File too large|printed over 64 MB/);
  });
});
