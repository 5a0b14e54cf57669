//! The WGSL sources.

/// Joins files under `shaders/` into one source, after those that every shader needs.
macro_rules! wgsl {
    ($($file:literal),* $(,)?) => {
        concat!(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/common/constants.wgsl")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/common/records.wgsl")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/common/maths.wgsl")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/common/fixed.wgsl")),
            $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $file, ".wgsl"))),*
        )
    };
}

/// Every kernel, in one module.
pub(crate) const SIMULATION: &str = wgsl![
    "common/messages",
    "common/bindings",
    "common/threads",
    "common/position",
    "common/manifold",
    "common/locks",
    "common/scan",
    "shapes/library",
    "shapes/support",
    "shapes/nearest",
    "shapes/tree",
    "edits",
    "broadphase/bounds",
    "broadphase/grid",
    "broadphase/search",
    "broadphase/chains",
    "broadphase/parts",
    "broadphase/admit",
    "narrowphase/pair",
    "narrowphase/sweep",
    "narrowphase/spheres",
    "narrowphase/boxes",
    "narrowphase/clip",
    "narrowphase/gjk",
    "narrowphase/epa",
    "narrowphase/features",
    "narrowphase/footprint",
    "narrowphase/ramps",
    "narrowphase/convex",
    "narrowphase/overlap",
    "narrowphase/seams",
    "narrowphase/recycle",
    "narrowphase/rebuild",
    "narrowphase/refresh",
    "graph/colouring",
    "graph/sleep",
    "graph/order",
    "graph/repack",
    "solver/sides",
    "solver/contact",
    "solver/friction",
    "solver/rebound",
    "solver/sweep",
    "solver/integrate",
    "solver/guard",
    "joints/rig",
    "joints/ball",
    "joints/hinge",
    "joints/slider",
    "joints/fixed",
    "joints/distance",
    "joints/rows",
    "joints/drives",
    "joints/steadying",
    "joints/solve",
    "joints/sweep",
    "joints/graph",
    "joints/muting",
    "joints/edits",
    "joints/finish",
    "meetings",
    "events",
    "queries/grid",
    "queries/walk",
    "queries/shapes",
    "glimpses",
    "statistics",
    "contacts",
    "poses",
];

pub(crate) const BANDWIDTH: &str = wgsl!["bandwidth"];

#[cfg(any(feature = "viewer", test))]
pub(crate) const RENDER: &str = wgsl![
    "render/view",
    "render/light",
    "render/instance",
    "render/backdrop",
    "render/shadows",
    "render/bodies",
    "render/surfaces",
    "render/overlay",
    "render/joints",
];
