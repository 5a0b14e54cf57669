//! Keeps a fast body behind the one ahead of it, wherever that has stopped. The CPU reference of
//! `shaders/solver/following.wgsl`, which has the equations.

use std::collections::HashMap;

use glam::Vec3;

use crate::constants::{COMPOSITE, CORE, FAST_TRAVEL, LANE_WIDTH, MAX_LEADERS, SPHERE};
use crate::layout::{Body, SolverBody, State};

/// A body on another's path, with the fraction of that path that leads to where it began the interval.
#[derive(Clone, Copy)]
pub(super) struct Obstacle {
    pub fraction: f32,
    pub id: usize,
}

/// By id, for each fast body: the fraction of its motion that clamping has left it, and its leader.
pub(super) type Clamps = HashMap<usize, (f32, Option<Obstacle>)>;

/// The angle through which a composite's parts move about its centre. Rotation does not move a convex body's centre.
pub(super) fn swept_angle(body: &Body, solver_body: &SolverBody) -> f32 {
    if body.kind() == COMPOSITE { solver_body.delta_rotation.length() } else { 0.0 }
}

/// Whether a leader that has made `moved` of its travel still blocks a body that goes along `direction`. It does if it
/// is in line with that body, or has hardly turned or moved sideways.
fn is_in_the_way(follower: &Body, leader: &Body, moved: Vec3, turn: Vec3, direction: Vec3) -> bool {
    let miss = (follower.offset_to(leader) + moved).cross(direction).length();
    let turns = leader.kind() != SPHERE && turn.length() * leader.radius >= FAST_TRAVEL * leader.width;
    miss < 0.5 * CORE * (follower.width + leader.width)
        || (!turns && moved.cross(direction).length() < LANE_WIDTH * follower.width.min(leader.width))
}

pub(super) fn seeks_leader(body: &Body, solver_body: &SolverBody) -> bool {
    solver_body.delta_position.length() > FAST_TRAVEL * body.width
}

/// Returns each fast body's id, with the fraction of its motion that it can make.
pub(super) fn follow_leaders(clamps: &Clamps, drifts: &[Vec3], state: &State) -> Vec<(usize, f32)> {
    let clamp_of = |id: usize| clamps.get(&id).copied().unwrap_or((1.0, None));
    let fraction_of = |id: usize| {
        let (direction, length) = state.solver_bodies[id].delta_position.normalize_and_length();
        let (mut fraction, mut follower, mut gaps, mut turning) = (clamp_of(id).0, id, 0.0, 0.0);
        for _ in 0..MAX_LEADERS {
            let (kept, Some(leader)) = clamp_of(follower) else { break };
            let own = state.solver_bodies[follower].delta_position.dot(direction);
            let (ahead, solved) = (&state.bodies[leader.id], &state.solver_bodies[leader.id]);
            let moved = solved.delta_position * clamp_of(leader.id).0;
            let by_turning =
                |id: usize| swept_angle(&state.bodies[id], &state.solver_bodies[id]) * state.bodies[id].radius;
            let (gap, advance) = (leader.fraction * own, moved.dot(direction));
            if !is_in_the_way(&state.bodies[follower], ahead, moved, solved.delta_rotation, direction) {
                break;
            }
            turning += by_turning(follower) + by_turning(leader.id);
            let drift = drifts[leader.id];
            let is_stopped = clamp_of(leader.id).0 < 1.0 || moved.dot(drift) < 0.5 * drift.length_squared();
            let slack = if is_stopped { 0.0 } else { turning };
            let room = if advance < -gap { gap * own * kept / (own * kept - advance) } else { gap + advance };
            (fraction, follower, gaps) = (fraction.min((gaps + room + slack) / length), leader.id, gaps + gap);
            if advance <= 0.0 || gaps >= fraction * length {
                break;
            }
        }
        (id, fraction)
    };
    clamps.keys().map(|&id| fraction_of(id)).collect()
}
