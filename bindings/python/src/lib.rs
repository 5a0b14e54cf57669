//! `rockfall._native`, the part of the Python package that calls the library.
//!
//! The Python modules beside it check the arguments' shapes and types, and are what users see. Descriptions come here
//! as the JSON of a scene file, and bulk data as contiguous arrays. Each call that may wait releases the GIL.

mod arrays;
mod bodies;
mod edits;
mod errors;
mod joints;
mod output;
mod queries;
mod robots;
mod scenes;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        output::{Camera, GltfAnimation, VtkSeries},
        robots::{Batch, Model, Robot},
        scenes::{Scene, adapters, built_in_scenes, read_document},
        world::{Checkpoint, World},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const QUADRUPED: &str = include_str!("../../../examples/quadruped.xml");

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // The drivers' own messages would only alarm users.
        let logger = pyo3_log::Logger::new(module.py(), pyo3_log::Caching::Nothing)?;
        _ = logger.filter(log::LevelFilter::Off).filter_target("rockfall".into(), log::LevelFilter::Warn).install();
        Ok(())
    }
}
