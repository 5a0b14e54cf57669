// The error estimates for adaptive substepping: what each manifold and joint needs of its island.
//
// A need is the multiple of the minimum count of substeps that brings an error within a small island's tolerance. A
// soft constraint yields in proportion to F h² / m, and its strain is that yield over the thinner body's width. So the
// strain falls with the square of the count, and its need is √(strain / tolerance).

import package::common::bindings::{TRANSMISSIONS, bodies, graph_nodes, joints, params, solver_bodies};
import package::common::manifold::{
    colour_of, deepest_point, first_point, has_extra_points, load_of, normal_of, offset_of, total_impulse_of,
};
import package::common::maths::{conjugate, largest, magnitude, median, rotate, unit_or};
import package::constants::{
    ARTICULATED, BENDING_TOLERANCE, BUCKLING_TOLERANCE, CAN_BOUNCE, CAPSULE, COARSE_PER_METRE, COMPOSITE, CONTACT_YIELD,
    CYLINDER, DYNAMIC, FAST_TRAVEL, HARD_IMPACT_FALL_STEPS, HAS_BOUNCE, HAS_ELASTIC_BOUNCE, HAS_IMPACT, HAS_SPRING,
    HINGE, HUGE, IMPACT_TOLERANCE, IN_MOTION, IN_STREAM, IS_COUPLED, JOINTED_PASS_TRAVEL, JOINT_KIND_BITS, JOINT_YIELD,
    KINEMATIC, LINK_COMPLIANCE, MAX_PREDICTED_NEED, MECHANISM_PASS_TURN, MIN_UPRIGHT_COSINE, MOTOR_SATURATION,
    NEARLY_ELASTIC, PLANE, POSITION_MOTOR, SPHERE, SPHERE_SPHERE, SPLIT_YIELD, STATIC_CONTACT, STATIC_SOFTNESS,
    STRAIN_TOLERANCE, SWING_TOLERANCE, TUMBLING_PASS_TURN, TURN_TOLERANCE, UNCOLOURED, VELOCITY_MOTOR,
};
import package::intervals::clock::is_later_interval;
import package::joints::graph::{is_marked_as_link, is_self_contact, joint_colour};
import package::joints::inertia_inflation::inertia_for_load;
import package::joints::transmission::{has_rows, motor_impulse_of, transmits};
import package::layout::ManifoldHeader;
import package::materials::combine::restitution_of;
import package::shapes::shape_pool::kind_of;
import package::substeps::bounces::expected_impact_speed;

// Mirrors `Needs` in src/cpu/substeps/needs.rs, which documents the fields.
struct Needs {
    measured: f32,
    overall: f32,
    buckling: f32,
    buckling_per_metre: f32,
    top: u32,
    bottom: u32,
    closing_compliance: f32,
    motor_force: f32,
    compliance: f32,
    starting_force: f32,
    if_coupled: f32,
    passes: f32,
    intervals: f32,
    marks: u32,
}

fn need_for(strain: f32) -> f32 {
    return sqrt(strain / STRAIN_TOLERANCE);
}

fn mass_from(inverse_mass: f32) -> f32 {
    return select(0.0, 1.0 / max(inverse_mass, 1e-37), inverse_mass > 0.0);
}

// A body's height against gravity, in the units of a position's upper words, and offset to be positive.
fn height_of(slot: u32, down: vec3f) -> u32 {
    return bitcast<u32>(i32(-dot(vec3f(bodies[slot].coarse), down))) ^ 0x80000000u;
}

// The smaller width among whichever of the two bodies are dynamic.
fn thinner_width(a: u32, b: u32, inverse_masses: vec2f) -> f32 {
    let widths = select(vec2f(HUGE), vec2f(bodies[a].width, bodies[b].width), inverse_masses > vec2f(0));
    return min(widths.x, widths.y);
}

// The collision passes that a body's rotation needs. Rotation about an axis of symmetry changes no contact.
// A link that touches static geometry or its own robot is not held to a mechanism's tolerance, since it soon leaves.
fn passes_for(slot: u32, angular_velocity: vec3f, feels_tree: bool) -> f32 {
    if length(angular_velocity) * params.dt <= MECHANISM_PASS_TURN {
        return 0.0;
    }
    let kind = kind_of(bodies[slot].shape);
    if kind == SPHERE {
        return 0.0;
    }
    var turning = angular_velocity;
    if kind == CAPSULE || kind == CYLINDER || kind == PLANE {
        turning = cross(angular_velocity, rotate(bodies[slot].rotation, vec3f(0, 1, 0)));
    }
    let is_driven = has_joint(slot) || (bodies[slot].flags & KINEMATIC) != 0u;
    let is_mechanism = (is_driven || kind == COMPOSITE) && !feels_tree;
    return length(turning) * params.dt / select(TUMBLING_PASS_TURN, MECHANISM_PASS_TURN, is_mechanism);
}

fn has_joint(slot: u32) -> bool {
    return atomicLoad(&graph_nodes[slot].joint_count) != 0u;
}

// Whether other fast bodies may run into this one if it stops. A jointed body does not count, since the bodies that fly
// with it are mostly those that it is joined to.
fn is_followed(slot: u32) -> bool {
    return (atomicLoad(&graph_nodes[slot].marks) & IN_STREAM) != 0u && !has_joint(slot);
}

// Whether an impact sets a free body going where no search has looked.
fn may_hit_again(a: u32, b: u32) -> bool {
    return (bodies[b].flags & DYNAMIC) != 0u && !has_joint(a) && !has_joint(b);
}

fn needs_of_manifold(index: u32, head: ManifoldHeader) -> Needs {
    let a = head.a;
    let b = head.b;
    let normal = normal_of(index);
    let inverse_masses = vec2f(solver_bodies[a].inverse_mass, solver_bodies[b].inverse_mass);
    let masses = vec2f(mass_from(inverse_masses.x), mass_from(inverse_masses.y));
    let width = thinner_width(a, b, inverse_masses);
    let inverse_effective_mass = inverse_masses.x + inverse_masses.y;
    let colour = colour_of(head.state);
    let feels_tree = (colour == STATIC_CONTACT && is_marked_as_link(a)) || is_self_contact(head);
    let is_stiff = colour == STATIC_CONTACT || feels_tree;
    let softness = select(select(1.0, SPLIT_YIELD, colour == UNCOLOURED), STATIC_SOFTNESS, is_stiff);
    let compliance = CONTACT_YIELD * softness * params.dt * params.load_time * inverse_effective_mass / width;
    // A load that has passed by the last substep was an impact, and has an impact's tolerance.
    let mean_load = total_impulse_of(index) / params.dt;
    let last_load = load_of(index, head.state) / params.load_time;
    let load = min(max(last_load, mean_load * STRAIN_TOLERANCE / IMPACT_TOLERANCE), mean_load);
    // Each body bears on the other with the part of its weight that points that way.
    let weights = dot(params.gravity, normal) * vec2f(bodies[a].gravity_scale, -bodies[b].gravity_scale) * masses;
    let weight = max(max(weights.x, weights.y), 0.0);

    var needs = Needs();
    var predicted = need_for(compliance * weight);
    var bounce_speed = 0.0;
    var closing_speed = 0.0;
    if params.bounces != 0u {
        let restitution = restitution_of(index, a, b);
        if restitution > 0.0 {
            bounce_speed = expected_impact_speed(index, head, width);
        }
        needs.marks = select(0u, CAN_BOUNCE, restitution + bodies[a].restitution > 0.0)
            | select(0u, HAS_BOUNCE | HAS_IMPACT, bounce_speed > 0.0)
            | select(0u, HAS_ELASTIC_BOUNCE, bounce_speed > 0.0 && restitution > NEARLY_ELASTIC);
    }
    if (head.state & IN_MOTION) != 0u {
        var point = first_point(index, false);
        var speeds = vec2f(dot(solver_bodies[a].velocity, normal), -dot(solver_bodies[b].velocity, normal));
        // Rotation does not change the gap between two spheres.
        if (head.state & SPHERE_SPHERE) == 0u {
            point = deepest_point(index, head.state);
            let spin_a = solver_bodies[a].angular_velocity;
            let spin_b = solver_bodies[b].angular_velocity;
            let lever_b = point.anchor - offset_of(index);
            speeds += vec2f(dot(cross(spin_a, point.anchor), normal), -dot(cross(spin_b, lever_b), normal));
            needs.passes =
                max(passes_for(a, spin_a, feels_tree), passes_for(b, spin_b, feels_tree && colour != STATIC_CONTACT));
        }
        let approach = max(speeds.x + speeds.y, 0.0);
        if approach * params.horizon - max(point.separation, 0.0) > STRAIN_TOLERANCE * width {
            // A mass M at speed v sinks v √(M / k) into a spring. Here k ≈ 1 / (K h²), for an inverse effective mass K.
            let behind = clamp(speeds, vec2f(0), vec2f(approach)) * sqrt(masses * inverse_effective_mass);
            let impact = 0.5 * max(behind.x, behind.y) * params.substep / (IMPACT_TOLERANCE * width);
            predicted = max(predicted, select(impact, 0.0, colour == STATIC_CONTACT));
            needs.closing_compliance = compliance;
            closing_speed = approach;
            let is_hard = approach > HARD_IMPACT_FALL_STEPS * length(params.gravity) * params.dt;
            needs.marks |= select(0u, HAS_IMPACT, is_hard);
            let intervals = approach * params.dt / (FAST_TRAVEL * width);
            if intervals > 1.0 && (is_later_interval() || may_hit_again(a, b) || is_followed(a) || is_followed(b)) {
                needs.intervals = intervals;
            }
        }
    }
    if bounce_speed > 0.0 {
        let travel = bounce_speed * params.dt / width;
        needs.intervals = max(needs.intervals, travel / FAST_TRAVEL);
        // The impact solver shifts bodies against their motors and limits, by up to the travel in a collision pass.
        needs.passes = max(needs.passes, select(0.0, travel / JOINTED_PASS_TRAVEL, has_joint(a) || has_joint(b)));
    }

    needs.measured = need_for(compliance * load);
    needs.overall = max(needs.measured, min(predicted, MAX_PREDICTED_NEED));
    needs.compliance = compliance;
    needs.marks |= select(0u, IS_COUPLED, TRANSMISSIONS && !is_stiff);
    if feels_tree {
        var of_link = Needs();
        // A link that lands is set turning, by up to its speed over its radius.
        of_link.overall = min(closing_speed / bodies[a].radius * params.substep / TURN_TOLERANCE, MAX_PREDICTED_NEED);
        // A motor that holds its speed meets only the least response K, so the impulse takes F h K / 2 v substeps to
        // reach its force, and the link sinks by ½ F h² K.
        let inverse_mass =
            1.0 / graph_nodes[a].tree_mass + select(1.0 / graph_nodes[b].tree_mass, 0.0, colour == STATIC_CONTACT);
        of_link.compliance = 0.5 * params.substep * params.substep * LINK_COMPLIANCE * inverse_mass / width;
        of_link.closing_compliance = select(0.0, of_link.compliance, closing_speed > 0.0);
        of_link.if_coupled = needs.overall;
        of_link.passes = needs.passes;
        of_link.intervals = needs.intervals;
        of_link.marks = needs.marks;
        return of_link;
    }
    let down = unit_or(params.gravity, vec3f(0));
    if has_extra_points(head.state) && colour != STATIC_CONTACT && weight > 0.0
        && abs(dot(normal, down)) > MIN_UPRIGHT_COSINE {
        // A column of n bodies, each of height l on a face of breadth s, buckles by yield × l × n² / s².
        let height = max(abs(dot(offset_of(index), normal)), width);
        let breadth = select(width, max(median(2.0 * bodies[a].half_extents), width), height < 1.5 * width);
        let for_each_body = sqrt(compliance * load * width * height / BUCKLING_TOLERANCE) / breadth;
        needs.buckling = for_each_body * load / weight;
        needs.buckling_per_metre = for_each_body / height;
        let reach = u32(min(height * COARSE_PER_METRE, 1e8)) + 1u;
        needs.top = height_of(a, down) + reach;
        needs.bottom = ~(height_of(a, down) - reach);
    }
    return needs;
}

// The change of angular speed that an angular impulse would give the body alone.
fn turning_of(slot: u32, impulse: vec3f) -> f32 {
    return magnitude(bodies[slot].inverse_inertia * rotate(conjugate(bodies[slot].rotation), impulse));
}

fn needs_of_joint(index: u32) -> Needs {
    let a = joints[index].a;
    let b = joints[index].b;
    let design = joints[index].flags;
    let h = params.substep;
    let inverse_masses = vec2f(solver_bodies[a].inverse_mass, solver_bodies[b].inverse_mass);
    let width = thinner_width(a, b, inverse_masses);
    var softness_scales = vec2f(1);
    if joint_colour(index) == UNCOLOURED {
        // An uncoloured joint has split masses, and also twice the softness.
        softness_scales =
            2.0 * vec2f(vec2u(atomicLoad(&graph_nodes[a].joint_count), atomicLoad(&graph_nodes[b].joint_count)));
    }
    let inverse_effective_mass = dot(inverse_masses, softness_scales);
    let per_impulse = select(JOINT_YIELD * h, 0.0, transmits(design, ARTICULATED));
    let impulse = joints[index].impulse;
    let angular = joints[index].torque * h;

    var needs = Needs();
    needs.marks = select(0u, IS_COUPLED, TRANSMISSIONS && has_rows(design));
    let stretch = per_impulse * magnitude(impulse) * inverse_effective_mass / width;
    let bend = per_impulse * dot(vec2f(turning_of(a, angular), turning_of(b, angular)), softness_scales);
    needs.measured = max(need_for(stretch), sqrt(bend / BENDING_TOLERANCE));

    // Enough substeps make inertia inflation needless.
    let inertias = inertia_for_load(index, impulse, angular, joints[index].drive_impulse + joints[index].limit_impulse);
    let inflation = inertias * vec2f(largest(bodies[a].inverse_inertia), largest(bodies[b].inverse_inertia));
    let weights = abs(vec2f(bodies[a].gravity_scale, bodies[b].gravity_scale)) * length(params.gravity)
        * vec2f(mass_from(inverse_masses.x), mass_from(inverse_masses.y));
    var predicted = need_for(per_impulse * max(weights.x, weights.y) * h * inverse_effective_mass / width);
    predicted = max(predicted, sqrt(max(inflation.x, inflation.y)));
    predicted = max(
        predicted,
        max(length(solver_bodies[a].angular_velocity), length(solver_bodies[b].angular_velocity)) * h / TURN_TOLERANCE,
    );
    needs.overall = max(needs.measured, min(predicted, MAX_PREDICTED_NEED));
    if (design & HAS_SPRING) != 0u {
        needs.overall = max(needs.overall, sqrt(joints[index].params.stiffness) * h / SWING_TOLERANCE);
    }
    if (design & (VELOCITY_MOTOR | POSITION_MOTOR)) != 0u {
        let terms = joints[index].params;
        var lever = 1.0;
        var speed = distance(solver_bodies[a].velocity, solver_bodies[b].velocity);
        if (design & JOINT_KIND_BITS) == HINGE {
            lever = max(min(bodies[a].radius, bodies[b].radius), width);
            speed = distance(solver_bodies[a].angular_velocity, solver_bodies[b].angular_velocity);
        }
        let remaining =
            select(HUGE, abs(terms.target_position - joints[index].position), (design & POSITION_MOTOR) != 0u);
        let start_travel = lever * (min(abs(terms.speed) * params.dt, remaining) - speed * params.dt);
        let is_stalled = abs(motor_impulse_of(index)) > MOTOR_SATURATION * terms.max_force * params.load_time;
        needs.motor_force = terms.max_force / lever;
        needs.starting_force = select(0.0, needs.motor_force, start_travel > IMPACT_TOLERANCE * width && !is_stalled);
    }
    return needs;
}
