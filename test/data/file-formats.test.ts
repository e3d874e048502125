import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { readRollouts } from "rollgrade/env";
import { describe, expect, it } from "vitest";
import { InputError } from "../../src/errors.js";
import { scratchFolder } from "../support/cli.js";
import { all, jsonLines, saved } from "./files.js";

const ROWS = [
  { id: 1, prompt: "Hi, you", response: "Hello there." },
  { id: 2, prompt: "Café?", response: "Two\nlines" },
  { id: 3, prompt: "Bye", response: "Good bye." },
];
const EXPECTED = ROWS.map(({ id, prompt, response }) => ({ exampleId: id, prompt, completion: response }));
const JSONL = jsonLines(ROWS);
const table = (separator = ",", header = ["id", "prompt", "response"]) =>
  [header, [1, '"Hi, you"', "Hello there."], [2, "Café?", '"Two\nlines"'], [3, "Bye", "Good bye."]]
    .map((cells) => `${cells.join(separator)}\n`)
    .join("");
const CSV = table();
const utf16 = (text: string) => Buffer.from(text, "utf16le");
const sample = (name: string) => readFileSync(new URL(`samples/${name}`, import.meta.url));
/** Without the columns that the id and the prompt were read from, whose names and types are the file's own. */
const read = async (name: string, content: string | Uint8Array, options = {}) =>
  (await all(readRollouts(saved(name, content), options))).map((row) =>
    Object.fromEntries(
      Object.entries(row).filter(([key]) => !/^(?:(?:example[ _])?id$)/i.test(key) && key !== "PROMPT"),
    ),
  );

describe("a file as people really save it reads like a clean one", () => {
  const byColumn = Object.fromEntries(
    Object.keys(ROWS[0]).map((key) => [key, { ...ROWS.map((row) => row[key]) }]),
  );
  it.each([
    ["JSON Lines", "a.jsonl", JSONL],
    ["a BOM, CRLF and blank lines", "a.jsonl", `\ufeff${JSONL.replaceAll("\n", "\r\n \r\n")}`],
    ["CR line ends and no last one", "a.jsonl", JSONL.trim().replaceAll("\n", "\r")],
    ["files with a BOM each, joined", "a.jsonl", ROWS.map((row) => `\ufeff${jsonLines([row])}`).join("")],
    [
      "a comment, a fence and trailing commas",
      "a.jsonl",
      `// notes\n\`\`\`json\n${JSONL.replaceAll("\n", ",\n")}\`\`\``,
    ],
    ["keys in capitals", "a.jsonl", JSONL.replace(/"\w+":/g, (key) => key.toUpperCase())],
    ["UTF-16 with a BOM", "a.jsonl", utf16(`\ufeff${JSONL}`)],
    ["big-endian UTF-16 without one", "a.jsonl", utf16(JSONL).swap16()],
    ["gzip under any name", "a.dat", gzipSync(JSONL)],
    ["an array on one line", "a.jsonl", JSON.stringify(ROWS)],
    ["an indented array with a BOM", "a.json", `\ufeff${JSON.stringify(ROWS, null, 2)}`],
    [
      "indented objects in a run, as jq prints",
      "a.json",
      ROWS.map((row) => JSON.stringify(row, null, 2)).join("\n"),
    ],
    ["a request's body", "a.json", JSON.stringify({ rollouts: ROWS }, null, 1)],
    ["pandas' default JSON", "a.json", JSON.stringify(byColumn)],
    [
      "pandas' split JSON",
      "a.json",
      JSON.stringify({ columns: Object.keys(ROWS[0]), data: ROWS.map(Object.values) }),
    ],
    ["pandas' JSON by index", "a.json", JSON.stringify({ ...ROWS })],
    [
      "a list for each column",
      "a.json",
      JSON.stringify(byColumn, (key, value) => (key in byColumn ? Object.values(value) : value)),
    ],
    ["CSV", "a.csv", CSV],
    ["CSV with no file ending", "a", CSV],
    ["semicolons, CRLF and a BOM", "a.CSV", `\ufeff${table(";").replaceAll("\n", "\r\n")}`],
    ["Excel's Unicode text", "a.txt", utf16(`\ufeff${table("\t")}`)],
    ["spaces after the separators", "a.csv", table(", ")],
    ["a sep= line", "a.csv", `sep=|\n${table("|")}`],
    ["names in another case", "a.csv", table(",", ["Example ID ", "Prompt", "RESPONSE"])],
    ["a title and empty rows", "a.csv", `Prompt,,\nExported:,today,\n,,\n${CSV},,\n\n`],
    ["a title with commas above semicolons", "a.csv", `Run 3, May, final, v2\n${table(";")}`],
    ["a header that comes again", "a.csv", CSV.replace("3,Bye", "id,prompt,response\n3,Bye")],
    ["gzipped TSV", "a.tsv.gz", gzipSync(table("\t"))],
  ])("%s", async (_, name, content) => {
    expect(await read(name, content)).toEqual(EXPECTED);
  });

  it.each([
    ["Snappy", sample("snappy.parquet")],
    ["zstd", sample("zstd.parquet")],
    ["gzip around it", gzipSync(sample("snappy.parquet"))],
  ])("Parquet with %s", async (_, content) => {
    const expected = EXPECTED.map((row) => ({ ...row, prompt: [{ role: "user", content: row.prompt }] }));
    expect(await read("a.parquet", content)).toEqual(expected);
  });

  it("reads another encoding when it is named", async () => {
    const bytes = Buffer.from("prompt,response\nCaf\xe9?,It\x92s \x8010\n", "latin1");
    expect(await read("a.csv", bytes, { encoding: "windows-1252" })).toMatchObject([
      { prompt: "Café?", completion: "It’s €10" },
    ]);
  });

  it("reads Python's NaN as null, and keeps 64-bit ids apart", async () => {
    const line = (id: string) => `{"id": ${id}, "prompt": "NaN", "response": "a,}", "loss": NaN}\n`;
    expect(await read("a.jsonl", line("9007199254740993") + line("9007199254740992"))).toEqual(
      ["9007199254740993", "9007199254740992"].map((exampleId) => ({
        exampleId,
        prompt: "NaN",
        completion: "a,}",
        loss: null,
      })),
    );
  });

  it("keeps empty cells in place, a stray quote as text, and a bullet that an export guarded", async () => {
    const rows = await read("a.tsv", 'id\tnote\tprompt\tresponse\n\t\tA 5" disk?\t"\'- one\n- two"\n');
    expect(rows).toMatchObject([{ note: "", prompt: 'A 5" disk?', completion: "- one\n- two" }]);
  });

  it("takes no table inside a cell for the header, however long the first row is", async () => {
    const completion = `See:\n| id | input | output |\nid;input;output\n${"and so on ".repeat(40_000)}`;
    expect(await read("a.csv", `prompt,response\np,"${completion}"\n`)).toMatchObject([{ completion }]);
    expect(await read("a.csv", `Prompt\n\n${table(";")}`)).toEqual(EXPECTED);
  });

  it("gives back any text, in each format, across the edges of chunks", async () => {
    const unit = fc.constantFrom(...'ab ,;\t\n"\\[]{}/#é語😀\u2028');
    const texts = fc.sample(fc.string({ unit, maxLength: 400, size: "max" }), { seed: 1, numRuns: 2500 });
    const rows = texts.map((completion, exampleId) => ({ exampleId, prompt: "p", completion }));
    const csv = rows
      .map((row) => `${row.exampleId},p,"${row.completion.replaceAll('"', '""')}"\r\n`)
      .join("");
    expect(await read("a.jsonl", jsonLines(rows).replaceAll("\n", "\r\n"))).toEqual(rows);
    expect(await read("a.json", utf16(JSON.stringify(rows)))).toEqual(rows);
    expect(await read("a.csv", `id,prompt,completion\r\n${csv}`)).toEqual(rows);
  });
});

describe("a file that cannot be read gets a message that names the cause", () => {
  it.each([
    ["a.jsonl", `${JSONL}\r\n{"id": 4,\n`, /a\.jsonl, line 5: not valid JSON/],
    ["a.jsonl", JSONL.slice(0, -9), /line 3: .*cut off/],
    ["a.jsonl", "{'prompt': 'a'}\n", /line 1: .*json\.dumps/],
    ["a.jsonl", `${JSONL}7\n`, /line 4: expected an object/],
    ["a.json", JSON.stringify(ROWS).slice(0, -1), /cut off/],
    [
      "a.json",
      JSON.stringify([...ROWS, { prompt: "a" }], null, 1),
      /line 17 \(item 4\): completion: missing/,
    ],
    ["a.csv", Buffer.from(CSV, "latin1"), /line 3: .*UTF-8.*--encoding/],
    ["a.csv", `Title\n\n${CSV}4,Hi, you,Hello\n`, /line 8: the row has 4 cells but the header names 3/],
    ["a.csv", `${CSV}4,"Hi,Hello\n5,a,b\n`, /line 6: a quote is not closed/],
    ["a.csv", 'id,prompt,response\n1,"Hi,a\n2,"Bye",b\n', /line 2: a quote is not closed/],
    ["a.csv", "prompt,response,Response\na,b,c\n", /two columns are named "response"/],
    ["a.csv", `${CSV}Total,,\n`, /line 6: prompt: the cell holds no prompt/],
    ["a.csv", "PK\x03\x04", /Excel workbook/],
    ["a.parquet", "version https://git-lfs.github.com/spec/v1\n", /git lfs pull/],
    ["a.parquet", sample("snappy.parquet").subarray(0, 200), /cannot be read as Parquet/],
    ["a.jsonl.gz", gzipSync(JSONL).subarray(0, 40), /gzip data is cut off/],
    ["a.jsonl", `{"prompt":${"[".repeat(1e6)}}\n`, /line 1.*limit of 200 levels/],
    ["a.json", "[".repeat(1e6), /limit of 200 levels/],
  ])("%s, case %#", async (name, content, message) => {
    const error = await read(name, content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });

  it("says when the path is missing or a folder", async () => {
    await expect(all(readRollouts("no-such.jsonl"))).rejects.toThrow(/no-such\.jsonl: there is no such file/);
    await expect(all(readRollouts(scratchFolder()))).rejects.toThrow(/it is a folder/);
  });

  it("refuses a line over the limit, and can go on past it", async () => {
    const faults: string[] = [];
    const content = `{"prompt":"${"a".repeat(65 * 2 ** 20)}"}\n{}\n${JSONL}`;
    expect(await read("a.jsonl", content, { onInvalid: ({ message }) => faults.push(message) })).toEqual(
      EXPECTED,
    );
    expect(faults).toEqual([
      expect.stringMatching(/line 1: .*limit of 64 MB/),
      expect.stringContaining("line 2:"),
    ]);
  });
});
