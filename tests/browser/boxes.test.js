// Boards of three dimensions, with their layers side by side.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { PHONE, cell, choose, drag, hasCell, inAddress, open, press, sees, server } from "./browser.js";
import { KNIGHT } from "./server.js";

const knight = (line) => spawnSync(KNIGHT, line.split(" ")).stdout.toString().trim();
const name = (row, col, layer) => `${"abcdefgh"[col - 1]}${row}${layer > 1 ? `/${layer}` : ""}`;

test("a box has the command line's distances, and its return time", async (context) => {
  const page = await open(context, "#rows=3&cols=4&layers=5&start=2,1,3&blocked=c3/3");
  await sees(page, "shortest path");
  const field = knight("field 3x4x5 2,1,3 --blocked 3,3,3 --plain").split("\n").map((line) => line.split(" "));
  assert.equal(field.flat().length, 60);
  for (const [line, distances] of field.entries()) {
    for (const [at, moves] of distances.entries()) {
      const square = name(Math.floor(line / 4) + 1, (line % 4) + 1, at + 1);
      assert.equal(await cell(page, square).textContent(), { 0: "♞\ufe0e", "-1": "" }[moves] ?? moves, square);
    }
  }
  await page.goto(`${server.url}/#rows=8`);
  await page.getByLabel("Layers").fill("8");
  await sees(page, "back at the start after 1,344 moves");
  await hasCell(page, `h8/8, target, distance ${knight("moves 8x8x8 1,1,1 8,8,8")}`);
});

test("costs and obstacles are painted on the layer under the pointer", async (context) => {
  const page = await open(context, "#rows=3&cols=3&layers=3&piece=wazir&target=a1/3");
  await choose(page, "cost");
  await drag(page, "a1/2", "b1/2");
  await sees(page, "The cheapest route costs 4, in 4 moves.");
  await sees(page, "a1 a2 a2/2");
  await choose(page, "obstacle");
  await drag(page, "c3", "c1/2");
  assert.deepEqual([await inAddress(page, "costs"), await inAddress(page, "blocked")], ["a1/2:5;b1/2:5", "c3;c1/2"]);
});

test("every move of a box's tour is drawn, and a small box's tours are counted", async (context) => {
  const page = await open(context, "#rows=4&cols=4&layers=4&closed");
  await sees(page, "A closed tour of 64 squares.");
  const drawn = await page.locator("#route path").evaluateAll((paths) => paths.map((path) => path.getAttribute("d").split("M").length - 1));
  assert.ok(drawn.every(Boolean) && drawn[0] + drawn[1] + drawn[2] === 64, `${drawn}`);
  await page.goto(`${server.url}/#rows=2&cols=3&layers=4&closed`);
  await press(page, "Count the tours");
  await sees(page, `: ${Number(knight("count 2x3x4 --closed")).toLocaleString("en")} closed tours.`);
});

test("the arrows cross from layer to layer", async (context) => {
  const page = await open(context, "#rows=4&cols=4&layers=4");
  await sees(page, "shortest paths");
  await cell(page, "a1").focus();
  for (const key of ["ArrowDown", "End", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await sees(page, "c4/4 (row 4, column 3, layer 4), target");
});

test("layers fit a phone's width, and too many are cut short with a word", async (context) => {
  const page = await open(context, "#layers=8", PHONE);
  await sees(page, "shortest paths");
  assert.ok(await page.locator("#window").evaluate((frame) => frame.scrollWidth <= frame.clientWidth));
  await page.goto(`${server.url}/#rows=20&cols=20&layers=9`);
  await sees(page, "The page shows up to 1,600 squares, so this board has 4 of its 9 layers.");
  assert.equal(await page.getByRole("gridcell").count(), 1600);
});
