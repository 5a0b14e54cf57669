// The plainest kernel there is, as a yardstick for the others.

@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> copied: array<vec4u>;

@compute @workgroup_size(WORKGROUP)
fn copy_cells(@builtin(global_invocation_id) thread: vec3u) {
    copied[thread.x] = source[thread.x];
}
