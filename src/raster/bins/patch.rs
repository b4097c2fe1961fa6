//! A frame's drawing as jobs of similar size, and each job's share of a frame-sized buffer.

use crate::raster::Bins;
use crate::raster::canvas::{Grid, TILE_HEIGHT, TILE_WIDTH};
use std::ops::Range;

/// Thinner strips would spend more time on skipping records than on drawing them.
const LEAST_STRIP_ROWS: usize = 4;
/// A tile with fewer records than this is never worth splitting.
const LEAST_SPLIT_LOAD: usize = 1024;

/// One thread's job: a tile, or a strip of a crowded one.
#[derive(Clone, Debug)]
pub struct Patch {
    pub tile: usize,
    /// The frame's pixel columns and rows.
    pub xs: Range<usize>,
    pub ys: Range<usize>,
    /// Its share of the tile's records. Zero means that it shows only the backdrop.
    pub load: usize,
}

impl Bins {
    /// Covers the frame, tile by tile and from the top of each.
    ///
    /// An explosion puts most of a frame's work into a few tiles. One that holds more than half of
    /// a thread's share is cut into strips, each of which reads the whole bin and draws its rows.
    pub fn patches(&self, threads: usize) -> Vec<Patch> {
        let loads = self.loads();
        let share = (loads.iter().sum::<usize>() / (2 * threads)).max(LEAST_SPLIT_LOAD);
        let mut patches = Vec::with_capacity(loads.len());
        for (tile, &load) in loads.iter().enumerate() {
            let (xs, ys) = (self.grid.xs(tile), self.grid.ys(tile));
            let wanted = if threads > 1 { load.div_ceil(share).max(1) } else { 1 };
            let rows = ys.len().div_ceil(wanted).max(LEAST_STRIP_ROWS);
            let load = load.div_ceil(ys.len().div_ceil(rows));
            for top in ys.clone().step_by(rows) {
                patches.push(Patch { tile, xs: xs.clone(), ys: top..ys.end.min(top + rows), load });
            }
        }
        patches
    }

    /// Whether drawing a tile again takes less than keeping its pixels in memory would.
    pub fn is_quick(&self, tile: usize) -> bool {
        const AREA: f32 = (TILE_WIDTH * TILE_HEIGHT) as f32;
        if self.overlays.iter().any(|laid| laid.reaches(tile)) {
            return false;
        }
        let origin = [self.grid.xs(tile).start as u32, self.grid.ys(tile).start as u32];
        // In pixels of a plain disc. Any shape with an extent is taken to be a slow one.
        let mut left = 4.0 * AREA;
        self.chunks.iter().all(|sorted| {
            let run = sorted.run(sorted.bin(tile));
            (0..run.count).all(|index| {
                let extent = run.extents.get(index);
                let radius = run.packed[index].record(extent, origin).radius;
                let side =
                    2.0 * radius.max(extent.map_or(0.0, |extent| extent.turn.half_height)) + 8.0;
                // A ribbon has no radius.
                let area = if radius > 0.0 { AREA.min(side * side) } else { AREA };
                left -= if extent.is_some() { 3.0 * area } else { area };
                left > 0.0
            })
        })
    }
}

impl Grid {
    /// A tile as one patch.
    pub fn whole(self, tile: usize, load: usize) -> Patch {
        Patch { tile, xs: self.xs(tile), ys: self.ys(tile), load }
    }

    /// Cuts a buffer with one item a pixel into the rows of each of [`Bins::patches`].
    pub fn cut<'a, T>(self, buffer: &'a mut [T], patches: &[Patch]) -> Vec<Vec<&'a mut [T]>> {
        // Patches come from left to right, so each takes the front of what is left of its rows.
        let mut rests: Vec<&mut [T]> = buffer.chunks_mut(self.width.max(1)).collect();
        let take = |rest: &mut &'a mut [T], count| {
            rest.split_off_mut(..count).expect("the patches cover the frame once")
        };
        let rows = |patch: &Patch| {
            rests[patch.ys.clone()].iter_mut().map(|rest| take(rest, patch.xs.len())).collect()
        };
        patches.iter().map(rows).collect()
    }
}
