import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, test } from "node:test";
import { SKEIN, startViewer } from "./harness.js";
import { BLUE, DRIFT, GREEN, near, open, RED, sheet, still, until, useBrowser } from "./session.js";

const PROXIES = [
  { prefix: "/user/ann/proxy/7533", strips: true, keepsHost: true, named: false },
  { prefix: "/rnode/n12/7533", strips: true, keepsHost: false, named: true },
  { prefix: "/node/n12/7533", strips: false, keepsHost: false, named: true },
];

function glbOf(gltf, bytes) {
  const words = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
  const text = JSON.stringify(gltf);
  const json = Buffer.from(text.padEnd(Math.ceil(text.length / 4) * 4));
  const chunks = [words(json.length), Buffer.from("JSON"), json, words(bytes.length), Buffer.from("BIN\0"), bytes];
  return Buffer.concat([Buffer.from("glTF"), words(2, 12 + Buffer.concat(chunks).length), ...chunks]);
}

describe("the page", () => {
  useBrowser();

  test("draws agents where they are, and a slider sets them moving", async (t) => {
    const { page, find, at, unit, get } = await open(t, { args: still });
    const first = await find(RED);
    near(first.count, (5 * Math.PI * unit ** 2) / 4, 200);
    near(first.x, at(10, 14)[0], 2);
    near(first.y, at(10, 14)[1], 2);
    await page.locator("input[type=range][aria-label=speed]").fill("0.03");
    await until("the run has it", async () => (await get("keys/params/speed")) === 0.03);
    await until("they move", async () => Math.abs((await find(RED)).x - first.x) > 10);

    await page.click("#play");
    await until("it pauses", async () => (await get("status")).state === "paused");
    const [x] = await get("keys/dot/1/pos");
    const { tick } = await get("status");
    await page.click("#step");
    await until("it steps", async () => (await page.innerText("#tick")) === (tick + 1).toLocaleString("en"));
    near((await get("keys/dot/1/pos"))[0], (x + 0.03) % 20, 1e-9);
    assert.match(await page.innerText("#timing"), /p99[^]*drift/);
    assert.equal(await page.locator("#plots canvas").count(), 1);
  });

  test("a metric that is taken now and then shows its last value", async (t) => {
    const model = `${DRIFT}\nsk.metric("rare", function() return 7 end, { every = 1000000 })`;
    const { shows } = await open(t, { model, args: still });
    await shows("#plots", /rare\s+7 at 0/);
  });

  test("restarts with a seed, or for a param that is fixed at load", async (t) => {
    const { page, get, shows } = await open(t, { args: still });
    const luck = await get("keys/dot/1/luck");
    await page.fill("input[type=text][aria-label=dots]", "3");
    await page.keyboard.press("Enter");
    await shows("#legend", /dot\s+3/);
    assert.equal(await get("keys/dot/1/luck"), luck);
    await page.fill("#seed", "42");
    await page.click("#restart");
    await until("the seed is taken", async () => (await get("status")).seed === 42);
    assert.notEqual(await get("keys/dot/1/luck"), luck);
    assert.deepEqual([await get("keys/params/dots"), await get("keys/params/speed")], [3, 0]);
  });

  test("recovers from a param that breaks the run", async (t) => {
    const { page, shows } = await open(t, {
      model: DRIFT.replace("dots = p.dots", "dots = assert(p.dots > 1 and p.dots)"),
    });
    const enter = async (name, value) => {
      await page.fill(`input[type=text][aria-label=${name}]`, value);
      await page.keyboard.press("Enter");
    };
    // A page that does not draw is sent no frames, and so hears of each fault first.
    const drawing = await page.evaluateHandle(() => {
      const held = { request: window.requestAnimationFrame, calls: [] };
      window.requestAnimationFrame = (call) => held.calls.push(call);
      return held;
    });
    await page.waitForFunction((held) => held.calls.length > 0, drawing, { polling: 30 });
    await enter("dots", "0");
    await shows("#fault", /assertion failed/);
    await enter("stop_at", "2");
    await enter("dots", "5");
    await shows("#fault", /went wrong/);
    await enter("stop_at", "-1");
    await page.waitForSelector("#fault", { state: "hidden" });
    await drawing.evaluate((held) => {
      window.requestAnimationFrame = held.request;
      for (const call of held.calls) window.requestAnimationFrame(call);
    });
    await shows("#tick", /\d\d/);
  });

  test("inspects, edits and follows the agent that is clicked", async (t) => {
    const { page, find, at, get, shows } = await open(t, { args: still });
    await page.mouse.click(...at(10, 12));
    const luck = page.getByLabel("dot/2/luck");
    await luck.focus();
    assert.equal(Number(await luck.inputValue()), await get("keys/dot/2/luck"));
    await page.getByLabel("dot/2/mood").selectOption("<i>wild</i>");
    await page.getByLabel("dot/2/pos").fill("3, 4.5");
    await page.keyboard.press("Enter");
    await until("it has moved", async () => String(await get("keys/dot/2/pos")) === "3,4.5");
    await until("the camera is on it", async () => {
      const [blue, red] = [await find(BLUE), await find(RED)];
      return Math.hypot(blue.x - at(10, 10)[0], blue.y - at(10, 10)[1]) < 2 && red.x > at(16, 0)[0];
    });
    await luck.fill("plenty");
    await page.keyboard.press("Enter");
    await shows("#notice", /luck/);
  });

  test("shows a fault as text, clears it on a save, and reconnects", async (t) => {
    const session = await open(t);
    const { page, save, shows, find, folder } = session;
    save(DRIFT.replace("~= p.stop_at", "< 3"));
    await shows("#fault", /<img src=x> went wrong[^]*model\.lua:20[^]*tick \d[^]*assert\(sk\.tick/);
    await shows("#right", /<b>x<\/b>[^]*<i>wild<\/i>/);
    assert.equal(await page.locator("main img, aside i, .name b").count(), 0);
    save(DRIFT.replace("#ff0000", "#00ff00"));
    await page.waitForSelector("#fault", { state: "hidden" });
    await until("it is green", async () => (await find(GREEN)).count > 500);

    await session.viewer.stop();
    await page.waitForSelector("#offline");
    session.viewer = await startViewer(["model.lua", "--set", "dots=2", "--port", new URL(page.url()).port], folder);
    await shows("#legend", /dot\s+2/);
    assert.ok(await page.isHidden("#offline"));
  });

  test("saves a picture and a clip", async (t) => {
    const { page, find, saved } = await open(t);
    assert.ok((await find(RED, (await saved("#picture")).bytes)).count > 500);
    await page.click("#clip");
    await page.waitForTimeout(1500);
    assert.ok((await saved("#clip")).bytes.includes("webm"));
  });

  test("draws cells, layers, links, triangles and shapes from files, under a prefix", async (t) => {
    const corners = Buffer.from(new Float32Array([0, 0, 0, 1, 0, 0, 0, 0, 1]).buffer);
    const gltf = {
      asset: { version: "2.0" },
      scenes: [{ nodes: [0] }],
      nodes: [{ mesh: 0 }],
      meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
      accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [1, 0, 1] }],
      bufferViews: [{ buffer: 0, byteLength: 36 }],
      buffers: [{ uri: "wedge.bin", byteLength: 36 }],
    };
    const files = {
      "tile.obj": "v 0 0 0\nv 0 0 2\nv 2 0 2\nv 2 0 0\nf 1 2 3 4\n",
      "wedge.gltf": JSON.stringify(gltf),
      "wedge.bin": corners,
      "wedge.glb": glbOf({ ...gltf, buffers: [{ byteLength: 36 }] }, corners),
    };
    const model = `${sheet}
      local Patch = sk.cells("patch", sheet, { lit = false })
      local Peg = sk.kind("peg", { pos = sheet, form = "i32" })
      local Face = sk.kind("face", { corners = sk.array(sk.ref "peg", 3) })
      local Tie = sk.kind("tie", { a = sk.ref "peg", b = sk.ref "peg" })
      sk.setup(function()
        local function peg(x, y, form) return Peg:spawn { pos = vec2(x, y), form = form or 0 } end
        Patch:at(vec2(2.5, 17.5)).lit = true
        Face:spawn { corners = { peg(1, 1), peg(7, 1), peg(1, 7) } }
        Tie:spawn { a = peg(10, 2), b = peg(18, 2) }
        peg(15, 15, 1)
        peg(15, 8, 2)
        peg(8, 12, 3)
      end)
      sk.view {
        patch = { color = { field = "lit", palette = { "black", "red" } } },
        face = { color = "lime" },
        tie = { color = "blue", opacity = 1 },
        peg = { size = 4,
          { where = { form = 1 }, shape = "tile.obj", color = "yellow" },
          { where = { form = 2 }, shape = "wedge.gltf", color = "cyan" },
          { where = { form = 3 }, shape = "wedge.glb", color = "magenta" } },
      }`;
    const { find, at, unit } = await open(t, { model, files, behind: PROXIES[0] });
    const expected = [
      [RED, 1, 2.5, 17.5],
      [GREEN, 18, 3, 3],
      [[255, 255, 0], 16, 15, 15],
      // A glTF model's +z, and not its +x, points ahead.
      [[0, 255, 255], 8, 15 - 2 / 3, 8 - 2 / 3],
      [[255, 0, 255], 8, 8 - 2 / 3, 12 - 2 / 3],
    ];
    for (const [color, area, x, y] of expected) {
      await until(
        `${color} covers ${area}`,
        async () => Math.abs((await find(color)).count / unit ** 2 / area - 1) < 0.15,
      );
      const found = await find(color);
      near(Math.hypot(found.x - at(x, y)[0], found.y - at(x, y)[1]), 0, 2);
    }
    near((await find(BLUE)).x, at(14, 2)[0], 2);
  });

  for (const behind of PROXIES.slice(1)) {
    test(`is drawn and steered behind a proxy at ${behind.prefix}`, async (t) => {
      const { page, find, at, get } = await open(t, { args: still, behind });
      near((await find(RED)).x, at(10, 14)[0], 2);
      await page.locator("input[type=range][aria-label=speed]").fill("0.03");
      await until("the run has it", async () => (await get("keys/params/speed")) === 0.03);
      await page.click("#play");
      await until("it pauses", async () => (await get("status")).state === "paused");
    });
  }

  test("joins a large frame that comes through a proxy in pieces", async (t) => {
    const model = `local sk = require "skein"
      local land = sk.space { size = { 1100, 1100 } }
      local Patch = sk.cells("patch", land, { height = 0 })
      sk.module "rise" { each = Patch, run = function(me) me.height = me.pos.y > 1045 and 1 or 0 end }
      sk.view { patch = { color = { field = "height", palette = { "black", "red" } } } }`;
    const { find, at, unit } = await open(t, { model, args: ["--ticks", "1"], behind: PROXIES[2] });
    // The last rows are the ones beyond the first piece.
    await until("the top strip is red", async () => Math.abs((await find(RED)).count / unit ** 2 / 20 - 1) < 0.15);
    near((await find(RED)).y, at(10, 19.5)[1], 2);
  });

  test("orbits a solid space, and thins a crowd", async (t) => {
    const model = `local sk = require "skein"
      local air = sk.space { size = { 9, 9, 9 } }
      local Mote, Ball = sk.kind("mote", { pos = air }), sk.kind("ball", { pos = air })
      sk.setup(function()
        Mote:spawn(260000, function(me) me.pos = air:random_point() / 3 end)
        Ball:spawn { pos = sk.vec3(8, 8, 8) }
      end)
      sk.view { mote = { color = "blue" }, ball = { color = "red", size = 1 } }`;
    const { page, find, at, shows } = await open(t, { model, args: ["--ticks", "0"] });
    await shows("#legend", /260,000\s+1 in 2 is drawn/);
    await page.selectOption("#histogram-of", "pos.x");
    await shows("#histogram", /mean 1\.5 of a sample of 1(29,9|30,0)\d\d/);
    const ball = await find(RED);
    assert.ok(ball.count > 100 && (await find(BLUE)).count > 1000);
    await page.mouse.move(...at(10, 10));
    await page.mouse.down();
    await page.mouse.move(...at(14, 10));
    await page.mouse.up();
    await until("it has turned", async () => Math.abs((await find(RED)).x - ball.x) > 20);
  });

  test("plays a recording frame by frame, and goes on live from any tick", async (t) => {
    const prepare = (folder) => {
      execFileSync(SKEIN, ["run", "model.lua", "--ticks", "100", "--record", "run.skein"], { cwd: folder });
      return "run.skein";
    };
    const { page, find, at, shows, isAt, enter, get } = await open(t, { prepare });
    await isAt(0);
    for (const tick of [80, 20]) {
      await page.locator("#time").fill(String(tick));
      await shows(".clock", new RegExp(`tick ${tick}\\s*paused`));
      await until("they are there", async () => Math.abs((await find(RED)).x - at(10 + tick * 0.05, 0)[0]) < 2);
    }
    await page.keyboard.press("ArrowRight");
    await isAt(30);
    await page.locator("#time").fill("47");
    await isAt(40);
    assert.equal(await page.inputValue("#time"), "40");

    await enter("#live-from", "47");
    await shows("#lanes", /the recording[^]*live from 47/);
    await until("it has passed the recording", async () => (await get("status")).tick > 100);
    await page.locator("#time").fill("48");
    await isAt(48);
    near((await get("keys/dot/1/pos"))[0], 10 + 48 * 0.05, 1e-9);
    await page.click("#future-0");
    await isAt(40);
  });

  test("gives orders to the units in a box, and shows their minds", async (t) => {
    const model = `${sheet}
      local Unit = sk.kind("unit", { pos = sheet, target = sk.ref "unit", leader = sk.leader "unit" })
      Unit:mind { orders = {
        move = function(me, to) me.pos = to + vec2(me.id, 0); sk.wait(1e6) end,
        attack = function(me, enemy) me.target = enemy end,
      } }
      sk.setup(function()
        for x = 1, 3 do Unit:spawn { pos = vec2(5 * x, 5) } end
        Unit:get(1).leader = Unit:get(3)
      end)
      sk.view { unit = { size = 1, orders = { point = "move", unit = "attack" } } }`;
    const { page, at, get, shows } = await open(t, { model });
    await page.keyboard.down("Shift");
    await page.mouse.move(...at(3, 3));
    await page.mouse.down();
    await page.mouse.move(...at(12, 7));
    await page.mouse.up();
    await page.keyboard.up("Shift");
    await shows("#inspector", /2 selected/);
    await page.mouse.click(...at(8, 15), { button: "right" });
    await until(
      "both have moved",
      async () => (await get("keys/unit/1/pos"))[1] > 14 && (await get("keys/unit/2/pos"))[1] > 14,
    );
    near((await get("keys/unit/2/pos"))[0], 10, 0.1);
    assert.deepEqual(await get("keys/unit/3/pos"), [15, 5]);

    await page.keyboard.down("Shift");
    await page.mouse.click(...at(15, 5), { button: "right" });
    await page.keyboard.up("Shift");
    await shows(
      "#mind",
      /doing\s+move to [^]*queue\s+1\. attack unit\/3\s+player\s+waiting at\s+model\.lua:6[^]*leader\s+unit\/3/,
    );
    await page.mouse.click(...at(15, 5), { button: "right" });
    await until("it attacks", async () => JSON.stringify(await get("keys/unit/2/target")).includes("unit/3"));
  });

  test("draws a real place with north up and to the centimetre, and gives orders in its coordinates", async (t) => {
    const model = `local sk = require "skein"
      local town = sk.space { origin = { 500000, 5200000 }, size = { 20, 20 } }
      local Lot = sk.cells("lot", town, { blocked = false }, { side = 2 })
      local Unit = sk.kind("unit", { pos = town })
      Unit:mind { orders = { move = function(me, to) me.pos = to end } }
      sk.setup(function()
        Unit:spawn { pos = town.origin + sk.vec2(5, 15.25) }
        Lot:at(town.origin + sk.vec2(17, 3)).blocked = true
      end)
      sk.view {
        unit = { size = 1, color = "#ff0000", orders = { point = "move" } },
        lot = { color = { field = "blocked", palette = { "#000000", "#0000ff" } } },
      }`;
    const { page, find, at, get } = await open(t, { model });
    const search = page.locator("#inspector input").first();
    const selects = (key) => until(`${key} is selected`, async () => (await search.inputValue()) === key);
    await until("it is drawn", async () => (await find(RED)).count > 0);
    const [unit, lot] = [await find(RED), await find(BLUE)];
    near(unit.x, at(5, 15.25)[0], 2);
    near(unit.y, at(5, 15.25)[1], 2);
    near(lot.x, at(17, 3)[0], 2);
    near(lot.y, at(17, 3)[1], 2);

    await page.mouse.click(...at(17, 3));
    await selects("lot/19");
    await page.mouse.click(...at(5, 15.25));
    await selects("unit/1");
    await page.mouse.click(...at(12, 8), { button: "right" });
    await until("it has moved", async () => (await get("keys/unit/1/pos"))[0] > 500010);
    near((await get("keys/unit/1/pos"))[1], 5200008, 0.1);
  });
});
