// The TypeScript package, in a page of another origin and in a script.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { promisify } from "node:util";

import { build } from "esbuild";

import { open } from "./browser.js";
import { serve } from "./server.js";

const PACKAGE = `${import.meta.dirname}/../../clients/typescript`;

test("a bundle sends a map by hash, and gets a batch, a field and an error", async (context) => {
  const stdin = { contents: 'export * from "knight-solver"', resolveDir: PACKAGE };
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

test("in Node.js, a call that is left or can't be sent frees its stream and lets the process end", async (context) => {
  const server = await serve("--max-streams=2");
  context.after(server.stop);
  const program = `
    import { at, connect, emptyBoard } from "knight-solver";
    const [solver, options] = [connect("${server.address}"), { timeoutMs: 3_600_000 }];
    const query = { board: emptyBoard(300, 300), start: at(1, 1), target: at(300, 300) };
    for (let round = 0; round < 4; round++) {
      for await (const _ of solver.listPaths(query, options)) break;
      await solver.batch({ ...query, starts: [0, 0], targets: [1, 1] }, options).catch(({ index }) => console.log(index));
    }
    for await (const reply of solver.streamMinMoves((async function* () { yield { query }; })(), options)) console.log(reply.result.case);
    await solver.minMoves({ ...query, start: { row: 1.5 } }, options).catch(({ code }) => console.log(code));`;
  const { stdout } = await promisify(execFile)("node", ["--input-type=module", "--eval", program], { cwd: PACKAGE, timeout: 50_000 });
  assert.equal(stdout, "0\n0\n0\n0\nanswer\n3\n");
});
