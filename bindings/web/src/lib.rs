//! The WebAssembly part of the npm package, or with the feature `viewer` that of the site. It uses the library's public
//! API alone. The TypeScript in `package` and `site` is what people call.

#![cfg(target_family = "wasm")]

mod engine;
mod errors;
#[cfg(feature = "viewer")]
mod viewer;
#[cfg(not(feature = "viewer"))]
mod world;
