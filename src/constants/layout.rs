//! Sizes of workgroups and buffers, and the fixed-point format of positions.

use super::declare::constants;

constants! {
    const WORKGROUP: u32 = 64;
    const SCAN_BLOCK: u32 = 2048;
    const MAX_PAGES: u32 = 64;
    const LEVELS: u32 = 32;
    const HUGE: f32 = 1e30;
    /// In `Edit::body`, for an edit that every body takes.
    const EVERY_BODY: u32 = 0xffffffff;

    /// A position counts 2^-40 m in 64 bits, so its upper word counts 1/256 m.
    const COARSE_PER_METRE: f32 = 256.0;
    /// Positions stop here, about 4,194 km out, so that no difference of two overflows.
    const COARSE_LIMIT: i32 = 1073741000;
    /// A body that gets 4,000 km out is set aside.
    const COARSE_RANGE: i32 = 1024000000;
    /// A speed, a spin or a step's motion of this size counts as divergence.
    const DIVERGENCE_LIMIT: f32 = 1e9;
    /// Contact slots are stored field by field, in columns of this many 16-byte cells, and repacked a chunk of columns
    /// at a time.
    const BLOCK: u32 = 256;
    const MANIFOLD_COLUMNS: u32 = 6;
    const EXTRA_POINT_COLUMNS: u32 = 9;
    /// A world of spheres has smaller chunks, because the buffer that holds one would be a large share of its memory.
    const CHUNK_COLUMNS: u32 = 3;
    const SPHERE_CHUNK_COLUMNS: u32 = 2;
    /// The last columns are in a page's lists: three vectors for each contact slot, from this list on.
    const FIRST_MATERIAL_COLUMN: u32 = MANIFOLD_COLUMNS + EXTRA_POINT_COLUMNS;
    const MATERIAL_COLUMNS: u32 = 3;
    const FIRST_MATERIAL_LIST: u32 = 8;
    const ROLLING_VECTOR: u32 = 2;
    /// A world with cohesion has this many more vectors. None is state, so a repack leaves them.
    const COHESION_VECTORS: u32 = 5;
    /// In place of a body, an edit may name a cell of blasts: this, with a hash of the cell below it.
    const BLAST_CELL: u32 = 0x80000000;

    /// How many bodies or manifolds one thread adds to a partial statistic.
    const STATISTICS_RUN: u32 = 64;
}
