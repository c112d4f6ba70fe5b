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
  assert.equal(await page.locator("#flat-moves").getAttribute("d"), "M0,7 L2,6 M2,6 L4,5");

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
  assert.equal(await page.locator("#closing-move").getAttribute("d"), `M${{ b3: "1,3", c2: "2,4" }[last]} L0,5`);
  await page.goto(`${server.url}/#rows=5&cols=5&tour&closed`);
  await sees(page, "No closed tour through a1: 5 x 5 has 13 squares of one colour");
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
  await sees(page, "The last square, f6, is blocked, so the tour may end anywhere.");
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
  assert.deepEqual(await page.locator(".on-route").evaluateAll((cells) => cells.map((cell) => cell.dataset.square)), ["d4", "b3", "a1"]);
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
  await keys("Tab ArrowUp Tab Tab Tab Tab Tab Tab ArrowUp ArrowRight ArrowRight Enter");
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

test("a list of squares is read however it is spaced", async (context) => {
  for (const list of ["(2, 3);(3, 2)", "(2, 3), (3, 2)", "2,3 3,2", "c2, b3", "c2,b3", "2, 3; b3"]) {
    const page = await open(context, `#blocked=${list}`);
    await sees(page, "The piece has no move from the start.");
    assert.deepEqual([await page.locator("#grid .blocked").count(), await page.locator("#notice").textContent()], [2, ""]);
  }
});

test("addresses that the first release with the page wrote show the same puzzles, and stay as they are", async (context) => {
  for (const [address, answer, square] of [
    ["rows=8&cols=8&piece=zebra&start=e4&target=a1&blocked=b2;c7", "3 moves", "c7, blocked"],
    ["rows=12&cols=30&piece=knight%2Bcamel&start=ad12&target=a1&path=3", "Path 3 of", "ad12, start, distance 0"],
    ["rows=4&cols=4&piece=knight&start=a1&costs=c2:9;b3:0", "costs 1, in 2 moves", "c2, costs 9, total cost 9"],
    ["rows=5&cols=5&piece=knight&start=a1&last=c3&tour&count", "16 tours from a1 to c3", "c3, last square, step 25"],
    ["rows=6&cols=6&piece=knight&start=b2&tour&closed", "A closed tour of 36", "b2, start, step 1"],
  ]) {
    const page = await open(context, `#${address}`);
    await sees(page, answer);
    await hasCell(page, square);
    for (const key of ["ArrowUp", "ArrowDown"]) await page.getByLabel("Rows").press(key);
    assert.equal(new URL(page.url()).hash, `#${address.replace("&path=3", "")}`);
  }
});

test("the tool is still chosen after leaving the page and coming back", async (context) => {
  const page = await open(context);
  await choose(page, "obstacle");
  await page.goto(`${server.url}/page.css`);
  await page.goBack();
  await cell(page, "e4").click();
  await hasCell(page, "e4, blocked");
  assert.ok(await page.getByRole("radio", { name: "obstacle" }).isChecked());
});

test("a reason says which tours it rules out, and names squares as the page does", async (context) => {
  const page = await open(context, "#blocked=c2;b1;d4;e5&tour&start=h8");
  await sees(page, "No tour from h8: ");
  await page.goto(`${server.url}/#blocked=c2;c7&closed`);
  await sees(page, "No closed tour through a1: the piece would meet 2 dead ends with only one move, a1 and a8,");
  const cause = "needs a piece that can undo its moves, and the xiangqi-horse can go from d5 to c3 but not back.";
  await page.goto(`${server.url}/#piece=xiangqi-horse&blocked=c4`);
  await sees(page, `No return time: a random walk ${cause}`);
  await choose(page, "a tour");
  await sees(page, `A tour ${cause}`);
});

test("a count is of the squares that the tour covers", async (context) => {
  // The dabbaba has nine squares of 5 x 5 within reach, on which it moves as a wazir does on 3 x 3.
  const page = await open(context, "#rows=5&cols=5&piece=dabbaba&tour&count");
  await sees(page, "Over every square within reach: 8 tours from a1.");
  await page.goto(`${server.url}/#rows=6&cols=6&piece=camel&closed&count`);
  await sees(page, "A closed tour of 18 squares");
  await sees(page, /Over every square within reach: [1-9]\d* closed tours?\./);
  await page.goto(`${server.url}/#rows=3&cols=3&piece=xiangqi-horse&closed&count`);
  await sees(page, "A closed tour of 8 squares");
  await sees(page, "No count: this piece needs the squares that are out of reach");
});

test("another tour is another, and the address keeps it", async (context) => {
  const page = await open(context, "#closed");
  await sees(page, "A closed tour of 64");
  const first = await written(page);
  await press(page, "Another tour");
  await page.waitForFunction((old) => ![old, ""].includes(document.getElementById("squares").textContent), first.join(" "));
  const second = await written(page);
  assert.deepEqual([new Set(second).size, await inAddress(page, "seed")], [64, "1"]);
  await page.reload();
  await sees(page, second.join(" "));
});

test("another tour does not begin the count again", async (context) => {
  const page = await open(context, "#rows=6&cols=6&closed&count");
  await sees(page, "9,862 closed tours.");
  const asked = [];
  page.on("request", (request) => asked.push(request.url().split("/").at(-1)));
  const first = await written(page);
  await press(page, "Another tour");
  await page.waitForFunction((old) => ![old, ""].includes(document.getElementById("squares").textContent), first.join(" "));
  await sees(page, "9,862 closed tours.");
  assert.deepEqual(asked, ["FindTour"]);
});

test("the farthest pair becomes the start and the target", async (context) => {
  const page = await open(context, "#rows=4&cols=4&start=b2&target=c3");
  await press(page, /^Farthest pair: .*, 5 moves$/);
  await sees(page, "5 moves, by");
  await page.goto(`${server.url}/#rows=3&cols=4&blocked=b1&start=b1`);
  await sees(page, "b1 ");
  await press(page, /^Farthest pair: .*, 5 moves$/);
  await sees(page, "5 moves, by");
});
