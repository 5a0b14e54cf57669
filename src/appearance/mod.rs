//! What bodies look like, in the viewer and in exported files alike.

mod lathe;
mod palette;

pub(crate) use lathe::turned;
pub(crate) use palette::default_color;
