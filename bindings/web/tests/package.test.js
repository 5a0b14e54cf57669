import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { built, native, open, pictures, root, scratch, serve } from "./browser.js";

const web = join(root, "bindings/web");

/** Runs in the page, and returns what it saw. */
async function useEverything(backend) {
  const { Engine, NO_BODY } = await import("/index.js");
  const engine = await Engine.create({ backend });
  const ball = { type: "sphere", radius: 0.5 };
  const world = await engine.start({ bodies: [{ name: "floor", type: "static", shape: { type: "plane" } }] });
  const [floor] = await world.named("floor");
  const balls = await world.addMany({ shape: ball, events: true }, { positions: [0, 0.6, 0, 3, 0.6, 0] });
  const bob = await world.add({ shape: ball, position: [8, 3, 0], mass: 2 });
  const rope = await world.join(floor, bob, { type: "ball", anchor: [8, 5, 0] });
  world.step(30);
  const seen = {
    backend: engine.backend,
    heights: (await world.states(balls)).positions.filter((_, index) => index % 3 === 1),
  };
  seen.events = (await world.takeEvents()).map((event) => [event.type, event.a]);
  seen.pull = (await world.jointStates(rope)).forces[1];
  seen.contacts = (await world.contacts(balls[0])).a.length;
  const hits = await world.castRays([3, 5, 0], [0, -1, 0, 0, 1, 0], { mask: ~2 });
  seen.hits = [hits.bodies[0] === balls[1], hits.bodies[1] === NO_BODY, hits.distances[0]];
  seen.cast = (await world.castShapes(ball, [3, 5, 0], [0, -1, 0])).distances[0];
  seen.overlaps = [...(await world.overlaps(ball, [0, 1.2, 0]))[0]];

  const hash = await world.stateHash();
  const mistakes = [
    world.setVelocities(balls, [1, 2]),
    world.applyForces(balls, [0, NaN, 0]),
    world.add({ shape: ball, frction: 1 }),
    world.setVelocities([balls[0], 99], [1, 0, 0]),
    engine.resume(new Uint8Array(40)),
    world.setMasses(balls, [5, -1]),
    world.applyImpulses([balls[0], bob], [0, 1e7, 0]),
    world.applyImpulses([balls[0], floor], [0, 9, 0]),
  ];
  seen.errors = (await Promise.allSettled(mistakes)).map(({ reason }) => `${reason?.name} ${reason?.message}`);
  seen.isUnchanged = hash === (await world.stateHash());

  const twin = await engine.resume(await world.snapshot());
  for (const own of [world, twin]) {
    own.setVelocities(balls, [2, 0, 0, -2, 0, 0]);
    own.remove(bob);
    await own.step(5);
  }
  seen.resumes = (await world.stateHash()) === (await twin.stateHash());
  seen.rest = [world.stepCount, (await world.joints()).length, Math.sign((await world.states(balls[1])).velocities[0])];
  await world.dispose();
  seen.disposed = await world.step().catch((error) => error.message);
  return { ...seen, heights: [...seen.heights] };
}

for (const backend of ["gpu", "cpu"]) {
  test(`bodies, joints, edits, queries, events and snapshots on the ${backend}`, async () => {
    const page = await open(`${await serve(join(built, "package"))}README.md`);
    page.problems.length = 0;
    const seen = await page.evaluate(useEverything, backend);
    const near = (value, expected, within) =>
      assert.ok(Math.abs(value - expected) < within, `${value} is not ${expected}`);
    [...seen.heights, seen.hits[2] - 3.5, seen.cast - 3].forEach((value) => near(value, 0.5, 0.01));
    near(seen.pull, 2 * 9.81, 0.2);
    assert.deepEqual(seen.events, [
      ["contactBegan", 1],
      ["contactBegan", 2],
    ]);
    assert.deepEqual(
      [seen.backend, seen.contacts, seen.hits.slice(0, 2), seen.overlaps],
      [backend, 1, [true, true], [1]],
    );
    const causes = [
      /^InvalidError velocities: has 2/,
      /^InvalidError forces\[1\]: NaN/,
      /^InvalidError .*frction.*friction/,
      /^StaleHandleError/,
      /^FileError/,
      /^InvalidError mass\[1\]/,
      /^InvalidError impulse.*\[1\]/,
      /^InvalidError .*\[1\]/,
    ];
    causes.forEach((cause, index) => assert.match(seen.errors[index], cause));
    assert.deepEqual([seen.isUnchanged, seen.resumes, seen.rest], [true, true, [35, 0, -1]]);
    assert.match(seen.disposed, /disposed/);
    assert.deepEqual(
      page.problems.filter((problem) => !problem.includes("404")),
      [],
    );
    await page.close();
  });
}

test("the small engine is all that a page loads, and names what needs the full one", async () => {
  const page = await open(`${await serve(join(built, "package"))}README.md`);
  const old = [...readFileSync(join(root, "tests/fixtures/version_1.rock"))];
  const [errors, fetched, opened] = await page.evaluate(async (old) => {
    const { Engine } = await import("/index.js");
    const engine = await Engine.create();
    const files = { "a.obj": "v 0 0 0", "a.csv": "x,y,z", "a.urdf": "<robot/>" };
    const tries = [
      engine.start("pile"),
      engine.start("a.urdf", { files }),
      engine.start({ bodies: [{ shape: { type: "hull", file: "a.obj" } }] }, { files }),
      engine.start({ bodies: [{ shape: { type: "sphere", radius: 1 }, table: "a.csv" }] }, { files }),
      engine.start({ sinks: [{ region: { low: [0, 0, 0], high: [1, 1, 1] } }] }),
      engine.resume(new Uint8Array(old)),
    ];
    const errors = (await Promise.allSettled(tries)).map(({ reason }) => reason?.message);
    const fetched = performance.getEntriesByType("resource").map(({ name }) => name.split("/").at(-1));
    const world = await (await Engine.create({ backend: "cpu" })).resume(new Uint8Array(old));
    return [errors, fetched.filter((name) => name.endsWith(".wasm")), (await world.bodies()).length];
  }, old);
  errors.forEach((message) => assert.match(message, /needs the full engine.*full: true/));
  assert.deepEqual(fetched, ["engine_bg.wasm"]);
  assert.ok(opened > 0);
  await page.close();
});

/** Runs in the page. */
async function useFlowsAndRobots(model) {
  const engine = await (await import("/index.js")).Engine.create({ backend: "gpu", full: true });
  const stream = await engine.start({
    settings: { probe_interval: 0.5 },
    emitters: [
      {
        region: { low: [0, 1, 0], high: [2, 1.2, 2] },
        total: 4,
        body: { shape: { type: "sphere", radius: 0.1 }, mass: 2 },
      },
    ],
    sinks: [{ region: { low: [-9, -9, -9], high: [9, 0.5, 9] } }],
    probes: [{ name: "out", type: "flow", sink: 0 }],
  });
  await stream.step(2);
  const emitted = (await stream.bodies()).length;
  await stream.step(28);
  const robot = await engine.start("quadruped.xml", { files: { "quadruped.xml": model } });
  await robot.step(20);
  const torso = await robot.states(await robot.named("torso"));
  return [emitted, Object.values(await stream.takeProbeRows()).at(-1)[0], [...torso.positions]];
}

test("emitters, sinks, probes and a robot from its file", async () => {
  const page = await open(`${await serve(join(built, "package"))}README.md`);
  const file = join(root, "examples/quadruped.xml");
  const [emitted, passed, torso] = await page.evaluate(useFlowsAndRobots, readFileSync(file, "utf8"));
  assert.deepEqual([emitted, passed], [4, 8]);
  const distances = native(file, "--steps", "20").bodies.map(({ position }) =>
    Math.hypot(...torso.map((own, axis) => own - position[axis])),
  );
  assert.ok(Math.min(...distances) < 1e-3, `${torso}`);
  await page.close();
});

test("a fresh Vite project installs the tarball, passes tsc, and runs the README's example and that for three.js", async () => {
  const project = join(scratch, "project");
  cpSync(join(web, "examples/three"), project, { recursive: true, filter: (path) => !path.includes("node_modules") });
  const [, example] = /```ts\n([^]*?)```/.exec(readFileSync(join(web, "package/README.md"), "utf8"));
  writeFileSync(join(project, "readme.ts"), example);
  writeFileSync(
    join(project, "readme.html"),
    '<link rel="icon" href="data:,"><script type="module" src="./readme.ts"></script>',
  );
  writeFileSync(
    join(project, "vite.config.js"),
    'export default { build: { rollupOptions: { input: ["index.html", "readme.html"] } } };',
  );
  const { version } = JSON.parse(readFileSync(join(web, "package/package.json")));
  const run = (...words) => execFileSync(words[0], words.slice(1), { cwd: project, encoding: "utf8", stdio: "pipe" });
  run("npm", "install", "--include=dev", "--no-audit", "--no-fund", join(built, `rockfall-${version}.tgz`));
  run("npx", "tsc");
  run("npx", "vite", "build");

  const address = await serve(join(project, "dist"));
  const readme = await open(`${address}readme.html`);
  const said = await readme.waitForEvent("console", (message) => message.type() !== "warning");
  assert.equal(said.text(), "The top cube rests at 9.5 m.");
  const three = await open(address);
  await three.getByText(/20000 cubes on the GPU, step [1-9]/).waitFor();
  await three.screenshot({ path: join(pictures, "three.png") });
  assert.deepEqual([...readme.problems, ...three.problems], []);
});
