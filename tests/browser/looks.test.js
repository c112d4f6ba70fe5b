// The page can be read, on a desk and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, cell, choose, hasCell, inAddress, middle, open, sees, server } from "./browser.js";

function contrast(...colours) {
  const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const lights = colours.map((colour) => {
    const [red, green, blue] = colour.match(/\d+/g).map((part) => linear(part / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(...lights) / Math.min(...lights);
}

const numbers = (page) =>
  page.locator("[role=gridcell] > span:not(:empty)").evaluateAll((spans) =>
    spans.map((span) => {
      const { color, backgroundColor, fontSize } = getComputedStyle(span);
      return { color, backgroundColor, size: parseFloat(fontSize), fits: span.offsetWidth <= span.parentNode.offsetWidth };
    }),
  );

/** Moves a finger over the squares, after resting it on the first for so many milliseconds. */
async function swipe(page, squares, rest = 0) {
  const session = await page.context().newCDPSession(page);
  const points = await Promise.all(squares.map((square) => middle(page, square)));
  const touch = (type, touchPoints, after) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: began + after / 1000 });
  const began = Date.now() / 1000;
  for (const [at, [x, y]] of points.entries()) await touch(at === 0 ? "touchStart" : "touchMove", [{ x, y }], at && rest + 20 * at);
  await touch("touchEnd", [], rest + 500);
}

for (const [screen, options] of Object.entries({ desk: { viewport: { width: 1280, height: 800 } }, phone: PHONE })) {
  test(`the largest board has readable digits on a ${screen}, which zoom enlarges`, async (context) => {
    for (const [hash, answer] of [["", "shortest paths"], ["&tour", "A tour of"], ["&piece=wazir&costs=a2:255;b1:255", "cheapest"]]) {
      const page = await open(context, `#rows=40&cols=40${hash}`, options);
      await sees(page, answer);
      const all = await numbers(page);
      const isReadable = ({ color, backgroundColor, size, fits }) =>
        size >= 12 && fits && backgroundColor.startsWith("rgb(") && contrast(color, backgroundColor) >= 4.5;
      assert.deepEqual([all.length, all.filter((number) => !isReadable(number))], [1600, []]);
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= options.viewport.width);
      // Zoom to 200% halves the window, as the page measures it, and doubles each pixel.
      await page.setViewportSize({ width: options.viewport.width / 2, height: options.viewport.height / 2 });
      assert.equal((await numbers(page))[0].size, all[0].size);
    }
  });
}

test("it has a key, a readout, and the path in words", async (context) => {
  const page = await open(context, "#rows=40&cols=40&target=ab2&piece=wazir");
  await sees(page, "a1 b1 c1");
  await sees(page, "Numbers are the fewest moves from the start.");
  assert.equal(await page.locator("#most").innerText(), "78");
  await cell(page, "an40").hover();
  await sees(page, "an40 (row 40, column 40), distance 78");
});

test("a large board keeps its start in sight, and its size whatever the answer", async (context) => {
  const page = await open(context, "#rows=40&cols=40&piece=wazir", PHONE);
  const isInSight = async (square) => {
    const [[x, y], frame] = [await middle(page, square), await page.locator("#window").boundingBox()];
    return x > frame.x && x < frame.x + frame.width && y > frame.y && y < frame.y + frame.height;
  };
  const wall = "am1 an2 al1 am2 an3 ak1 al2 am3 an4 aj1 ak2 al3 am4 an5".split(" ").map((square) => `${square}:255`);
  const address = `${server.url}/#rows=40&cols=40&piece=wazir&costs=${wall.join(";")}`;
  await page.goto(address);
  await sees(page, "cheapest route costs 78,");
  const { width } = await cell(page, "a1").boundingBox();
  await page.goto(`${address}&start=an1`);
  await sees(page, "cheapest route costs 1,055");
  assert.deepEqual([await isInSight("an1"), (await cell(page, "a1").boundingBox()).width, await cell(page, "a1").innerText()], [true, width, "1055"]);
  assert.ok((await numbers(page)).every(({ fits }) => fits));
  await page.getByLabel("Piece").selectOption("knight");
  await choose(page, "a tour");
  await sees(page, "A tour of 1,600");
  assert.ok(await isInSight("an1"));
});

test("the board is chequered, with a dark a1", async (context) => {
  const page = await open(context);
  await sees(page, "6 moves");
  const ground = (square) => cell(page, square).evaluate((cell) => getComputedStyle(cell).backgroundColor);
  const [a1, b1, b2, a2] = await Promise.all(["a1", "b1", "b2", "a2"].map(ground));
  assert.deepEqual([b2, a2], [a1, b1]);
  assert.ok(contrast(a1, "0 0 0") * 2 < contrast(b1, "0 0 0"));
});

test("on a phone the board stays put, and a finger draws a wall", async (context) => {
  const page = await open(context, "#blocked=c2", PHONE);
  await sees(page, "6 moves");
  await choose(page, "obstacle");
  await page.evaluate(() => scrollTo(0, 150));
  const before = await page.locator("#grid").boundingBox();
  for (const [square, answer] of [["b3", "can't be reached"], ["a1", "can't be blocked"], ["c2", "6 moves"]]) {
    await page.touchscreen.tap(...(await middle(page, square)));
    await sees(page, answer);
    assert.deepEqual(await page.locator("#grid").boundingBox(), before);
  }
  await swipe(page, ["e6", "e5", "e3"]);
  await hasCell(page, "e3, blocked");
  assert.deepEqual([await inAddress(page, "blocked"), await page.locator("#grid").boundingBox()], ["b3;e6;e5;e4;e3", before]);
});

test("on a board that scrolls, a finger moves it, and paints only after a rest", async (context) => {
  const page = await open(context, "#rows=40&cols=40", PHONE);
  await sees(page, "shortest paths");
  await choose(page, "obstacle");
  await swipe(page, ["f5", "e5", "c5"], 400);
  await hasCell(page, "c5, blocked");
  await swipe(page, ["k8", "h8", "c8"]);
  await page.waitForFunction(() => document.getElementById("window").scrollLeft > 0);
  assert.equal(await inAddress(page, "blocked"), "f5;e5;d5;c5");
});

test("a phone that is held sideways shows the whole chessboard", async (context) => {
  for (const viewport of [{ width: 640, height: 360 }, { width: 844, height: 340 }]) {
    const page = await open(context, "", { ...PHONE, viewport });
    await sees(page, "6 moves");
    const { x, y, width, height } = await page.locator("#board").boundingBox();
    assert.ok(x + width <= viewport.width && y + height <= viewport.height, `${[x, y, width, height]}`);
  }
});

test("with forced colours, obstacles, the target and the chosen tool still stand out", async (context) => {
  const page = await open(context, "#blocked=e4", { forcedColors: "active" });
  await sees(page, "6 moves");
  const style = (locator, name) => locator.evaluate((own, name) => getComputedStyle(own)[name], name);
  assert.match(await style(cell(page, "e4"), "backgroundImage"), /gradient/);
  assert.notEqual(await style(cell(page, "h8").locator("span"), "boxShadow"), "none");
  const [chosen, other] = ["target", "obstacle"].map((name) => page.locator("#tools label", { hasText: name }));
  assert.notEqual(await style(chosen, "backgroundColor"), await style(other, "backgroundColor"));
  assert.notEqual(await style(chosen, "color"), await style(other, "color"));
});

test("a tour's list is whole on the chessboard, and a longer one ends in mid-line", async (context) => {
  const lines = async (hash) => {
    const page = await open(context, hash, { viewport: { width: 1280, height: 800 } });
    await sees(page, "tour of");
    const measure = (list) => [list.clientHeight, list.scrollHeight].map((height) => height / parseFloat(getComputedStyle(list).lineHeight));
    return page.locator("#squares").evaluate(measure);
  };
  const [[shown, all], [some, more]] = [await lines("#closed"), await lines("#rows=20&cols=20&closed")];
  assert.ok(shown === all && some < more && Math.abs((some % 1) - 0.5) < 0.1, `${[shown, all, some, more]}`);
});
