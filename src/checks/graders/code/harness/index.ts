// The programs that run inside the sandbox. They are texts, so that every bundle of the library carries them.
import { NODE_ANSWER } from "./node-answer.js";
import { NODE_CHANNEL } from "./node-channel.js";
import { NODE_TESTS } from "./node-tests.js";
import { PYTHON_ANSWER } from "./python-answer.js";
import { PYTHON_CHANNEL } from "./python-channel.js";
import { PYTHON_OUTPUTS } from "./python-outputs.js";
import { PYTHON_TESTS } from "./python-tests.js";
import { SUPERVISOR } from "./supervisor.js";

export { NODE_REPEATER } from "./node-answer.js";

export const NODE_DRIVER = `${NODE_CHANNEL}${NODE_ANSWER}${NODE_TESTS}
(process.argv[2] === "tests" ? runTests : serve)();`;

export const HARNESS = `
import sys

# The program can write to the working folder, so the tests must import nothing from it.
del sys.path[0]
import os, re
${SUPERVISOR}${PYTHON_CHANNEL}${PYTHON_ANSWER}${PYTHON_TESTS}${PYTHON_OUTPUTS}

# Python would empty this module once another takes the name __main__.
harness = sys.modules["__main__"]
supervise()
os._exit(0)
`;
