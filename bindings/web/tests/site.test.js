import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { built, native, open, pictures, scratch, serve } from "./browser.js";

const site = await serve(join(built, "site"));
/** What `rockfall compare` allows in a step, in m/s. */
const TOLERANCE = 1e-3;

/** Waits until the scene shows at this step, or a later one. */
async function shows(page, scene, step = 0) {
  const hasEnded = ([scene, step]) => {
    const own = document.querySelector("canvas").dataset;
    return (
      (own.scene === scene && Number(own.step) >= step) || document.querySelector("#dismiss").textContent === "Reload"
    );
  };
  await page.waitForFunction(hasEnded, [scene, step], { polling: 100 });
  assert.notEqual(await page.textContent("#dismiss"), "Reload", await page.textContent("#message"));
  assert.deepEqual(page.problems, []);
}

async function save(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  await download.saveAs(join(scratch, download.suggestedFilename()));
  return join(scratch, download.suggestedFilename());
}

test("the site", async (t) => {
  const page = await open(`${site}#scene=pile&bodies=60&set=gravity=[0,-20,0]&paused`, { hasTouch: true });

  await t.test("shows its progress, and runs a scene as the command does", async () => {
    await page.getByText(/Compiling kernel \d+ of/).waitFor();
    await shows(page, "pile");
    await page.focus("canvas");
    for (let step = 0; step < 30; step++) await page.keyboard.press("n");
    await shows(page, "pile", 30);
    await page.screenshot({ path: join(pictures, "desktop.png") });
    const ours = native("--resume", await save(page), "--steps", "0");
    const theirs = native("pile", "--bodies", "60", "--set", "gravity=[0,-20,0]", "--steps", "30");
    assert.deepEqual([ours.step, ours.bodies.length], [30, theirs.bodies.length]);
    const apart = (key) =>
      Math.max(
        ...ours.bodies.flatMap((body, index) =>
          body[key].map((value, axis) => Math.abs(value - theirs.bodies[index][key][axis])),
        ),
      );
    assert.ok(
      theirs.bodies.some((body) => body.velocity[1] > -5 && body.velocity[1] !== 0),
      "some have landed",
    );
    assert.ok(
      apart("velocity") < TOLERANCE && apart("position") < TOLERANCE,
      `${apart("velocity")} ${apart("position")}`,
    );
  });

  await t.test("shares what the panel has changed", async () => {
    // The choice of Jacobi's method.
    await page.mouse.click(166, 431);
    const start = Date.now();
    while (!page.url().includes("jacobi")) {
      assert.ok(Date.now() - start < 120_000);
      await page.click("#share");
      await page.click("#dismiss");
    }
    assert.deepEqual(new URLSearchParams(new URL(page.url()).hash).getAll("set"), [
      "gravity=[0,-20,0]",
      'solver="jacobi"',
    ]);
  });

  await t.test("takes the panel's friction from an address, and shares it", async () => {
    await page.goto(`${site}#scene=small&bodies=3&friction=0.3&paused`);
    await shows(page, "small");
    await page.evaluate(() => history.replaceState(null, "", "#"));
    await page.click("#share");
    await page.click("#dismiss");
    assert.match(page.url(), /#scene=small&bodies=3&friction=0.3$/);
  });

  await t.test("reopens its snapshot", async () => {
    await page.setInputFiles("#files", join(scratch, "pile-30.snapshot"));
    await shows(page, "pile-30.snapshot", 30);
  });

  await t.test("shows a mistake in place and as text, and shares the mended scene", async () => {
    await page.selectOption("#scene", "small");
    await shows(page, "small");
    await page.click("#edit");
    const scene = (key) =>
      `{"version": 1, "bodies": [\n{"shape": {"type": "box", "half_extents": [1, 1, 1]},\n"${key}": [0, 7, 0]}]}`;
    await page.fill("#text", scene("<img src=x>"));
    await page.click("#run");
    assert.match(await page.textContent("#mistake"), /line 3 .*unknown key `<img src=x>`/);
    assert.equal(await page.locator("img").count(), 0);
    assert.match(await page.$eval("#text", (own) => own.value.slice(own.selectionStart, own.selectionEnd)), /^"<img/);
    await page.screenshot({ path: join(pictures, "editor.png") });

    await page.fill("#text", scene("position"));
    await page.click("#run");
    await shows(page, "scene.json");
    await page.click("#share");
    await page.getByText("holds this scene").waitFor();
    const address = page.url();
    await page.goto(`${site}#scene=small&paused`);
    await shows(page, "small");
    await page.goto(`${address}&paused`);
    await shows(page, "scene.json");
    assert.deepEqual(native("--resume", await save(page), "--steps", "0").bodies[0].position, [0, 7, 0]);
    await page.goto(address.slice(0, -9));
    await page.getByText("may have been cut short").waitFor();
  });

  await t.test("opens a scene with its table, and says which file is missing", async () => {
    const [scene, table] = ["own.json", "balls.csv"].map((name) => join(scratch, name));
    writeFileSync(
      scene,
      '{"version": 1, "bodies": [{"table": "data/balls.csv", "shape": {"type": "sphere", "radius": 0.2}}]}',
    );
    writeFileSync(table, "x,y,z\n0,1,0\n3,1,0\n");
    await page.setInputFiles("#files", scene);
    await page.getByText(/balls.csv.*not among the files/).waitFor();
    await page.setInputFiles("#files", [scene, table]);
    await shows(page, "own.json");
    assert.equal(native("--resume", await save(page), "--steps", "0").bodies.length, 2);
  });

  await t.test("works by touch at a phone's size", async () => {
    await page.setViewportSize({ width: 390, height: 760 });
    await page.goto(`${site}#scene=small&bodies=55&paused`);
    await page.waitForSelector("canvas[data-scene=small][data-bodies='56']");
    // The tool that shoots, and then the picture. Each changes the pixels around it.
    for (const [x, y] of [
      [112, 740],
      [195, 400],
    ]) {
      const clip = { x: x - 15, y: y - 15, width: 30, height: 30 };
      const [untouched, start] = [await page.screenshot({ clip }), Date.now()];
      await page.touchscreen.tap(x, y);
      while (untouched.equals(await page.screenshot({ clip }))) assert.ok(Date.now() - start < 120_000, `${x} ${y}`);
    }
    await page.screenshot({ path: join(pictures, "phone.png") });
    await page.waitForSelector("canvas[data-bodies='57']");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  });
  assert.deepEqual(page.problems, []);
  await page.close();
});

test("it says what to do without WebGPU", async () => {
  const page = await open(site, {}, () => delete Navigator.prototype.gpu);
  await page.getByText("no WebGPU").waitFor();
  assert.deepEqual(page.problems, []);
});

test("it says what to do after a lost device", async () => {
  const page = await open(`${site}#scene=small`, {}, () => {
    const request = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = async function (options) {
      return (globalThis.device = await request.call(this, options));
    };
  });
  await page.getByText("Compiling kernel").waitFor();
  await page.evaluate(() => globalThis.device.destroy());
  await page.getByText(/device was lost[^]*Reload the page/).waitFor();
  await page.close();
});
