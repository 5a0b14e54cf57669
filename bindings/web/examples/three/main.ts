// Pours 20,000 cubes onto the ground, and draws them as one instanced mesh. A click sets off a blast.

import { Engine, NO_BODY } from "rockfall";
import * as THREE from "three";

const [SIDE, LAYERS, SIZE] = [40, 13, 0.5];
const COUNT = 20_000;
const status = document.querySelector("#status")!;

const positions = new Float64Array(3 * COUNT);
for (let index = 0; index < COUNT; index++) {
  const layer = Math.floor(index / SIDE ** 2);
  const [x, z] = [index % SIDE, Math.floor(index / SIDE) % SIDE].map((place) => place - SIDE / 2 + 0.5 * (layer % 2));
  positions.set([1.5 * SIZE * x, SIZE * (2 + 1.5 * layer), 1.5 * SIZE * z], 3 * index);
}
const engine = await Engine.create();
const world = await engine.start({ bodies: [{ type: "static", shape: { type: "plane" } }] });
const cubes = await world.addMany({}, { positions, halfExtents: [SIZE / 2, SIZE / 2, SIZE / 2] });

const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(SIZE, SIZE, SIZE), new THREE.MeshLambertMaterial(), COUNT);
mesh.frustumCulled = false;
cubes.forEach((_, index) =>
  mesh.setColorAt(index, new THREE.Color().setHSL((0.12 * index) / (LAYERS * SIDE ** 2), 0.8, 0.5)),
);
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(1, 3, 2);
const scene = new THREE.Scene().add(
  mesh,
  sun,
  new THREE.HemisphereLight(0xffffff, 0x404040, 1.5),
  new THREE.GridHelper(80, 40),
);
scene.background = new THREE.Color(0xdde3ea);

const camera = new THREE.PerspectiveCamera(40, 1, 0.5, 500);
camera.position.set(34, 26, 46);
camera.lookAt(0, 2, 0);
const renderer = new THREE.WebGLRenderer({ antialias: true });
document.body.append(renderer.domElement);

function resize(): void {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
resize();
addEventListener("resize", resize);

addEventListener("click", async ({ clientX, clientY }) => {
  const caster = new THREE.Raycaster();
  caster.setFromCamera(new THREE.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight), camera);
  const hit = await world.castRays(caster.ray.origin.toArray(), caster.ray.direction.toArray());
  if (hit.bodies[0] !== NO_BODY) await world.blast(hit.positions, 6, 15);
});

const pose = new THREE.Object3D();
let [due, last] = [1, performance.now()];
for (;;) {
  // A slow device takes one step a frame, and so runs the scene slower.
  const steps = Math.floor(due);
  await world.step(steps);
  const states = await world.states(cubes);
  for (let index = 0; index < COUNT; index++) {
    pose.position.fromArray(states.positions, 3 * index);
    pose.quaternion.fromArray(states.rotations, 4 * index);
    pose.updateMatrix();
    mesh.setMatrixAt(index, pose.matrix);
  }
  mesh.instanceMatrix.needsUpdate = true;
  renderer.render(scene, camera);
  status.textContent = `${COUNT} cubes on the ${engine.backend.toUpperCase()}, step ${world.stepCount}`;

  const now = await new Promise<number>(requestAnimationFrame);
  [due, last] = [Math.min(due - steps + Math.max(now - last, 0) / (1000 * world.dt), 1.99), now];
}
