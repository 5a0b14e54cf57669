//! The WGSL sources.
//!
//! Each file is a module that lists its imports in the syntax of WESL (<https://wesl-lang.dev>). `package::constants`
//! and `package::layout` are written from the Rust definitions. No two items of a program share a name, so linking it
//! only has to drop the imports and join the modules. A test checks the imports with the WESL compiler.

use std::sync::LazyLock;

use crate::{constants, layout};

/// Files under `shaders/`, each with its path there.
pub(crate) type Modules = &'static [(&'static str, &'static str)];

macro_rules! modules {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $path, ".wgsl")))),*]
    };
}

/// Every kernel, in one WGSL module.
pub(crate) static SIMULATION: LazyLock<String> = LazyLock::new(|| link(SIMULATION_MODULES));
pub(crate) static BANDWIDTH: LazyLock<String> = LazyLock::new(|| link(modules!["bandwidth"]));

/// The two modules that are written from Rust.
pub(super) fn generated_modules() -> [(&'static str, String); 2] {
    [("constants", constants::wgsl()), ("layout", layout::describe_records().map(|record| record.wgsl()).collect())]
}

fn link(modules: Modules) -> String {
    let mut program = String::from_iter(generated_modules().map(|(_, source)| source));
    for (_, source) in modules {
        let mut is_import = false;
        for line in source.lines() {
            is_import |= line.starts_with("import ");
            program.extend([if is_import { "" } else { line }, "\n"]);
            is_import &= !line.ends_with(';');
        }
    }
    program
}

pub(super) const SIMULATION_MODULES: Modules = modules![
    "common/maths",
    "common/fixed",
    "common/bindings",
    "common/table",
    "common/threads",
    "common/periodic",
    "common/position",
    "common/manifold",
    "common/prefetch",
    "common/body_flags",
    "common/access",
    "common/locks",
    "common/inertia",
    "common/scan",
    "shapes/shape_pool",
    "shapes/support",
    "shapes/nearest",
    "shapes/bvh",
    "edits",
    "broadphase/bounds",
    "broadphase/pairs",
    "broadphase/planes",
    "broadphase/fat_aabbs",
    "broadphase/grid",
    "broadphase/crowds",
    "broadphase/fill_grid",
    "broadphase/search",
    "broadphase/pair_table",
    "broadphase/parts",
    "broadphase/create_contacts",
    "narrowphase/pair",
    "narrowphase/time_of_impact",
    "narrowphase/spheres",
    "narrowphase/boxes",
    "narrowphase/clip",
    "narrowphase/gjk",
    "narrowphase/epa",
    "narrowphase/features",
    "narrowphase/feature_clip",
    "narrowphase/ccd_internal_edges",
    "narrowphase/convex",
    "narrowphase/overlap",
    "narrowphase/sensor_sweep",
    "narrowphase/internal_edges",
    "narrowphase/recycle",
    "narrowphase/build_manifold",
    "narrowphase/update_contacts",
    "graph/colouring",
    "graph/union_find",
    "graph/islands",
    "graph/sleep",
    "graph/batches",
    "graph/order",
    "graph/repack",
    "graph/sort",
    "substeps/division",
    "substeps/bounces",
    "substeps/needs",
    "substeps/transmission_needs",
    "substeps/gather",
    "substeps/choice",
    "intervals/clock",
    "intervals/rewind",
    "intervals/advance",
    "constraint/context",
    "constraint/body_pair",
    "constraint/divergence",
    "constraint/jacobi",
    "solver/contact",
    "solver/friction",
    "solver/impacts/progress",
    "solver/impacts/time",
    "solver/impacts/contact",
    "solver/impacts/joint",
    "solver/impacts/rounds",
    "solver/iteration",
    "solver/batch",
    "solver/large",
    "solver/begin",
    "solver/integrate",
    "solver/finish",
    "solver/motion_clamp",
    "solver/following",
    "joints/axes",
    "joints/kinds/ball",
    "joints/kinds/hinge",
    "joints/kinds/slider",
    "joints/kinds/fixed",
    "joints/kinds/distance",
    "joints/kinds",
    "joints/rows",
    "joints/softness",
    "joints/transmission",
    "joints/drives",
    "joints/passive",
    "joints/inertia_inflation",
    "joints/solve",
    "joints/bodies",
    "joints/gear",
    "joints/iteration",
    "joints/measure",
    "joints/graph",
    "joints/order",
    "joints/collision_filter",
    "joints/edits",
    "joints/finish",
    "articulations/spatial",
    "articulations/links",
    "articulations/regimes",
    "articulations/joint_law",
    "articulations/kinematics",
    "articulations/passes",
    "articulations/forces",
    "articulations/dynamics",
    "articulations/substep",
    "articulations/contacts",
    "articulations/upkeep",
    "articulations/margins",
    "materials/combine",
    "materials/cohesion",
    "materials/surface_velocity",
    "materials/static_friction",
    "dem/clock",
    "dem/batch",
    "dem/neighbour_list",
    "dem/body_contacts",
    "dem/cohesion",
    "dem/walls",
    "dem/collide",
    "dem/static_contacts",
    "dem/normal_law",
    "dem/new_contacts",
    "dem/springs",
    "dem/patches",
    "dem/bonds",
    "dem/wrenches",
    "dem/sphere_forces",
    "dem/contact_forces",
    "dem/fluid",
    "dem/motion",
    "prescribed_motion",
    "force_sensors",
    "pair_contacts",
    "events",
    "queries/query",
    "queries/grid",
    "queries/traversal",
    "queries/shapes",
    "queries/shape_cast",
    "body_readbacks",
    "statistics",
    "contacts",
    "observation",
    "poses",
];
