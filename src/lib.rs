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
mod golden;
mod interrupt;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod limits;
mod math;
mod pipeline;
mod post;
mod random;
mod raster;
mod scene;
mod sim;
mod simd;
mod time;
mod view;

pub use error::{Error, ErrorKind, Result};
pub use frame::Frame;
pub use pipeline::{Frames, Scene, assert_golden};

/// The `sparkreel` program's `main`. Not for other programs.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as cli_main;
