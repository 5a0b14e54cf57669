//! A scene's metadata, which has no effect on the simulation: its bodies' names, its input files and its warnings.

use std::collections::HashMap;
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    /// The indices of the bodies that have each name, in order.
    pub names: HashMap<String, Vec<usize>>,
    /// Every file that the scene was read from: its own, and its tables, meshes and their buffers.
    pub inputs: Vec<PathBuf>,
    pub model_warnings: Vec<String>,
}

/// Labels always compare equal, so that scenes that differ in nothing else are equal.
impl PartialEq for Labels {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
