//! Rewrites an error's place in the caller's terms.

use rockfall::Error;

/// Names a value as the caller did. The line and the column are of JSON that they never saw, and `wrapping` is what was
/// put around their keys.
pub fn as_given(wrapping: &str) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Invalid { place, problem, .. } => {
            let place = place.rsplit_once(" (line ").map_or(place.as_str(), |(path, _)| path);
            let place = place.strip_prefix(wrapping).unwrap_or(place).trim_start_matches('.');
            Error::invalid(if place.is_empty() || place.starts_with("line ") { "arguments" } else { place }, problem)
        }
        other => other,
    }
}

/// Names the row of an array that a value came from.
pub fn in_row(row: usize) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Invalid { place, problem, .. } => Error::invalid(format!("{place}[{row}]"), problem),
        other => other,
    }
}
