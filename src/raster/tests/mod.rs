//! The rasterizer against geometry, against a plain reference, and against itself.

mod agreement;
mod light;
pub mod list;
mod reference;
