// The package's entry point: the engine, which starts worlds.

import { failure, loadScene, sceneOf } from "./arguments.js";
import init, { Gpu, Place, builtInScenes, type World as NativeWorld } from "./native.js";
import type { Files, SceneFile, Settings } from "./types.js";
import { World } from "./world.js";

export type * from "./types.js";
export { NO_BODY, type World } from "./world.js";

export interface EngineOptions {
  /** By default `auto`: WebGPU if the browser has it, and otherwise one core of the CPU. */
  backend?: "auto" | "gpu" | "cpu";
  /** Where `native_bg.wasm` is, or its bytes. By default it is beside this module. */
  wasm?: string | URL | BufferSource;
}

export interface StartOptions {
  /** Changes to the scene's settings. */
  settings?: Settings;
  /** The meshes, tables and models that the scene names. */
  files?: Files;
  /** The number of dynamic bodies in a built-in scene. */
  bodies?: number;
  /** Called while kernels compile, with how many are done and how many are known to be needed. */
  onProgress?: (done: number, total: number) => void;
}

let loading: Promise<unknown> | undefined;

/** A device for worlds to run on. Those of one engine share their compiled kernels. */
export class Engine {
  readonly #gpu: Gpu | undefined;
  readonly #place: Place;

  private constructor(gpu: Gpu | undefined) {
    [this.#gpu, this.#place] = [gpu, gpu ? Place.on(gpu) : Place.cpu()];
  }

  static async create({ backend = "auto", wasm }: EngineOptions = {}): Promise<Engine> {
    if (!["auto", "gpu", "cpu"].includes(backend)) throw failure("InvalidError", "backend: must be auto, gpu or cpu");
    loading ??= init(wasm === undefined ? undefined : { module_or_path: wasm });
    await loading.catch((error) => {
      loading = undefined;
      throw error;
    });
    const gpu = backend !== "cpu" && "gpu" in (globalThis.navigator ?? {}) ? await Gpu.open() : undefined;
    if (!gpu && backend === "gpu") throw failure("DeviceError", "this browser has no WebGPU adapter");
    return new Engine(gpu);
  }

  get backend(): "gpu" | "cpu" {
    return this.#gpu ? "gpu" : "cpu";
  }

  /** The built-in scenes, each with its usual number of bodies. */
  get scenes(): { name: string; description: string; bodies: number }[] {
    return builtInScenes().map(({ name, description, bodies }) => ({ name, description, bodies }));
  }

  /** Starts a scene: an object with a scene file's keys, a built-in scene's name, or the path of one of the `files`. */
  async start(scene: string | Partial<SceneFile> = {}, options: StartOptions = {}): Promise<World> {
    const { files = {}, settings, bodies } = options;
    const loaded =
      typeof scene === "string"
        ? loadScene(scene, files, settings, bodies)
        : sceneOf({ version: 1, bodies: [], ...scene }, files, settings);
    loaded.warnings().forEach((warning) => console.warn(warning));
    return this.#prepare(this.#place.start(loaded), options);
  }

  /** Goes on from a snapshot, which may come from any of Rockfall's programs. */
  async resume(snapshot: Uint8Array | ArrayBuffer, options: Pick<StartOptions, "onProgress"> = {}): Promise<World> {
    return this.#prepare(this.#place.resume(new Uint8Array(snapshot)), options);
  }

  async #prepare(world: NativeWorld, { onProgress }: StartOptions): Promise<World> {
    const report = () => {
      const [done, total] = this.#gpu?.progress() ?? [0, 0];
      onProgress?.(done, total);
    };
    const timer = setInterval(report, 100);
    await world.prepare().finally(() => clearInterval(timer));
    report();
    return new World(world);
  }
}
