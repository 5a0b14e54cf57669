//! The WebAssembly part of the npm package. The feature `viewer` adds that of the site. It uses the library's public
//! API alone. The TypeScript in `package` and `site` is what people call.

#![cfg(target_family = "wasm")]

mod engine;
mod errors;
#[cfg(feature = "viewer")]
mod viewer;
mod world;
