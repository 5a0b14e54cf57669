// The impulses on the links that no constraint gives: those of gravity, external forces and damping, and of the
// centrifugal, Coriolis and gyroscopic terms. Those terms follow from the bias (α, a), which is the acceleration that
// the velocities alone give a link. With (s, t) = S w:
//
//   α = α_parent + ω_parent × s      a = a_parent + α_parent × d + ω_parent × (ω_parent × d + t) + ω × t
//
// The velocities are half a substep behind the poses, as in the leapfrog method, and the terms are taken at their mean
// over the substep. A first estimate has only the old velocities, which would gain energy, so later ones replace it.
// Between intervals the velocities are level with the poses, so the terms at an interval's ends are halved.

import package::articulations::links::{
    LinkFrame, LinkInertia, has_any, link_frame_of, link_inertia_of, momentum_at, set_tree_flag, tree_end, tree_flags,
    tree_root,
};
import package::articulations::spatial::at_child;
import package::common::bindings::{links, params, solver_bodies, solver_scratch};
import package::common::maths::to_vector;
import package::common::threads::{StridedRange, advance};
import package::constants::{
    ALL_PENDING, APPLIES_FORCE, CUSTOM_GRAVITY_OR_DAMPING, FIRST_CHILD, FORKS, IN_LAST_SUBSTEP, UPDATES_BODY,
};
import package::layout::LinkBias;
import package::solver::integrate::gravity_and_damping_of;
import package::substeps::division::substep;

// Which estimate of the bias is made. The first of a substep also applies the other forces.
const FIRST_ESTIMATE: u32 = 0;
const LATER_ESTIMATE: u32 = 1;
const CLOSING_ESTIMATE: u32 = 2;

fn bias_of_child(parent: LinkBias, frame: LinkFrame, speed: f32) -> LinkBias {
    let relative = frame.axis * speed;
    let spin = parent.spin + relative[0];
    let linear = cross(parent.spin, cross(parent.spin, frame.offset) + relative[1]) + cross(spin, relative[1]);
    let own = mat2x3f(cross(parent.spin, relative[0]), linear);
    return LinkBias(at_child(parent.acceleration, frame.offset) + own, spin);
}

// The force that the link needs in order to follow its bias: (I α + ω × I ω, m a).
fn bias_force(inertia: LinkInertia, bias: LinkBias) -> mat2x3f {
    return momentum_at(inertia, bias.acceleration) + mat2x3f(cross(bias.spin, inertia.moments * bias.spin), vec3f(0));
}

// The impulse of gravity, external forces and damping, as `integrate_velocity` would give it, and what the constraints
// gave in the last substep.
fn applied_impulse_on(link: u32, flags: u32, inertia: LinkInertia) -> mat2x3f {
    let h = substep();
    let weight = params.gravity * inertia.mass;
    if !has_any(flags, UPDATES_BODY) {
        return mat2x3f(vec3f(0), weight * h);
    }
    let slot = links[link].slot;
    let solver_flags = solver_bodies[slot].solver_flags;
    var load = mat2x3f();
    if has_any(solver_flags, APPLIES_FORCE) {
        load = mat2x3f(to_vector(solver_scratch[slot].torque), to_vector(solver_scratch[slot].force));
    }
    var impulse = mat2x3f(load[0], load[1] + weight) * h;
    if has_any(solver_flags, CUSTOM_GRAVITY_OR_DAMPING) {
        let terms = gravity_and_damping_of(slot);
        let momentum = momentum_at(inertia, links[link].velocity);
        impulse = mat2x3f(
            (load[0] - momentum[0] * terms.z) * (h / (1.0 + h * terms.z)),
            (load[1] + weight * terms.x - momentum[1] * terms.y) * (h / (1.0 + h * terms.y)),
        );
    }
    return links[link].repeated + impulse;
}

// Sets every link's pending impulse, so any earlier one must have been propagated. `is_half` is for either end of an
// interval. A later estimate works out the one that it replaces again, which is cheaper than storing it.
fn apply_link_forces(estimate: u32, is_half: bool) {
    let time = substep() * select(1.0, 0.5, is_half);
    let weight = select(0.0, 0.5, estimate == LATER_ESTIMATE && !is_half);
    let root = &links[tree_root];
    let spin = (*root).velocity[0];
    if estimate == FIRST_ESTIMATE {
        (*root).start_spin = spin;
    }
    var bias = LinkBias(mat2x3f(), spin + ((*root).start_spin - spin) * weight);
    var replaced = LinkBias(mat2x3f(), (*root).bias.spin);
    var run = StridedRange(tree_root, tree_end, 1u);
    loop {
        let own = &links[run.item];
        let flags = (*own).flags;
        if run.item != tree_root {
            if !has_any(flags, FIRST_CHILD) {
                let fork = &links[(*own).parent];
                bias = (*fork).bias;
                if estimate == LATER_ESTIMATE {
                    replaced = (*fork).replaced_bias;
                }
            }
            let frame = link_frame_of(run.item, flags);
            var speed = (*own).speed;
            if estimate == FIRST_ESTIMATE {
                (*own).start_speed = speed;
            } else if estimate == LATER_ESTIMATE {
                speed += ((*own).start_speed - speed) * weight;
                replaced = bias_of_child(replaced, frame, (*own).bias_speed);
            }
            (*own).bias_speed = speed;
            bias = bias_of_child(bias, frame, speed);
        }
        if has_any(flags, FORKS) || run.item == tree_root {
            (*own).bias = bias;
            if estimate == LATER_ESTIMATE {
                (*own).replaced_bias = replaced;
            }
        }
        let inertia = link_inertia_of(run.item);
        var impulse = bias_force(inertia, bias) * -time;
        if estimate == FIRST_ESTIMATE {
            impulse += applied_impulse_on(run.item, flags, inertia);
            if has_any(tree_flags, IN_LAST_SUBSTEP) {
                (*own).reaction = mat2x3f();
            }
        } else if estimate == LATER_ESTIMATE {
            impulse += bias_force(inertia, replaced) * time;
        }
        (*own).pending = impulse;
        if !advance(&run) { break; }
    }
    set_tree_flag(ALL_PENDING, true);
}
