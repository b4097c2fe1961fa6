//! Bloom's first step: the light above a threshold, at half size, taken from each tile in cache.
//!
//! The halving filter reaches a pixel beyond a tile. So a tile adds its share to the pixels around
//! its own, and a row of tiles is one job, which adds them in a fixed order.

use super::planar::{CHANNELS, MARGIN, Planar, get, halved, put, stride, within};
use crate::base::simd::{Floats, dispatch, load_planes, splat};
use crate::raster::{Grid, Rows, TILE_HEIGHT, TILE_WIDTH};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

/// Lends a tile's rows to the function, unless it is known to be dark.
pub type Visit<'a> = dyn Fn(usize, &mut dyn FnMut(&Rows)) + Sync + 'a;

/// One channel across a tile, between zeros.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([f32; TILE_WIDTH + 2 * MARGIN]);

const DARK: [Line; CHANNELS] = [Line([0.0; _]); _];

/// The rows of the half-size picture that one row of tiles adds to.
struct Band<'a> {
    own: &'a mut [f32],
    /// The last row of the band above, and the first of the one below.
    beyond: [Vec<f32>; 2],
    stride: usize,
    threshold: f32,
}

/// Fills `planar`, and says which tiles may have light above `threshold`.
pub fn gather(
    level: Level,
    grid: Grid,
    threshold: f32,
    visit: &Visit,
    planar: &mut Planar,
) -> Vec<bool> {
    let (width, stride, wraps) = (planar.width, stride(planar.width), planar.wraps);
    let (row, lines) = (CHANNELS * stride, planar.lines_mut());
    let mut bright = vec![false; grid.tiles()];
    let bands =
        lines.par_chunks_mut(row * TILE_HEIGHT / 2).zip(bright.par_chunks_mut(grid.columns()));
    let beyond: Vec<_> = (bands.enumerate().with_max_len(1))
        .map(|(index, (own, bright))| {
            own.fill(0.0);
            let mut band =
                Band { own, beyond: [(); 2].map(|()| vec![0.0; row]), stride, threshold };
            for (bright, tile) in bright.iter_mut().zip(index * grid.columns()..) {
                visit(tile, &mut |rows| {
                    *bright = dispatch!(level, simd => band.add_tile(simd, grid, tile, rows));
                });
            }
            // What falls over the frame's edge is folded back, which is the same as mirroring, or
            // comes in at the other side.
            let [above, below] = &mut band.beyond;
            for line in
                [band.own, above, below].into_iter().flat_map(|rows| rows.chunks_mut(stride))
            {
                line[MARGIN + within(-1, width, wraps[0])] += line[MARGIN - 1];
                line[MARGIN + within(width as isize, width, wraps[0])] += line[MARGIN + width];
            }
            band.beyond
        })
        .collect();
    let height = lines.len() / row;
    for (index, [above, below]) in beyond.iter().enumerate() {
        let top = index * TILE_HEIGHT / 2;
        let bottom = height.min(top + TILE_HEIGHT / 2);
        for (y, more) in [(top as isize - 1, above), (bottom as isize, below)] {
            let y = within(y, height, wraps[1]);
            lines[y * row..].iter_mut().zip(more).for_each(|(value, more)| *value += more);
        }
    }
    bright
}

impl Band<'_> {
    /// Says whether the tile may have bright light.
    #[inline(always)]
    fn add_tile<S: Simd>(&mut self, simd: S, grid: Grid, tile: usize, rows: &Rows) -> bool {
        let (xs, ys) = (grid.xs(tile), grid.ys(tile));
        // A pair of rows finishes the half-size row before its own, and begins the one after.
        let (mut finished, mut own, mut begun) = (DARK, DARK, DARK);
        let mut most = splat(simd, 0.0);
        let pairs = ys.len().div_ceil(2);
        for pair in 0..pairs + 2 {
            if pair < pairs {
                // An odd last row, or column, stands for two.
                let y = ys.start + 2 * pair;
                let (upper, lower) = (rows(y), rows((y + 1).min(ys.end - 1)));
                for x in (0..xs.len()).step_by(16) {
                    let upper = bright(simd, self.threshold, &upper[x..], &mut most);
                    let lower = bright(simd, self.threshold, &lower[x..], &mut most);
                    for channel in 0..CHANNELS {
                        let (a, b, x) = (upper[channel], lower[channel], MARGIN + x);
                        put(&mut finished[channel].0, x, get(simd, &own[channel].0, x) + a);
                        put(
                            &mut own[channel].0,
                            x,
                            get(simd, &begun[channel].0, x) + (a + b) * 3.0,
                        );
                        put(&mut begun[channel].0, x, b);
                    }
                }
            } else {
                finished = if pair == pairs { own } else { begun };
            }
            let row = match pair.checked_sub(1) {
                None => &mut self.beyond[0],
                Some(row) if row == pairs => &mut self.beyond[1],
                Some(row) => &mut self.own[row * CHANNELS * self.stride..],
            };
            for (Line(line), out) in finished.iter_mut().zip(row.chunks_mut(self.stride)) {
                add_line(simd, line, xs.len(), &mut out[MARGIN + xs.start / 2 - 1..]);
            }
        }
        most.simd_gt(self.threshold).any_true()
    }
}

/// Adds a line of `width` values at half size to `out`, which starts one value early.
#[inline(always)]
fn add_line<S: Simd>(simd: S, line: &mut [f32], width: usize, out: &mut [f32]) {
    let even = width.next_multiple_of(2);
    if width < TILE_WIDTH {
        line[MARGIN + even - 1] = line[MARGIN + width - 1];
        line[MARGIN + even..].fill(0.0);
    }
    out[0] += line[MARGIN] * (1.0 / 64.0);
    for x in (0..TILE_WIDTH / 2).step_by(16) {
        put(out, 1 + x, get(simd, out, 1 + x) + halved(simd, line, MARGIN + 2 * x));
    }
    out[1 + TILE_WIDTH / 2] += line[MARGIN + TILE_WIDTH - 1] * (1.0 / 64.0);
}

/// Sixteen pixels' light above `threshold`, each in its own hue. Raises `most` to their peaks.
#[inline(always)]
fn bright<S: Simd>(
    simd: S,
    threshold: f32,
    pixels: &[[f32; 4]],
    most: &mut Floats<S>,
) -> [Floats<S>; CHANNELS] {
    let [r, g, b, _] = load_planes(simd, pixels.first_chunk().expect("rows are a tile wide"));
    let peak = r.max(g).max(b);
    *most = most.max(peak);
    let share = (peak - threshold).max(0.0) / peak.max(1e-9);
    [r * share, g * share, b * share]
}
