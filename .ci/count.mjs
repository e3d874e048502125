// Adds up the test reports in a folder. Arguments: the folder, and how many of CI's steps failed.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [folder, failedSteps] = process.argv.slice(2);
const total = { passed: 0, failed: 0, skipped: 0 };

for (const name of readdirSync(folder)) {
  const text = readFileSync(join(folder, name), "utf8");
  if (name.endsWith(".json")) {
    const report = JSON.parse(text);
    total.passed += report.numPassedTests;
    total.failed += report.numFailedTests;
    total.skipped += report.numPendingTests;
  } else {
    const count = (attribute) => Number(new RegExp(`<testsuite [^>]*\\b${attribute}="(\\d+)"`).exec(text)[1]);
    const failed = count("failures") + count("errors");
    total.passed += count("tests") - failed - count("skipped");
    total.failed += failed;
    total.skipped += count("skipped");
  }
}

// A step can fail with no failed test, as the linter does.
total.failed = Math.max(total.failed, Number(failedSteps));
if (total.skipped > 0) console.log(`Skipped, for the reasons given above: ${total.skipped}`);
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 || total.passed === 0 ? 1 : 0;
