// What each listed pair does to its bodies in a tick. The force and the shove act on b, and their opposites on a. Each
// torque is about its own body's centre. The words are packed, since fetching them is much of a tick's time.

const EFFORT_FORCE: u32 = 0;
// That on b follows.
const EFFORT_TORQUE: u32 = 1;
const EFFORT_SHOVE: u32 = 3;

fn effort_of(place: u32) -> u32 {
    return task.page * params.effort_room + place;
}

fn effort_word(effort: u32, vector: u32) -> u32 {
    return effort * select(PENALTY_EFFORT_WORDS, HERTZ_EFFORT_WORDS, IS_HERTZ) + 3u * vector;
}

fn effort_vector(effort: u32, vector: u32) -> vec3f {
    let word = effort_word(effort, vector);
    return vec3f(efforts[word], efforts[word + 1u], efforts[word + 2u]);
}

fn set_effort_vector(effort: u32, vector: u32, value: vec3f) {
    let word = effort_word(effort, vector);
    efforts[word] = value.x;
    efforts[word + 1u] = value.y;
    efforts[word + 2u] = value.z;
}

fn store_effort(place: u32, force: vec3f, torque_a: vec3f, torque_b: vec3f, shove: vec3f) {
    let effort = effort_of(place);
    set_effort_vector(effort, EFFORT_FORCE, force);
    set_effort_vector(effort, EFFORT_TORQUE, torque_a);
    set_effort_vector(effort, EFFORT_TORQUE + 1u, torque_b);
    if !IS_HERTZ {
        set_effort_vector(effort, EFFORT_SHOVE, shove);
    }
}
