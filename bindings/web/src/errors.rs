//! Turns the library's errors into JavaScript's.

use rockfall::Error;
use wasm_bindgen::JsValue;

pub struct Failure(Error);

pub type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> Self {
        let thrown = js_sys::Error::new(&error.to_string());
        thrown.set_name(match error {
            Error::SceneFile { .. } | Error::Snapshot { .. } => "FileError",
            Error::StaleHandle => "StaleHandleError",
            Error::NoAdapter { .. } | Error::Limit { .. } | Error::Device { .. } => "DeviceError",
            _ => "InvalidError",
        });
        thrown.into()
    }
}
