//! Colouring, the solve order, batches and sleep.

use super::declare::constants;
use super::{SUBSTEP_LEVELS, WORKGROUP};

constants! {
    const COLOURS: u32 = 12;
    const COLOUR_ROUNDS: u32 = 4;
    /// In place of a colour, for a manifold between two dynamic bodies that has none. Jacobi solves it.
    const UNCOLOURED: u32 = 12;
    /// In place of a colour, for a manifold against static geometry. The dynamic body solves it by itself, last.
    const STATIC_CONTACT: u32 = 13;
    /// A round of colouring has two phases. In `DispatchArgs::item`, the second constant asks for every phase in one
    /// workgroup.
    const COLOURING_PHASES: u32 = 2 * COLOUR_ROUNDS;
    const EVERY_PHASE: u32 = 0xffffffff;
    const COLOURING_WORKGROUP: u32 = 256;
    const PRIORITY_BITS: u32 = 27;
    /// The solve order groups manifolds by colour, by kind (two spheres, one point, more) and by block of body slots.
    const ORDER_KINDS: u32 = 3;
    const ORDER_BLOCK: u32 = 64;
    /// Within a colour, the islands that have doubled their substeps come first, the most often first, in larger
    /// blocks.
    const DIVIDED_BLOCK: u32 = 512;
    /// The solve order groups the joints of large islands by colour, and by the doublings in the same way.
    const JOINT_KEYS: u32 = (COLOURS + 1) * SUBSTEP_LEVELS;
    /// The most bodies that a single workgroup may be given to solve in the added substeps.
    const MAX_SINGLE_WORKGROUP_BODIES: u32 = 2048;
    /// A batch is the small islands that one workgroup solves on chip. Its bodies fit in 16 KB of workgroup memory, and
    /// a colour has no more manifolds than the workgroup has lanes.
    const BATCH_BODIES: u32 = 2 * WORKGROUP;
    /// Islands of one class have the same doublings, and the same size when that is rounded up to a power of two.
    const SIZE_CLASSES: u32 = 8;
    const BATCH_CLASSES: u32 = SIZE_CLASSES * SUBSTEP_LEVELS;
    /// The phases of an iteration on chip, in order: the joints' colours, the manifolds' colours, the uncoloured
    /// manifolds, the uncoloured joints, and the bodies.
    const FIRST_MANIFOLD_PHASE: u32 = COLOURS;
    const SPLIT_JOINT_PHASE: u32 = FIRST_MANIFOLD_PHASE + UNCOLOURED + 1;
    const BODY_PHASE: u32 = SPLIT_JOINT_PHASE + 1;
    /// The table has this many words for each body (`common/table.wgsl`).
    const BODY_WORDS: u32 = 6 + COLOURS;
    /// An island's bodies are reduced in runs of this many slots.
    const ISLAND_REDUCTION_RUN: u32 = 8;

    /// A body rests while no point of it moves faster than this many widths a second, or than the cap in m/s.
    const REST_SPEED: f32 = 0.02;
    const MAX_REST_SPEED: f32 = 0.02;
}
