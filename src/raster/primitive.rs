//! What the rasterizer is given: a flat, ordered list of primitives, handed over in chunks.
//!
//! Lengths are output pixels. Colours are in the blend space, with straight alpha, and their
//! red, green and blue may exceed 1. Any value may be huge or not finite: what cannot be drawn is
//! dropped, and nothing costs more than the pixels that it covers. The bins round some values slightly,
//! as `bins::packed` says.

use super::{Shader, Texture};
pub use crate::base::color::{Blend, Factor};
use std::sync::Arc;

/// An ordered list of primitives that is produced a chunk at a time, on many threads at once, so
/// that the whole list never exists in memory beside its bins.
pub trait Primitives: Sync {
    /// Every style that the chunks' runs refer to.
    fn styles(&self) -> &[Style];
    fn chunk_count(&self) -> usize;
    /// Writes chunk `index` into `chunk`, which holds an earlier one and is only there for reuse.
    fn fill(&self, index: usize, chunk: &mut Chunk);
}

/// What many primitives have in common.
#[derive(Clone)]
pub struct Style {
    pub shape: Shape,
    pub blend: Blend,
}

/// A figure that fills a primitive's turned `width` by `height` box.
#[derive(Clone)]
pub enum Shape {
    /// Round: reads only `width`, the diameter.
    Disc,
    /// Round. Full strength at the centre, falling smoothly to zero at the rim.
    Glow,
    /// Round. A disc shaded as a ball lit from the upper left.
    Sphere,
    /// Round. A band `stroke` wide, inside the rim.
    Ring { stroke: f32 },
    /// A disc stretched to the box.
    Ellipse,
    /// A glow stretched to the box.
    OvalGlow,
    /// The box itself, or a band `stroke` wide inside its edge. With `snap` it is not turned, each
    /// edge is rounded to the nearest pixel boundary, and there is no anti-aliasing.
    Square { stroke: Option<f32>, snap: bool },
    /// A round-ended line `height` thick: full strength at the head (+x), fading to the tail.
    Streak,
    /// A regular polygon inscribed in the box, with a corner pointing up (−y).
    Polygon { sides: u32 },
    /// The same with `points` tips, and notches at `inner` times their distance from the centre.
    Star { points: u32, inner: f32 },
    /// Texture number `cell`, tinted. With `snap` it takes the nearest texel and is not filtered.
    Sprite { cells: Arc<[Texture]>, snap: bool },
    /// The part of the upright box that is within square number `cell`, tinted and not filtered.
    MapPlane(Arc<MapPlane>),
    /// A line through [`Chunk::points`] with round joints, which blends each pixel once, so that
    /// joints show no gaps or beads. `soft` gives it a glow's profile in place of a hard edge.
    Ribbon { soft: bool },
    /// A box or a ribbon whose pixels a program colours. Even a round one has a height and an angle.
    Shaded(Arc<Shader>),
}

/// A grid of textured squares, seen in perspective. Each pixel falls in just one of them, so there
/// are no cracks and no overlaps.
pub struct MapPlane {
    pub cells: Arc<[Texture]>,
    pub squares: Vec<MapSquare>,
    /// Takes a pixel's `[x, y, 1]` to `[column × w, row × w, w]`. It shows if `w` is between 0 and 1.
    pub from_pixel: [[f32; 3]; 3],
}

/// One square of a [`MapPlane`].
#[derive(Clone, Copy)]
pub struct MapSquare {
    pub column: u32,
    pub row: u32,
    pub cell: u32,
}

/// Neighbouring primitives of one style.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// An index into [`Primitives::styles`].
    pub style: u32,
    /// The run's rows in the columns. A ribbon is a run by itself, and these index its points.
    pub start: u32,
    pub end: u32,
}

/// Up to about [`Chunk::ROWS`] primitives, as columns. Runs are drawn in order.
///
/// A column need only be long enough for the runs whose shape reads it.
#[derive(Clone, Default)]
pub struct Chunk {
    pub runs: Vec<Run>,
    /// The centre.
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub width: Vec<f32>,
    /// Red, green, blue and alpha.
    pub color: [Vec<f32>; 4],
    /// Not read by round shapes, nor are `cos` and `sin`.
    pub height: Vec<f32>,
    /// The unit vector along the width.
    pub cos: Vec<f32>,
    pub sin: Vec<f32>,
    /// Read by sprites and map planes only.
    pub cell: Vec<u32>,
    pub points: Vec<RibbonPoint>,
    /// What shaded primitives give their programs, one after another.
    pub values: Vec<f32>,
    /// Memory ran out before it was all written.
    pub is_cut_short: bool,
}

impl Chunk {
    /// Few enough that a chunk stays in the L2 cache between being filled and being binned.
    pub const ROWS: usize = 8192;
}

/// Width and colour change evenly from one point of a ribbon to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RibbonPoint {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub color: [f32; 4],
}
