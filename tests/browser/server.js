import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const TARGET = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../target", import.meta.url));

/** Starts the real server on a free port. */
export async function serve(...flags) {
  const child = spawn(`${TARGET}/debug/knight`, ["serve", "--listen=127.0.0.1:0", ...flags]);
  const [line] = await once(child.stderr, "data");
  return { url: `http://${/127\.0\.0\.1:\d+/.exec(line)[0]}`, stop: () => child.kill("SIGKILL") };
}
