//! The tiles that a shape touches.

use crate::base::math::{larger, smaller};
use crate::base::rounding::nearest_i32;
use crate::raster::canvas::{Grid, TILE_HEIGHT, TILE_WIDTH};
use crate::raster::record::LEAST_REACH;

/// A rectangle of tiles: the first and last column, then the first and last row, a byte each.
#[derive(Clone, Copy, PartialEq)]
pub struct TileRect(u32);

impl TileRect {
    pub const NONE: Self = Self(1);

    /// The tiles with a pixel centre within the given distances of (`x`, `y`).
    #[inline(always)]
    pub fn around(grid: Grid, x: f32, y: f32, [reach_x, reach_y]: [f32; 2]) -> Self {
        #[inline(always)]
        fn tile(at: f32, pixels: usize, side: usize) -> u32 {
            let pixel = nearest_i32(smaller(larger(at, 0.0), pixels as f32 - 1.0)) & 0xffff;
            pixel as u32 / side as u32
        }
        let [left, right, top, bottom] = [x - reach_x, x + reach_x, y - reach_y, y + reach_y];
        let on_canvas = (right > 0.0)
            & (bottom > 0.0)
            & (left < grid.width as f32)
            & (top < grid.height as f32);
        let packed = tile(left, grid.width, TILE_WIDTH)
            | tile(right - 1.0, grid.width, TILE_WIDTH) << 8
            | tile(top, grid.height, TILE_HEIGHT) << 16
            | tile(bottom - 1.0, grid.height, TILE_HEIGHT) << 24;
        if on_canvas { Self(packed) } else { Self::NONE }
    }

    /// Its first tile, and how many it has.
    #[inline(always)]
    pub fn first_and_count(self, columns: u32) -> (u32, u32) {
        let byte = |index: u32| self.0 >> (8 * index) & 0xff;
        (byte(2) * columns + byte(0), (byte(1) + 1 - byte(0)) * (byte(3) + 1 - byte(2)))
    }

    #[inline(always)]
    pub fn last(self, columns: u32) -> u32 {
        let [_, right, _, bottom] = self.0.to_le_bytes().map(u32::from);
        bottom * columns + right
    }

    #[inline(always)]
    pub fn each(self, mut visit: impl FnMut(u32, u32)) {
        let [left, right, top, bottom] = self.0.to_le_bytes().map(u32::from);
        for row in top..bottom + 1 {
            for column in left..right + 1 {
                visit(column, row);
            }
        }
    }
}

/// A turned rectangle that holds all that a primitive colours.
pub struct Hull {
    pub centre: [f32; 2],
    pub direction: [f32; 2],
    pub half: [f32; 2],
}

impl Hull {
    /// Visits the tiles that it touches, which for a long diagonal are few of those around it.
    #[inline(always)]
    pub fn each_tile(&self, grid: Grid, mut visit: impl FnMut(u32)) {
        let Self { centre: [x, y], direction: [cos, sin], half: [along, across] } = *self;
        let (c, s) = (cos.abs(), sin.abs());
        let extent = [along * c + across * s, along * s + across * c];
        let span = TileRect::around(grid, x, y, extent.map(|half| larger(half, LEAST_REACH)));
        let columns = grid.columns() as u32;
        if extent[0] + extent[1] < TILE_HEIGHT as f32 {
            return span.each(|column, row| visit(row * columns + column));
        }
        let (half_x, half_y) = (TILE_WIDTH as f32 / 2.0, TILE_HEIGHT as f32 / 2.0);
        let slack_along = along + half_x * c + half_y * s + LEAST_REACH;
        let slack_across = across + half_x * s + half_y * c + LEAST_REACH;
        span.each(|column, row| {
            let dx = (2 * column + 1) as f32 * half_x - x;
            let dy = (2 * row + 1) as f32 * half_y - y;
            if (dx * cos + dy * sin).abs() <= slack_along
                && (dy * cos - dx * sin).abs() <= slack_across
            {
                visit(row * columns + column);
            }
        });
    }
}
