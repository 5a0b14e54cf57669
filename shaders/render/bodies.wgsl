// Draws the bodies straight from the simulation's records. Each instance is the three faces of its box that look at
// the eye; a sphere is ray-traced inside that box. Lengths are relative to the eye, so far-off scenes stay steady.

struct View {
    // The eye's position is `eye_offset` from `origin`, which is in a position's upper words.
    origin: vec3i,
    near: f32,
    eye_offset: vec3f,
    focus_distance: f32,
    axes: mat3x3f,
    up: vec3f,
    zoom: vec2f,
}

@group(0) @binding(0) var<uniform> view: View;

const SKY = vec3f(0.55, 0.66, 0.8);

struct Instance {
    @location(0) coarse_and_flags: vec4i,
    @location(1) fine_and_shape: vec4u,
    @location(2) rotation: vec4f,
    @location(3) half_extents: vec3f,
    @location(4) id: u32,
    @location(5) color: vec4f,
}

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) @interpolate(flat, either) normal: vec3f,
    @location(2) @interpolate(flat, either) color: vec3f,
    // The centre and the radius, or a radius of 0 for a flat face.
    @location(3) @interpolate(flat, either) sphere: vec4f,
}

fn color_of(instance: Instance, flags: u32) -> vec3f {
    var palette = array(
        vec3f(0.80, 0.25, 0.10), vec3f(0.88, 0.55, 0.10), vec3f(0.08, 0.40, 0.42),
        vec3f(0.10, 0.20, 0.45), vec3f(0.85, 0.78, 0.62), vec3f(0.30, 0.50, 0.18),
    );
    let own = select(vec3f(0.36, 0.37, 0.39), palette[hash(instance.id) % 6u], (flags & DYNAMIC) != 0u);
    return select(own, pow(instance.color.rgb, vec3f(2.2)), instance.color.a > 0.0);
}

// Scenery that stands between the eye and what it looks at, as a bin's near walls do.
fn is_in_the_way(instance: Instance, centre: vec3f) -> bool {
    let thin = rotate(instance.rotation, largest_axis(-instance.half_extents, 0.0));
    let focus = -view.axes[2] * view.focus_distance;
    let is_wall = largest(instance.half_extents) > 4.0 * -largest(-instance.half_extents) && abs(dot(thin, view.up)) < 0.5;
    return is_wall && dot(thin, centre) * dot(thin, centre - focus) < 0.0;
}

@vertex
fn place_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Varying {
    let flags = u32(instance.coarse_and_flags.w);
    let shape = instance.fine_and_shape.w;
    var centre = to_metres(instance.coarse_and_flags.xyz - view.origin, instance.fine_and_shape.xyz) - view.eye_offset;
    var half_extents = instance.half_extents;
    if shape == PLANE {
        let normal = rotate(instance.rotation, vec3f(0, 1, 0));
        centre = normal * dot(normal, centre);
        half_extents = vec3f(1, 0, 1) * 100.0 * view.focus_distance;
    }
    if (flags & REMOVED) != 0u || (shape == BOX && (flags & DYNAMIC) == 0u && is_in_the_way(instance, centre)) {
        half_extents = vec3f(0);
    }
    // Four vertices to a face.
    let face = vec3f(vec3u(0, 1, 2) == vec3u(vertex / 4u));
    let across = vec2f(vec2u(vertex, vertex >> 1u) & vec2u(1u)) * 2.0 - 1.0;
    let outward = face * signs_of(rotate(conjugate(instance.rotation), -centre));
    let point = centre + rotate(instance.rotation, (outward + face.zxy * across.x + face.yzx * across.y) * half_extents);
    let seen = point * view.axes;
    return Varying(
        vec4f(seen.xy * view.zoom, view.near, -seen.z),
        point,
        rotate(instance.rotation, outward),
        color_of(instance, flags),
        vec4f(centre, select(0.0, half_extents.x, shape == SPHERE)),
    );
}

struct Fragment {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn shade(in: Varying) -> Fragment {
    var point = in.point;
    var normal = in.normal;
    let ray = normalize(in.point);
    if in.sphere.w > 0.0 {
        let closest = ray * dot(ray, in.sphere.xyz);
        let squared_depth = in.sphere.w * in.sphere.w - dot(closest - in.sphere.xyz, closest - in.sphere.xyz);
        if squared_depth < 0.0 {
            discard;
        }
        point = closest - ray * sqrt(squared_depth);
        normal = (point - in.sphere.xyz) / in.sphere.w;
    }
    let sun = normalize(1.5 * view.up + 0.4 * view.axes[2] - 0.8 * view.axes[0]);
    let ambient = mix(vec3f(0.14, 0.12, 0.10), 0.55 * SKY, 0.5 + 0.5 * dot(normal, view.up));
    let gloss = select(0.0, 0.25, in.sphere.w > 0.0) * pow(max(dot(normal, normalize(sun - ray)), 0.0), 40.0);
    let lit = in.color * (ambient + vec3f(0.85, 0.8, 0.7) * max(dot(normal, sun), 0.0)) + gloss;
    let haze = 1.0 - exp(-max(length(point) / view.focus_distance - 1.5, 0.0) / 12.0);
    return Fragment(vec4f(mix(lit, SKY, haze), 1.0), view.near / -dot(point, view.axes[2]));
}
