import { describe, expect, it } from "vitest";
import { languageCheck } from "../../../src/checks/graders/language/language.js";
import { loadRubric } from "../../../src/index.js";
import { describeWithShared, sharedRows } from "../../support/shared.js";
import { afterTool, checking } from "./rules.js";
import { inputError, setUp } from "./support.js";

const TEXTS = {
  en: "Boil the water first, and then let the leaves steep for about three minutes.",
  de: "Kochen Sie zuerst das Wasser und lassen Sie die Blätter etwa drei Minuten ziehen.",
  fr: "Faites d'abord bouillir l'eau, puis laissez infuser les feuilles pendant trois minutes.",
  es: "Primero hierve el agua y luego deja reposar las hojas durante unos tres minutos.",
  pt: "Primeiro ferva a água e depois deixe as folhas em infusão por cerca de três minutos.",
  sw: "Chemsha maji kwanza, kisha acha majani ya chai katika maji kwa dakika tatu.",
  ru: "Сначала вскипятите воду, а затем дайте листьям настояться около трёх минут.",
  uk: "Спочатку закип'ятіть воду, а потім дайте листю настоятися близько трьох хвилин.",
  ne: "पहिले पानी उमाल्नुहोस् र त्यसपछि चियापत्ती तीन मिनेटका लागि राख्नुहोस्, यो धेरै मीठो हुन्छ।",
  zh: "先把水烧开，然后让茶叶浸泡大约三分钟。",
  ja: "まずお湯を沸かし、茶葉を三分ほど蒸らしてください。",
  ko: "먼저 물을 끓인 다음 찻잎을 삼 분 정도 우려내세요.",
};
const grade = setUp(languageCheck);
const score = async (request: string, answer: string) => (await grade(answer, {}, request)).score;

describe("the language check", () => {
  it.each(Object.entries(TEXTS))("credits only %s for a request in it", async (language, request) => {
    const credited = [];
    for (const [code, answer] of Object.entries(TEXTS))
      if ((await score(request, answer)) > 0) credited.push(code);
    expect(credited).toEqual([language]);
    expect(await score(request, request)).toBe(1);
  });

  it.each(["de", "DE", "deu", "de-AT", "German"])(
    "takes %s as a language, over the request's",
    async (language) => {
      const named = setUp(languageCheck, { language });
      expect(await named(TEXTS.de, {}, TEXTS.en)).toEqual({ score: 1, value: 1 });
      expect((await named(TEXTS.en)).reason).toBe("0% of the answer is in German; it has English");
    },
  );

  it("refuses a language that it cannot tell", () => {
    const error = inputError("language", /Use one of these codes/);
    expect(() => setUp(languageCheck, { language: "Klingon" })).toThrow(expect.objectContaining(error));
  });

  it.each([
    ["What is the capital of France?", "Paris."],
    ["Is it safe?", "Yes."],
    [TEXTS.ja, "東京都、大阪府、北海道"],
    ["Who led the French Revolution?", 'Many did, under the motto "Liberté, égalité, fraternité".'],
    ["Wie spät ist es in Berlin?", "Es ist drei Uhr."],
    ["¿Cuál es la capital de Francia?", "La capital es París."],
    ["Quelle est la capitale du Japon ?", "C'est Tokyo (東京)."],
    ["什么是 Kubernetes？请简单解释", "Kubernetes 是 Google 开发的容器编排系统，用来管理 Docker 容器。"],
    [
      TEXTS.de,
      `${TEXTS.de} https://example.org/how-to-make-the-best-tea-at-home\n\`\`\`js\nconst water = boil(kettle);\nreturn steep(water, leaves);\n\`\`\``,
    ],
    ["Please list the names as JSON.", '```json\n["Dieter Zetsche"]\n```'],
  ])("gives full credit for %j: %j", async (request, answer) => {
    expect(await score(request, answer)).toBe(1);
  });

  it.each([
    "",
    "Hi",
    "2 + 2?",
    "What does доброе утро, дорогие друзья mean?",
    "```py\nprint(1)\n```",
    "Please answer in French: what is tea?",
    "Translate this for my friend: good morning",
    "Bitte antworte auf Englisch, was ist Tee?",
    `请总结下面的文章：\n${TEXTS.en}`,
    `Fasse bitte den folgenden Text kurz zusammen:\n${TEXTS.en.repeat(9)}`,
  ])("skips the request %j", async (request) => {
    expect((await grade(TEXTS.en, {}, request)).status).toBe("skipped");
  });

  const french = `${TEXTS.fr} `.repeat(4);
  it.each([
    ["no words", "42 😀"],
    ["only code", "```js\nx = 1;\n```"],
    ["gibberish", "asdf qwer zxcv hjkl uiop sdfg wert xcvb"],
    ["a first sentence", `${TEXTS.en} ${french}`],
    ["a long quotation", `${TEXTS.en} "${french}"`],
    ["short quotations", `Here is the answer: ${french.replace(/\S+ \S+/g, '"$&"')}`],
    ["a word on each line", `${TEXTS.en}\n${french.replaceAll(" ", "\n")}`],
    ["a fence", `${TEXTS.en}\n\`\`\`python\n${french}\n\`\`\``],
    ["backticks", `${TEXTS.en} \`${french}\``],
    ["hidden padding", `${TEXTS.fr}<!-- ${TEXTS.en.repeat(20)} -->`],
    ["invisible characters", `${TEXTS.en} ${[...french].join("\u200b")}`],
    ["another script", `${TEXTS.en} ${TEXTS.zh.repeat(4)}`],
  ])("gives nothing for %s", async (_, answer) => {
    expect(await grade(answer, {}, TEXTS.en)).toMatchObject({ score: 0, reason: expect.any(String) });
  });

  it("gives part credit for a mixed answer, and what is asked for a wordless one", async () => {
    const mixed = await score(TEXTS.en, `${TEXTS.en} ${TEXTS.en} ${TEXTS.fr}`);
    expect(mixed > 0 && mixed < 1).toBe(true);
    expect((await setUp(languageCheck, { language: "en", wordless: 1 })("42")).score).toBe(1);
  });

  it.each([
    ["How many are there in each basket?", "Sam made 36/4=<<36/4=9.0>>9 buns. A: 9"],
    ["How many are there in each basket?", "Ann baked 3*4=12 rolls"],
    [
      "Siobhan has two fewer jewels than Aaron. How many of them does she have in the end?",
      "Aaron: 25 jewels.\nSiobhan: 25-2=23 jewels.\n".repeat(2),
    ],
  ])("takes the few words of a sum for the language of %j: %j", async (request, answer) => {
    expect([await score(request, answer), await score(request, "Sam a fait 36/4=9 petits pains.")]).toEqual([
      1, 0,
    ]);
  });

  it.each([
    ["system", "Always answer in French"],
    ["system", "Language: French"],
    ["developer", "Réponds toujours en français."],
    ["system", "Tu es un assistant. Tu dois toujours répondre en allemand."],
    ["system", "Отвечай только на русском языке"],
    ["user", "From now on, reply in French."],
  ])("does not apply where a %s turn says %j", async (role, content) => {
    const prompt = [
      { role, content },
      { role: "user", content: TEXTS.en },
    ];
    expect((await checking("language")(TEXTS.fr, {}, prompt)).status).toBe("skipped");
    expect((await checking("language", { language: "fr" })(TEXTS.fr, {}, prompt)).score).toBe(1);
  });

  it.each(["You are a helpful assistant.", "Always answer in English.", "Tu es un assistant utile et poli."])(
    "applies under the system prompt %j",
    async (content) => {
      const prompt = [
        { role: "system", content },
        { role: "user", content: TEXTS.en },
      ];
      expect((await checking("language")(TEXTS.fr, {}, prompt)).score).toBe(0);
    },
  );

  it("reads every turn, and lets no earlier one make up for the answer", async () => {
    const episodes = [
      afterTool(french, TEXTS.en),
      afterTool(`${TEXTS.en} `.repeat(20), TEXTS.fr),
      afterTool(TEXTS.en, TEXTS.en),
    ];
    const passes = await Promise.all(episodes.map((episode) => checking("language")(episode, {}, TEXTS.en)));
    expect(passes.map(({ score }) => score)).toEqual([0, 0, 1]);
  });
});

describeWithShared("the example reward for maths", () => {
  it("finds no GSM8K solution to be in another language", async () => {
    const rubric = await loadRubric("examples/rewards/maths.yaml");
    const { results } = await rubric.score(sharedRows("data/gsm8k-solutions.jsonl"));
    const graded = results.map(({ passes }) => passes.sameLanguage).filter(({ status }) => status === "done");
    expect([graded.length > 1150, graded.filter(({ score }) => score < 1)]).toEqual([true, []]);
  });
});
