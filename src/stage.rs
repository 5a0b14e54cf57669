//! The stages of a step, by which both back ends are timed.

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Edits,
    Bounds,
    Broadphase,
    Narrowphase,
    Colouring,
    Islands,
    Order,
    Solve,
    Finish,
}

pub(crate) const NAMES: [&str; 9] =
    ["edits", "bounds", "broadphase", "narrowphase", "colouring", "islands", "order", "solve", "finish"];
