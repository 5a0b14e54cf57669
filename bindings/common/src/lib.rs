//! What the Python and JavaScript packages share: bodies that are made and edited from rows of numbers, and errors in
//! the caller's terms. It uses the library's public API alone.

mod bodies;
mod edits;
mod errors;
mod rows;
mod stand_ins;

pub use bodies::{BODY_TYPES, bodies_like};
pub use edits::edit_all;
pub use errors::{as_given, in_row};
pub use rows::{Row, Rows};
