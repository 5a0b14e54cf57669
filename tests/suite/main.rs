//! Tests through the public interface and the command line, in one binary so that it links once.

mod articulations;
mod batches;
mod ccd;
mod character;
mod character_state;
mod command;
mod comparison;
mod crowds;
mod edits;
mod events;
mod exports;
mod faults;
mod files;
mod flows;
mod forces;
mod fuzz;
#[path = "../../examples/trot/gait.rs"]
mod gait;
mod gears;
mod geometry;
mod gravel;
mod height_fields;
mod impacts;
mod imports;
mod inertia;
mod infos;
mod interop;
mod joint_edits;
mod joint_frames;
mod joints;
mod laws;
mod loads;
mod machines;
mod model_files;
mod models;
mod narrowphase_vs_parry;
mod options;
mod outputs;
#[cfg(feature = "viewer")]
mod pictures;
mod probes;
mod quadruped;
mod queries;
mod random;
mod random_scenes;
mod random_shape;
mod random_trees;
#[cfg(target_os = "linux")]
mod resource_limits;
mod rollback;
mod scenes_in_code;
mod schema;
mod sequences;
mod shape_casts;
mod shapes;
mod sleep;
mod snapshots;
mod solids;
mod solver;
mod stacks;
mod substeps;
mod support;
mod tables;
mod tickets;
mod transmissions;
mod tuning;
mod turning;
mod wall_forces;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
mod world;
mod writers;

use rockfall::{Joint, Motor, Shape};
