//! Tolerances and limits of the broadphase, the narrowphase and queries.

use super::declare::constants;

constants! {
    /// Lengths, as shares of the smaller body's width.
    const MARGIN: f32 = 0.02;
    const RECYCLE_TRAVEL: f32 = 0.005;
    const DEFAULT_SLOP: f32 = 0.001;
    const TIE_TOLERANCE: f32 = 0.001;
    /// Bodies whose centres tie are each taken to be up to this far off along each axis.
    const SCATTER: f32 = 0.01;
    /// The cap on the default slop, in metres.
    const MAX_DEFAULT_SLOP: f32 = 0.001;
    /// Covers the rounding of a position to f32, as a share of its distance from the origin.
    const ROUNDING_PAD: f32 = 5e-7;

    /// Impulses carry over to a new normal while the cosine between the two stays above this.
    const SAME_NORMAL: f32 = 0.9;
    /// An edge-edge axis this close to a face normal is clipped as that face, which gives a steadier manifold.
    const NEARLY_A_FACE: f32 = 0.998;
    /// The squared sine below which two edges give no axis.
    const PARALLEL_EDGES: f32 = 1e-5;

    /// A body is fast if it goes this share of its width in a step.
    const FAST_TRAVEL: f32 = 0.5;
    /// Two drifts are compared in whole units, of which the longer has up to 2 to this power along an axis. Bounds are
    /// widened by the second constant's units, to cover the rounding.
    const DRIFT_BITS: u32 = 12;
    const DRIFT_PAD: i32 = 3;
    const TOI_ITERATIONS: u32 = 48;
    /// The search aims at half of `TIE_TOLERANCE`. That of a fast pair goes on to this share of it, or an iteration
    /// more or less would turn its normal noticeably.
    const FAST_TOI_GAP: f32 = 0.55;
    /// As shares of the width: how far behind a triangle's plane a body may start and still slide up it, and how far a
    /// time-of-impact search goes on into an edge.
    const RAMP_TOLERANCE: f32 = 0.005;
    const EDGE_OVERRUN: f32 = 0.05;
    /// The share of the sphere within a part that may never pass through static geometry.
    const CORE: f32 = 0.75;
    /// That core shrinks to no less than this share of its size, when it starts close.
    const MIN_CORE: f32 = 0.25;
    /// A body that moves sideways by less than this share of the thinner width is still in its follower's way.
    const LANE_WIDTH: f32 = 0.25;
    /// A fast body looks this many times its travel ahead for a leader, since that may be coming towards it.
    const LEADER_LOOK_AHEAD: f32 = 2.0;
    /// The most bodies ahead of it that a fast body takes into account.
    const MAX_LEADERS: u32 = 1024;
    /// A part's arc is followed by chords of this many radians, and no more than this many.
    const CHORD_ANGLE: f32 = 0.25;
    const MAX_CHORDS: f32 = 16.0;

    const GJK_ITERATIONS: u32 = 32;
    /// As shares of the width: the error at which GJK and EPA stop, and the gap that GJK is given to work with.
    const GJK_TOLERANCE: f32 = 1e-6;
    const EPA_TOLERANCE: f32 = 1e-5;
    const GJK_LIFT: f32 = 0.002;
    /// EPA's polytope has at most one vertex for each bit of a word.
    const EPA_VERTICES: u32 = 32;
    /// In radians. A normal this close to a face's is taken as that face's.
    const SNAP_ANGLE: f32 = 0.02;
    /// A face is clipped against only if the cosine between it and the normal is above this.
    const MIN_FACING: f32 = 0.3;
    /// The axes of two round shapes cross if the sine between them is above this.
    const MIN_CROSSING: f32 = 0.1;
    /// A larger face is thinned to this many corners, and a cylinder's end has as many.
    const FACE_CORNERS: u32 = 8;
    /// In radians. An edge or a face of static geometry that is this close to a contact's plane is part of the contact.
    const FEATURE_ANGLE: f32 = 0.01;
    /// Two gaps at an internal edge that differ by less than this share of the width are one gap, rounded two ways.
    const INTERNAL_EDGE_TIE: f32 = 1e-4;
    /// How many of a body's static contacts, on each side of one in their list, may show it to be at an internal edge.
    const INTERNAL_EDGE_NEIGHBOURS: u32 = 48;

    /// A cast stops this close to a surface, as a share of the distance from the shape's centre, or after this many
    /// steps.
    const CAST_TOLERANCE: f32 = 1e-6;
    const CAST_ITERATIONS: u32 = 32;
    /// A cast shape stops this share of the smaller size short of a body, where GJK still finds a good normal.
    const SHAPE_CAST_GAP: f32 = 2e-4;
    const NO_BODY: u32 = 0xffffffff;
    /// No unit vector is further than this from a mean of others, so a node of planes with this spread rules nothing
    /// out.
    const ANY_NORMAL: f32 = 2.0;
    /// The longest cast among planes. Its square is still finite.
    const MAX_CAST_DISTANCE: f32 = 1e15;
    /// The entries of a crowded bucket are summed up in blocks of 2 to this power, and of the square of that.
    const CROWD_BITS: u32 = 5;
}
