// The records shared with src/layout/records.rs, which documents their fields.

struct Params {
    gravity: vec3f,
    dt: f32,
    substep: f32,
    bias_rate: f32,
    softness: f32,
    slop: f32,
    max_push_speed: f32,
    restitution_threshold: f32,
    warm_start: u32,
    rest_steps: u32,
    body_count: u32,
    plane_count: u32,
    planes_move: u32,
    cell_count: u32,
    page_slots: u32,
    page_keys: u32,
    page_count: u32,
    capacity: u32,
}

struct Task {
    page: u32,
    item: u32,
}

struct Body {
    coarse: vec3i,
    flags: u32,
    fine: vec3u,
    id: u32,
    rotation: vec4f,
    half_extents: vec3f,
    shape: u32,
    radius: f32,
    width: f32,
    friction: f32,
    restitution: f32,
    gravity_scale: f32,
    linear_damping: f32,
    angular_damping: f32,
    world: u32,
    inverse_inertia: vec3f,
    inverse_mass: f32,
    rest_steps: u32,
    island: u32,
    color: u32,
}

struct Mover {
    velocity: vec3f,
    inverse_mass: f32,
    spin: vec3f,
    inverse_inertia: f32,
    travel: vec3f,
    elapsed: f32,
    turn: vec3f,
    shares: f32,
}

struct Workspace {
    inertia_diagonal: vec3f,
    anchored_start: u32,
    inertia_products: vec3f,
    anchored_end: u32,
    free_velocity: vec3f,
    free_spin: vec3f,
}

struct Region {
    low: vec3f,
    planes: u32,
    high: vec3f,
    extent: f32,
}

struct Bounds {
    flags: u32,
    rank: u32,
    swept: Region,
    wanted: Region,
    held: Region,
}

struct GridEntry {
    low: vec3f,
    slot: u32,
    high: vec3f,
    row: u32,
}

struct Node {
    colours: atomic<u32>,
    marks: atomic<u32>,
    shares: atomic<u32>,
    parent: atomic<u32>,
    bids: array<atomic<u32>, COLOURS>,
    sums: array<atomic<u32>, 12>,
}

struct Point {
    anchor: vec3f,
    separation: f32,
    impulse: f32,
    rebound: f32,
    built_separation: f32,
}

struct Manifold {
    a: u32,
    b: u32,
    state: u32,
    friction: f32,
    normal: vec3f,
    slop: f32,
    offset: vec3f,
    parts: u32,
    friction_impulse: vec3f,
    total_impulse: f32,
    first: Point,
}

struct Footprint {
    centre: vec3f,
    twist_impulse: f32,
    others: array<Point, 3>,
    rotation_a: vec4f,
    rotation_b: vec4f,
}

struct Edit {
    value: vec3f,
    kind: u32,
    body: u32,
}

struct Pool {
    free: atomic<u32>,
    used: atomic<u32>,
    restored: u32,
}

struct Tally {
    found: atomic<u32>,
    stale: atomic<u32>,
    pending: atomic<u32>,
    coloured: u32,
    uncoloured: u32,
}

struct Control {
    step: u32,
    shortfall: atomic<u32>,
    loop_cut: atomic<u32>,
    pools: array<Pool, MAX_PAGES>,
    occupied_levels: atomic<u32>,
    moved_levels: atomic<u32>,
    level_extents: array<atomic<u32>, LEVELS>,
    tallies: array<Tally, MAX_PAGES>,
}

struct Partial {
    pairs: u32,
    points: u32,
    colours: u32,
    peak_impulse: f32,
    depth: f32,
    deepest_a: u32,
    deepest_b: u32,
    residual: f32,
    kinetic_energy: f32,
    squared_speed: f32,
    dynamic: u32,
    asleep: u32,
}
