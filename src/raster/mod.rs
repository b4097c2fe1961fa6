//! Primitives into a float [`Surface`]. Knows nothing of particles or scenes.
//!
//! [`Bins`] copies the primitives into the tiles that they touch, in draw order. A tile is then
//! drawn by one thread, in cache, from its own bin alone. Each pixel has one owner and meets its
//! primitives in list order, so the thread count cannot change a bit.

mod bins;
mod canvas;
mod gbuffer;
mod overlay;
mod primitive;
mod record;
mod redrawn;
mod sampler;
mod shader;
mod shapes;
mod surface;
#[cfg(test)]
pub(crate) mod tests;
mod texture;
mod tile;

pub use bins::{Bins, Patch, packed::ShortRgb};
pub use canvas::{Backdrop, Canvas, Grid, TILE_HEIGHT, TILE_WIDTH};
pub use gbuffer::{DrawList, Form, GBuffer, Linear, Mark, Piece, Texel};
pub use overlay::{Laid, Overlay, SPAN, Span, Spans};
pub use primitive::*;
pub use sampler::Sampler;
pub use shader::{Base, Fragment, PLACEMENT, Placement, Shader};
pub use shapes::{LEAST_GLOW_RADIUS, glow_heights};
pub use surface::{Rasterizer, Reads, Rows, Surface};
pub use texture::Texture;
