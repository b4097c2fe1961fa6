//! Takes binned samples of one frame, has their tiles drawn, and gives the finished frame.

use super::Settings;
use super::bloom::Pyramid;
use super::finish::Finish;
use super::plane::{BAND, Pixel, Pixels, stride};
use crate::frame::Frame;
use crate::raster::{Backdrop, Bins, Canvas, Patch, Tile};
use crate::simd::dispatch;
use fearless_simd::Level;
use rayon::prelude::*;
use std::cmp::Reverse;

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
    light: Pixels,
    lit: Vec<bool>,
    bloom: Option<Pyramid>,
    backdrop_blooms: bool,
}

impl Film {
    /// Each frame is the mean of `samples` drawings.
    pub fn new(canvas: Canvas, settings: Settings, samples: u32) -> Self {
        let (grid, level) = (canvas.grid(), crate::simd::level());
        let finish = Finish::new(&canvas, &settings);
        let backdrop = match canvas.backdrop() {
            Backdrop::Color(color) => std::slice::from_ref(color),
            Backdrop::Picture(pixels) => pixels,
        };
        let mut blank = vec![[0; 4]; backdrop.len()];
        code(level, &finish, backdrop, &mut blank);
        let bloom = settings.bloom.filter(|bloom| bloom.strength > 0.0 && grid.tiles() > 0);
        let bloom = bloom.map(|bloom| Pyramid::new(bloom, grid.width, grid.height));
        let backdrop_blooms =
            bloom.as_ref().is_some_and(|bloom| backdrop.iter().any(|&pixel| bloom.blooms(pixel)));
        let kept = if samples > 1 || bloom.is_some() { grid.width * grid.height } else { 0 };
        let (light, lit) = (Pixels::new(kept), vec![false; grid.tiles()]);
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
        let (level, weight, earlier) = (self.level, 1.0 / self.samples as f32, self.exposed as f32);
        let patches = bins.patches(rayon::current_num_threads());
        let (canvas, lit) = (&self.canvas, &self.lit);
        for_each_patch(canvas, &patches, self.light.get_mut(), |patch, rows| {
            if patch.load == 0 && !lit[patch.tile] {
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
        for patch in patches {
            self.lit[patch.tile] |= patch.load > 0;
        }
        self.exposed += 1;
    }

    /// Draws the frame's last sample and writes the frame, whatever `frame` held before.
    pub fn develop(&mut self, bins: &Bins, frame: &mut Frame) {
        let grid = self.canvas.grid();
        (frame.width, frame.height) = (self.canvas.width(), self.canvas.height());
        frame.rgba.resize(grid.width * grid.height * 4, 0);
        if self.samples == 1 && !self.may_bloom(bins) {
            return self.draw_directly(bins, frame);
        }
        self.expose(bins);
        if let Some(mut bloom) = self.bloom.take() {
            bloom.build(self.level, [grid.width, grid.height], &|y, row| self.read_row(y, row));
            self.bloom = Some(bloom);
        }
        let bands = frame.pixels_mut().par_chunks_mut(grid.width * BAND).enumerate();
        bands.for_each(|(band, pixels)| {
            let mut row = Pixels::new(stride(grid.width));
            let glow = self.bloom.as_ref().map(Pyramid::glow);
            let mut glow = glow.map(|glow| (glow, glow.scratch_for_doubling()));
            for (out, y) in pixels.chunks_mut(grid.width).zip(band * BAND..) {
                self.read_row(y, row.get_mut());
                if let Some((glow, scratch)) = &mut glow {
                    glow.add_doubled_row(self.level, y as isize, scratch, row.get_mut());
                }
                code(self.level, &self.finish, row.get(), out);
            }
        });
        self.exposed = 0;
        self.lit.fill(false);
    }

    fn may_bloom(&self, bins: &Bins) -> bool {
        self.bloom.is_some() && (self.backdrop_blooms || !bins.is_empty())
    }

    /// Takes each tile from the cache straight to 8 bits.
    fn draw_directly(&self, bins: &Bins, frame: &mut Frame) {
        let patches = bins.patches(rayon::current_num_threads());
        let width = self.canvas.grid().width;
        for_each_patch(&self.canvas, &patches, frame.pixels_mut(), |patch, rows| {
            let rows = rows.into_iter().zip(patch.ys.clone());
            if patch.load > 0 {
                return Tile::draw(self.level, &self.canvas, bins, patch, |tile| {
                    rows.for_each(|(out, y)| code(self.level, &self.finish, tile.row(y), out));
                });
            }
            for (out, y) in rows {
                match self.blank[..] {
                    [pixel] => out.fill(pixel),
                    _ => out.copy_from_slice(&self.blank[y * width..][patch.xs.clone()]),
                }
            }
        });
    }

    /// The mean of the samples along the frame's row `y`.
    fn read_row(&self, y: usize, row: &mut [Pixel]) {
        let grid = self.canvas.grid();
        for tile in grid.tiles_of_row(y) {
            let xs = grid.xs(tile);
            if self.lit[tile] {
                row[xs.clone()].copy_from_slice(&self.light.get()[y * grid.width..][xs]);
            } else {
                self.canvas.clear(xs.start, y, &mut row[xs]);
            }
        }
    }
}

fn code(level: Level, finish: &Finish, light: &[Pixel], out: &mut [[u8; 4]]) {
    dispatch!(level, simd => finish.row(simd, light, out));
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
