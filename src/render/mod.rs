//! Joins the stages: a [`Scene`] into frames, into its particles, or into hashes of its motion.
//! Knows nothing of formats or of the terminal.
//!
//! A [`Renderer`] brings a `timeline` to a frame's time and takes it through the `stages`. `frames`
//! does that ahead of the caller, and `clip` hands the result to encoders.

mod auto_length;
mod blending;
mod clip;
mod export;
mod film;
mod filtering;
mod floats;
mod frames;
mod framing;
mod goldens;
mod groups;
mod inputs;
mod open;
pub mod passes;
mod renderer;
mod reuse;
mod scene;
mod stages;
mod stats;
#[cfg(test)]
mod tests;
mod timeline;
pub mod trace;

pub use clip::SceneClip;
pub use film::Film;
pub use frames::Frames;
pub use goldens::assert_golden;
pub use inputs::files_named_by;
pub use open::{Framed, Opened, open, open_bytes, open_for};
pub use renderer::Renderer;
pub use reuse::Change;
pub use scene::Scene;
pub use stats::Stats;
pub use trace::Particle;

/// Raised by each release that changes any scene's pixels. Golden folders record it.
pub const RENDERER_REVISION: u32 = 2;
