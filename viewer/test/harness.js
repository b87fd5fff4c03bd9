// Starts `skein view` and a headless Chromium that looks at it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SKEIN = join(process.env.SKEIN_BUILD ?? join(ROOT, "build/release"), "skein");

export function launchBrowser() {
  const found = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  const executablePath = process.env.CHROMIUM ?? found;
  if (!executablePath) throw new Error("Put chromium on the PATH, or name it in CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });
}

/** Resolves once it is serving. `stop` resolves to the lines that it printed. */
export async function startViewer(args, cwd, port = 0) {
  const child = spawn(SKEIN, ["view", "--no-open", "--port", String(port), ...args], { cwd });
  const closed = once(child, "close");
  const lines = [];
  let errors = "";
  child.stderr.on("data", (data) => (errors += data));
  const reader = createInterface(child.stdout).on("line", (line) => lines.push(line));
  await Promise.race([once(reader, "line"), closed]);
  const url = lines[0]?.match(/http:\S+/)?.[0];
  if (!url) throw new Error(`skein view did not start: ${errors}`);
  return {
    url,
    get: async (path) => (await fetch(new URL(`api/${path}${new URL(url).search}`, url))).json(),
    stop: async () => {
      child.kill("SIGINT");
      await closed;
      return lines;
    },
  };
}
