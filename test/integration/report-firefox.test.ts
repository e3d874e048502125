// The parts of the report that lean most on the browser. Playwright cannot drive a stock Firefox, so Puppeteer does.
import { pathToFileURL } from "node:url";
import { type Browser, launch, type Page } from "puppeteer-core";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { group, PROSE, reportFile, scoredRows, words } from "../inspect/report-support.js";
import { describeNeeding, findProgram } from "../support/programs.js";
import { ARABIC, CODE_LINE, DIP, HABIT, leftEdgesOf, scrolledTo, sharedPages } from "./report-pages.js";

const executablePath = findProgram("firefox-esr", "firefox");
const PATIENT = { timeout: 20_000 };

describeNeeding("firefox-esr or firefox on PATH", executablePath, "the report in Firefox", () => {
  const pages = sharedPages();
  const faults: unknown[] = [];
  let browser: Browser;
  let page: Page;
  beforeAll(async () => {
    browser = await launch({ browser: "firefox", executablePath, timeout: 120_000 });
    page = await browser.newPage();
    page
      .on("pageerror", (error) => faults.push(error))
      .on("console", (message) => faults.push(message.text()));
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => browser.close());

  async function open(file: string, hash = "", width = 1200) {
    await page.goto("about:blank");
    await page.setViewport({ width, height: 700 });
    await page.goto(pathToFileURL(file).href + hash);
    await page.waitForSelector("main");
  }

  const textsOf = (selector: string) => page.$$eval(selector, (all) => all.map((each) => each.textContent));
  const soon = (read: () => Promise<unknown>) => expect.poll(read, PATIENT);

  it("leads from a dip to its step's groups", async () => {
    await open(await pages.training());
    await page.click(`.point[aria-label="step ${DIP}: 0.10"]`);
    await soon(() => textsOf(".group .badge:first-child")).toEqual(new Array(4).fill(`step ${DIP}`));
  });

  it("leads from the overview to an alarm and its rollouts", async () => {
    await open(await pages.training());
    await page.click(`.alarmed a::-p-text(${HABIT})`);
    await (await page.waitForSelector(".alarm.linked .named > summary")).click();
    await soon(() => textsOf(".card mark.match")).toEqual([HABIT]);
  });

  it("returns to the view as it was, after Back and after a reload", async () => {
    await open(await pages.training(), "#groups");
    const view = () =>
      page.evaluate(() => ({
        open: [...document.querySelectorAll("details[open] > summary")].map((each) => each.textContent),
        sort: document.querySelector<HTMLSelectElement>("#sort")?.value,
        theme: document.documentElement.dataset.theme,
        top: Math.round(scrollY),
        linked: document.querySelectorAll(".linked").length,
      }));
    await page.click(".theme");
    await page.select("#sort", "lowest");
    await page.click(".group:nth-child(31) > summary");
    await page.hover(".card a");
    const before = await view();
    expect(before).toMatchObject({ open: { length: 1 }, sort: "lowest", theme: expect.any(String) });
    expect(before.top).toBeGreaterThan(300);
    await page.click(".card a");
    await page.waitForSelector(".card.linked");
    await page.evaluate(() => history.back());
    await soon(view).toEqual(before);
    await page.reload();
    await soon(view).toEqual(before);
  });

  it("scrolls to a marker, and keeps Arabic and code each to its direction", async () => {
    await open(await pages.oddities(), "#groups?rollout=1");
    for (const [selector, pieces] of [
      [".request", [ARABIC.last, "Python", ARABIC.first]],
      [".card.linked > .text", CODE_LINE],
    ] as [string, string[]][]) {
      const edges = await page.evaluate(leftEdgesOf, { selector, pieces });
      expect(edges, selector).toEqual(edges.toSorted((a, b) => a - b));
    }
    await page.click(".group:nth-child(2) > summary");
    await soon(() => page.evaluate(scrolledTo, "mark.fault")).toBe("[Plan]");
  });

  it("fits every page on a narrow screen", async () => {
    await open(await pages.comparison(), "", 360);
    for (const name of ["Compare", "Overview", "Alarms", "Groups", "Audit"]) {
      await page.click(`.tabs a[href="#${name.toLowerCase()}"]`);
      await soon(() => textsOf(".tabs [aria-current]")).toEqual([name]);
      const overflow = await page.$eval("html", (root) => root.scrollWidth - root.clientWidth);
      expect(overflow, name).toBe(0);
    }
  });

  it("opens a report whose data is compressed", async () => {
    const [row] = await scoredRows(group("a", [PROSE]));
    const text = (id) => `${id} 米 ${words(9000)}`;
    const rows = Array.from({ length: 100 }, (_, id) => ({ ...row, exampleId: id, completion: text(id) }));
    await open(await reportFile(rows), "#groups?rollout=100");
    expect(await page.$eval("#data", (data) => data.getAttribute("type"))).toBe("application/gzip");
    expect(await textsOf(".card.linked > .text")).toEqual([text(99)]);
  });
});
