//! One primitive by itself on a clear ground, so that its own alpha can be read.

use super::{Tile, painter::Painter, row_start};
use crate::base::simd::{self, dispatch};
use crate::raster::{Patch, Style, bins::BinRun, shapes};
use std::ops::Range;

/// Pixel columns and rows of the frame.
pub struct Area {
    pub xs: Range<usize>,
    pub ys: Range<usize>,
}

impl Area {
    pub fn within(self, patch: &Patch) -> Self {
        let common = |own: Range<usize>, all: &Range<usize>| {
            let start = own.start.clamp(all.start, all.end);
            start..own.end.clamp(start, all.end)
        };
        Self { xs: common(self.xs, &patch.xs), ys: common(self.ys, &patch.ys) }
    }
}

impl Tile {
    /// Lends this thread's tile.
    pub fn lend(work: impl FnOnce(&mut Self)) {
        let mut tile = Self::spare();
        work(&mut tile);
        super::SPARE.set(Some(tile));
    }

    /// Afterwards `area` shows only `run`, and the rest of the tile anything.
    pub fn draw_alone(&mut self, patch: &Patch, area: &Area, run: BinRun, style: &Style) {
        for y in area.ys.clone() {
            let start = row_start(y) + area.xs.start - patch.xs.start;
            self.pixels.all[start..][..area.xs.len()].fill([0.0; 4]);
        }
        dispatch!(simd::level(), simd => {
            let mut painter = Painter::new(simd, &mut self.pixels, patch);
            shapes::draw(&mut painter, &mut self.scratch, run, style);
        });
    }
}
