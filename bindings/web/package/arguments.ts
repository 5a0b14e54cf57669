// Checks and copies the caller's values, so that a mistake changes nothing and the caller may reuse its arrays at once.

import type * as Wasm from "./engine.js";
import type { Files, Handle, Handles, Settings, Values } from "./types.js";

/** Either of the two wasm modules, which have the same exports. */
export type Native = typeof Wasm;

export function failure(name: string, message: string): Error {
  return Object.assign(new Error(message), { name });
}

export function invalid(place: string, problem: string): Error {
  return failure("InvalidError", `${place}: ${problem}`);
}

export function whole(place: string, value: number): number {
  if (value !== value >>> 0) throw invalid(place, `${value} is not a whole number from 0 to ${2 ** 32 - 1}`);
  return value;
}

function listOf(place: string, values: Values): ArrayLike<number> {
  if (typeof values === "number") return [values];
  if (typeof values?.length !== "number") throw invalid(place, "must be a number or an array of numbers");
  return values;
}

export function handles(place: string, given: Handles): Uint32Array {
  return Uint32Array.from(listOf(place, given), (handle: Handle) => whole(place, handle));
}

/** JavaScript's bit operators give signed numbers, such as `~2`, which stand for the same 32 bits. */
export function bits(place: string, given: Values): Uint32Array {
  return Uint32Array.from(listOf(place, given), (value) => (value === (value | 0) ? value : whole(place, value)));
}

/** A name, its values, and how many of them each row takes. */
export type Column = [string, Values, number];

/** As many rows as the longest column has, or none if one is empty. */
export function rowCount(columns: Column[]): number {
  const counts = columns.map(([name, values, width]) => Math.ceil(listOf(name, values).length / width));
  return counts.includes(0) ? 0 : Math.max(...counts);
}

/** Puts the columns side by side. */
export function rows(count: number, columns: Column[]): Float64Array {
  const stride = columns.reduce((sum, [, , width]) => sum + width, 0);
  const table = new Float64Array(count * stride);
  let start = 0;
  for (const [name, given, width] of columns) {
    const values = listOf(name, given);
    if (values.length !== width && values.length !== count * width) {
      throw invalid(name, `has ${values.length} numbers, and needs ${width} for all or ${width} for each of ${count}`);
    }
    for (let index = 0; index < count * width; index++) {
      const value = values[index % values.length];
      if (!Number.isFinite(value)) throw invalid(`${name}[${index}]`, `${value} is not a finite number`);
      table[Math.floor(index / width) * stride + start + (index % width)] = value;
    }
    start += width;
  }
  return table;
}

/** JSON has no typed arrays, and would turn NaN into `null`, which leaves a key out. */
export function json(description: unknown): string {
  return JSON.stringify(description, (key, value) => {
    if (typeof value === "number" && !Number.isFinite(value)) throw invalid(key, `${value} is not a finite number`);
    return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
  });
}

export function changes(settings: Settings): string[] {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return given.map(([key, value]) => `${key}=${json(value)}`);
}

/** The paths, and a copy of each file's bytes. */
export function listed(files: Files): [string[], Uint8Array[]] {
  const bytes = (own: Files[string]) => (typeof own === "string" ? new TextEncoder().encode(own) : new Uint8Array(own));
  return [Object.keys(files), Object.values(files).map(bytes)];
}

export function loadScene(
  native: Native,
  name: string,
  files: Files,
  settings: Settings = {},
  bodies?: number,
): Wasm.Scene {
  const count = bodies === undefined ? undefined : whole("bodies", bodies);
  return new native.Scene(name, count, changes(settings), ...listed(files));
}

const WRAPPER = "scene.json";

/** A scene from an object. Its errors name keys alone, since the caller never saw the JSON. */
export function sceneOf(native: Native, description: unknown, files: Files, settings?: Settings): Wasm.Scene {
  const text = json(description);
  try {
    return loadScene(native, WRAPPER, { ...files, [WRAPPER]: text }, settings);
  } catch (error) {
    const message = (error as Error).message.replace(`${WRAPPER}: `, "").replace(/ \(line \d+ column \d+\)/, "");
    throw failure("InvalidError", message);
  }
}
