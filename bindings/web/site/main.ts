// Starts the viewer, and keeps the page's progress and failures up to date.

import init, { Gpu, Viewer } from "./native.js";
import { element, messageOf, pause, stop } from "./page.js";
import { Toolbar } from "./toolbar.js";

const NO_WEBGPU = `This browser gives the page no WebGPU, which Rockfall runs on.

Use a recent Chrome, Edge, Firefox or Safari, with graphics acceleration turned on in its settings. On Linux, Chrome \
may also need chrome://flags/#enable-unsafe-webgpu.`;
const NOT_SECURE = "A browser gives WebGPU only to a secure page. Open this one with https, or on localhost.";
const ADVICE =
  "Reload the page to start again. If this recurs, choose fewer bodies or close other tabs that use the GPU.";

async function run(): Promise<void> {
  if (!("gpu" in navigator)) return stop(isSecureContext ? NO_WEBGPU : NOT_SECURE);
  await init();
  const gpu = await Gpu.open();
  if (!gpu) return stop(NO_WEBGPU);
  const viewer = new Viewer(element("canvas"), gpu);
  await new Toolbar(viewer).followAddress();

  for (let compiledBefore = 0; ; await pause(100)) {
    const status = viewer.status();
    const { name, loading, step, bodies, failure = gpu.failure() } = status;
    status.free();
    if (failure !== undefined) return stop(`${failure}\n\n${ADVICE}`);

    const [done, total] = gpu.progress().map((count) => count - compiledBefore);
    const [isCompiling, bar] = [done < total, element<HTMLProgressElement>("bar")];
    if (!loading && !isCompiling) compiledBefore += done;
    element("progress").hidden = !loading && !isCompiling;
    element("stage").textContent = isCompiling ? `Compiling kernel ${done + 1} of ${total}…` : "Starting the scene…";
    if (isCompiling) bar.value = done / total;
    else bar.removeAttribute("value");
    Object.assign(element("canvas").dataset, { scene: loading ? "" : name, step, bodies });
  }
}

run().catch((error) => stop(`Rockfall could not start: ${messageOf(error)}`));
