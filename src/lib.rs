//! A headless particle-effects renderer. A [`Scene`] and a seed give the same pixels on every
//! machine and any number of threads.
//!
//! Load a scene, override a value, then iterate over its frames or write them:
//!
//! ```
//! use sparkreel::Scene;
//!
//! // A scene file or, as here, the name of a shipped scene.
//! let mut scene = Scene::load("drizzle")?;
//! scene.set("layer.drop.draw.color", "crimson")?;
//! scene.set("duration", 0.5)?;
//!
//! for frame in scene.frames() {
//!     let frame = frame?;
//!     assert_eq!((frame.width(), frame.height()), (320, 240));
//!     assert_eq!(frame.rgba().len(), 320 * 240 * 4);
//! }
//!
//! # let temporary = tempfile::tempdir().unwrap();
//! # let folder = temporary.path();
//! // The name tells the format: GIF, APNG, video, or with a final `/` a folder of PNG frames.
//! scene.write(folder.join("drizzle.gif"))?;
//! # Ok::<(), sparkreel::Error>(())
//! ```
//!
//! A [`Renderer`] also takes a scale, a range of frames and [`OutputOptions`]. It seeks, reads
//! [`Particle`]s, encodes to any writer, reports progress and can be cancelled.
//!
//! Frames are drawn on the current [rayon](https://docs.rs/rayon) pool.
//!
//! The default feature `cli` builds the `sparkreel` program. With `default-features = false` the
//! library builds without that program's dependencies.

// What `internals` opens to the benchmarks is no public interface.
#![cfg_attr(feature = "internals", allow(missing_docs))]
// Many options are reached only from the program. The default build still finds what is dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod base;
#[cfg(feature = "cli")]
mod cli;
mod composite;
mod encode;
mod formula;
mod golden;
mod import;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod plan;
#[cfg(feature = "cli")]
mod preview;
mod raster;
mod render;
mod scene;
mod sim;
mod view;
mod volume;

pub use base::error::{Error, ErrorKind, Result};
pub use base::frame::Frame;
pub use encode::{Format, OutputOptions, Written};
pub use golden::Difference;
pub use render::{Frames, Particle, Renderer, Scene, assert_golden};

/// The `sparkreel` program's `main` and allocator. Not for other programs.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{allocator::Allocator as CliAllocator, main as cli_main};

/// Runs the manual's snippets.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
