// The TypeScript package, as a page of another origin uses it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { build } from "esbuild";

import { open } from "./browser.js";
import { serve } from "./server.js";

test("a bundle sends a map by hash, and gets a batch, a field and an error", async (context) => {
  const stdin = { contents: 'export * from "knight-solver"', resolveDir: `${import.meta.dirname}/../../clients/typescript` };
  const { outputFiles } = await build({ stdin, bundle: true, write: false, minify: true, globalName: "knight" });
  const site = createServer((_, response) => response.end("<!doctype html>")).listen(0, "127.0.0.1");
  await once(site, "listening");
  const url = `http://127.0.0.1:${site.address().port}`;
  const server = await serve(`--allow-origin=${url}`);
  context.after(() => Promise.all([server.stop(), site.close()]));

  const page = await open(context, "", { url, calls: server.url });
  await page.addScriptTag({ content: outputFiles[0].text });
  const answers = await page.evaluate(async (address) => {
    const { at, boardFromGrid, connect } = globalThis.knight;
    const solver = connect(address);
    // The knight's two ways out of the corner are blocked.
    const blocked = Array.from({ length: 100 }, () => Array(100).fill(false));
    blocked[1][2] = blocked[2][1] = true;
    const board = await boardFromGrid({ blocked });
    const bad = [];
    const batch = await solver.batch({ board, starts: [5, 5], targets: [6, 7, 1, 1, 101, 1] }, { onBadPair: ({ index }) => bad.push(index) });
    const field = await solver.distances({ board, start: at(1, 1) });
    const error = await solver.minMoves({ board, start: at(0, 1), target: at(1, 1) }).catch(({ field }) => field);
    return [board.blockedMaskSha256.length, [...batch], bad, field.length, Math.max(...field), error];
  }, server.address);
  assert.deepEqual(answers, [32, [1, -1, -2], [2], 10_000, 0, "start.row"]);
});
