// Decides which islands run the impact solver (`solver/impacts`), and for how many rounds.

import package::common::bindings::{bodies, graph_nodes, islands, params, solver_bodies};
import package::common::locks::freedom;
import package::common::manifold::{load_point, normal_of, offset_of, point_count, relative_motion};
import package::constants::{
    AMPLE_ELASTIC_ROUNDS, BEARS_LOAD, CAN_BOUNCE, ELASTIC_ROUNDS_PER_BODY, EXPONENT_BITS, HAS_BOUNCE,
    HAS_ELASTIC_BOUNCE, HAS_JOINT, HELD, ISLAND_HAS_JOINT, LOCKED_TRANSLATION, MAX_REST_SPEED, MAX_ROUNDS,
    MIN_ELASTIC_ROUNDS, MIN_THRESHOLD, MIN_THRESHOLD_GRAVITY, PLAN_ROUNDS_SHIFT, PLAN_SIZE_SHIFT, REST_SPEED,
    THRESHOLD_DROP, USUAL_IMPACT_WORK, USUAL_ROUNDS,
};
import package::layout::ManifoldHeader;
import package::substeps::division::{doublings_of, pass_doublings_of, scale_for_doublings};

// The speed of approach above which a contact bounces. By default it is √(2 g d), for a drop d in proportion to the
// width, and the part g of gravity along the normal. So a resting stack stays below it, and balls on a table pass it.
fn restitution_threshold_of(a: u32, b: u32, normal: vec3f, width: f32) -> f32 {
    if params.restitution_threshold >= 0.0 {
        return max(params.restitution_threshold, MIN_THRESHOLD * width);
    }
    let gravity = params.gravity * max(abs(bodies[a].gravity_scale), abs(bodies[b].gravity_scale));
    let pull = max(abs(dot(normal, gravity)), MIN_THRESHOLD_GRAVITY * length(gravity));
    return max(sqrt(2.0 * THRESHOLD_DROP * width * pull), min(REST_SPEED * width, MAX_REST_SPEED));
}

// The highest speed at which a point of the manifold is expected to hit, or 0 if that is below the threshold. A body
// gains speed as it falls towards static geometry: v² = v₀² + 2 g s.
fn expected_impact_speed(index: u32, head: ManifoldHeader, width: f32) -> f32 {
    let normal = normal_of(index);
    let of_a = solver_bodies[head.a];
    let of_b = solver_bodies[head.b];
    let pull = max(dot(normal, params.gravity) * bodies[head.a].gravity_scale, 0.0) * f32(of_b.inverse_mass == 0.0);
    var fastest = 0.0;
    for (var k = 0u; k < point_count(head.state); k++) {
        let point = load_point(index, k);
        let slip = relative_motion(
            of_a.velocity, of_a.angular_velocity, of_b.velocity, of_b.angular_velocity, point.anchor, offset_of(index),
        );
        var speed = -dot(normal, slip);
        if pull > 0.0 && point.impulse == 0.0 {
            speed = sqrt(speed * speed + 2.0 * pull * max(point.separation, 0.0));
        }
        fastest = max(fastest, speed);
    }
    return select(0.0, fastest, fastest > restitution_threshold_of(head.a, head.b, normal, width));
}

// A later collision pass can bring a bounce that the first one does not foresee. A large pile in turmoil always has
// more impacts, so its count of rounds falls with its size, unless it would lose much energy by that. The count is a
// power of two.
fn impact_rounds_for(marks: u32, size: u32, choice: u32) -> u32 {
    if (marks & (HAS_BOUNCE | select(0u, CAN_BOUNCE, pass_doublings_of(choice) != 0u))) == 0u {
        return 0u;
    }
    let rounded = 1u << firstLeadingBit(2u * size - 1u);
    if (marks & HAS_ELASTIC_BOUNCE) == 0u {
        return clamp(USUAL_IMPACT_WORK / rounded / rounded, 1u, USUAL_ROUNDS);
    }
    let ample = clamp(ELASTIC_ROUNDS_PER_BODY * rounded, MIN_ELASTIC_ROUNDS, AMPLE_ELASTIC_ROUNDS);
    return max(ample, min(rounded, MAX_ROUNDS));
}

// Whether a contact or a joint holds the body, so that it is not taken to fall.
fn is_held(slot: u32) -> bool {
    let node = &graph_nodes[slot];
    return (atomicLoad(&(*node).marks) & BEARS_LOAD) != 0u || atomicLoad(&(*node).joint_count) != 0u;
}

// Semi-implicit Euler keeps a falling body's velocity half a substep behind its position. A bounce often changes the
// substep, and would lose energy each time without v ← v + g (h_old − h_new) / 2.
fn keep_falling_speed(slot: u32, choice: u32) {
    let flags = bodies[slot].flags;
    let gravity = params.gravity * bodies[slot].gravity_scale * freedom(flags, LOCKED_TRANSLATION);
    let is_falling = abs(dot(solver_bodies[slot].velocity, gravity)) > dot(gravity, gravity) * params.substep;
    if bodies[slot].restitution > 0.0 && is_falling && !is_held(slot) {
        let change = scale_for_doublings(doublings_of(flags)) - scale_for_doublings(doublings_of(choice));
        solver_bodies[slot].velocity += gravity * (0.5 * params.substep * change);
    }
}

// The body's `SolverScratch::island_plan`.
fn island_plan_for(slot: u32, root: u32, choice: u32) -> u32 {
    let marks = atomicLoad(&graph_nodes[root].marks);
    let size = atomicLoad(&islands[root].size);
    let rounds = impact_rounds_for(marks, size, choice);
    let exponents = min(firstLeadingBit(vec2u(2u * rounds + 1u, 2u * size - 1u)), vec2u(EXPONENT_BITS));
    return root | (exponents.x << PLAN_ROUNDS_SHIFT) | (exponents.y << PLAN_SIZE_SHIFT)
        | select(0u, HELD, params.bounces != 0u && is_held(slot))
        | select(0u, ISLAND_HAS_JOINT, (marks & HAS_JOINT) != 0u);
}
