// A world's methods, which queue their calls to the wasm.

import {
  type Column,
  bits,
  changes,
  failure,
  handles,
  invalid,
  json,
  listed,
  rowCount,
  rows,
  whole,
} from "./arguments.js";
import type { World as NativeWorld } from "./engine.js";
import type {
  BodyDescription,
  Columns,
  Contacts,
  Files,
  Filter,
  Handle,
  Handles,
  Hits,
  JointDescription,
  JointStates,
  Settings,
  Shape,
  States,
  Statistics,
  Values,
  WorldEvent,
} from "./types.js";

/** The body of a cast that hit nothing. */
export const NO_BODY = 2 ** 32 - 1;

/** Each column's name in the wasm, and the numbers in one of its rows. */
const COLUMNS: Record<keyof Columns, [string, number]> = {
  positions: ["position", 3],
  rotations: ["rotation", 4],
  velocities: ["velocity", 3],
  angularVelocities: ["angular_velocity", 3],
  masses: ["mass", 1],
  radii: ["sphere", 1],
  halfExtents: ["box", 3],
};
const UNTURNED = [0, 0, 0, 1];
/** In metres: as far as positions reach. */
const FAR = 1e6;

function queryRows({ mask = 2 ** 32 - 1, world = 0 }: Filter, ...columns: Column[]): [number, Float64Array] {
  const all: Column[] = [["mask", bits("mask", mask), 1], ["world", handles("world", world), 1], ...columns];
  const count = rowCount(all);
  return [count, rows(count, all)];
}

/**
 * Bodies and joints, and the solver that moves them. Calls take effect in the order in which they were made, whether or
 * not each is awaited. One that fails rejects its own promise, and the later ones go on.
 */
export class World {
  #native: NativeWorld | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #clock: Float64Array;

  /** Worlds come from `Engine.start` and `Engine.resume`. */
  constructor(native: NativeWorld) {
    [this.#native, this.#clock] = [native, native.clock()];
  }

  #call<T>(work: (native: NativeWorld) => unknown): Promise<T> {
    const outcome = this.#queue.then(async () => {
      if (!this.#native) throw failure("InvalidError", "the world has been disposed of");
      try {
        return (await work(this.#native)) as T;
      } finally {
        this.#clock = this.#native?.clock() ?? this.#clock;
      }
    });
    this.#queue = outcome.catch(() => {});
    return outcome;
  }

  #edit(name: string, bodies: Handles, ...columns: Column[]): Promise<void> {
    const list = handles("bodies", bodies);
    const values = rows(list.length, columns);
    return this.#call((native) => native.edit(name, list, values));
  }

  /** The steps taken so far. */
  get stepCount(): number {
    return this.#clock[0];
  }

  /** The simulated time, in seconds. */
  get time(): number {
    return this.#clock[1];
  }

  /** The length of a step, in seconds. */
  get dt(): number {
    return this.#clock[2];
  }

  /** Takes steps. The promise is settled once they are on their way, and any read waits for their results. */
  async step(steps = 1): Promise<void> {
    whole("steps", steps);
    return this.#call((native) => native.step(steps));
  }

  async changeSettings(settings: Settings): Promise<void> {
    const given = changes(settings);
    return this.#call((native) => native.change_settings(given));
  }

  /** Adds one body. */
  async add(body: Omit<BodyDescription, "repeat" | "table">, files: Files = {}): Promise<Handle> {
    return (await this.addAll([body], files))[0];
  }

  /** Adds some of a scene file's `bodies`, which may have `repeat` or come from a table. */
  async addAll(bodies: BodyDescription[], files: Files = {}): Promise<Uint32Array> {
    const given = [json({ version: 1, bodies }), ...listed(files)] as const;
    return this.#call((native) => native.add(...given, undefined, [], []));
  }

  /** Adds a body like this one at each of the `positions`. */
  async addMany(body: Partial<BodyDescription>, columns: Columns, files: Files = {}): Promise<Uint32Array> {
    const count = rowCount([["positions", columns.positions, 3]]);
    const given = Object.entries(columns).filter(([, values]) => values !== undefined) as [keyof Columns, Values][];
    const tables = given.map(([key, values]) => {
      if (!Object.hasOwn(COLUMNS, key)) throw invalid(key, `is not one of ${Object.keys(COLUMNS).join(", ")}`);
      return rows(count, [[key, values, COLUMNS[key][1]]]);
    });
    const shape = (columns.radii ?? columns.halfExtents) ? { shape: { type: "sphere", radius: 1 } } : {};
    const described = [json({ version: 1, bodies: [{ ...shape, ...body }] }), ...listed(files)] as const;
    return this.#call((native) =>
      native.add(
        ...described,
        count,
        given.map(([key]) => COLUMNS[key][0]),
        tables,
      ),
    );
  }

  /** Removes bodies, with their joints. */
  async remove(bodies: Handles): Promise<void> {
    const list = handles("bodies", bodies);
    return this.#call((native) => native.remove(list));
  }

  /** Every body. */
  async bodies(): Promise<Uint32Array> {
    return this.#call((native) => native.bodies());
  }

  /** The bodies that the scene gave this name. */
  async named(name: string): Promise<Uint32Array> {
    return this.#call((native) => native.named(String(name)));
  }

  /** Reads some bodies in the order given, or all. */
  async states(bodies?: Handles): Promise<States> {
    const list = bodies === undefined ? undefined : handles("bodies", bodies);
    return this.#call((native) => native.states(list));
  }

  /** The last step's contact points that involve any of these bodies. */
  async contacts(bodies: Handles): Promise<Contacts> {
    const list = handles("bodies", bodies);
    return this.#call((native) => native.contacts(list));
  }

  /** Moves bodies at once. */
  async setPoses(bodies: Handles, positions: Values, rotations: Values): Promise<void> {
    return this.#edit("pose", bodies, ["positions", positions, 3], ["rotations", rotations, 4]);
  }

  /** Moves kinematic bodies there over the next step, pushing what is in their way. */
  async setTargets(bodies: Handles, positions: Values, rotations: Values): Promise<void> {
    return this.#edit("target", bodies, ["positions", positions, 3], ["rotations", rotations, 4]);
  }

  async setVelocities(bodies: Handles, velocities: Values): Promise<void> {
    return this.#edit("velocity", bodies, ["velocities", velocities, 3]);
  }

  async setAngularVelocities(bodies: Handles, velocities: Values): Promise<void> {
    return this.#edit("angular_velocity", bodies, ["velocities", velocities, 3]);
  }

  async setMasses(bodies: Handles, masses: Values): Promise<void> {
    return this.#edit("mass", bodies, ["masses", masses, 1]);
  }

  async setFrictions(bodies: Handles, frictions: Values): Promise<void> {
    return this.#edit("friction", bodies, ["frictions", frictions, 1]);
  }

  async setRestitutions(bodies: Handles, restitutions: Values): Promise<void> {
    return this.#edit("restitution", bodies, ["restitutions", restitutions, 1]);
  }

  /** Two bodies meet if each is on a layer in the other's mask. */
  async setLayers(bodies: Handles, layers: Values, masks: Values): Promise<void> {
    return this.#edit("layers", bodies, ["layers", bits("layers", layers), 1], ["masks", bits("masks", masks), 1]);
  }

  /** A force or a torque lasts for the next step. */
  async applyForces(bodies: Handles, forces: Values): Promise<void> {
    return this.#edit("force", bodies, ["forces", forces, 3]);
  }

  async applyTorques(bodies: Handles, torques: Values): Promise<void> {
    return this.#edit("torque", bodies, ["torques", torques, 3]);
  }

  async applyImpulses(bodies: Handles, impulses: Values): Promise<void> {
    return this.#edit("impulse", bodies, ["impulses", impulses, 3]);
  }

  async applyImpulsesAt(bodies: Handles, impulses: Values, points: Values): Promise<void> {
    return this.#edit("impulse_at", bodies, ["impulses", impulses, 3], ["points", points, 3]);
  }

  /** Sets the velocities at which characters walk. */
  async walk(bodies: Handles, velocities: Values): Promise<void> {
    return this.#edit("walk", bodies, ["velocities", velocities, 3]);
  }

  async jump(bodies: Handles): Promise<void> {
    const list = handles("bodies", bodies);
    return this.#call((native) => native.jump(list));
  }

  async setType(bodies: Handles, type: "dynamic" | "static" | "kinematic"): Promise<void> {
    const list = handles("bodies", bodies);
    return this.#call((native) => native.set_type(list, String(type)));
  }

  /** Throws the bodies within `radius` away from the centre, at up to `speed`. */
  async blast(centre: ArrayLike<number>, radius: number, speed: number): Promise<void> {
    const [x, y, z] = rows(1, [["centre", centre, 3]]);
    return this.#call((native) => native.blast(x, y, z, radius, speed));
  }

  /** Joins two bodies. Anchors and axes are in the world, as the bodies stand now. */
  async join(a: Handle, b: Handle, joint: JointDescription): Promise<Handle> {
    const given = [whole("a", a), whole("b", b), json(joint)] as const;
    return this.#call((native) => native.join(...given));
  }

  /** Replaces some of a joint's keys, such as its `motor`. A key that is `null` is removed. */
  async changeJoint(
    joint: Handle,
    keys: { [Key in keyof JointDescription]?: JointDescription[Key] | null },
  ): Promise<void> {
    const given = [whole("joint", joint), json(keys)] as const;
    return this.#call((native) => native.change_joint(...given));
  }

  async removeJoints(joints: Handles): Promise<void> {
    const list = handles("joints", joints);
    return this.#call((native) => native.remove_joints(list));
  }

  /** Every joint. */
  async joints(): Promise<Uint32Array> {
    return this.#call((native) => native.joints());
  }

  async jointStates(joints: Handles): Promise<JointStates> {
    const list = handles("joints", joints);
    return this.#call((native) => native.joint_states(list));
  }

  /** Finds the first body on each ray. With a `radius`, it casts spheres. */
  async castRays(
    origins: Values,
    directions: Values,
    options: Filter & { maxDistance?: Values; radius?: Values } = {},
  ): Promise<Hits> {
    const { maxDistance = FAR, radius = 0 } = options;
    const given = queryRows(
      options,
      ["origins", origins, 3],
      ["directions", directions, 3],
      ["maxDistance", maxDistance, 1],
      ["radius", radius, 1],
    );
    return this.#call((native) => native.cast_rays(...given));
  }

  /** Finds the first body that a convex shape meets on each path. */
  async castShapes(
    shape: Shape,
    positions: Values,
    directions: Values,
    options: Filter & { maxDistance?: Values; rotations?: Values } = {},
  ): Promise<Hits> {
    const { maxDistance = FAR, rotations = UNTURNED } = options;
    const given = queryRows(
      options,
      ["positions", positions, 3],
      ["rotations", rotations, 4],
      ["directions", directions, 3],
      ["maxDistance", maxDistance, 1],
    );
    const text = json(shape);
    return this.#call((native) => native.cast_shapes(text, ...given));
  }

  /** For each position, the bodies that a shape there overlaps. */
  async overlaps(
    shape: Shape,
    positions: Values,
    options: Filter & { rotations?: Values } = {},
  ): Promise<Uint32Array[]> {
    const given = queryRows(options, ["positions", positions, 3], ["rotations", options.rotations ?? UNTURNED, 4]);
    const text = json(shape);
    return this.#call((native) => native.overlaps(text, ...given));
  }

  /** The events of every step so far. Each is handed out once, and is kept until then. */
  async takeEvents(): Promise<WorldEvent[]> {
    return this.#call((native) => native.take_events());
  }

  /** What the scene's probes have measured since the last call, by column. The first column is `time`. */
  async takeProbeRows(): Promise<Record<string, Float64Array>> {
    return this.#call((native) => {
      const [names, values] = [["time", ...native.probe_columns()], native.take_probe_rows()];
      return Object.fromEntries(
        names.map((name, column) => [name, values.filter((_, index) => index % names.length === column)]),
      );
    });
  }

  async statistics(): Promise<Statistics> {
    return this.#call((native) => native.statistics());
  }

  /** Equal hashes mean that two runs agree bit for bit. */
  async stateHash(): Promise<string> {
    return this.#call((native) => native.state_hash());
  }

  /** The whole world, for `Engine.resume` or for any of Rockfall's programs. */
  async snapshot(): Promise<Uint8Array> {
    return this.#call((native) => native.snapshot());
  }

  /** Frees the world's memory now, and not when the garbage collector gets to it. */
  async dispose(): Promise<void> {
    return this.#call((native) => {
      native.free();
      this.#native = undefined;
    });
  }
}
