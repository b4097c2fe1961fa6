//! What the rasterizer gives: a frame's light as floats, the mean of its motion-blur samples.
//!
//! A whole frame of floats is 16 bytes a pixel, and writing it to memory takes longer than drawing
//! most frames does. So a [`Surface`] stores only the tiles that it must, and draws each of the others
//! in cache when it is read. In the plain case, one sample that is read once, it stores none.

use super::tile::Tile;
use super::{Bins, Canvas, Patch, TILE_WIDTH};
use crate::base::cache_lines::Aligned;
use crate::base::simd::{self, dispatch};
use fearless_simd::Level;
use rayon::prelude::*;
use std::cmp::Reverse;

/// Gives a patch's part of the frame's row with this number, and then any values up to
/// [`TILE_WIDTH`]. Pixels are premultiplied, in the blend space.
pub type Rows<'a> = dyn Fn(usize) -> &'a [[f32; 4]] + 'a;

/// Is given a patch, and its rows of a buffer that has an item for each pixel of the frame.
type PatchWork<'a, T> = dyn Fn(&Patch, Vec<&mut [T]>) + Sync + 'a;

/// How often a surface's pixels will be read. It changes the speed, and no pixel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    Once,
    Twice,
}

/// Fills one surface after another, in the same memory.
pub struct Rasterizer {
    canvas: Canvas,
    pub level: Level,
    samples: u32,
    /// How many of this frame's samples are in `sums`.
    summed: u32,
    /// Their weighted sum, in the tiles that are stored. It is empty until one is.
    sums: Aligned,
    is_stored: Vec<bool>,
}

/// One frame's light.
pub struct Surface<'a> {
    rasterizer: &'a mut Rasterizer,
    /// The last sample, which for a tile that is not stored is all that there is to draw.
    bins: &'a Bins,
}

impl Rasterizer {
    /// Each surface is the mean of `samples` drawings.
    pub fn new(canvas: Canvas, samples: u32) -> Self {
        Self {
            is_stored: vec![false; canvas.grid().tiles()],
            canvas,
            level: simd::level(),
            samples: samples.max(1),
            summed: 0,
            sums: Aligned::default(),
        }
    }

    /// The most memory that it takes for each pixel.
    pub fn bytes_a_pixel(samples: u32, reads: Reads) -> usize {
        if samples > 1 || reads == Reads::Twice { size_of::<[f32; 4]>() } else { 0 }
    }

    pub fn canvas(&self) -> &Canvas {
        &self.canvas
    }

    /// Draws a sample other than the frame's last.
    pub fn add_sample(&mut self, bins: &Bins) {
        let is_touched: Vec<bool> = bins.loads().iter().map(|&load| load > 0).collect();
        self.store(bins, &is_touched);
    }

    /// Takes the frame's last sample, or its only one.
    pub fn surface<'a>(&'a mut self, bins: &'a Bins, reads: Reads) -> Surface<'a> {
        if self.samples > 1 {
            self.add_sample(bins);
        } else if reads == Reads::Twice && !bins.is_empty() {
            let tiles = (0..self.is_stored.len()).into_par_iter();
            self.store(bins, &tiles.map(|tile| !bins.is_quick(tile)).collect::<Vec<_>>());
        }
        Surface { rasterizer: self, bins }
    }

    /// Adds a sample to the tiles that are `chosen` or already stored.
    fn store(&mut self, bins: &Bins, chosen: &[bool]) {
        let Self { ref canvas, level, samples, summed, ref mut sums, ref mut is_stored } = *self;
        if sums.is_empty() {
            // The last row too is read at a tile's full width.
            *sums = Aligned::new(4 * (canvas.grid().pixels() + TILE_WIDTH));
        }
        let weight = 1.0 / samples as f32;
        let patches = bins.patches(rayon::current_num_threads());
        for_each_patch(canvas, &patches, sums.as_chunks_mut().0, &|patch, mut rows| {
            let was_stored = is_stored[patch.tile];
            if !chosen[patch.tile] && !was_stored {
                return;
            }
            Tile::draw(level, canvas, bins, patch, &mut |tile| {
                dispatch!(level, _simd => for (sums, y) in rows.iter_mut().zip(patch.ys.clone()) {
                    let new = tile.row(y).as_flattened();
                    if summed == 0 {
                        let pairs = sums.as_flattened_mut().iter_mut().zip(new);
                        pairs.for_each(|(sum, new)| *sum = new * weight);
                        continue;
                    }
                    // In a tile that was not stored, the earlier samples all showed the backdrop.
                    let mut scale = 1.0;
                    if !was_stored {
                        canvas.clear(patch.xs.start, y, sums);
                        scale = summed as f32 * weight;
                    }
                    let pairs = sums.as_flattened_mut().iter_mut().zip(new);
                    pairs.for_each(|(sum, new)| *sum = *sum * scale + new * weight);
                });
            });
        });
        is_stored.iter_mut().zip(chosen).for_each(|(stored, chosen)| *stored |= chosen);
        self.summed += 1;
    }
}

impl Surface<'_> {
    pub fn canvas(&self) -> &Canvas {
        &self.rasterizer.canvas
    }

    /// A whole tile as one patch.
    pub fn tile(&self, tile: usize) -> Patch {
        self.canvas().grid().whole(tile, self.bins.loads()[tile])
    }

    /// Whether a patch shows only the backdrop.
    pub fn is_blank(&self, patch: &Patch) -> bool {
        patch.load == 0 && !self.rasterizer.is_stored[patch.tile]
    }

    /// Lends a patch's pixels to `read`.
    pub fn read(&self, patch: &Patch, read: &mut dyn FnMut(&Rows)) {
        let Rasterizer { canvas, level, sums, is_stored, .. } = &*self.rasterizer;
        if is_stored[patch.tile] {
            let (pixels, width) = (sums.as_chunks().0, canvas.grid().width);
            return read(&|y| &pixels[y * width + patch.xs.start..][..TILE_WIDTH]);
        }
        Tile::draw(*level, canvas, self.bins, patch, &mut |tile| read(&|y| tile.row(y)));
    }

    /// Covers the frame with patches of similar cost, and runs `work` on each in parallel.
    pub fn for_each_patch<T: Send>(&self, buffer: &mut [T], work: &PatchWork<T>) {
        let patches = match self.rasterizer.summed {
            0 => self.bins.patches(rayon::current_num_threads()),
            // The crowded tiles are stored, so none is worth splitting.
            _ => (0..self.bins.loads().len()).map(|tile| self.tile(tile)).collect(),
        };
        for_each_patch(self.canvas(), &patches, buffer, work);
    }
}

/// Leaves the rasterizer ready for the next frame.
impl Drop for Surface<'_> {
    fn drop(&mut self) {
        self.rasterizer.summed = 0;
        self.rasterizer.is_stored.fill(false);
    }
}

/// The heaviest start first, so that no thread is left with a long job at the end.
fn for_each_patch<T: Send>(
    canvas: &Canvas,
    patches: &[Patch],
    buffer: &mut [T],
    work: &PatchWork<T>,
) {
    let mut jobs: Vec<_> = patches.iter().zip(canvas.grid().cut(buffer, patches)).collect();
    jobs.sort_by_key(|(patch, _)| Reverse(patch.load.checked_ilog2()));
    jobs.into_iter().par_bridge().for_each(|(patch, rows)| work(patch, rows));
}
