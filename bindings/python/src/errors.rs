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
