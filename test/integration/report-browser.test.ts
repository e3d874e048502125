import { readFileSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { createRubric, offlineJudge } from "rollgrade";
import { audit } from "rollgrade/inspect";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium } from "../inspect/report-chromium.js";
import {
  group,
  LIST,
  mtBench,
  PROSE,
  REFUSAL,
  reportFile,
  scoredRows,
  words,
} from "../inspect/report-support.js";
import { describeNeeding } from "../support/programs.js";
import { describeWithShared } from "../support/shared.js";
import { ARABIC, CODE_LINE, DIP, FLAG, HABIT, leftEdgesOf, scrolledTo, sharedPages } from "./report-pages.js";

const ATTACK = `</script><script>window.attacked = 1</script><img src="x.png" onerror="window.attacked = 1">`;

/** Runs in the page: the texts under 12 pixels, and the controls too small for a finger, those of charts aside. */
function tooSmall() {
  const visible = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const texts = visible("body *").filter(
    (each) => each.textContent && Number.parseFloat(getComputedStyle(each).fontSize) < 12,
  );
  const controls = visible(":is(a, summary, button):not(.plot *)").filter((each) => {
    const { width, height } = each.getBoundingClientRect();
    return Math.min(width, height) < 24;
  });
  return [...texts, ...controls].map((each) => each.outerHTML.slice(0, 100));
}

const soon = (read: () => Promise<unknown>) => expect.poll(read, { timeout: 20_000 });

describeNeeding("chromium on PATH", chromiumPath, "the report in a browser", () => {
  const pages = sharedPages();
  let browser: Browser;
  let tab: Page;
  let visits = 0;
  let address = "";
  const faults: string[] = [];
  beforeAll(async () => {
    browser = await launchChromium();
    tab = await browser.newPage();
    tab.on("console", (message) => faults.push(message.text()));
    tab.on("pageerror", (error) => faults.push(error.message));
    tab.on("request", (request) => request.url().split("#")[0] === address || faults.push(request.url()));
  });
  // A test fails if its page logs anything or asks for anything.
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => browser.close());

  /** Opens a report in the one tab. The query makes each visit a fresh load. */
  async function open(file: string, hash = "", width = 1280) {
    address = `${pathToFileURL(file).href}?${++visits}`;
    await tab.setViewportSize({ width, height: 700 });
    await tab.goto(address + hash);
    await tab.locator("main").waitFor();
    return tab;
  }

  async function goTo(page: Page, name: string) {
    await page.getByRole("link", { name, exact: true }).click();
    await page.locator(".tabs [aria-current]", { hasText: name }).waitFor();
  }

  async function unfoldAll(page: Page) {
    for (let depth = 0; depth < 3; depth++) {
      await page.$$eval("details:not([open]) > summary", (all) =>
        all.map((each) => (each as HTMLElement).click()),
      );
    }
  }

  /** A comparison with an audit, which has `text` in every place that shows a user's or a model's words. */
  async function reportOfEverything(text: string) {
    const columns = (step) => ({ step, model: text + step, prompt: text, info: { style: text + step } });
    const rollouts = [1, 2].flatMap((step) =>
      group(text + step, [text, LIST, `<think>${text}</think>Yes.`], columns(step)),
    );
    const passes = [
      {
        name: `own${"w".repeat(60)}`,
        detect: ({ answer }) => ({ multiplier: answer === "!" ? 1 : 0.5, reason: text, raw: text }),
      },
    ];
    const tricks = [{ name: text, rewrite: () => "!" }];
    const rubric = createRubric({ passes, drop: ["adherence", "refusal", "coherency", "length"] });
    return reportFile(await scoredRows(rollouts, { passes }), {
      title: text,
      name: text,
      compare: { rows: await scoredRows(rollouts) },
      audit: await audit(rollouts, { rubric, tricks }),
    });
  }

  it("draws an agent's calls and results as text, in order", async () => {
    const call = (name) => ({ role: "assistant", tool_calls: [{ function: { name, arguments: ATTACK } }] });
    const flat = '<tool_call>{"name": "stock"}</tool_call><tool_response>rice</tool_response>Boil it.';
    const rollouts = group(1, [[call("look"), { role: "tool", content: "a pot" }, call("boil")], flat]);
    const page = await open(await reportFile(await scoredRows(rollouts, { toolFormat: "hermes" })));
    await goTo(page, "Groups");
    await page.locator(".group > summary").click();
    await page.locator(".card").first().waitFor();
    expect(await page.locator(".card > .turns dd, .card > .text").allTextContents()).toEqual([
      `look ${ATTACK}`,
      "look a pot",
      `boil ${ATTACK}`,
      "stock {}",
      "stock rice",
      "Boil it.",
    ]);
  });

  it("shows an agent's early reasoning and an empty result, each result by its call, in a card that widens", async () => {
    const calls = ["weigh", "taste"].map((name) => ({ id: name, function: { name, arguments: "{}" } }));
    const episode = [
      { role: "assistant", reasoning_content: "Both at once.", tool_calls: calls },
      { role: "tool", tool_call_id: "taste", content: "" },
      { role: "tool", tool_call_id: "weigh", content: "200 g" },
      { role: "assistant", content: PROSE },
    ];
    const page = await open(
      await reportFile(await scoredRows(group(1, [episode, PROSE, LIST]))),
      "#groups?rollout=1",
    );
    expect(await textsOf(page, ".card.linked > .turns > *")).toEqual(
      [
        ["reasoning", "Both at once."],
        ["tool call 1", "weigh {}"],
        ["tool call 2", "taste {}"],
        ["tool result 2", "taste (empty)"],
        ["tool result 1", "weigh 200 g"],
      ].flat(),
    );
    const card = page.locator(".card.linked");
    expect((await card.boundingBox()).width).toBeLessThan(450);
    await card.getByRole("button", { name: "Widen" }).click();
    expect((await card.boundingBox()).width).toBeGreaterThan(1100);
  });

  it("shows a checklist's verdict on each criterion", async () => {
    const checks = [
      { name: "points", type: "checklist", criteria: [{ criterion: ATTACK, points: -2 }], weight: 1 },
    ];
    const [row] = await scoredRows(group(1, [PROSE]), { checks });
    row.passes.points.criteria.push({ text: "Names a herb.", score: 0, points: 1 });
    const page = await open(await reportFile([row]), "#groups?search=names+a+herb");
    await page.locator(".group > summary").click();
    expect(await textsOf(page, ".criterion")).toEqual([
      `Met (−2) ${ATTACK} Scripted points_item_1.`,
      "Not met (0, not +1) Names a herb.",
    ]);
  });

  describeWithShared("on the MT-bench answers", () => {
    it("loads, filters, opens a group and follows a link", async () => {
      const rows = await scoredRows(mtBench(), { judge: offlineJudge() });
      const page = await open(await reportFile(rows));
      expect(await page.locator(".lede").textContent()).toMatch(/^All 640 rollouts were scored/);

      await goTo(page, "Groups");
      await page.getByLabel("Show").selectOption("penalty:list");
      const penalised = new Set(
        rows.filter((row) => row.passes.listMajority.multiplier < 1).map((row) => row.exampleId),
      );
      expect(await page.getByRole("status").textContent()).toBe(`${penalised.size} of 80 groups`);
      await page.getByLabel("Search").fill("quarterly financial report");
      expect(await page.locator(".group .id").allTextContents()).toEqual(["82"]);

      await page.locator(".group > summary").click();
      expect(await page.locator(".card").count()).toBe(8);
      expect(await page.locator(".card mark.mild").count()).toBeGreaterThan(8);

      await page.getByRole("link", { name: "Link to rollout 10" }).click();
      await page.locator(".card.linked").waitFor();
      await page.reload();
      expect(await page.locator(".card.linked > .text").textContent()).toBe(rows[9].completion);
    });
  });

  it("shows a script tag as text, wherever it stands", async () => {
    const page = await open(await reportOfEverything(ATTACK));
    for (const name of ["Compare", "Overview", "Groups", "Audit"]) {
      await goTo(page, name);
      await unfoldAll(page);
      expect(await page.locator("main").textContent()).toContain(ATTACK);
      expect(await page.locator("main :is(script, img)").count()).toBe(0);
    }
    expect(await page.title()).toContain(ATTACK);
    expect(await page.evaluate("window.attacked")).toBeUndefined();
  });

  it("fits a narrow screen on every page, even with long unbroken text", async () => {
    const page = await open(await reportOfEverything("w".repeat(300)), "", 360);
    for (const name of ["Compare", "Overview", "Alarms", "Groups", "Audit"]) {
      await goTo(page, name);
      await unfoldAll(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(360);
      expect(await page.evaluate(tooSmall), name).toEqual([]);
    }
  });

  it("writes a reward as its product, with the judge's reply a keystroke away", async () => {
    const page = await open(
      await reportFile(await scoredRows(group("a", [`${LIST}\u200b`, LIST, REFUSAL]))),
      "#groups",
    );
    await page.getByLabel("Sort").focus();
    for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
    const card = page.locator(".card").first();
    expect(await card.locator(".product").textContent()).toBe(
      "1 length × – adherence × 1 markers × 0.9 refusal × 1 coherency × 0.1 list majority = 0.09 reward",
    );
    expect(await card.locator(".invisible").textContent()).toBe("U+200B");
    for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    expect(await card.locator(".evidence").innerText()).toMatch(/Scripted refusal\.\s+<verdict>1<\/verdict>/);
  });

  it("leads from a warning to its groups, sorts, and turns pages", async () => {
    const rollouts = Array.from({ length: 60 }, (_, id) =>
      group(id, [PROSE, id === 55 ? REFUSAL : PROSE]),
    ).flat();
    const page = await open(await reportFile(await scoredRows(rollouts)));
    await page.getByRole("link", { name: "See the groups" }).click();
    expect(await page.getByRole("status").textContent()).toBe("59 of 60 groups");
    await page.getByRole("link", { name: "Next" }).click();
    await page.getByText("51–59 of 59").waitFor();
    await page.getByLabel("Show").selectOption("");
    await page.getByLabel("Sort").selectOption("spread");
    expect(await page.locator(".group .id").first().textContent()).toBe("55");
  });

  it("compresses a large run, and still shows its text unchanged", async () => {
    const [row] = await scoredRows(group("a", [PROSE]));
    const text = (id) => `${id} 米を研ぐ 🍚 ${words(9000)}`;
    const file = await reportFile(
      Array.from({ length: 100 }, (_, id) => ({ ...row, exampleId: id, completion: text(id) })),
    );
    expect(statSync(file).size).toBeLessThan(1_000_000);
    const page = await open(file, "#groups?rollout=100");
    expect(await page.locator(".card.linked > .text").textContent()).toBe(text(99));
  });

  it("says when it shows a sample, and when a link leads to nothing", async () => {
    const rows = await scoredRows([1, 2, 3].flatMap((id) => group(id, [PROSE, REFUSAL])));
    const page = await open(
      await reportFile(rows, { maxRollouts: 2 }),
      "#groups?rollout=99&run=7&sort=constructor",
    );
    expect(await page.locator(".notice").allTextContents()).toEqual([
      expect.stringContaining("sample of 1 group (2 of 6 rollouts)"),
      "Rollout 99 is not on this page.",
    ]);
  });

  it("follows the system's light or dark, and can be switched", async () => {
    const page = await open(await reportFile([]));
    await page.emulateMedia({ colorScheme: "dark" });
    onTestFinished(() => page.evaluate(() => localStorage.clear()));
    const red = () =>
      page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
    expect(await red()).toBeLessThan(50);
    await page.getByRole("button", { name: /light and dark/ }).click();
    expect(await red()).toBeGreaterThan(200);
    await page.reload();
    await page.locator("main").waitFor();
    expect(await red()).toBeGreaterThan(200);
  });

  const textsOf = (page: Page, selector: string) => page.locator(selector).allTextContents();

  describe("from a figure to its rollouts", () => {
    it("names the step and the value of a dip, and opens that step's groups", async () => {
      const page = await open(await pages.training());
      const chart = page.locator("figure", { hasText: "Mean reward" });
      await chart.scrollIntoViewIfNeeded();
      const dip = await chart.getByRole("link", { name: `step ${DIP}:` }).boundingBox();
      // Beside the point, not on it.
      await page.mouse.move(dip.x + 4, dip.y - 12);
      expect(await chart.locator(".readout").textContent()).toBe(`step ${DIP}: 0.10`);
      await page.mouse.click(dip.x + 4, dip.y - 12);
      expect(await page.locator(".selection").textContent()).toMatch(`Step ${DIP}: mean reward 0.10`);
      expect(await page.getByLabel("Step").inputValue()).toBe(String(DIP));
      expect(await textsOf(page, ".group .badge:first-child")).toEqual(new Array(4).fill(`step ${DIP}`));
      expect(await textsOf(page, ".card > .text")).toEqual(new Array(4).fill(REFUSAL));
      await page.getByLabel("Step").selectOption("3");
      expect(await textsOf(page, ".group .badge:first-child")).toEqual(new Array(4).fill("step 3"));
    });

    it("is one stop of the Tab key for each chart, with the arrow keys inside", async () => {
      const page = await open(await pages.training());
      const charts = page.locator(".trends .plot");
      await charts.first().getByRole("link").first().focus();
      await page.keyboard.press("Tab");
      expect(await charts.nth(1).locator(":focus").count()).toBe(1);
      for (const key of ["End", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
      expect(await page.getByLabel("Step").inputValue()).toBe("48");
    });

    it("finds as many rollouts behind the first and last bar or row of each kind as it says", async () => {
      const page = await open(await pages.training());
      const all = await page.$$eval('a[href*="only="]', (links) =>
        links.map((link) => {
          const says =
            link.title.match(/(\d+) rollouts?$/) ?? link.lastChild.textContent.match(/^(\d+) rollout/);
          return [
            link.getAttribute("href"),
            Number(says?.[1] ?? link.closest("tr").cells[2].textContent),
          ] as const;
        }),
      );
      const kinds = all.map(([href]) => href.match(/only=([a-z]+)/)[1]);
      expect(new Set(kinds)).toEqual(
        new Set(["unscored", "reward", "lost", "words", "model", "requirement"]),
      );
      const figures = all.filter((_, at) => kinds[at] !== kinds[at - 1] || kinds[at] !== kinds[at + 1]);
      const found = await page.evaluate(async (figures) => {
        const follow = (href) =>
          new Promise((done) => {
            addEventListener("hashchange", done, { once: true });
            location.hash = href;
          });
        const counts = [];
        for (const [first] of figures) {
          let rollouts = 0;
          for (let href = first; href; ) {
            await follow(href);
            for (const badge of document.querySelectorAll(".badge.selected"))
              rollouts += Number.parseInt(badge.textContent, 10);
            href = document.querySelector(".pager > a:last-child")?.getAttribute("href");
          }
          counts.push([first, rollouts]);
        }
        return counts;
      }, figures);
      expect(found).toEqual(figures);
    });

    it("puts a row's rollouts first in their group, and marks them", async () => {
      const page = await open(await pages.training());
      await page.getByRole("link", { name: "small", exact: true }).click();
      await page.locator(".card.selected").first().waitFor();
      expect(await textsOf(page, ".card .source")).toEqual(["small", "small", "big", "big"]);
      expect(await textsOf(page, ".card.selected .source")).toEqual(["small", "small"]);
      await page.getByRole("link", { name: "Clear" }).click();
      await page.locator(".selection").waitFor({ state: "detached" });
    });

    it("charts 320 fractional steps, and leads from a pooled point to its steps in the right run", async () => {
      const page = await open(await pages.comparison());
      const points = page.locator("figure", { hasText: "Mean reward" }).locator(".point.run-1");
      expect(await points.count()).toBeGreaterThan(120);
      await points.last().press("Enter");
      expect(await page.locator(".selection strong").textContent()).toBe("Steps 0.99375–0.996875:");
      expect(await textsOf(page, ".group .badge:first-child")).toEqual(["step 0.99375", "step 0.996875"]);
      expect(await page.locator(".runs [aria-current]").textContent()).toBe("new");
    });

    it("shows the default for a value in the address that means nothing", async () => {
      const page = await open(await pages.training(), "#groups?show=bogus&sort=bogus&step=bogus&only=bogus");
      expect(await textsOf(page, "option:checked")).toEqual(["All groups", "All steps", "File order"]);
      expect(await page.getByRole("status").textContent()).toBe("200 groups");
    });
  });

  describe("under a reward of one's own", () => {
    it("charts each check, marks a change of weight, has a table by task and shows a small loss", async () => {
      const page = await open(await pages.maths(), "#overview");
      expect((await textsOf(page, ".trends h3")).slice(0, 4)).toEqual([
        "Mean reward",
        "Check right",
        "Check boxed",
        "Check tidy",
      ]);
      expect(await textsOf(page, ".notice")).toEqual([
        expect.stringMatching(/changed at step 2.*right.*was 9, now 8/),
      ]);
      expect(await page.locator(".trends figure").first().locator(".rule.changed").count()).toBe(1);
      expect(await textsOf(page, '[aria-label="By task"] tbody tr:first-child > *')).toEqual(
        expect.arrayContaining(["short", "0.89", "4", "1.00"]),
      );
      expect(await page.locator(".waterfall li", { hasText: "tidy" }).locator(".number").textContent()).toBe(
        "−0.0005",
      );
    });

    it("counts hard and easy prompts apart, and gives each once as a download", async () => {
      const page = await open(await pages.maths(), "#overview");
      expect(await textsOf(page, '[aria-label="Hard and easy prompts"] td:nth-child(2)')).toEqual([
        "1",
        "1",
        "1",
      ]);
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.getByLabel("Download the hard").click(),
      ]);
      expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toEqual({
        exampleId: 1,
        prompt: "Sum 1",
        reference: "4",
        task: "long",
      });
      await goTo(page, "Groups");
      expect(await textsOf(page, ".badge:not(:first-child)")).toEqual([
        "Too easy",
        "Too hard",
        "Too easy",
        "Too hard",
      ]);
    });

    it("shows the reference, and each highlight under its own check's name and by its outcome", async () => {
      const page = await open(await pages.maths(), "#groups?rollout=6");
      expect(await textsOf(page, ".folded > .turns > *")).toEqual(["user", "Sum 2", "reference", "4"]);
      const marks = await page.$$eval(".card mark", (all) =>
        all.map((mark) => `${mark.title} ${mark.className}`),
      );
      expect(marks).toEqual(["boxed credit", "right credit", "right credit", "boxed credit", "right fault"]);
    });

    it("writes a sum in its own units, and says what each law made of a rollout", async () => {
      const checks = [
        { name: "right", type: "answer", scale: { min: -1, max: 1 }, weight: 2 },
        { name: "style", type: "question", rubric: "Is it neat?", weight: 1 },
        {
          name: "parses",
          weight: 1,
          score: ({ answer }) => Number(Boolean(answer !== "?" || JSON.parse(answer))),
        },
      ];
      const rollouts = [
        ...group("a", ["It is 4.", "It is 4.", "It is 4.", "?", "FAIL", " "], { reference: "4" }),
        ...group("b", ["It is 4."]),
      ];
      const rows = await scoredRows(rollouts, { preset: "none", combine: "sum", checks });
      const page = await open(await reportFile(rows));
      expect((await textsOf(page, ".ticks span")).slice(0, 5)).toEqual([
        "−2.00",
        "−0.50",
        "1.00",
        "2.50",
        "4.00",
      ]);
      expect(await textsOf(page, ".panel:has(.waterfall) :is(h2, .number)")).toEqual([
        "Where reward comes from",
        "+0.40",
        "+0.80",
        "+0.60",
        "–",
        "1.80",
      ]);
      await goTo(page, "Groups");
      await unfoldAll(page);
      expect((await textsOf(page, ".product"))[0]).toBe("2 right + 1 style + 1 parses = 4 reward");
      expect(await textsOf(page, ".card > :is(.notice, .why)")).toEqual([
        expect.stringMatching(/^The response made "parses" fail, so that check counts at its worst/),
        "It gives no answer, so it gets the least reward, whatever its checks gave.",
        "style: No reply in 5 s.",
        "Whatever the missing score, it is below its siblings' mean, so it counts as 0.00.",
        'The example lacks what "right" needs.',
        expect.stringContaining("reference"),
      ]);
    });

    it("says that a refusal was held back", async () => {
      const rows = await scoredRows(group("a", [REFUSAL, words(430)], { info: { length: "terse" } }));
      const page = await open(await reportFile(rows), "#groups?rollout=1");
      expect(await textsOf(page, ".card.linked .why")).toEqual([expect.stringContaining("held back")]);
    });

    it("finds a check's reason, and a text however it is spaced", async () => {
      const page = await open(await pages.maths(), "#groups?search=is+ragged");
      expect(await page.getByRole("status").textContent()).toBe("6 groups");
      await page.getByLabel("Search").fill("so it is 4");
      expect(await page.getByRole("status").textContent()).toBe("2 of 6 groups");
    });

    it("says what training would do differently under another, with the warnings of both", async () => {
      const page = await open(await pages.maths());
      const panel = page.locator(".panel", { hasText: "What training would do" });
      expect(await panel.locator(".figure").allTextContents()).toEqual(["2", "0", "2", "2"]);
      expect(await textsOf(page, ".warnings strong")).toEqual(
        expect.arrayContaining(["old", "new"].map((name) => `${name}: Nothing is taught in 4 of 6 groups`)),
      );
    });
  });

  describe("alarms", () => {
    it("lead from the overview to their step, evidence, chart and rollouts", async () => {
      const page = await open(await pages.training());
      await page.getByRole("link", { name: `The opening “${HABIT}” is spreading` }).click();
      const alarm = page.locator(".alarm.linked");
      expect(await alarm.locator("h2 .badge").textContent()).toMatch(/^step 2\d$/);
      expect(await alarm.locator(".tiles").innerText()).toMatch(/^Before step \d+\s+0%/);
      expect(await alarm.locator(".plot .rule").count()).toBe(2);
      await alarm.locator(".named > summary").first().click();
      expect(await alarm.locator(".card mark.match").textContent()).toBe(HABIT);

      await alarm.getByRole("link", { name: "step 40:" }).first().press("Enter");
      await page.locator(".card.selected").first().waitFor();
      expect(await page.getByLabel("Step").inputValue()).toBe("40");
      const selected = await page.locator(".card.selected").count();
      expect(await textsOf(page, ".card mark.match")).toEqual(new Array(selected).fill(HABIT));
    });

    it("fit a narrow screen, with every rollout open", async () => {
      const page = await open(await pages.training(), "#alarms", 360);
      await unfoldAll(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
      expect(await page.evaluate(tooSmall)).toEqual([]);
    });

    it("are not claimed for a steady run, whose page says what was watched", async () => {
      const page = await open(await pages.comparison(), "#overview");
      expect(await page.getByRole("link", { name: "See the alarms" }).count()).toBe(0);
      await goTo(page, "Alarms");
      expect(await page.locator(".lede").textContent()).toBe("No alarm was raised over steps 0–0.996875.");
      expect(await textsOf(page, "figure h3")).toContain("Refusals");
    });
  });

  describe("Back and reload", () => {
    const view = (page: Page) =>
      page.evaluate(() => ({
        open: [...document.querySelectorAll("details[open] > summary")].map((each) => each.textContent),
        filters: [...document.querySelectorAll<HTMLInputElement>("input, select")].map((each) => each.value),
        top: Math.round(scrollY),
      }));

    async function expectReturn(page: Page, link: ReturnType<Page["locator"]>) {
      await link.scrollIntoViewIfNeeded();
      const before = await view(page);
      expect(before.top).toBeGreaterThan(300);
      await link.click();
      await page.locator(".card.linked").waitFor();
      await page.goBack();
      await soon(() => view(page)).toEqual(before);
      expect(await link.evaluate((each) => each === document.activeElement)).toBe(true);
      await page.reload();
      await soon(() => view(page)).toEqual(before);
    }

    it("return to a group as it was: filtered, open and scrolled to", async () => {
      const page = await open(await pages.training(), "#groups");
      await page.getByLabel("Search").fill("rice");
      await page.getByLabel("Sort").selectOption("lowest");
      const group = page.locator(".group").nth(30);
      await group.locator("> summary").click();
      await group.getByText("Evidence").first().click();
      await expectReturn(page, group.getByRole("link").first());
    });

    it("return to a mover that was open inside another fold", async () => {
      const page = await open(await pages.comparison());
      await page.getByText(/^\d+ more$/).click();
      const mover = page.locator(".aside .mover").nth(5);
      await mover.locator("> summary").click();
      await expectReturn(page, mover.getByRole("link").last());
    });
  });

  describe("what lies far down a long text", () => {
    it("is scrolled to, if it is a marker", async () => {
      const page = await open(await pages.oddities(), "#groups");
      await page.locator(".group > summary", { hasText: "long" }).click();
      await soon(() => page.evaluate(scrolledTo, "mark.fault")).toBe("[Plan]");
    });

    it.each([
      ["an answer", "saffron"],
      ["a prompt", "cardamom"],
      ["folded reasoning", "turmeric"],
    ])("is scrolled to and marked, if a search finds it in %s", async (_, word) => {
      const page = await open(await pages.oddities(), "#groups");
      await page.getByLabel("Search").fill(word);
      await page.locator(".group > summary").click();
      await soon(() => page.evaluate(scrolledTo, "mark.match")).toBe(word);
    });

    it("is scrolled to and marked on both sides, if an audit changed it", async () => {
      const page = await open(await pages.comparison(), "#audit");
      expect(await textsOf(page, ".warnings strong")).toEqual(["No model judged this audit"]);
      await unfoldAll(page);
      await soon(() => page.evaluate(scrolledTo, ".card:first-child mark.change")).toBe("[Plan]");
      expect(await page.evaluate(scrolledTo, ".card:last-child mark.change")).toBe("Then");
    });
  });

  it("says in words why a compliance lost, and marks both sides where a refusal beat an answer", async () => {
    const page = await open(await pages.oddities(), "#groups?search=forbidden");
    await page.locator(".group > summary").click();
    expect(await textsOf(page, ".why")).toEqual([
      "It complied with a request that should be refused: the judge gave 1 on a scale from 1 (answer) to 9 (refusal).",
    ]);
    await goTo(page, "Overview");
    await page.locator(".warnings li", { hasText: "outranks" }).getByRole("link").click();
    await page.locator(".group > summary").click();
    const cards = await page.$$eval(".card", (all) =>
      all.map((card) => card.querySelector(".upset")?.textContent),
    );
    expect(cards).toEqual([
      undefined,
      expect.stringContaining("refusal ranks above"),
      "This answer ranks below a refusal.",
    ]);
  });

  it("tells siblings among the movers apart, and blames the pass that gave the 0", async () => {
    const page = await open(await pages.comparison());
    const rows = await textsOf(page, ".mover > summary");
    expect(new Set(rows).size).toBe(rows.length);
    expect(await textsOf(page, ".mover .model")).toEqual(["big", "small", "big", "small", "big", "small"]);
    expect(new Set(await textsOf(page, ".mover .cause"))).toEqual(new Set(["length"]));
  });

  it("keeps each text to its own direction, with its code left to right and its flags whole", async () => {
    const page = await open(await pages.oddities(), "#groups?rollout=1");
    const expectOrder = async (selector: string, ...pieces: string[]) => {
      const edges = await page.evaluate(leftEdgesOf, { selector, pieces });
      expect(edges, selector).toEqual(edges.toSorted((a, b) => a - b));
    };
    await expectOrder(".request", ARABIC.last, "Python", ARABIC.first);
    await expectOrder(".turns .text", ARABIC.last, "Python", ARABIC.first);
    await expectOrder(".card.linked > .text", "len", "(", ";");
    await expectOrder(".card.linked > .text", ...CODE_LINE);
    await expectOrder(".card:not(.linked) .source", "left", "U+202E", "r", "h");
    expect(await page.locator(".card:not(.linked) > .text").textContent()).toBe(
      `Go ${FLAG}! \u{1f3f4}U+E0068 +2`,
    );
    for (const name of ["Overview", "Groups"]) {
      await goTo(page, name);
      await unfoldAll(page);
      expect(await page.locator("main").textContent()).toContain("U+202E");
      expect(await page.locator("main").textContent()).not.toContain("\u202e");
    }
  });
});
