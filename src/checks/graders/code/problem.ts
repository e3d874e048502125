// Reads an example's tests.
import { InputError } from "../../../errors.js";
import { isRecord, tryParseJson } from "../../../json.js";
import { type Example, missing, type Skip } from "../../../reward/check-type.js";
import { isMissing, valueAt } from "../../../rollout/example.js";

export const LANGUAGES = ["python", "javascript"] as const;
export type Language = (typeof LANGUAGES)[number];

export interface OutputTest {
  input: string;
  output: string;
}

export interface Problem {
  language: Language;
  /** A program of tests is a list of one. */
  tests: string[] | OutputTest[];
  /** Runs before the tests and before the program. */
  preamble: string;
  /** The name of the function under test, or "". */
  entryPoint: string;
  prompt: string;
}

const TEST_COLUMNS = ["tests", "test", "test_list"];
const FORMS = "a program, a list of assertions, or a list of { input, output } texts";

/** The language that a column or a fence names. */
export function languageNamed(name: string): Language | undefined {
  if (/^(?:python|py)3?$/i.test(name)) return "python";
  return /^(?:javascript|[cm]?js|node(?:\.?js)?)$/i.test(name) ? "javascript" : undefined;
}

export function problemOf(
  { info, request }: Example,
  options: { from?: string; language?: Language },
): Problem | Skip {
  const at = (column: string): unknown =>
    isMissing(valueAt(info, column)) ? undefined : valueAt(info, column);
  const text = (column: string): string => {
    const value = at(column) ?? "";
    if (typeof value === "string") return value;
    throw new InputError(`info.${column} must be text.`, { field: `info.${column}` });
  };

  const column = options.from ?? TEST_COLUMNS.find((name) => at(name) !== undefined) ?? "tests";
  const field = `info.${column.replace(/^info\./, "")}`;
  const tests = testsIn(at(column), field);
  if (tests.length === 0) return missing(field);

  const named = options.language ?? text("language").trim();
  if (!named) return missing("info.language");
  const language = languageNamed(named);
  if (!language) {
    throw new InputError(
      `info.language is ${JSON.stringify(named)}, and only Python and JavaScript can be run. Leave such examples out with the check's when.`,
      { field: "info.language" },
    );
  }
  const entryPoint = text("entry_point").trim();
  return { language, tests, preamble: text("preamble"), entryPoint, prompt: request };
}

function testsIn(given: unknown, field: string): Problem["tests"] {
  // A CSV file, and many datasets, hold a list as JSON.
  const value = typeof given === "string" && /^\s*[[{]/.test(given) ? (tryParseJson(given) ?? given) : given;
  if (value === undefined) return [];
  if (typeof value === "string") {
    // As a program, this would be a list that nothing checks.
    if (!/^\s*\[\s*(?:'|"|\{\s*')/.test(value) || !value.trimEnd().endsWith("]")) return [value];
    throw new InputError(`${field} looks like Python's repr of a list. Write it with json.dumps.`, { field });
  }
  const list = isRecord(value) ? pairsIn(value) : value;
  if (!Array.isArray(list)) throw new InputError(`${field} must be ${FORMS}.`, { field });
  if (list.every((test) => typeof test === "string")) {
    return list
      .filter((test) => test.trim())
      .map((test) => (test.trim().includes("\n") ? test : test.trim()));
  }
  return list.map((test: unknown, index) => {
    const { input, output, fn_name, testtype } = Object(test);
    const texts = [input ?? "", output].map((part) => (typeof part === "number" ? String(part) : part));
    if (texts.every((part) => typeof part === "string") && !fn_name && (testtype ?? "stdin") === "stdin") {
      return { input: texts[0] as string, output: texts[1] as string };
    }
    throw new InputError(
      `${field}[${index}] is no test of standard input and output. ${field} must be ${FORMS}. Write calls of a function as assertions.`,
      { field: `${field}[${index}]` },
    );
  });
}

/** APPS keeps inputs and outputs in two lists. */
function pairsIn({ inputs, outputs, fn_name }: Record<string, unknown>): unknown[] | undefined {
  if (!Array.isArray(inputs) || !Array.isArray(outputs) || inputs.length !== outputs.length) return undefined;
  return inputs.map((input, index) => ({ input, output: outputs[index], fn_name }));
}
