// Starts `skein view` and a browser that looks at it: Chromium, or Firefox if SKEIN_BROWSER says so.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import playwright from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SKEIN = join(process.env.SKEIN_BUILD ?? join(ROOT, "build/release"), "skein");

function programNamed(variable, ...names) {
  const places = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env[variable] ?? places.find(existsSync);
  if (!found) throw new Error(`Put ${names[0]} on the PATH, or name it in ${variable}.`);
  return found;
}

/** A stock Firefox is driven by WebDriver BiDi. It has WebGL only with a screen, such as that of xvfb-run. */
export function launchBrowser() {
  if (process.env.SKEIN_BROWSER === "firefox") {
    const executablePath = programNamed("FIREFOX", "firefox-esr", "firefox");
    const firefoxUserPrefs = { "webgl.force-enabled": true };
    return playwright._bidiFirefox.launch({ executablePath, headless: false, firefoxUserPrefs });
  }
  const executablePath = programNamed("CHROMIUM", "chromium");
  return playwright.chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });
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
  // One that listens on every address prints the machine's name, and is still reached by loopback.
  const url = lines[0]?.match(/http:\S+/)?.[0].replace(/\/\/[^:]+:/, "//127.0.0.1:");
  if (!url) throw new Error(`skein view did not start: ${errors}`);
  return {
    url,
    get: async (path) => (await fetch(new URL(`api/${path}${new URL(url).search}`, url))).json(),
    control: async (action, more) => {
      const body = JSON.stringify({ action, ...more });
      await (await fetch(new URL(`page/control${new URL(url).search}`, url), { method: "POST", body })).text();
    },
    stop: async () => {
      child.kill("SIGINT");
      await closed;
      return lines;
    },
  };
}
