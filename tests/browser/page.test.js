// What the page can be asked, and how.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { cell, choose, drag, hasCell, inAddress, middle, open, press, sees, server } from "./browser.js";
import { KNIGHT } from "./server.js";

const written = async (page) => (await page.locator("#squares").innerText()).split(" ");

test("clicks set the target, obstacles and start, and the address keeps them", async (context) => {
  const page = await open(context);
  await sees(page, "6 moves, by 108 shortest paths.");
  await sees(page, "back at the start after 168 moves");
  await cell(page, "e3").click();
  await sees(page, "2 moves, by 1 shortest path.");
  assert.equal(await page.locator("polyline").getAttribute("points"), "1,8 3,7 5,6");

  await choose(page, "obstacle");
  await cell(page, "c2").click();
  await cell(page, "b3").click();
  await sees(page, "The target can't be reached.");
  await cell(page, "a1").click();
  await sees(page, "The start can't be blocked.");
  await page.reload();
  await sees(page, "The piece has no move from the start.");

  await choose(page, "start");
  await cell(page, "d1").click();
  await sees(page, "1 move, by 1 shortest path.");
});

test("a click right after typing a size chooses that square", async (context) => {
  const page = await open(context);
  await page.getByLabel("Rows").selectText();
  await page.keyboard.type("12");
  await page.mouse.click(...(await middle(page, "c11")), { delay: 50 });
  await hasCell(page, "c11, target, distance 6");
  await page.goBack();
  await page.goBack();
  await sees(page, "6 moves, by 108");
  assert.equal(await page.getByLabel("Rows").inputValue(), "8");
});

test("a drag acts on the squares that it passes, and Back undoes it whole", async (context) => {
  const page = await open(context);
  await drag(page, "d4", "e4");
  assert.equal(await inAddress(page, "target"), "e4");
  await choose(page, "obstacle");
  await drag(page, "b6", "g6");
  assert.equal(await inAddress(page, "blocked"), "b6;c6;d6;e6;f6;g6");
  await drag(page, "c6", "d6");
  assert.equal(await inAddress(page, "blocked"), "b6;e6;f6;g6");
  await page.goBack();
  await hasCell(page, "d6, blocked");
  await page.goForward();
  await hasCell(page, "b6, blocked");
  assert.equal(await inAddress(page, "blocked"), "b6;e6;f6;g6");

  await press(page, "Clear obstacles");
  await page.mouse.move(...(await middle(page, "b8")));
  await page.mouse.down();
  await page.mouse.move(1270, 5);
  await page.mouse.move(...(await middle(page, "h2")));
  await page.mouse.up();
  assert.equal(await inAddress(page, "blocked"), "b8;h2");
});

test("a board that shrinks and grows again has the same puzzle", async (context) => {
  const page = await open(context, "#target=c8&blocked=b8;b3");
  await sees(page, "shortest path");
  const before = await page.locator("#grid").ariaSnapshot();
  await page.getByLabel("Rows").press("ArrowDown");
  await sees(page, "c8 is off this board, so c7 stands in for it.");
  await page.reload();
  await page.getByLabel("Rows").press("ArrowUp");
  await page.getByRole("gridcell", { name: "c8, target, distance" }).waitFor();
  await sees(page, "shortest path");
  assert.equal(await page.locator("#grid").ariaSnapshot(), before);
});

test("a size past the limit is left as typed, with the limit stated", async (context) => {
  const page = await open(context);
  for (const [label, size] of [["Rows", "0"], ["Rows", "1000"], ["Columns", "2.5"]]) {
    await page.getByLabel(label).selectText();
    await page.keyboard.type(size);
    await page.keyboard.press("Tab");
    await sees(page, `${label} run from 1 to 40.`);
    assert.deepEqual([await page.getByLabel(label).inputValue(), await page.getByRole("gridcell").count()], [size, 64]);
    assert.equal((await inAddress(page, label === "Rows" ? "rows" : "cols")) ?? "8", "8");
    await page.getByLabel(label).fill("8");
  }
  assert.ok(await page.getByText("run from").isHidden());
});

test("the address takes chess names and numbers, and says what it ignored", async (context) => {
  for (const address of ["#start=e4&target=F6", "#start=4,5&target=6,6", "?start=e4&target=f6"]) {
    const page = await open(context, address);
    await hasCell(page, "e4, start, distance 0");
    await sees(page, "e4 f6");
    assert.equal(await page.locator("#col-labels").textContent(), "abcdefgh");
    assert.equal(await page.locator("#row-labels").textContent(), "87654321");
  }
  const markup = encodeURIComponent("<img src=x>");
  const page = await open(context, `#rows=1000&start=${markup}&piece=${markup}`);
  await sees(page, "The address has rows=1000, but that runs from 1 to 40. The address has start=<img src=x>, but");
  await sees(page, 'Can\'t read "<img src=x>" as a piece');
  assert.deepEqual([await page.locator("img").count(), await page.getByRole("gridcell").count()], [0, 64]);
  await page.goto(`${server.url}/#piece=knight+camel&target=b4`);
  await sees(page, "1 move,");
});

test("a closed tour has its closing move drawn, or the reason why there is none", async (context) => {
  const page = await open(context, "#rows=6&cols=6", { reducedMotion: "no-preference" });
  await choose(page, "a closed tour");
  await sees(page, "A closed tour of 36 squares.");
  const last = await page.getByRole("gridcell", { name: "step 36" }).getAttribute("data-square");
  assert.deepEqual((await written(page)).slice(35), [last, "a1"]);
  const ends = await page.locator("line").evaluate((line) => ["x1", "y1", "x2", "y2"].map((end) => line[end].baseVal.value));
  assert.deepEqual(ends, [...{ b3: [2, 4], c2: [3, 5] }[last], 1, 6]);
  await page.goto(`${server.url}/#rows=5&cols=5&tour&closed`);
  await sees(page, "No closed tour: 5 x 5 has 13 squares of one colour");
  await page.goto(`${server.url}/#rows=5&cols=5&start=b1&tour`);
  await sees(page, "which b1 is not");
  await page.goto(`${server.url}/#rows=6&cols=6&piece=camel&tour`);
  await sees(page, "A tour of 18 squares, which is all within reach.");
});

test("a click during a tour stays in the tour, and any square but the start can be blocked", async (context) => {
  const page = await open(context, "#rows=6&cols=6", { reducedMotion: "no-preference" });
  await choose(page, "a tour");
  await sees(page, "A tour of 36 squares.");
  assert.ok(await page.getByRole("radio", { name: "start" }).isChecked());
  await cell(page, "b1").click();
  await hasCell(page, "b1, start, step 1");
  await choose(page, "obstacle");
  await cell(page, "f6").click();
  await sees(page, "A tour of 35 squares.");
  await choose(page, "a path");
  await sees(page, "The target, f6, is blocked.");
});

test("a tour can be given its last square, and counted", async (context) => {
  const page = await open(context, "#rows=5&cols=5&tour");
  await press(page, "Count the tours");
  await sees(page, "Over every free square: 304 tours from a1.");
  await choose(page, "last square");
  await cell(page, "c3").click();
  await hasCell(page, "c3, last square, step 25");
  await sees(page, "16 tours from a1 to c3.");
  await page.goto(`${server.url}/#rows=6&cols=6&tour&last=f6&blocked=f6&start=b1`);
  await sees(page, "A tour of 35 squares.");
  await page.goto(`${server.url}/#rows=6&cols=6&closed&count`);
  await sees(page, "9,862 closed tours.");

  await page.goto(`${server.url}/#rows=7&cols=7&tour&count`);
  await page.waitForFunction(() => document.querySelector("progress").value > 0);
  await press(page, "Stop counting");
  await page.getByRole("progressbar").waitFor({ state: "hidden" });
  await page.getByLabel("Rows").fill("8");
  await sees(page, "Tours are counted on boards up to 5x40");
});

test("every shortest path can be stepped to, as the command line lists them", async (context) => {
  const listed = spawnSync(KNIGHT, ["path", "12", "a1", "l12", "--all", "--plain"]).stdout.toString().trim().split("\n");
  const total = (listed.length - 1).toLocaleString("en");
  const page = await open(context, "#rows=12&cols=12&path=199");
  await page.getByRole("button", { name: "Next path" }).focus();
  for (const number of [199, 200, 201]) {
    await sees(page, `Path ${number} of ${total}`);
    assert.equal((await written(page)).join(" "), listed[number]);
    await page.keyboard.press("Enter");
  }
  await sees(page, "Path 202 of");
  await cell(page, "d4").click();
  await sees(page, "Path 1 of 2");
});

test("painted costs turn the route aside", async (context) => {
  const page = await open(context, "#rows=4&cols=4");
  await choose(page, "cost");
  await page.getByLabel("Cost to paint").fill("9");
  await drag(page, "c2", "d2");
  await sees(page, "The cheapest route costs 2, in 2 moves.");
  assert.deepEqual([await written(page), await cell(page, "c2").innerText()], [["a1", "b3", "d4"], "9"]);
  await page.getByLabel("Cost to paint").fill("256");
  await cell(page, "b3").click();
  await sees(page, "A cost runs from 0 to 255.");
  await page.getByLabel("Cost to paint").fill("4");
  await cell(page, "b3").click();
  await page.reload();
  await hasCell(page, "d4, target, total cost 5");
  await press(page, "Clear obstacles and costs");
  await sees(page, "2 moves, by 2 shortest paths.");
});

test("the pieces are the server's, and each is answered", async (context) => {
  const refusal = spawnSync(KNIGHT, ["moves", "8", "a1", "a2", "--piece", "rook"]).stderr.toString();
  const names = refusal.trim().split("one of ")[1].split(", ");
  const page = await open(context);
  assert.deepEqual(await page.getByRole("option").allTextContents(), [...names, "another…"]);
  for (const name of names) {
    // So that the last piece's answer can't pass for this one's.
    await page.goto(`${server.url}/#target=b3&piece=none`);
    await sees(page, "as a piece");
    await page.getByLabel("Piece").selectOption(name);
    const moves = spawnSync(KNIGHT, ["moves", "8", "a1", "b3", "--piece", name]).stdout.toString().trim();
    await sees(page, moves === "-1" ? "can't be reached" : new RegExp(`^${moves} moves?,`));
  }
  await page.getByLabel("Piece").selectOption("another…");
  await page.getByLabel("Type one").fill("0,1 + 0,2");
  await page.keyboard.press("Enter");
  await sees(page, "2 moves, by 2");
});

test("the keyboard alone is enough", async (context) => {
  const page = await open(context);
  const keys = async (line) => {
    for (const key of line.split(" ")) await page.keyboard.press(key);
  };
  await sees(page, "6 moves");
  await keys("Tab ArrowUp Tab Tab Tab Tab Tab ArrowUp ArrowRight ArrowRight Enter");
  await sees(page, "1 move,");
  await keys("ArrowUp b ArrowUp s ArrowRight c");
  await sees(page, "d4 (row 4, column 4), costs 5");
  assert.match(page.url(), /rows=9&cols=8&piece=knight&start=c4&target=c2&blocked=c3&costs=d4:5$/);
  await keys("b Tab Enter");
  await sees(page, "2 moves, by 2");
  // The button has gone, and has left the focus on the board.
  await keys("Shift+Tab Shift+Tab ArrowRight Tab Tab t");
  await hasCell(page, "d4, last square, step 72");
  await keys("End PageUp");
  await sees(page, "h9 (row 9, column 8)");
});

test("an address with two lists of obstacles has them all", async (context) => {
  const page = await open(context, "#target=h8&blocked=b3&blocked=c2");
  await cell(page, "e4").click();
  assert.equal(await inAddress(page, "blocked"), "b3;c2");
});
