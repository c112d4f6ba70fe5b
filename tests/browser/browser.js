// A browser and a server for the tests of one file.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after } from "node:test";

import { chromium } from "playwright-core";

import { serve } from "./server.js";

export const server = await serve();
const browser = await chromium.launch({
  executablePath: execSync("command -v chromium").toString().trim(),
  args: ["--host-resolver-rules=MAP rebound.test 127.0.0.1"],
});
after(() => Promise.all([server.stop(), browser.close()]));

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

/** A page whose test fails if it throws, or asks anything of an origin but its own and `calls`. Tours are drawn at once. */
export async function open(context, hash = "", { url = server.url, calls = url, ...options } = {}) {
  const page = await browser.newPage({ reducedMotion: "reduce", ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (request) => [url, calls].some((origin) => request.url().startsWith(origin)) || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${url}/${hash}`);
  return page;
}

export const sees = (page, text) => page.getByText(text).first().waitFor();
export const cell = (page, square) => page.locator(`[data-square="${square}"]`);
/** Waits for a square to be described so. */
export const hasCell = (page, name) => page.getByRole("gridcell", { name, exact: true }).waitFor();
export const choose = (page, name) => page.getByRole("radio", { name, exact: true }).check();
export const press = (page, name) => page.getByRole("button", { name }).click();
export const inAddress = (page, key) => page.evaluate((key) => new URLSearchParams(location.hash.slice(1)).get(key), key);

export async function middle(page, square) {
  const { x, y, width, height } = await cell(page, square).boundingBox();
  return [x + width / 2, y + height / 2];
}

export async function drag(page, from, to) {
  await page.mouse.move(...(await middle(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await middle(page, to)));
  await page.mouse.up();
}
