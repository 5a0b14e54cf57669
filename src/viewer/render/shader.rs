//! The viewer's WGSL. Each file lists its imports in the syntax of WESL, which `build.rs` drops.

use std::sync::LazyLock;

macro_rules! modules {
    ($($name:literal),*) => {
        [$(include_str!(concat!(env!("OUT_DIR"), "/shaders/render/", $name, ".wgsl"))),*]
    };
}

const MODULES: &[&str] = &modules![
    "constants",
    "maths",
    "view",
    "light",
    "instance",
    "backdrop",
    "shadows",
    "bodies",
    "surfaces",
    "overlay",
    "joints",
    "tiling"
];

pub(crate) static SHADER: LazyLock<String> = LazyLock::new(|| MODULES.concat());
