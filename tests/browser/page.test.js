import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { serve } from "./server.js";

const server = await serve();
const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
after(async () => {
  server.stop();
  await browser.close();
});

/** A page whose test fails if it throws, or asks anything of another origin. */
async function open(context, hash = "", { url = server.url, ...options } = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  context.after(() => assert.deepEqual(faults, []));
  await page.goto(`${url}/${hash}`);
  return page;
}

const sees = (page, text) => page.getByText(text).waitFor();
const cell = (page, row, col) => page.getByRole("gridcell", { name: new RegExp(`^row ${row}, column ${col}(,|$)`) });

test("clicks set the target, obstacles and start, and the URL keeps them", async (context) => {
  const page = await open(context);
  await sees(page, "6 moves, by 108 shortest paths.");
  await sees(page, "back at the start after 168 moves");
  await cell(page, 3, 5).click();
  await sees(page, "2 moves, by 1 shortest path.");
  assert.equal(await page.locator("polyline").getAttribute("points"), "1,1 3,2 5,3");

  await page.getByLabel("obstacle", { exact: true }).check();
  await cell(page, 2, 3).click();
  await cell(page, 3, 2).click();
  await sees(page, "The target can't be reached.");
  await page.reload();
  await sees(page, "The piece has no move from the start.");

  await page.getByLabel("start", { exact: true }).check();
  await cell(page, 1, 4).click();
  await sees(page, "1 move, by 1 shortest path.");
});

test("the keyboard alone is enough", async (context) => {
  const page = await open(context);
  await sees(page, "6 moves");
  for (const key of ["Tab", "ArrowUp", ...Array(6).fill("Tab"), "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]) {
    await page.keyboard.press(key);
  }
  await sees(page, "1 move,");
  for (const key of ["ArrowDown", "b", "ArrowDown", "s"]) await page.keyboard.press(key);
  await sees(page, "2 moves,");
  assert.match(page.url(), /rows=9&cols=8&piece=knight&start=4,3&target=2,3&blocked=3,3$/);
});

test("a tour is drawn to its end, or refused with its reason", async (context) => {
  const page = await open(context, "#rows=6&cols=6&piece=camel");
  await page.getByRole("button", { name: "Watch a tour" }).click();
  await page.getByRole("gridcell", { name: "step 18" }).waitFor();
  assert.equal((await page.locator("polyline").getAttribute("points")).split(" ").length, 18);
  await page.goto(`${server.url}/#rows=5&cols=5&start=1,2&tour`);
  await sees(page, "No tour: 5 x 5 has 13 squares of one colour");
});

test("text from the URL stays text, and nonsense falls back", async (context) => {
  const page = await open(context, `#rows=-3&cols=1e9&start=x&piece=${encodeURIComponent("<img src=x>")}`);
  await sees(page, '"<img src=x>" is no piece');
  assert.deepEqual([await page.locator("img").count(), await page.getByRole("gridcell").count()], [0, 40]);
});

test("a wide board fits a narrow screen", async (context) => {
  const page = await open(context, "#rows=20&cols=40", { viewport: { width: 320, height: 640 } });
  await sees(page, "shortest paths");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

test("a server with a token asks for it", async (context) => {
  const folder = mkdtempSync(`${tmpdir()}/knight-`);
  writeFileSync(`${folder}/token`, "open-sesame");
  const guarded = await serve(`--token-file=${folder}/token`);
  context.after(() => (guarded.stop(), rmSync(folder, { recursive: true })));
  const page = await open(context, "", { url: guarded.url });
  await sees(page, "this server wants a token");
  await page.getByLabel("Token").fill("open-sesame");
  await page.keyboard.press("Tab");
  await sees(page, "6 moves");
  assert.ok(!page.url().includes("sesame"));
});
