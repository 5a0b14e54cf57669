// The wrench buffer: what each pair of the neighbour list does to its bodies in a substep. The force and the position
// correction act on b, and their opposites on a. Each torque is about its own body's centre. The words are packed,
// since fetching them is much of a substep's time.

import package::common::bindings::{IS_HERTZ, PARTS, args, lists, params, sliding_speed_entry, wrenches};
import package::constants::{HERTZ_WRENCH_WORDS, PENALTY_WRENCH_WORDS};

const WRENCH_FORCE: u32 = 0;
// The torque on a. The torque on b follows it.
const WRENCH_TORQUE: u32 = 1;
const WRENCH_CORRECTION: u32 = 3;

fn wrench_of(place: u32) -> u32 {
    return args.page * params.wrench_capacity + place;
}

fn wrench_word(wrench: u32, vector: u32) -> u32 {
    return wrench * select(PENALTY_WRENCH_WORDS, HERTZ_WRENCH_WORDS, IS_HERTZ) + 3u * vector;
}

fn wrench_vector(wrench: u32, vector: u32) -> vec3f {
    let word = wrench_word(wrench, vector);
    return vec3f(wrenches[word], wrenches[word + 1u], wrenches[word + 2u]);
}

fn set_wrench_vector(wrench: u32, vector: u32, value: vec3f) {
    let word = wrench_word(wrench, vector);
    wrenches[word] = value.x;
    wrenches[word + 1u] = value.y;
    wrenches[word + 2u] = value.z;
}

fn store_wrench(place: u32, force: vec3f, torque_a: vec3f, torque_b: vec3f, correction: vec3f) {
    let wrench = wrench_of(place);
    set_wrench_vector(wrench, WRENCH_FORCE, force);
    set_wrench_vector(wrench, WRENCH_TORQUE, torque_a);
    set_wrench_vector(wrench, WRENCH_TORQUE + 1u, torque_b);
    if !IS_HERTZ {
        set_wrench_vector(wrench, WRENCH_CORRECTION, correction);
    }
}

// Notes how fast a contact slides in this substep, for the wear of a mesh.
fn set_sliding_speed(index: u32, speed: f32) {
    if PARTS {
        lists[sliding_speed_entry(index)] = bitcast<u32>(speed);
    }
}
