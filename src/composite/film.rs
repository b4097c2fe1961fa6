//! Takes binned samples of one frame, has their tiles drawn, and gives the finished frame.

use super::Settings;
use super::bloom::Pyramid;
use super::bloom::bright::Rows;
use super::finish::{Finish, Glow};
use crate::base::cache_lines::{Aligned, prefetch};
use crate::base::frame::Frame;
use crate::base::simd::dispatch;
use crate::raster::{Backdrop, Bins, Canvas, Grid, Patch, TILE_WIDTH, Tile};
use fearless_simd::Level;
use rayon::prelude::*;
use std::cmp::Reverse;

/// How far ahead of a patch's rows the frame's memory is asked for.
const ROWS_AHEAD: usize = 4;

pub struct Film {
    canvas: Canvas,
    level: Level,
    finish: Finish,
    /// The finished backdrop, for tiles that nothing touches: one pixel, or the whole frame.
    blank: Vec<[u8; 4]>,
    samples: u32,
    /// How many of this frame's samples are in `light`.
    exposed: u32,
    /// Their weighted sum, in the tiles marked `lit`. Empty if there is one sample and no bloom.
    light: Aligned,
    lit: Vec<bool>,
    bloom: Option<Pyramid>,
    backdrop_blooms: bool,
}

impl Film {
    /// Each frame is the mean of `samples` drawings.
    pub fn new(canvas: Canvas, settings: Settings, samples: u32) -> Self {
        let (grid, level) = (canvas.grid(), crate::base::simd::level());
        let finish = Finish::new(&canvas, &settings);
        let backdrop = match canvas.backdrop() {
            Backdrop::Color(color) => std::slice::from_ref(color),
            Backdrop::Picture(pixels) => pixels,
        };
        let mut blank = vec![[0; 4]; backdrop.len()];
        finish.row(level, backdrop, None, &mut blank);
        let bloom = settings.bloom.filter(|bloom| bloom.strength > 0.0 && grid.tiles() > 0);
        let bloom = bloom.map(|bloom| Pyramid::new(bloom, grid.width, grid.height));
        let backdrop_blooms = bloom
            .as_ref()
            .is_some_and(|bloom| backdrop.iter().any(|&pixel| bloom.excess(pixel) > 0.0));
        let kept =
            if samples > 1 || bloom.is_some() { grid.width * grid.height + TILE_WIDTH } else { 0 };
        let (light, lit) = (Aligned::new(4 * kept), vec![false; grid.tiles()]);
        Self {
            canvas,
            level,
            finish,
            blank,
            samples: samples.max(1),
            exposed: 0,
            light,
            lit,
            bloom,
            backdrop_blooms,
        }
    }

    /// The memory that [`Self::new`] takes.
    pub fn bytes(canvas: &Canvas, settings: Settings, samples: u32) -> usize {
        let blooms = settings.bloom.is_some_and(|bloom| bloom.strength > 0.0);
        let blank = 4 * usize::from(matches!(canvas.backdrop(), Backdrop::Picture(_)));
        let each = blank + 16 * usize::from(blooms || samples > 1) + 8 * usize::from(blooms);
        canvas.grid().width * canvas.grid().height * each
    }

    /// Lets bloom cross the edges along these axes, unless the backdrop's own would then show a seam.
    pub fn tiling(mut self, axes: [bool; 2]) -> Self {
        /// The mean step in blooming light, from one edge to the other, that shows.
        const SEAM: f32 = 0.02;
        let Some(bloom) = &mut self.bloom else { return self };
        let Grid { width, height } = self.canvas.grid();
        let is_seamless = |count: usize, step: usize, across: usize| {
            let Backdrop::Picture(pixels) = self.canvas.backdrop() else { return true };
            let gap = |at: usize| bloom.excess(pixels[at]) - bloom.excess(pixels[at + across]);
            (0..count).map(|index| gap(index * step)).sum::<f32>().abs() < SEAM * count as f32
        };
        bloom.tiling = [
            axes[0] && is_seamless(height, width, width - 1),
            axes[1] && is_seamless(width, 1, (height - 1) * width),
        ];
        self
    }

    /// Uses other vector instructions than the CPU's best.
    #[cfg(any(test, feature = "internals"))]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    pub fn canvas(&self) -> &Canvas {
        &self.canvas
    }

    /// Draws a motion-blur sample other than the frame's last.
    pub fn expose(&mut self, bins: &Bins) {
        let touched: Vec<bool> = bins.loads().iter().map(|&load| load > 0).collect();
        self.keep(bins, &touched);
    }

    /// Adds a sample to `light` in the tiles that are `chosen` or already lit.
    fn keep(&mut self, bins: &Bins, chosen: &[bool]) {
        let (level, weight, earlier) = (self.level, 1.0 / self.samples as f32, self.exposed as f32);
        let patches = bins.patches(rayon::current_num_threads());
        let (canvas, lit) = (&self.canvas, &self.lit);
        for_each_patch(canvas, &patches, self.light.as_chunks_mut().0, |patch, rows| {
            if !chosen[patch.tile] && !lit[patch.tile] {
                return;
            }
            Tile::draw(level, canvas, bins, patch, |tile| {
                dispatch!(level, _simd => for (sums, y) in rows.into_iter().zip(patch.ys.clone()) {
                    let new = tile.row(y).as_flattened();
                    if earlier == 0.0 {
                        let pairs = sums.as_flattened_mut().iter_mut().zip(new);
                        pairs.for_each(|(sum, new)| *sum = new * weight);
                        continue;
                    }
                    // In a tile that was not lit, the earlier samples all showed the backdrop.
                    let mut scale = 1.0;
                    if !lit[patch.tile] {
                        canvas.clear(patch.xs.start, y, sums);
                        scale = earlier * weight;
                    }
                    let pairs = sums.as_flattened_mut().iter_mut().zip(new);
                    pairs.for_each(|(sum, new)| *sum = *sum * scale + new * weight);
                });
            });
        });
        self.lit.iter_mut().zip(chosen).for_each(|(lit, chosen)| *lit |= chosen);
        self.exposed += 1;
    }

    /// Draws the frame's last sample and writes the frame, whatever `frame` held before.
    pub fn develop(&mut self, bins: &Bins, frame: &mut Frame) {
        let grid = self.canvas.grid();
        (frame.width, frame.height) = (self.canvas.width(), self.canvas.height());
        if frame.rgba.len() != grid.width * grid.height * 4 {
            // Fresh zeros are not written until a tile's thread does that, where `resize` would here.
            frame.rgba = vec![0; grid.width * grid.height * 4];
        }
        let loads = bins.loads();
        let mut bloom = self.bloom.take();
        let may_bloom = self.backdrop_blooms || self.samples > 1 || !bins.is_empty();
        let blooming = bloom.as_mut().filter(|_| may_bloom);
        if self.samples > 1 {
            self.expose(bins);
        } else if blooming.is_some() {
            // Bloom needs each tile twice, and most are quicker to draw again than to keep.
            let tiles = (0..grid.tiles()).into_par_iter();
            self.keep(bins, &tiles.map(|tile| !bins.is_quick(tile)).collect::<Vec<_>>());
        }
        let patches = match self.exposed {
            0 => bins.patches(rayon::current_num_threads()),
            _ => (0..grid.tiles()).map(|tile| grid.whole(tile, loads[tile])).collect(),
        };
        let is_blank = |patch: &Patch| patch.load == 0 && !self.lit[patch.tile];
        let glowing = blooming.map_or(Vec::new(), |bloom| {
            let lit: Vec<bool> =
                patches.iter().map(|patch| self.backdrop_blooms || !is_blank(patch)).collect();
            bloom.build(self.level, grid, &lit, &|tile, read| {
                self.with_rows(bins, &patches[tile], read)
            })
        });
        for_each_patch(&self.canvas, &patches, frame.pixels_mut(), |patch, mut rows| {
            let bloom = bloom.as_ref().filter(|_| glowing.get(patch.tile) == Some(&true));
            if bloom.is_none() && is_blank(patch) {
                return self.write_blank(patch, rows);
            }
            self.with_rows(bins, patch, &mut |light| {
                let mut glow = Glow::default();
                for (index, y) in patch.ys.clone().enumerate() {
                    prefetch(rows.get(index + ROWS_AHEAD).map_or(&[][..], |row| row));
                    bloom.inspect(|bloom| bloom.glow(self.level, patch.xs.start, y, &mut glow));
                    self.finish.row(self.level, light(y), bloom.and(Some(&glow)), rows[index]);
                }
            });
        });
        (self.bloom, self.exposed) = (bloom, 0);
        self.lit.fill(false);
    }

    /// Lends the mean of a patch's samples to `read`: as it was kept, or else drawn now, in cache.
    fn with_rows(&self, bins: &Bins, patch: &Patch, read: &mut dyn FnMut(&Rows)) {
        if self.lit[patch.tile] {
            let (light, width) = (self.light.as_chunks().0, self.canvas.grid().width);
            return read(&|y| &light[y * width + patch.xs.start..][..TILE_WIDTH]);
        }
        Tile::draw(self.level, &self.canvas, bins, patch, |tile| read(&|y| tile.row(y)));
    }

    fn write_blank(&self, patch: &Patch, rows: Vec<&mut [[u8; 4]]>) {
        let width = self.canvas.grid().width;
        for (out, y) in rows.into_iter().zip(patch.ys.clone()) {
            match self.blank[..] {
                [pixel] => out.fill(pixel),
                _ => out.copy_from_slice(&self.blank[y * width..][patch.xs.clone()]),
            }
        }
    }
}

/// Runs `work` on each patch and its rows of `buffer`, in parallel. The heaviest start first, so
/// that no thread is left with a long job at the end.
fn for_each_patch<T: Send>(
    canvas: &Canvas,
    patches: &[Patch],
    buffer: &mut [T],
    work: impl Fn(&Patch, Vec<&mut [T]>) + Sync,
) {
    let mut jobs: Vec<_> = patches.iter().zip(canvas.grid().cut(buffer, patches)).collect();
    jobs.sort_by_key(|(patch, _)| Reverse(patch.load.checked_ilog2()));
    jobs.into_iter().par_bridge().for_each(|(patch, rows)| work(patch, rows));
}
