// The page with a server that is paused, stopped, hidden or guarded.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { test } from "node:test";

import { cell, choose, open, press, sees } from "./browser.js";
import { serve } from "./server.js";

async function ownServer(context, ...flags) {
  const server = await serve(...flags);
  context.after(server.stop);
  return server;
}

async function assertShowsNoAnswer(page) {
  assert.doesNotMatch(await page.locator("#grid").innerText(), /\d/);
  assert.doesNotMatch(await page.locator("#answers").innerText(), /moves|a1/);
  assert.equal(await page.locator("#flat-moves").getAttribute("d"), "");
}

test("a paused server gives a sign of waiting and then a timeout, with no old answer", async (context) => {
  const server = await ownServer(context);
  const page = await open(context, "", { url: server.url });
  await sees(page, "6 moves");
  server.pause();
  await page.getByLabel("Piece").selectOption("king");
  await cell(page, "e4").click();
  await sees(page, "Waiting for the server…");
  await assertShowsNoAnswer(page);
  await sees(page, "The server did not answer in 10 seconds.");
  await assertShowsNoAnswer(page);
  server.resume();
  await press(page, "Try again");
  await sees(page, "4 moves");
});

test("a stopped server is named in plain words, and can be tried again", async (context) => {
  const server = await ownServer(context);
  const page = await open(context, "", { url: server.url });
  await sees(page, "6 moves");
  await server.stop();
  await choose(page, "start");
  await cell(page, "g6").click();
  await sees(page, "The server can't be reached.");
  await assertShowsNoAnswer(page);
  await ownServer(context, `--listen=${server.address}`);
  await press(page, "Try again");
  await sees(page, "1 move,");
  assert.ok(await page.getByRole("button", { name: "Try again" }).isHidden());
});

test("so is a proxy that answers for the server, or cuts its answer off", async (context) => {
  const server = await ownServer(context);
  const page = await open(context, "", { url: server.url });
  await sees(page, "6 moves");
  await server.stop();
  let reply;
  const proxy = createServer((_, response) => response.writeHead(reply[0], { "content-type": reply[1] }).end(reply[2]));
  await once(proxy.listen(new URL(server.url).port, "127.0.0.1"), "listening");
  context.after(() => proxy.close().closeAllConnections());

  reply = [502, "text/html", "<h1>Bad Gateway</h1>"];
  await cell(page, "e4").click();
  await sees(page, "Something in front of the server answered in its place, with HTTP 502.");
  reply = [504, "application/json", '{"message": "timed out"}'];
  await choose(page, "a tour");
  await sees(page, "with HTTP 504.");
  reply = [200, "text/html", "<h1>Sign in</h1>"];
  await press(page, "Try again");
  await sees(page, "with HTTP 200.");
  reply = [200, "application/connect+json", "\0\0\0"];
  await press(page, "Try again");
  await sees(page, "The server's answer was cut off.");
});

test("a server with a token asks a person for it, however it is pasted", async (context) => {
  const folder = mkdtempSync(`${tmpdir()}/knight-`);
  context.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(`${folder}/token`, "open-sesame");
  const { url } = await ownServer(context, `--token-file=${folder}/token`);
  const page = await open(context, "", { url });
  const enter = async (text) => {
    await page.locator("#token:focus").waitFor();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
    await page.keyboard.press("Enter");
  };
  await enter("open–sesame");
  await sees(page, "A token can't have “–” in it.");
  await enter("open-barley");
  await sees(page, "The server did not accept that token.");
  assert.doesNotMatch(await page.locator("body").innerText(), /header|authorization/);
  await page.keyboard.press("Escape");
  await Promise.all([page.waitForResponse(/ReturnTime/), page.getByLabel("Piece").selectOption("gnu")]);
  await page.getByLabel("Piece").selectOption("knight");
  await press(page, "Enter a token");
  await page.locator("#token").fill("open-sesame");
  await press(page, "Use this token");
  await sees(page, "6 moves");
  for (const pasted of ["Bearer open-sesame ", "“open-sesame”", "'Authorization: Bearer open-sesame'"]) {
    await page.reload();
    await enter(pasted);
    await sees(page, "6 moves");
  }
  assert.ok(!page.url().includes("sesame"));
});

test("a token that is changed while a tour is shown is asked for by the count", async (context) => {
  const folder = mkdtempSync(`${tmpdir()}/knight-`);
  context.after(() => rmSync(folder, { recursive: true }));
  const start = (token, ...flags) => {
    writeFileSync(`${folder}/token`, token);
    return ownServer(context, `--token-file=${folder}/token`, ...flags);
  };
  const server = await start("open-sesame");
  const page = await open(context, "#rows=5&cols=5&tour", { url: server.url });
  const enter = async (token) => {
    await page.locator("#token:focus").fill(token);
    await press(page, "Use this token");
  };
  await enter("open-sesame");
  await sees(page, "A tour of 25");
  await server.stop();
  await start("open-barley", `--listen=${server.address}`);
  await press(page, "Count the tours");
  await sees(page, "No count: there is no answer without a token.");
  await enter("open-barley");
  await sees(page, "304 tours");
});

test("a limit is stated without the flag that sets it", async (context) => {
  const { url } = await ownServer(context, "--max-query-time=50ms");
  const page = await open(context, "#rows=7&cols=7&tour&count", { url });
  await sees(page, /No count: .*50 ?ms/);
  assert.doesNotMatch(await page.locator("#tours").innerText(), /--/);
});

test("a page whose name resolves to loopback gets nothing, however it asks", async (context) => {
  const server = await ownServer(context);
  const page = await open(context, "", { url: server.url.replace("127.0.0.1", "rebound.test") });
  const statuses = await page.evaluate(() => {
    const headers = { "content-type": "application/json", "accept-language": "*", "user-agent": "curl" };
    const asked = [
      fetch("/metrics", { headers, referrerPolicy: "no-referrer" }),
      fetch("/knight.v1.KnightSolver/GetCacheStats", { method: "POST", headers, body: "{}" }),
    ];
    return Promise.all(asked.map(async (reply) => (await reply).status));
  });
  assert.deepEqual(statuses, [403, 403]);
});
