//! The constants that Rust and WGSL share. Each is defined here, once, and [`wgsl`] declares them for the shaders.

mod articulations;
mod collision;
mod declare;
mod dem;
mod flags;
mod graph;
mod impacts;
mod joints;
mod kinds;
mod layout;
mod shapes;
mod solver;
mod substeps;

pub(crate) use articulations::*;
pub(crate) use collision::*;
pub(crate) use dem::*;
pub(crate) use flags::*;
pub(crate) use graph::*;
pub(crate) use impacts::*;
pub(crate) use joints::*;
pub(crate) use kinds::*;
pub(crate) use layout::*;
pub(crate) use shapes::*;
pub(crate) use solver::*;
pub(crate) use substeps::*;

/// The shaders' module `package::constants`.
pub(crate) fn wgsl() -> String {
    [
        articulations::constants_wgsl(),
        collision::constants_wgsl(),
        dem::constants_wgsl(),
        flags::constants_wgsl(),
        graph::constants_wgsl(),
        impacts::constants_wgsl(),
        joints::constants_wgsl(),
        kinds::constants_wgsl(),
        layout::constants_wgsl(),
        shapes::constants_wgsl(),
        solver::constants_wgsl(),
        substeps::constants_wgsl(),
        flags::flags_wgsl(),
        kinds::kinds_wgsl(),
    ]
    .concat()
}
