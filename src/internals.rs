//! The stages, opened to the benchmarks. Nothing here is a stable interface.

pub use crate::color::BlendSpace;
pub use crate::fluid::{Config as FluidConfig, Fluid, Splat, Wall};
pub use crate::post::{Bloom, Film, Settings, Tone};
pub use crate::raster::{
    Backdrop, Bins, Blend, Canvas, Chunk, Primitives, RibbonPoint, Run, Shape, Style, Texture,
};
pub use crate::simd::levels;

/// A frame of the given sRGB bytes, with straight alpha.
pub fn frame(width: u32, height: u32, rgba: Vec<u8>) -> crate::Frame {
    assert_eq!(rgba.len(), width as usize * height as usize * 4);
    crate::Frame { width, height, rgba }
}
