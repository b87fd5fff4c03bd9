// What a user sets out to do on the page, from start to finish.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ROOT, SKEIN } from "./harness.js";
import { BLUE, box, DRIFT, GREEN, held, near, open, RED, sheet, slider, until, useBrowser } from "./session.js";

const example = (name) => () => join(ROOT, "examples", name, `${name}.lua`);

const UNITS = `${sheet}
  local Ground = sk.cells("ground", sheet, { blocked = false })
  local Unit = sk.kind("unit", { pos = sheet, hp = 0 })
  Unit:mind { orders = { move = function(me, to)
    sk.wait(2)
    if Ground:at(to).blocked then return false end
    me.pos = to
  end } }
  sk.setup(function()
    for x = 1, 3 do Unit:spawn { pos = vec2(5 * x, 5), hp = 10 * x } end
    Ground:at(vec2(15.5, 15.5)).blocked = true
  end)
  sk.module "age" { each = Unit, run = function(me)
    me.hp = me.hp - 1
    if me.hp <= 0 then me:die() end
  end }
  sk.view({ ground = false, unit = { size = 1, color = "red", orders = { point = "move" } } }, { up = "y" })`;

/** How many pixels of a 2D canvas have their red, green, blue and alpha between two bounds. */
const pixelsOf = (page, selector, bounds) =>
  page.$eval(
    selector,
    (canvas, [least, most]) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4)
        count += least.every((low, part) => data[at + part] >= low && data[at + part] <= most[part]);
      return count;
    },
    bounds,
  );
// prettier-ignore
const [FAINT, AMBER, REDDISH] = [
  [[200, 200, 200, 30], [255, 255, 255, 100]],
  [[240, 180, 90, 200], [255, 210, 120, 255]],
  [[240, 90, 80, 200], [255, 120, 110, 255]],
];

describe("a user", () => {
  useBrowser();

  test("rewinds, changes the rule, and compares the futures", async (t) => {
    const { page, get, shows, enter, isAt, stepTo, save, find, holds } = await open(t, { args: held });
    await stepTo(40);
    const track = await page.locator("#time").boundingBox();
    await page.mouse.move(track.x + track.width - 6, track.y + 8);
    await page.mouse.down();
    await page.mouse.move(track.x + track.width / 2, track.y + 8, { steps: 3 });
    await page.mouse.up();
    await isAt(20);
    near((await get("keys/dot/1/pos"))[0], 11, 1e-9);
    const faint = await pixelsOf(page, "#plots canvas", FAINT);

    await enter(box("speed"), "0.2");
    await shows("#lanes", /1\s*the first run[^]*2\s*speed = 0\.2/);
    await stepTo(30);
    await shows("#plots", /13\s+1\s*11\.5/);
    assert.ok((await pixelsOf(page, "#plots canvas", FAINT)) > faint + 50);
    await page.click("#future-1");
    await shows("#plots", /11\.5\s+2\s*13/);
    await holds(box("speed"), "0.05");

    save(DRIFT.replace("vec2(p.speed, 0)", "vec2(-1, 0)").replace("#ff0000", "#00ff00"));
    await shows("#lanes", /3\s*an edit/);
    await stepTo(32);
    near((await get("keys/dot/1/pos"))[0], 9.5, 1e-9);
    await until("it is green", async () => (await find(GREEN)).count > 100);
    await page.click('[aria-label="Drop future 3"]');
    await until("it is gone", async () => (await page.locator("#lanes .lane").count()) === 2);
    await shows("#offer", /earlier form/);
  });

  test("edits the file, and keeps the world, the selection, the camera and the params", async (t) => {
    const { page, get, shows, enter, stepTo, save, find, at, holds, isAt } = await open(t, { args: held });
    await Promise.all([page.waitForResponse(/commands/), enter(box("speed"), "0")]);
    await stepTo(5);
    await page.mouse.click(...at(10, 12));
    await holds("#key", "dot/2");
    for (const key of ["+", "ArrowLeft"]) await page.keyboard.press(key);
    const before = await until("it has moved", async () => {
      const found = await find(RED);
      return found.x > at(10, 0)[0] + 35 && found;
    });
    save(DRIFT.replace("#ff0000", "#00ff00").replace("luck = 0,", "luck = 0, age = 7,"));
    await holds(box("dot/2/age"), "7");
    const after = await until("it is green", async () => {
      const found = await find(GREEN);
      return found.count > 100 && found;
    });
    near(Math.hypot(after.x - before.x, after.y - before.y), 0, 1);
    assert.deepEqual([(await get("status")).tick, await get("keys/params/speed")], [5, 0]);

    save(DRIFT.replace("{ 20, 20 }", "{ 30, 30 }"));
    await shows("#fault", /cannot be kept/);
    await page.click("#fault button:has-text('Restart')");
    await isAt(0);
    assert.ok(await page.isHidden("#fault"));
  });

  test("saves the run and its numbers, through a token", async (t) => {
    const model = `${DRIFT}
      local Note = sk.log("note", { words = "string" })
      sk.module "tell" { run = function() Note:add { words = "=1+1" } end }`;
    const args = [...held, "--listen", "0.0.0.0"];
    const { page, stepTo, saved, save, folder, viewer } = await open(t, { model, args });
    assert.match(viewer.url, /\?token=\w{32}$/);
    assert.equal((await fetch(new URL("page/save", viewer.url))).status, 401);
    await stepTo(3);
    const run = (...words) => String(execFileSync(SKEIN, ["run", ...words], { cwd: folder }));
    const entry = async (label) => {
      await page.click("#save summary");
      return saved(`#saves button:has-text("${label}")`);
    };
    run("model.lua", "--ticks", "3", "--metrics", "Metrics", "--dump", "dot=dot", "--log", "note=note");
    for (const label of ["Metrics", "dot", "note"])
      assert.equal(String((await entry(label)).bytes), readFileSync(join(folder, label), "utf8"));

    const { name, bytes } = await entry("The run");
    save(bytes, name);
    const hashOf = (...start) => JSON.parse(run(...start, "--ticks", "9", "--json")).hash;
    assert.equal(hashOf("--from", "model-3.sav"), hashOf("model.lua"));
  });

  test("colours and sizes by a field, and watches its histogram", async (t) => {
    const { page, find, stepTo, shows, unit } = await open(t, { model: UNITS, args: held });
    await page.selectOption("#size-by", "hp");
    const area = (Math.PI / 4) * (0.4 ** 2 + 1.2 ** 2 + 2 ** 2) * unit ** 2;
    await until("they have grown", async () => Math.abs((await find(RED)).count / area - 1) < 0.15);
    await page.selectOption("#color-by", "hp");
    await shows("#legend", /hp\s+10\s+30/);
    await until("they are no longer red", async () => (await find(RED)).count === 0);
    await page.selectOption("#histogram-of", "hp");
    await shows("#histogram", /mean 20 of 3/);
    await stepTo(12);
    await shows("#histogram", /mean 13 of 2/);
    assert.match(await page.getAttribute("#histogram canvas", "aria-label"), /^8: 1; 9: 0;.* 18: 1$/);
  });

  test("pans, zooms, selects and gives orders by the keyboard alone", async (t) => {
    const { page, get, find, at, unit, holds, shows, isAt } = await open(t, { model: UNITS, args: held });
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const { count } = await find(RED);
    await press("ArrowDown", "ArrowDown", "Enter");
    await holds("#key", "unit/2");
    await until("it has panned", async () => Math.abs((await find(RED)).y - at(10, 5)[1] + 80) < 2);
    await press("n");
    await holds("#key", "unit/3");
    await press("ArrowUp", "o", "ArrowLeft", "Shift+O");
    await shows("#notice", /Ordered unit\/3: move/);
    await press(".");
    await shows("#mind", /doing\s+move to 15, [^]*1\. move to/);
    await until("its goals are marked", async () => (await pixelsOf(page, "#marks", AMBER)) > 50);
    await press(".", ".", ".", ".", ".", ",");
    await isAt(5);
    const [x, y] = await get("keys/unit/3/pos");
    near(Math.hypot(x - 15 + 40 / unit, y - 5 - 40 / unit), 0, 0.01);
    await press("f", "a");
    await shows("#inspector", /3 selected/);
    await press("Escape", "-", "Home");
    await isAt(0);
    await until("it has zoomed", async () => Math.abs((await find(RED)).count / count - 0.64) < 0.1);
  });

  test("orbits a planet by key, and cannot zoom into it", async (t) => {
    const model = `local sk = require "skein"
      local Corner = sk.kind("corner", { pos = "vec3" })
      local Face = sk.kind("face", { corners = sk.array(sk.ref "corner", 3), east = false })
      local Core = sk.kind("core", { pos = "vec3" })
      sk.setup(function()
        local function at(x, y, z) return Corner:spawn { pos = sk.vec3(x, y, z) } end
        for x = -1, 1, 2 do for y = -1, 1, 2 do for z = -1, 1, 2 do
          Face:spawn { corners = { at(x, 0, 0), at(0, y, 0), at(0, 0, z) }, east = x > 0 }
        end end end
        Core:spawn { pos = sk.vec3(0, 0, 0) }
      end)
      sk.view { face = { color = { field = "east", palette = { "blue", "red" } } }, core = { color = "lime", size = 0.2 } }`;
    const { page, find, at } = await open(t, { model, args: held });
    const first = await until("it is drawn", async () => (await find(RED)).count);
    for (let turn = 0; turn < 10; turn++) await page.keyboard.press("ArrowLeft");
    await until("it has turned", async () => (await find(RED)).count < first / 3);
    const far = (await find(BLUE)).count;
    await page.mouse.move(...at(10, 10));
    for (let turn = 0; turn < 4; turn++) await page.mouse.wheel(0, -500);
    for (let turn = 0; turn < 10; turn++) await page.keyboard.press("+");
    await until("it is near", async () => (await find(BLUE)).count > 2 * far);
    assert.equal((await find(GREEN)).count, 0);
  });

  test("keeps the keys and the values that they meant, in two tabs", async (t) => {
    const { page, get, shows, enter, holds, stepTo, isAt, viewer } = await open(t, { args: held });
    await stepTo(2);
    await page.click("#restart");
    await isAt(0);
    await stepTo(1);
    await page.keyboard.press(" ");
    await until("it plays", async () => (await get("status")).state === "running");
    await enter(box("speed"), "0.2");
    await page.keyboard.press(" ");
    await isAt(1);

    const other = await page.context().newPage();
    await other.goto(viewer.url);
    await other.fill(box("speed"), "0.3");
    await other.keyboard.press("Enter");
    await until(
      "it is sent",
      async () => (await page.inputValue(box("speed"))) === "0.3" || (await page.bringToFront()),
    );
    await other.close();
    await page.click("#restart");
    await isAt(0);
    assert.equal(await get("keys/params/speed"), 0.3);
    await page.click('[aria-label="Reset speed to 0.05"]');

    await enter("#key", "dot/1");
    const luck = await get("keys/dot/1/luck");
    for (const name of ["dot/1/luck", "stop_at"]) {
      await page.fill(box(name), "9");
      await page.keyboard.press("Escape");
      await page.click("#title");
    }
    await enter(box("dot/1/pos"), "1, 2");
    await page.click(box("dot/1/pos"));
    await holds(box("dot/1/pos"), "1, 2");
    await stepTo(1);
    assert.deepEqual(await get("keys/params"), { dots: 5, speed: 0.05, stop_at: -1 });
    assert.equal(await get("keys/dot/1/luck"), luck);

    // The plots follow the panel's width while the run is paused.
    const plotWidth = async () => (await page.locator("#plots canvas").boundingBox()).width;
    const narrow = await plotWidth();
    await page.setViewportSize({ width: 900, height: 540 });
    await until("the plot is wider", async () => (await plotWidth()) > narrow + 100);
    await shows("#params", /dots\s*restarts/);
  });

  test("sees why an agent died, an order failed and a run stopped", async (t) => {
    const model = `${UNITS}
      sk.module "trip" { each = Unit, run = function(me) assert(me.id ~= 3 or sk.tick() < 15, "tripped") end }`;
    const { page, at, shows, holds, stepTo, isAt, viewer } = await open(t, { model, args: held });
    await page.mouse.click(...at(5, 5));
    await holds(box("unit/1/hp"), "10");
    await page.mouse.click(...at(15.5, 15.5), { button: "right" });
    await shows("#notice", /That square is blocked/);
    await stepTo(9);
    await shows("#notice", /'move' failed for unit\/1/);
    await page.click("#follow");
    await stepTo(10);
    await shows("#inspector", /unit\/1 died in tick 10/);
    await holds(box("unit/1/hp"), "1");
    assert.equal(await page.getAttribute("#follow", "aria-pressed"), "false");

    await stepTo(14);
    await viewer.control("step");
    await page.click("#fault button:has-text('unit/3')");
    await holds(box("unit/3/hp"), "15");
    await page.click("#fault button:has-text('Back one tick')");
    await isAt(14);
  });

  test("changes what only setup reads, in wolfsheep", async (t) => {
    const { page, get, shows } = await open(t, { prepare: example("wolfsheep"), args: held });
    const tagged = await page.locator("#params .name:has(.tag)").allInnerTexts();
    assert.deepEqual(
      tagged.map((words) => words.replace(/\s*restarts/, "")),
      ["sheep", "side", "wolves"],
    );
    const span = () => page.$eval(slider("wolves"), ({ min, max }) => [min, max]);
    const before = await span();
    await page.focus(slider("wolves"));
    await page.keyboard.press("End");
    await shows("#legend", /wolf\s+80/);
    await page.keyboard.press("Home");
    await shows("#legend", /wolf\s+4\b/);
    assert.deepEqual([await span(), (await get("status")).error], [before, null]);
  });

  test("clicks a person in schelling, and then the lot", async (t) => {
    const args = [...held, "--set", "side=20", "--set", "people=200"];
    const { page, get, at, holds } = await open(t, { prepare: example("schelling"), args });
    const lot = (await get("keys/person/7/home")).agent;
    for (const key of ["person/7", lot]) {
      await page.mouse.click(...at(...(await get(`keys/${lot}/pos`))));
      await holds("#key", key);
    }
  });

  test("has battle's queue in sight, and its red army plotted in red", async (t) => {
    const args = [...held, "--set", "units=40"];
    const { page, enter, shows, stepTo } = await open(t, { prepare: example("battle"), args, size: [1280, 800] });
    await enter("#key", "red/1");
    for (const key of ["o", "ArrowUp", "Shift+O", "ArrowUp", "Shift+O"]) await page.keyboard.press(key);
    await shows("#notice", /Ordered red\/1/);
    await stepTo(3);
    await shows("#mind", /2\. move to \d/);
    const { y, height } = await page.locator("#mind").boundingBox();
    assert.ok(y + height <= 800);
    assert.ok((await pixelsOf(page, "#plots .plot:has-text('red_left') canvas", REDDISH)) > 20);
  });
});
