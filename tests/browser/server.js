import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const TARGET = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../target", import.meta.url));

export const KNIGHT = process.env.KNIGHT_BINARY ?? `${TARGET}/debug/knight`;

/** Starts the real server, on a free port unless the flags name one. */
export async function serve(...flags) {
  const listen = flags.some((flag) => flag.startsWith("--listen")) ? [] : ["--listen=127.0.0.1:0"];
  const child = spawn(KNIGHT, ["serve", ...listen, ...flags]);
  const exited = once(child, "exit");
  const [line] = await once(child.stderr, "data");
  const [address] = /127\.0\.0\.1:\d+/.exec(line);
  return {
    address,
    url: `http://${address}`,
    pause: () => child.kill("SIGSTOP"),
    resume: () => child.kill("SIGCONT"),
    stop: () => (child.kill("SIGKILL"), exited),
  };
}
