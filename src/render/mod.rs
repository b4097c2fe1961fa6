//! Joins the stages: a [`Scene`] into frames, into a trace, or into hashes of its motion.

mod auto_length;
mod blending;
mod film;
mod frames;
mod framing;
mod goldens;
mod inputs;
mod open;
mod render;
pub mod resume;
mod scene;
mod trace;

pub use film::Film;
pub use frames::Frames;
pub use goldens::assert_golden;
pub use inputs::files_named_by;
pub use open::{Opened, Staged, open, open_bytes, open_for};
pub use render::{Render, Stats};
pub use scene::Scene;
pub use trace::{TraceFormat, motion_hashes, write_trace};

/// Raised by each release that changes any scene's pixels. Golden folders record it.
pub const RENDERER_REVISION: u32 = 2;
