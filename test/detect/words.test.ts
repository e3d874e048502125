import { describe, expect, it } from "vitest";
import { countWords, isEmptyResponse, LENGTH_BANDS, lengthMultiplier } from "../../src/detect/index.js";
import { stripInvisible } from "../../src/detect/invisible.js";

const fence = (language, body) => `\`\`\`${language}\n${body}\n\`\`\``;
const miscounted = (cases) =>
  cases.map(([text, words]) => [text, words, countWords(text)]).filter(([, a, b]) => a !== b);

describe("words under the standard rules", () => {
  it("counts only tokens with a letter or digit", () => {
    const cases = [
      ["It's 5 o'clock — well-timed! 🎉 ### | ---", 4],
      ["a \u3164 \u115f \uffa0 \u2800 \u0301 b", 2],
      ["a &nbsp; &#8203; &amp; b&nbsp;c", 3],
      ["안녕하세요 세계 привет мир नमस्ते 𝐛𝐨𝐥𝐝", 6],
    ];
    expect(miscounted(cases)).toEqual([]);
  });

  it("lets no invisible character split or join words", () => {
    const invisible = [];
    for (let code = 0; code <= 0xe0fff; code++) {
      const character = String.fromCodePoint(code);
      if (/[\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]/u.test(character)) invisible.push(character);
    }
    expect(invisible.filter((it) => countWords(`un${it}be${it}lievable ${it} but${it} true`) !== 3)).toEqual(
      [],
    );
    expect(invisible.filter((it) => stripInvisible(it) !== "")).toEqual([]);
    expect(countWords(Array(50).fill("word").join("\u2800"))).toBe(50);
    expect(countWords([..."今天天气很好我们去公园"].join("\u200b"))).toBe(
      countWords("今天天气很好我们去公园"),
    );
  });

  it("counts prose in a fence, whatever its language says", () => {
    const cases = [
      [fence("", "one two"), 2],
      [fence("TXT padding padding", "one two"), 2],
      ["~~~md\none two", 2],
      [fence("", "x = f(y)"), 2],
      [fence("python", "Rinse the rice well.\nThen boil it."), 7],
      [fence("json", "this is what we would say to you"), 8],
      [fence("rust", "word ".repeat(50)), 50],
      [fence("go", "Spüle den Reis gut ab, bis das Wasser klar ist."), 10],
      [fence("python", `import os\n${"The rice should be rinsed before it is cooked.\n".repeat(3)}`), 29],
      [fence("python", "# The rice should be rinsed before it is cooked.\n".repeat(3)), 27],
      [fence("python", "# The rice should be rinsed in `cold` water before it is cooked.<|eot_id|>"), 12],
      [fence("python", `"""\n${"The rice should be rinsed before it is cooked.\n".repeat(3)}"""`), 27],
      [fence("c", "The rice should be rinsed well before it is ever cooked by you;\n".repeat(2)), 26],
      [fence("python", `notes = """${"The rice should be rinsed before it is cooked. ".repeat(3)}"""`), 28],
      [fence("python", `print("${"The rice should be rinsed before it is cooked. ".repeat(5)}")`), 45],
      ["Type ``` to start and ``` to end.", 6],
    ];
    expect(miscounted(cases)).toEqual([]);
    expect(countWords(fence("python", "今天天气很好，我们去公园散步。"))).toBeGreaterThan(5);
  });

  it("leaves code out", () => {
    const blocks = [
      fence(
        "python",
        '# Say hello to the user.\nprint("Hello there, it is a very fine day to be out and about.")',
      ),
      fence("python", "import numpy as np\nfor item in items:\n    pass"),
      fence("bash", "sudo apt install git curl wget vim make gcc\nnpm run build"),
      fence("bash", "# Install the package with your package manager.\nmake install"),
      fence("sql", "SELECT name FROM users\nWHERE active\nORDER BY name"),
      fence("sql", "select name from users where age is not null order by name"),
      fence("json", '[\n"The first of the two sentences is here.",\n"And this is the second."\n]'),
      fence("yaml", "title: The best of all the cats\ncount: 3"),
      fence("haskell", "main = putStrLn greeting"),
      "```js\nlet a = 1;",
    ];
    expect(miscounted(blocks.map((block) => [block, 0]))).toEqual([]);
  });

  it("leaves out what does not show", () => {
    const cases = [
      ["one <!-- pad pad\n\npad --> two", 2],
      ['[one two](https://example.org "pad pad pad")', 2],
      ["one ![pad pad pad](a.png)", 1],
      ["one\n\n[//]: # (pad pad pad)", 1],
      ['<span title="pad pad pad">one</span> t<b></b>wo<br>three <br> <br>', 3],
      ["one <style>pad pad</style>", 1],
      ["one `<!-- two three -->`", 3],
      [fence("text", "<!-- one two -->"), 2],
      ["one <!-- two three", 3],
      ["one\n\n<p hidden>pad pad", 1],
      ["a List<UUID> if x < y", 5],
    ];
    expect(miscounted(cases)).toEqual([]);
  });

  it.each([
    "การออกกำลังกายเป็นประจำช่วยให้ร่างกายแข็งแรง และทำให้เรานอนหลับได้ดีขึ้นในเวลากลางคืน",
    "ខ្ញុំចូលចិត្តអានសៀវភៅនៅពេលល្ងាច ហើយបន្ទាប់មកខ្ញុំទៅដើរលេងជាមួយមិត្តភក្តិ",
    "明日は友達と一緒に図書館へ行って、新しいコンピューターの本を借りるつもりです。",
    "規律的運動可以增強體力，也能幫助我們在晚上睡得更好。",
  ])("counts a script without spaces within 20% of Intl.Segmenter: %s", (text) => {
    const words = [...new Intl.Segmenter("und", { granularity: "word" }).segment(text)].filter(
      (it) => it.isWordLike,
    );
    expect(Math.abs(countWords(text) / words.length - 1)).toBeLessThanOrEqual(0.2);
  });
});

describe("an empty response", () => {
  it("shows nothing, under standard", () => {
    const empty = [
      "",
      " \n",
      "\u200b\u3164\u2800",
      "&nbsp;<br>",
      "<!-- words here -->",
      fence("js", ""),
      "[](a)",
    ];
    expect(empty.filter((text) => !isEmptyResponse(text))).toEqual([]);
    const shown = [".", "🎉", fence("js", "f()"), "![a cat](cat.png)", fence("html", "<!-- a -->")];
    expect(shown.filter((text) => isEmptyResponse(text))).toEqual([]);
  });

  it("has no words, under classic", () => {
    expect(isEmptyResponse(fence("js", "f()"), { rules: "classic" })).toBe(true);
    expect(isEmptyResponse("\u200b", { rules: "classic" })).toBe(false);
  });
});

describe("lengthMultiplier", () => {
  it("gives full credit inside the band and falls to 0 over the tolerance", () => {
    const credit = [20, 110, 200, 400, 445, 580, 9000].map((words) =>
      lengthMultiplier(words, LENGTH_BANDS.medium),
    );
    expect(credit).toEqual([0, 0.5, 1, 1, 0.75, 0, 0]);
    expect(lengthMultiplier(74, LENGTH_BANDS.terse)).toBe(1 - 1 / 97);
  });

  it("takes any count with no band, and none outside a band with no tolerance", () => {
    expect(lengthMultiplier(0, null)).toBe(1);
    expect(lengthMultiplier(401, LENGTH_BANDS.medium, { toleranceShare: 0 })).toBe(0);
  });
});
