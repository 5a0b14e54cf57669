// The DEM force laws: a spring and dashpot along the normal, and others that resist slipping, twisting and rolling.
// With the elastic force F_e and the stiffness k of `normal_law.wgsl`, the overlap δ, its rate δ', the effective mass m
// and the substep h, the normal force is
//
//   F_n = max(F_e + c min(δ', δ / h), −F_c) − the force of a liquid bridge
//   c = 2 ζ (√(k m) + lag × k h)
//
// F_c is the pull-off force, which is 0 without adhesion.
// `materials/combine.wgsl` gives E*, G*, R and the damping ratio ζ. The lag term allows for the dashpot seeing a
// velocity that is half a substep old. Friction is an incremental spring F_s and a dashpot, limited by Coulomb's law.
// With the slip velocity v_t:
//
//   F_s ← F_s − k_t h v_t,   F_t = F_s − c_t v_t,   and each is then clamped to μ (F_n + 2 F_c + the bridge's force)
//   Hertz:     k_t = 8 G* a for a contact of radius a, which is Mindlin's
//   penalty:   k_t = k m_t / m, with m_t the tangential effective mass
//
// Twisting and rolling take the same form, with torques, angular velocities and an effective inertia.

import package::common::bindings::{COHESION, EXTENDED_FRICTION, IS_HERTZ, bodies, params, solver_bodies};
import package::common::manifold::{friction_impulse_of, set_friction_impulse};
import package::common::maths::limited;
import package::constants::{DEFAULT_PENETRATION, HERTZ_LAG, MAX_SLIP_DAMPING, PENALTY_LAG, SLIDING, SPLIT_COUNT_UNIT};
import package::dem::normal_law::{ContactLaw, Deflection};
import package::materials::combine::{FrictionCoefficients, friction_coefficients_of, rolling_load_of, set_rolling_load};

struct Spring {
    stiffness: f32,
    damping: f32,
    inverse_effective_mass: f32,
    // The pair's coordination factor z.
    coordination: f32,
}

// z = (z_a / m_a + z_b / m_b) / (1 / m_a + 1 / m_b), where z_a and z_b count each body's loaded contacts in the last
// substep, and are at least 1.
fn coordination_factor(a: u32, b: u32, inverse_masses: vec2f) -> f32 {
    let contact_counts =
        max(vec2u(solver_bodies[a].solver_flags, solver_bodies[b].solver_flags) / SPLIT_COUNT_UNIT, vec2u(1));
    return dot(vec2f(contact_counts), inverse_masses) / (inverse_masses.x + inverse_masses.y);
}

// The normal spring of all a contact's points together. `requested` has the sum of their stiffnesses, and the damping
// is for `damped_mass`. `worst` is the largest inverse effective mass 1 / m of their modes of motion. Explicit
// integration is unstable if a body's contacts are together too stiff or too strongly damped. So c ≤ m / (z h), and
// for penalty contact k ≤ m / (z h²).
fn normal_spring(law: ContactLaw, requested: Spring, points: f32, damped_mass: f32, worst: f32) -> Spring {
    let max_damping = 1.0 / (params.substep * worst * requested.coordination);
    let stiffness = select(min(requested.stiffness, max_damping / params.substep), requested.stiffness, law.is_hertz);
    let lag = select(PENALTY_LAG, HERTZ_LAG, law.is_hertz) * params.substep * stiffness;
    var damping = 2.0 * law.damping_ratio * (sqrt(stiffness * damped_mass) + lag);
    if !IS_HERTZ && params.damping >= 0.0 {
        damping = params.damping * points;
    }
    return Spring(stiffness, min(damping, max_damping), requested.inverse_effective_mass, requested.coordination);
}

// F_n. A point that made contact within the last substep is damped only for the time since then.
fn normal_force(law: ContactLaw, spring: Spring, deflection: Deflection, overlap: f32, approach: f32) -> f32 {
    let rate = select(min(approach, overlap / params.substep), approach, COHESION && law.pull_off > 0.0);
    return max(spring.stiffness * deflection.length + spring.damping * rate, -law.pull_off) - law.bridge_force;
}

// The force that friction is in proportion to. Surfaces that attract grip with no load on them.
fn friction_load(law: ContactLaw, normal_force: f32) -> f32 {
    return select(normal_force, max(normal_force + 2.0 * law.pull_off + law.bridge_force, 0.0), COHESION);
}

// While a Hertz contact unloads, its stored friction loads are scaled by √(δ / δ_previous), as its stiffness is.
// Otherwise they would gain energy (Thornton et al. 2013).
fn unloading_factor(law: ContactLaw, depth: f32, approach: f32) -> f32 {
    return select(1.0, sqrt(depth / (depth + max(-approach, 0.0) * params.substep)), law.is_hertz);
}

// A spring for slip, twist or rolling, with the normal spring's damping ratio or `min_ratio`, whichever is more.
fn tangential_spring(normal: Spring, stiffness: f32, inverse_effective_mass: f32, min_ratio: f32) -> Spring {
    let ratio = max(normal.damping * sqrt(normal.inverse_effective_mass / normal.stiffness), 2.0 * min_ratio);
    let max_damping = MAX_SLIP_DAMPING / (params.substep * inverse_effective_mass * normal.coordination);
    return Spring(
        stiffness,
        min(ratio * sqrt(stiffness / inverse_effective_mass), max_damping),
        inverse_effective_mass,
        normal.coordination,
    );
}

// The stiffness that gives this inverse effective mass the normal spring's natural frequency.
fn matched_stiffness(normal: Spring, inverse_effective_mass: f32) -> f32 {
    return normal.stiffness * (normal.inverse_effective_mass / inverse_effective_mass);
}

struct SpringDashpotForce {
    load: vec3f,
    // F_s, the spring's part of the load, which the contact keeps for the next substep.
    history: vec3f,
    slips: bool,
}

// One substep of a friction spring and dashpot. They stick up to the load `limits.x`, and past that slip at `limits.y`.
fn spring_dashpot_force(spring: Spring, history: vec3f, motion: vec3f, limits: vec2f) -> SpringDashpotForce {
    let elastic = history - motion * (spring.stiffness * params.substep);
    let load = elastic - motion * spring.damping;
    let slips = length(load) > limits.x;
    let limit = select(limits.x, limits.y, slips);
    return SpringDashpotForce(limited(load, limit), limited(elastic, limit), slips);
}

// The coefficients for sticking and for slipping. A contact that is already sliding has the kinetic one for both.
fn coefficients(friction: FrictionCoefficients, state: u32) -> vec2f {
    return vec2f(select(friction.static_friction, friction.sliding, (state & SLIDING) != 0u), friction.sliding);
}

// A contact as friction sees it. Motions are those of b relative to a, and loads act on b.
struct FrictionFrame {
    spring: Spring,
    normal: vec3f,
    load: f32,
    unloading_factor: f32,
    mean_angular_velocity: vec3f,
    relative_angular_velocity: vec3f,
}

// The stored F_s, turned into the new tangent plane and about the normal with the two bodies, at its old magnitude.
fn turned_shear_force(index: u32, normal: vec3f, mean_angular_velocity: vec3f) -> vec3f {
    let before = friction_impulse_of(index);
    let twist_change = cross(normal, before) * (dot(mean_angular_velocity, normal) * params.substep);
    let turned = before - normal * dot(normal, before) + twist_change;
    return turned * sqrt(dot(before, before) / max(dot(turned, turned), 1e-36));
}

// The stored rolling load, turned with the two bodies.
fn turned_rolling_load(index: u32, mean_angular_velocity: vec3f) -> vec3f {
    let before = rolling_load_of(index);
    return before + cross(mean_angular_velocity, before) * params.substep;
}

// F_t.
fn tangential_force(
    index: u32,
    state: u32,
    frame: FrictionFrame,
    law: ContactLaw,
    motion: vec3f,
    inverse_effective_mass: f32,
) -> SpringDashpotForce {
    let normal = frame.normal;
    let history = turned_shear_force(index, normal, frame.mean_angular_velocity) * frame.unloading_factor;
    let matched = matched_stiffness(frame.spring, inverse_effective_mass);
    let stiffness = select(matched, law.shear * frame.spring.stiffness, law.is_hertz);
    let spring = tangential_spring(frame.spring, stiffness, inverse_effective_mass, 0.0);
    let slip = motion - normal * dot(normal, motion);
    let result =
        spring_dashpot_force(spring, history, slip, coefficients(friction_coefficients_of(index), state) * frame.load);
    set_friction_impulse(index, result.history);
    return result;
}

// Rolling resistance: the elastic-plastic spring and dashpot of Ai et al. (2011), which can hold a grain still. It
// resists the whole of ω_b − ω_a, with a torque of up to μ_r R F_n.
fn rolling_torque(index: u32, frame: FrictionFrame, inverse_effective_mass: f32) -> vec3f {
    if !EXTENDED_FRICTION || friction_coefficients_of(index).rolling == 0.0 {
        return vec3f(0);
    }
    let history = turned_rolling_load(index, frame.mean_angular_velocity) * frame.unloading_factor;
    let spring = tangential_spring(
        frame.spring,
        matched_stiffness(frame.spring, inverse_effective_mass),
        inverse_effective_mass,
        0.5,
    );
    let result =
        spring_dashpot_force(
            spring,
            history,
            frame.relative_angular_velocity,
            vec2f(friction_coefficients_of(index).rolling * frame.load),
        );
    set_rolling_load(index, result.history);
    return result.load;
}

// The position correction of penalty contact, which removes a fraction of the overlap beyond `max_penetration` without
// adding speed. Each body moves by the result times its inverse mass. By default a rest overlap is left to relax.
fn position_correction_for(law: ContactLaw, overlap: f32, a: u32, b: u32, spring: Spring) -> f32 {
    if IS_HERTZ {
        return 0.0;
    }
    let by_default = DEFAULT_PENETRATION * min(bodies[a].width, bodies[b].width) + law.rest_overlap;
    let excess = max(overlap - select(params.max_penetration, by_default, params.max_penetration < 0.0), 0.0);
    return params.position_correction * excess
        / ((solver_bodies[a].inverse_mass + solver_bodies[b].inverse_mass) * spring.coordination);
}
