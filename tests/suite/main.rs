//! Tests through the public interface and the command line, in one binary so that it links once.

mod command;
mod files;
mod laws;
mod sleep;
mod solver;
mod stacks;
mod support;
mod world;
