//! A group's pixels between its drawing and its laying down, one channel at a time.
//!
//! Most of a group's surface is clear, and a frame of floats takes longer to write than to draw. So a
//! [`Plane`] stores only the *spans* of 16 pixels that are in its [`Reach`], and little is stored
//! at all: the arithmetic of filters is a [`Shader`] whose inputs are [`Field`]s, and a field that
//! reads neighbours works its values out in cache when a tile asks for them. Only what such a field
//! reads has to be a plane.
//!
//! A value depends on the planes around it, and never on the tile or the thread that asks.

mod blur;
pub mod coding;
mod plane;
mod reach;
mod sampler;
mod shader;
mod stencil;
mod sweep;
mod window;

pub use blur::blurred;
pub use plane::{Field, Plane, Pool};
pub use reach::Reach;
pub use sampler::Sampler;
pub use shader::{Coordinate, Shaded, Shader};
pub use stencil::Stencil;
pub use sweep::Sweep;

use crate::raster::{SPAN, Span};
