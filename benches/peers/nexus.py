"""Runs a benchmark scene on Nexus, behind the command line of `rockfall run`. Only the last state is traced."""

import argparse
import json
import os
import time
from pathlib import Path
from typing import Any

import nexus3d as nx  # type: ignore[import-not-found]

# Nexus drops contacts when its buffers fill, so it gets more room than these scenes need.
COLLISIONS_PER_BODY = 8
SUBSTEPS = 4


def collider_of(shape: dict[str, Any]) -> nx.ColliderBuilder:
    match shape["type"]:
        case "sphere":
            return nx.ColliderBuilder.ball(shape["radius"])
        case "hull":
            return nx.ColliderBuilder.convex_hull(list(map(tuple, shape["points"])))
        case "mesh":
            return nx.ColliderBuilder.trimesh(list(map(tuple, shape["vertices"])), list(map(tuple, shape["triangles"])))
        case _:
            return nx.ColliderBuilder.cuboid(*shape["half_extents"])


def insert(state: nx.NexusState, body: dict[str, Any]) -> object:
    collider = collider_of(body["shape"])
    builder = nx.RigidBodyBuilder.fixed() if body.get("type") == "static" else nx.RigidBodyBuilder.dynamic()
    return state.insert_rigid_body(
        builder.translation(nx.Vec3(*body["position"])).build(),
        collider.friction(0.5).restitution(0).density(1000).build(),
        nx.RbdCoupling.NONE,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=["run"])
    parser.add_argument("scene", type=Path)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--trace", type=Path, required=True)
    args, _ = parser.parse_known_args()
    scene = json.loads(args.scene.read_text())

    viewer = nx.NexusViewer(64, 64, headless=True)
    viewer.init_backend()
    pipeline, state = nx.NexusPipeline(), nx.NexusState()
    handles = [insert(state, body) for body in scene["bodies"]]
    state.set_rbd_timestep(scene["settings"]["dt"], SUBSTEPS)
    state.set_rbd_collisions_capacity(max(4096, COLLISIONS_PER_BODY * len(handles)))
    state.finalize(viewer)
    state.set_rbd_gravity(viewer, nx.Vec3(*scene["settings"]["gravity"]))

    # The first step compiles the shaders. Reading is the only way to wait for the device, and as with Rockfall the
    # timed steps wait only once, at the end.
    pipeline.simulate(viewer, state)
    state.read_body_velocities(viewer)
    start = time.perf_counter()
    for _ in range(args.steps - 1):
        pipeline.simulate(viewer, state)
    state.read_body_velocities(viewer)
    seconds = time.perf_counter() - start

    positions = state.read_body_poses(viewer)[0].tolist()
    bodies = [{"position": positions[state.body_gpu_index(0, handle)]} for handle in handles]
    args.trace.write_text(json.dumps({"bodies": bodies}))
    print(json.dumps({"ms_per_step": 1e3 * seconds / (args.steps - 1)}), flush=True)
    os._exit(0)  # Nothing needs tearing down.


if __name__ == "__main__":
    main()
