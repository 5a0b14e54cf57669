// What goes into a world, and what comes out. Units are SI, and a rotation is x, y, z, w.

import type * as file from "./scene.js";

/** A scene file's contents. */
export type SceneFile = file.RockfallScene;
/** One of a scene file's `bodies`. */
export type BodyDescription = file.Body;
/** One of a scene file's `joints`, without the keys that name other things. */
export type JointDescription = Omit<file.Joint, "a" | "b" | "name" | "follows">;
export type Shape = file.Shape;
export type Settings = file.Settings;

/** Stands for a body or a joint. A scene's own count from 0 in its order, and no number is given out twice. */
export type Handle = number;
/** One handle, or a list of them. */
export type Handles = Handle | ArrayLike<Handle>;
/** One value for all the bodies or queries, or a value for each, end to end: `[x0, y0, z0, x1, …]`. */
export type Values = number | ArrayLike<number>;
/** The files that a scene names, such as meshes and tables, by path. */
export type Files = Record<string, string | ArrayBuffer | Uint8Array>;

/** What differs from body to body in `World.addMany`. `radii` makes spheres, and `halfExtents` boxes. */
export interface Columns {
  positions: ArrayLike<number>;
  rotations?: Values;
  velocities?: Values;
  angularVelocities?: Values;
  masses?: Values;
  radii?: Values;
  halfExtents?: Values;
}

export interface States {
  bodies: Uint32Array;
  positions: Float64Array;
  rotations: Float32Array;
  velocities: Float32Array;
  angularVelocities: Float32Array;
  asleep: Uint8Array;
}

/** A row for each contact point. Normals point from `a` to `b`, and forces act on `b`. */
export interface Contacts {
  a: Uint32Array;
  b: Uint32Array;
  positions: Float64Array;
  normals: Float32Array;
  separations: Float32Array;
  normalForces: Float32Array;
  frictionForces: Float32Array;
}

export interface JointStates {
  positions: Float32Array;
  velocities: Float32Array;
  efforts: Float32Array;
  forces: Float32Array;
  torques: Float32Array;
}

/** A row for each cast. One that missed has the body `NO_BODY`, an infinite distance, and NaN for the rest. */
export interface Hits {
  bodies: Uint32Array;
  distances: Float32Array;
  positions: Float64Array;
  normals: Float32Array;
}

/** Which bodies a query meets: those on a layer in `mask`, by default all, in the numbered `world`, by default 0. */
export interface Filter {
  mask?: Values;
  world?: Values;
}

export interface Statistics {
  contacts: number;
  asleep: number;
  mostSubsteps: number;
  maxPenetration: number;
  peakForce: number;
  kineticEnergy: number;
}

type Vector = [number, number, number];

export type WorldEvent = { step: number } & (
  | { type: "contactBegan"; a: Handle; b: Handle; impulse: number; position: Vector; normal: Vector }
  | { type: "contactEnded"; a: Handle; b: Handle }
  | { type: "sensorEntered" | "sensorLeft"; sensor: Handle; body: Handle }
  | { type: "leftBounds" | "leftRange" | "diverged" | "outOfSubsteps"; body: Handle }
  | { type: "jointBroke"; joint: Handle; a: Handle; b: Handle }
);
