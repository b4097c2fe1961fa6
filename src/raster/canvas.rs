//! What is drawn on: its size, its division into tiles, and what lies behind.

use crate::base::color::BlendSpace;
use std::ops::Range;

/// A tile of 128 by 64 float pixels is 128 kB, which fits any L2 cache. Smaller tiles fit L1, but
/// lose more than that gains to primitives that straddle their edges.
pub const TILE_WIDTH: usize = 128;
pub const TILE_HEIGHT: usize = 64;

/// What is there before anything is drawn, premultiplied and in the blend space.
#[derive(Clone)]
pub enum Backdrop {
    Color([f32; 4]),
    /// One value a pixel, in rows from the top.
    Picture(Vec<[f32; 4]>),
}

impl Backdrop {
    /// The one colour, or all of the picture's.
    pub fn pixels(&self) -> &[[f32; 4]] {
        match self {
            Self::Color(color) => std::slice::from_ref(color),
            Self::Picture(pixels) => pixels,
        }
    }
}

#[derive(Clone)]
pub struct Canvas {
    grid: Grid,
    space: BlendSpace,
    backdrop: Backdrop,
    opaque: bool,
}

impl Canvas {
    pub fn new(width: u32, height: u32, space: BlendSpace, backdrop: Backdrop) -> Self {
        assert!(
            width.max(height) <= crate::base::limits::SIDE,
            "the caller checks the frame's size"
        );
        let grid = Grid { width: width as usize, height: height as usize };
        if let Backdrop::Picture(pixels) = &backdrop {
            assert_eq!(pixels.len(), grid.pixels());
        }
        // A filtered picture's alpha may fall a rounding error short of 1.
        let opaque = backdrop.pixels().iter().all(|pixel| pixel[3] > 0.9999);
        Self { grid, space, backdrop, opaque }
    }

    pub fn width(&self) -> u32 {
        self.grid.width as u32
    }

    pub fn height(&self) -> u32 {
        self.grid.height as u32
    }

    pub fn space(&self) -> BlendSpace {
        self.space
    }

    pub fn backdrop(&self) -> &Backdrop {
        &self.backdrop
    }

    pub fn is_opaque(&self) -> bool {
        self.opaque
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Writes the backdrop from pixel (`x`, `y`) rightwards.
    #[inline(always)]
    pub fn clear(&self, x: usize, y: usize, row: &mut [[f32; 4]]) {
        match &self.backdrop {
            Backdrop::Color(color) => {
                // Four pixels at a time, or the compiler stores them one by one.
                let (quads, rest) = row.as_chunks_mut();
                quads.fill([*color; 4]);
                rest.fill(*color);
            }
            Backdrop::Picture(pixels) => {
                row.copy_from_slice(&pixels[y * self.grid.width + x..][..row.len()]);
            }
        }
    }
}

/// A frame's tiles, numbered in rows from the top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    /// In pixels.
    pub width: usize,
    pub height: usize,
}

impl Grid {
    pub fn pixels(self) -> usize {
        self.width * self.height
    }

    pub fn columns(self) -> usize {
        self.width.div_ceil(TILE_WIDTH)
    }

    pub fn tiles(self) -> usize {
        self.columns() * self.height.div_ceil(TILE_HEIGHT)
    }

    /// The tile that a pixel is in.
    pub fn tile_at(self, x: usize, y: usize) -> usize {
        y / TILE_HEIGHT * self.columns() + x / TILE_WIDTH
    }

    /// The pixel columns of a tile.
    pub fn xs(self, tile: usize) -> Range<usize> {
        let left = tile % self.columns() * TILE_WIDTH;
        left..self.width.min(left + TILE_WIDTH)
    }

    /// The pixel rows of a tile.
    pub fn ys(self, tile: usize) -> Range<usize> {
        let top = tile / self.columns() * TILE_HEIGHT;
        top..self.height.min(top + TILE_HEIGHT)
    }
}
