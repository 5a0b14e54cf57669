// Moves each body's pose to its numbered world's tile, or hides it.

import package::render::constants::POSE_ALIVE;
import package::render::surfaces::PoseEntry;

@group(0) @binding(0) var<storage, read_write> tiled_poses: array<PoseEntry>;
// By body: the shift, and 1 if it is shown.
@group(0) @binding(1) var<storage, read> tile_shifts: array<vec4f>;

@compute @workgroup_size(256)
fn shift_to_tiles(@builtin(global_invocation_id) thread: vec3u) {
    let body = thread.x;
    if body < min(arrayLength(&tile_shifts), arrayLength(&tiled_poses)) {
        tiled_poses[body].position += tile_shifts[body].xyz;
        tiled_poses[body].previous_position += tile_shifts[body].xyz;
        tiled_poses[body].flags &= ~select(POSE_ALIVE, 0u, tile_shifts[body].w > 0.0);
    }
}
