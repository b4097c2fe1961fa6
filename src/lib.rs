//! A headless particle-effects renderer.

#[cfg(feature = "cli")]
mod cli;
mod clip;
mod color;
mod encode;
mod error;
mod files;
mod fluid;
mod frame;
mod limits;
mod math;
mod post;
mod raster;
mod simd;
mod time;

pub use error::{Error, ErrorKind, Result};
pub use frame::Frame;
