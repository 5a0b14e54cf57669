//! Turns the library's errors into the exceptions of `rockfall.errors`.

use pyo3::import_exception;
use pyo3::prelude::*;
use rockfall::Error;

import_exception!(rockfall.errors, RockfallError);
import_exception!(rockfall.errors, InvalidError);
import_exception!(rockfall.errors, FileError);
import_exception!(rockfall.errors, StaleHandleError);
import_exception!(rockfall.errors, DeviceError);

/// An exception that `?` makes from either side's error.
pub struct Failure(PyErr);

pub type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::Invalid { .. } => InvalidError::new_err(message),
            Error::SceneFile { .. } | Error::Snapshot { .. } | Error::Write { .. } => FileError::new_err(message),
            Error::StaleHandle => StaleHandleError::new_err(message),
            Error::NoAdapter { .. } | Error::Limit { .. } | Error::Device { .. } => DeviceError::new_err(message),
            _ => RockfallError::new_err(message),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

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
