// The package's entry point: the engine, which starts worlds.

import { type Native, failure, loadScene, sceneOf } from "./arguments.js";
import type { Backend, Gpu, World as NativeWorld } from "./engine.js";
import type { Files, SceneFile, Settings } from "./types.js";
import { World } from "./world.js";

export type * from "./types.js";
export { NO_BODY, type World } from "./world.js";

export interface EngineOptions {
  /** By default `auto`: WebGPU if the browser has it, and otherwise one core of the CPU. */
  backend?: "auto" | "gpu" | "cpu";
  /**
   * Whether to load the full engine, which is half as large again. It adds the built-in scenes and flows, and reads
   * meshes, tables, robot models and snapshots of version 1. An engine on the CPU is always the full one.
   */
  full?: boolean;
  /** Gives the address or the bytes of `engine_bg.wasm` or `full_bg.wasm`. By default they are beside this module. */
  locate?: (file: string) => string | URL | BufferSource;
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

const MODULES = { engine: () => import("./engine.js"), full: () => import("./full.js") };
const loading = new Map<string, Promise<Native>>();

/** Loads a module once. After a failure, the next call tries again. */
function load(name: keyof typeof MODULES, { locate }: EngineOptions): Promise<Native> {
  const start = async () => {
    const native = (await MODULES[name]()) as Native;
    await native.default(locate && { module_or_path: locate(`${name}_bg.wasm`) });
    return native;
  };
  const loaded = loading.get(name) ?? start();
  loading.set(name, loaded);
  loaded.catch(() => loading.delete(name));
  return loaded;
}

/** A device for worlds to run on. Those of one engine share their compiled kernels. */
export class Engine {
  readonly #native: Native;
  readonly #gpu: Gpu | undefined;
  readonly #backend: Backend;

  private constructor(native: Native, gpu?: Gpu) {
    [this.#native, this.#gpu, this.#backend] = [native, gpu, gpu ? native.Backend.on(gpu) : native.Backend.cpu()];
  }

  static async create(options: EngineOptions = {}): Promise<Engine> {
    const { backend = "auto", full = false } = options;
    if (!["auto", "gpu", "cpu"].includes(backend)) throw failure("InvalidError", "backend: must be auto, gpu or cpu");
    if (backend !== "cpu" && "gpu" in (globalThis.navigator ?? {})) {
      const native = await load(full ? "full" : "engine", options);
      const gpu = await native.Gpu.open();
      if (gpu) return new Engine(native, gpu);
    }
    if (backend === "gpu") throw failure("DeviceError", "this browser has no WebGPU adapter");
    return new Engine(await load("full", options));
  }

  get backend(): "gpu" | "cpu" {
    return this.#gpu ? "gpu" : "cpu";
  }

  /** The built-in scenes, each with its usual number of bodies. Only the full engine has any. */
  get scenes(): { name: string; description: string; bodies: number }[] {
    return this.#native.builtInScenes().map(({ name, description, bodies }) => ({ name, description, bodies }));
  }

  /** Starts a scene: an object with a scene file's keys, a built-in scene's name, or the path of one of the `files`. */
  async start(scene: string | Partial<SceneFile> = {}, options: StartOptions = {}): Promise<World> {
    const { files = {}, settings, bodies } = options;
    const loaded =
      typeof scene === "string"
        ? loadScene(this.#native, scene, files, settings, bodies)
        : sceneOf(this.#native, { version: 1, bodies: [], ...scene }, files, settings);
    loaded.warnings().forEach((warning) => console.warn(warning));
    return this.#prepare(this.#backend.start(loaded), options);
  }

  /** Goes on from a snapshot, which may come from any of Rockfall's programs. */
  async resume(snapshot: Uint8Array | ArrayBuffer, options: Pick<StartOptions, "onProgress"> = {}): Promise<World> {
    return this.#prepare(this.#backend.resume(new Uint8Array(snapshot)), options);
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
