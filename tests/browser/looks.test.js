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
  await sees(page, "78 moves");
  const { width } = await cell(page, "a1").boundingBox();
  const wall = "am1 an2 al1 am2 an3 ak1 al2 am3 an4 aj1 ak2 al3 am4 an5".split(" ").map((square) => `${square}:255`);
  await page.goto(`${server.url}/#rows=40&cols=40&piece=wazir&start=an1&costs=${wall.join(";")}`);
  await sees(page, "cheapest route costs 1055");
  assert.deepEqual([await isInSight("an1"), (await cell(page, "a1").boundingBox()).width, await cell(page, "a1").innerText()], [true, width, "1k"]);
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
  const session = await page.context().newCDPSession(page);
  for (const [type, square] of [["touchStart", "e6"], ["touchMove", "e5"], ["touchMove", "e3"], ["touchEnd"]]) {
    const [x, y] = square ? await middle(page, square) : [];
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: square ? [{ x, y }] : [] });
  }
  await hasCell(page, "e3, blocked");
  assert.deepEqual([await inAddress(page, "blocked"), await page.locator("#grid").boundingBox()], ["b3;e6;e5;e4;e3", before]);
});
