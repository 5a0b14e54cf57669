//! Work for the device as a plain list.

use std::ops::Range;

use super::kernels::Variant;
use crate::constants::WORKGROUP;
use crate::layout::DispatchArgs;
use crate::stage::Stage;

/// The least work that a dispatch counts as. It covers the dispatches in which one workgroup loops over short lists.
const MIN_WORK: u64 = 4096;
/// The work of one iteration over a full batch.
pub(super) const BATCH_WORK: u64 = 512;
/// The kernels whose threads search or iterate, and so count as `HEAVY_WORK` each.
const HEAVY_KERNELS: [&str; 6] = [
    "find_new_pairs",
    "walk_parts",
    "build_box_manifolds",
    "build_convex_manifolds",
    "solve_joint_colours",
    "collide_neighbours",
];
const HEAVY_WORK: u64 = 4;
/// The same for the kernels whose threads each sweep over an articulation.
const TREE_KERNELS: [&str; 5] =
    ["place_articulations", "synchronise_links", "begin_link_substep", "share_link_impulses", "end_link_iteration"];
const TREE_WORK: u64 = 32;

pub(super) enum Command {
    Clear(wgpu::Buffer, Range<u64>),
    /// Copies the start of the first buffer to these bytes of the second.
    Copy(wgpu::Buffer, wgpu::Buffer, Range<u64>),
    /// Starts a stage. Stages share a compute pass unless they are being timed.
    Begin(Stage),
    Dispatch(Dispatch),
    Repeat(Repeat),
}

/// Iterations that are too many to record in case they are needed. They are submitted a few at a time, for as long as
/// the device has work for them.
pub(super) struct Repeat {
    /// These take `stride` iterations.
    pub dispatches: Vec<Dispatch>,
    pub stride: u32,
    pub iterations: Range<u32>,
    /// The word of the table that has the number of the last iteration known to have work.
    pub end_key: u32,
}

impl Repeat {
    /// The dispatches once for each of these numbers of a first iteration.
    pub fn commands(&self, iterations: impl Iterator<Item = u32>) -> Vec<Command> {
        let numbered =
            |item| self.dispatches.iter().map(move |own| Dispatch { args: DispatchArgs { item, ..own.args }, ..*own });
        iterations.flat_map(numbered).map(Command::Dispatch).collect()
    }
}

pub(super) struct Dispatch {
    pub kernel: &'static str,
    pub variant: Variant,
    pub args: DispatchArgs,
    pub groups: u32,
}

impl Dispatch {
    pub fn work(&self, iterations_in_a_substep: u32) -> u64 {
        let for_each_group = match self.variant.on_chip {
            // Few batches have impacts, and few of those take all their iterations.
            true if self.kernel == "solve_impacts" => BATCH_WORK * u64::from(self.args.substeps.div_ceil(16)),
            true => BATCH_WORK * u64::from(self.args.substeps * iterations_in_a_substep).max(1),
            false if HEAVY_KERNELS.contains(&self.kernel) => HEAVY_WORK * u64::from(WORKGROUP),
            false if TREE_KERNELS.contains(&self.kernel) => TREE_WORK * u64::from(WORKGROUP),
            false => WORKGROUP.into(),
        };
        (u64::from(self.groups) * for_each_group).max(MIN_WORK)
    }
}

impl Command {
    pub fn as_dispatch(&self) -> Option<&Dispatch> {
        if let Self::Dispatch(dispatch) = self { Some(dispatch) } else { None }
    }
}

pub(super) fn count_dispatches(commands: &[Command]) -> u32 {
    commands.iter().filter_map(Command::as_dispatch).count() as u32
}
