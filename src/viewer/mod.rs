//! A window that shows a scene or a world as it runs, and the same pictures with no display. It needs the feature
//! `viewer`.
//!
//! ```no_run
//! use rockfall::viewer::Viewer;
//! use rockfall::{Body, Settings, Shape, World};
//!
//! let mut world = World::new(Settings::default())?;
//! world.insert(Body::fixed(Shape::plane()))?;
//! let ball = world.insert(Body::dynamic(Shape::sphere(0.5)).at([0.0, 3.0, 0.0]))?;
//! Viewer::new().show_world(world, move |world| world.apply_torque(ball, [0.0, 50.0, 0.0]))?;
//! # Ok::<(), rockfall::Error>(())
//! ```
//!
//! The viewer is written on the library's public interface alone, so any program can do what it does.

// A page uses only a part of what a desktop does.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod app;
#[cfg(not(target_family = "wasm"))]
mod builder;
mod camera;
mod controls;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod device;
mod egui_pass;
mod framing;
mod history;
mod input;
#[cfg(not(target_family = "wasm"))]
mod offscreen;
mod options;
#[cfg(target_family = "wasm")]
mod page;
mod panel;
mod play;
mod render;
mod session;
#[cfg(test)]
mod tests;
mod touch;
mod watch;
mod window_surface;
mod worker;
mod worker_thread;

#[cfg(not(target_family = "wasm"))]
pub use builder::Viewer;
#[cfg(not(target_family = "wasm"))]
pub use offscreen::{OffscreenCamera, OffscreenRenderer};
pub use options::{Colouring, ContactOverlay, Options};
#[cfg(target_family = "wasm")]
pub use page::{PageStatus, PageViewer};
#[cfg(test)]
pub(crate) use render::SHADER;
