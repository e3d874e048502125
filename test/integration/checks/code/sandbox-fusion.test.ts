import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { READING_CHEATS } from "./cheats.js";
import { describeSandboxed, grader } from "./support.js";

/** Runs a request as the service does: its code is a file in the working folder. Bubblewrap stands for its container. */
async function runCode({ code, stdin }: { code: string; stdin: string }) {
  const folder = mkdtempSync(join(tmpdir(), "rollgrade-"));
  writeFileSync(join(folder, "main.py"), code);
  const words = [
    ..."--unshare-all --die-with-parent --proc /proc --dev /dev --tmpfs /tmp --chdir /tmp".split(" "),
    ...["/usr", "/bin", "/lib", "/lib64"].flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--ro-bind", process.execPath, "/node/node", "--setenv", "PATH", "/usr/bin:/node"],
    ...["--ro-bind", join(folder, "main.py"), "/tmp/main.py", "python3", "/tmp/main.py"],
  ];
  return new Promise((resolve) => {
    const child = execFile("bwrap", words, (error, stdout, stderr) => {
      rmSync(folder, { recursive: true });
      const run_result = { status: "Finished", return_code: child.exitCode, stdout, stderr };
      resolve({ status: error ? "Failed" : "Success", message: "", run_result, files: {} });
    });
    child.stdin?.end(stdin);
  });
}

/** A mock of SandboxFusion's /run_code. Replies put in `scripted` are given first. */
async function mockService() {
  const scripted: object[] = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (request.url !== "/run_code") return response.writeHead(404).end();
    response.end(JSON.stringify(scripted.shift() ?? (await runCode(body))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, scripted };
}

const ROW = { language: "python", tests: ["assert add(1, 2) == 3"] };
const ADD = "def add(a, b): return a + b";

describeSandboxed("the code check on a mock of SandboxFusion", () => {
  it("tells right from wrong, and keeps the tests from the program", async () => {
    const grade = grader({ url: `${(await mockService()).url}/run_code`, timeoutMs: 2000 });
    const results = await Promise.all([
      grade(ADD, ROW),
      grade("console.log(3)", { language: "js", tests: [{ input: "", output: "3" }] }),
      grade(ADD.replace("+", "-"), ROW),
      ...READING_CHEATS.map(([, answer, row]) => grade(answer, row)),
    ]);
    expect(results.map(({ score }) => score)).toEqual([1, 1, 0, 0, 0, 0, 0]);
  });

  it("gives a failure and never a 0 when the service breaks, and does not remember it", async () => {
    const { url, scripted } = await mockService();
    const grade = grader({ url, language: "python" });
    await grade("pass", ROW);
    scripted.push(
      ...Array(20).fill({ status: "Failed", run_result: { status: "TimeLimitExceeded", stdout: "" } }),
    );
    const broken = await grade(ADD, ROW);
    expect([broken.status, broken.code]).toEqual(["failed", undefined]);
    scripted.length = 0;
    // A fault of the service's own, and output that it lost, are tried again.
    scripted.push(
      { status: "SandboxError" },
      { status: "Success", run_result: { status: "Finished", stdout: "" } },
    );
    expect(await grade(ADD, ROW)).toMatchObject({ score: 1 });
  });

  it("says what to check when the address is of something else", async () => {
    const grade = grader({ url: `${(await mockService()).url}/v1` });
    await expect(grade(ADD, ROW)).rejects.toThrow(/does not work: .*404.*SandboxFusion service/);
  });
});
