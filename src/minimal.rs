//! The npm package's small engine, which leaves out what most pages never use: the CPU back end, flows, the built-in
//! scenes, and the readers of meshes, tables, models and old snapshots. Each is behind [`IS_MINIMAL`], so the compiler
//! drops it.

/// The feature changes nothing outside a browser, where `--all-features` should still give the whole library.
pub(crate) const IS_MINIMAL: bool = cfg!(all(feature = "minimal", target_family = "wasm"));

pub(crate) const FLOWS: &str = "an emitter, a sink or a probe";

pub(crate) fn lacks(what: &str) -> String {
    format!("{what} needs the full engine, which `Engine.create({{ full: true }})` loads")
}
