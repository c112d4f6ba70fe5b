// What browsers do differently: the history, and the focus of buttons.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, test } from "node:test";

import puppeteer from "puppeteer-core";

import { serve } from "./server.js";

const server = await serve();
// Playwright drives only its own build of Firefox.
const browser = await puppeteer.launch({ browser: "firefox", executablePath: execSync("command -v firefox-esr").toString().trim() });
after(() => Promise.all([server.stop(), browser.close()]));

/** Asks afresh each time, since a page that comes back from the history has no event to wait for. */
async function sees(page, selector, text) {
  const shows = (selector, text) => document.querySelector(selector)?.outerHTML.includes(text);
  for (let tries = 0; tries < 300; tries++) {
    if (await page.evaluate(shows, selector, text).catch(() => false)) return;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  assert.fail(`${selector} never showed ${text}`);
}

test("the tool is still chosen after leaving the page and coming back", async () => {
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.click("[value=blocked]");
  await page.goto(`${server.url}/page.css`);
  await page.evaluate(() => history.back());
  await sees(page, "#answer", "6 moves");
  await page.click("[data-square=e4]");
  await sees(page, "[data-square=e4]", "e4, blocked");
  assert.equal(await page.$eval("#tools :checked", (radio) => radio.value), "blocked");
});

test("paths are stepped through by keyboard, past the end of a list", async () => {
  const page = await browser.newPage();
  await page.goto(`${server.url}/#rows=12&cols=12&path=199`);
  await sees(page, "#path-number", "Path 199 of");
  await page.focus("#next");
  for (const number of [200, 201, 202]) {
    await page.keyboard.press("Enter");
    await sees(page, "#path-number", `Path ${number} of`);
  }
});
