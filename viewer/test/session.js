// What the tests of the page share: a model in a folder of its own, its server, and a page that shows it.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { launchBrowser, ROOT, startViewer } from "./harness.js";
import { freePort, startProxy } from "./proxy.js";

export const DRIFT = readFileSync(join(ROOT, "tests/serve/drift.lua"), "utf8");
export const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];

const PATIENCE_MS = 20_000;

let browser;

/** Call it inside `describe`. */
export function useBrowser() {
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());
}

export async function until(what, holds) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
    const value = await holds();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
  assert.fail(`waited in vain until ${what}`);
}

/** Opens a model in a page, which may not throw, log an error or ask anything of another server. */
export async function open(t, { model = DRIFT, files = {}, args = [], prepare, behind, size = [1000, 540] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "skein-page-"));
  const save = (text, name = "model.lua") => writeFileSync(join(folder, name), text);
  save(model);
  for (const [name, text] of Object.entries(files)) save(text, name);
  const proxy = behind && (await startProxy(behind));
  t.after(() => proxy?.stop());
  if (proxy) proxy.target = await freePort();
  const words = [prepare?.(folder) ?? "model.lua", ...args, ...(behind?.named ? ["--public-url", proxy.url] : [])];
  const session = { folder, save, viewer: await startViewer(words, folder, proxy?.target) };
  const page = await (await browser.newContext({ viewport: { width: size[0], height: size[1] } })).newPage();
  const complaints = [];
  // The driver adds a style of its own for each screenshot, and Firefox tells of that as an error.
  page.on("pageerror", ({ message }) => message.includes("blocked an inline style") || complaints.push(message));
  page.on("console", (line) => /THREE|Content.Security/.test(line.text()) && complaints.push(line.text()));
  page.on(
    "request",
    (request) => /^(blob|data):|^http:\/\/127\.0\.0\.1:/.test(request.url()) || complaints.push(request.url()),
  );
  t.after(async () => {
    await page.context().close();
    await session.viewer.stop();
    rmSync(folder, { recursive: true });
    assert.deepEqual([...complaints, ...(proxy?.strays ?? [])], []);
  });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.goto(proxy && !behind.named ? proxy.url : session.viewer.url);
  await page.waitForSelector("#legend .row");

  /** How many pixels of the picture have about this hue, and their middle. */
  const find = async (color, picture) => {
    const clip = await page.locator("#scene").boundingBox();
    const png = (picture ?? (await page.screenshot({ clip }))).toString("base64");
    return page.evaluate(
      async ([png, color, clip]) => {
        const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
        const brush = new OffscreenCanvas(image.width, image.height).getContext("2d");
        brush.drawImage(image, 0, 0);
        const { data } = brush.getImageData(0, 0, image.width, image.height);
        let [count, x, y] = [0, 0, 0];
        for (let at = 0; at < data.length / 4; at++) {
          if (!color.every((part, index) => (part ? data[at * 4 + index] > 90 : data[at * 4 + index] < 30))) continue;
          [count, x, y] = [count + 1, x + (at % image.width), y + Math.floor(at / image.width)];
        }
        return { count, x: clip.x + x / count, y: clip.y + y / count };
      },
      [png, color, clip],
    );
  };
  /** Where a point of a 20 by 20 space is on the page, and how many pixels a unit covers. */
  const scene = await page.locator("#scene").boundingBox();
  const unit = Math.min(scene.width, scene.height) / 20 / 1.04;
  const at = (x, y) => [scene.x + scene.width / 2 + (x - 10) * unit, scene.y + scene.height / 2 - (y - 10) * unit];
  const get = (path) => session.viewer.get(path);
  const shows = (selector, pattern) =>
    until(`${selector} shows ${pattern}`, async () => pattern.test(await page.innerText(selector)));
  const holds = (selector, value) =>
    until(`${selector} holds ${value}`, async () => (await page.inputValue(selector)) === value);
  const enter = async (selector, words) => {
    await page.fill(selector, words);
    await page.keyboard.press("Enter");
  };
  const isAt = (tick) => shows(".clock", new RegExp(`tick ${tick}\\s*paused`));
  /** Runs a paused model on, more quickly than by its button. */
  const stepTo = async (tick) => {
    for (let at = (await get("status")).tick; at < tick; at++) await session.viewer.control("step");
    await isAt(tick);
  };
  /** The name and the bytes of the file that a click saves. Not every browser tells its driver of a download. */
  const saved = async (selector) => {
    await page.evaluate(() => {
      window.saved = new Promise((resolve) => {
        HTMLAnchorElement.prototype.click = async function () {
          resolve([this.download, [...new Uint8Array(await (await fetch(this.href)).arrayBuffer())].join()]);
        };
      });
    });
    await page.click(selector);
    const [name, bytes] = await page.evaluate(() => window.saved);
    return { name, bytes: Buffer.from(bytes.split(",").map(Number)) };
  };
  return Object.assign(session, { page, find, at, unit, get, shows, holds, enter, isAt, stepTo, saved });
}

export const near = (actual, expected, slack) =>
  assert.ok(Math.abs(actual - expected) <= slack, `${actual} is not ${expected}`);
/** So slow that only the test makes its ticks. */
export const held = ["--rate", "0.0001"];
export const box = (name) => `input[type=text][aria-label="${name}"]`;
export const slider = (name) => `input[type=range][aria-label="${name}"]`;
export const still = ["--set", "speed=0"];
export const sheet = `local sk = require "skein"; local vec2, vec3 = sk.vec2, sk.vec3
  local sheet = sk.space { size = { 20, 20 }, edges = "clamp" }\n`;
