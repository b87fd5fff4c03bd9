// Prints the processor time that the page's script takes for each frame of `skein view ARGUMENTS`. Used by `make bench`.
import { launchBrowser, startViewer } from "./harness.js";

const viewer = await startViewer(process.argv.slice(2));
const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
  await page.addInitScript(() => {
    window.pictures = 0;
    const request = window.requestAnimationFrame;
    window.requestAnimationFrame = (draw) => request((time) => (window.pictures++, draw(time)));
  });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.goto(viewer.url);
  const after = async (pictures) => {
    while ((await page.evaluate(() => window.pictures)) < pictures) await page.waitForTimeout(100);
    const { metrics } = await session.send("Performance.getMetrics");
    return [metrics.find(({ name }) => name === "ScriptDuration").value, await page.evaluate(() => window.pictures)];
  };
  const [[begun, first], [ended, last]] = [await after(10), await after(50)];
  console.log(`script_ms=${(1000 * (ended - begun)) / (last - first)}`);
} finally {
  await browser.close();
  await viewer.stop();
}
