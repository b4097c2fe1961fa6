//! Bloom: the light above a threshold, blurred by a sum of Gaussians of set widths.
//!
//! Each Gaussian is computed on the smallest copy of the picture on which it is still over a pixel
//! wide, less the blur that shrinking and enlarging add by themselves. So the look follows the
//! radius smoothly, at any scale, and a wide bloom costs no more than a narrow one.

mod bright;
mod planar;

use super::Bloom;
use super::finish::Glow;
use super::taps::gaussian;
use crate::base::math::{clamp, larger};
use crate::base::simd::dispatch;
use crate::raster::{Backdrop, Canvas, Grid, Surface, TILE_HEIGHT, TILE_WIDTH};
use bright::Visit;
use fearless_simd::{Level, prelude::*};
use planar::{MOST_TAPS, Planar, doubled};
use std::ops::Range;

/// Each Gaussian's standard deviation as a share of the radius, and its share of the light.
pub const LOBES: [(f32, f32); 3] = [(0.16, 0.35), (0.32, 0.35), (0.64, 0.3)];

/// In the pixels that a Gaussian is computed on. At 1, its peak wavers by 6% as a point moves.
const LEAST_DEVIATION: f32 = 1.2;

/// A tile reads short pieces of many rows, which a CPU does not foresee.
const ROWS_AHEAD: isize = 3;

/// The mean step in blooming light, from one edge of the backdrop to the other, that shows.
const SEAM: f32 = 0.02;

/// The pictures at one size.
#[derive(Default)]
struct Octave {
    bright: Planar,
    /// The lobes of this size and of all smaller ones.
    glow: Planar,
    /// Along each axis, the blur that makes this size's lobe, from the middle tap outwards.
    taps: Vec<f32>,
}

#[derive(Default)]
pub struct Pyramid {
    threshold: f32,
    /// Four deviations of the widest lobe, past which nothing of it shows.
    visible_reach: usize,
    /// The axes along which bloom may leave at one edge and come in at the other.
    tiling: [bool; 2],
    backdrop_blooms: bool,
    /// Half the frame's size, then a quarter, and so on.
    octaves: Vec<Octave>,
    /// The octaves hold only the part of the frame that light can reach, which starts here.
    corner: [usize; 2],
    /// For each tile of the frame.
    is_reached: Vec<bool>,
}

impl Pyramid {
    /// Two pictures of three floats, at a quarter of the pixels, a sixteenth and so on.
    pub const BYTES_A_PIXEL: usize = 8;

    /// Prepares for this bloom. `tiling` is the axes along which the frame repeats.
    pub fn adjust(&mut self, canvas: &Canvas, bloom: Bloom, tiling: [bool; 2]) {
        let Grid { width, height } = canvas.grid();
        let radius = clamp(bloom.radius, 0.0, 4.0 * width.max(height) as f32);
        let (widest, _) = LOBES[LOBES.len() - 1];
        self.octaves.resize_with(halvings(radius, widest) as usize, Octave::default);
        let mut size = [width, height];
        for (octave, times) in self.octaves.iter_mut().zip(1..) {
            size = half(size);
            octave.bright.reshape(size, [false; 2]);
            octave.glow.reshape(size, [false; 2]);
            octave.taps = taps(radius, bloom.strength, times);
        }
        self.visible_reach = (4.0 * radius * widest) as usize;
        self.threshold = larger(bloom.threshold, 0.0);
        let blooms = |&pixel| excess(pixel, self.threshold) > 0.0;
        self.backdrop_blooms = canvas.backdrop().pixels().iter().any(blooms);
        let is_seamless = seamless_axes(canvas, self.threshold);
        self.tiling = [0, 1].map(|axis| tiling[axis] && is_seamless[axis]);
    }

    /// Works out the bloom of a frame.
    pub fn build(&mut self, level: Level, surface: &Surface) {
        let frame = surface.canvas().grid();
        self.is_reached = vec![false; frame.tiles()];
        let is_lit = |tile| self.backdrop_blooms || !surface.is_blank(&surface.tile(tile));
        let lit: Vec<bool> = (0..frame.tiles()).map(is_lit).collect();
        let reach = self.reach();
        let margin = if self.tiling == [false; 2] { reach } else { frame.width.max(frame.height) };
        let Some((corner, window)) = window(frame, &lit, margin, 1 << self.octaves.len()) else {
            return;
        };
        self.corner = corner;
        let in_frame = |tile: usize| {
            frame.tile_at(corner[0] + window.xs(tile).start, corner[1] + window.ys(tile).start)
        };
        let visit: &Visit = &|tile, read| {
            if lit[in_frame(tile)] {
                let patch = surface.tile(in_frame(tile));
                surface.read(&patch, &mut |rows| read(&|y| rows(corner[1] + y)));
            }
        };
        let largest = &mut self.octaves[0].bright;
        largest.reshape(half([window.width, window.height]), self.tiling);
        let bright = bright::gather(level, window, self.threshold, visit, largest);
        if !bright.contains(&true) {
            return;
        }
        let crosses = largest.is_lit_near_seam(self.visible_reach / 2 + 1);
        self.blur(level, self.tiling.map(|tiles| tiles && crosses));
        if crosses {
            return self.is_reached.fill(true);
        }
        for (tile, is_near) in around(&bright, window.columns(), reach).into_iter().enumerate() {
            self.is_reached[in_frame(tile)] = is_near;
        }
    }

    /// How many pixels the taps carry light.
    fn reach(&self) -> usize {
        // Halving and doubling each spread light by under two of an octave's pixels.
        let reaches = self.octaves.iter().zip(1..);
        reaches.map(|(octave, times)| (octave.taps.len() + 4) << times).max().unwrap_or(0)
    }

    /// Halves the bright light down to the smallest octave, and sums the lobes on the way back up.
    fn blur(&mut self, level: Level, wraps: [bool; 2]) {
        self.octaves[0].bright.wraps = wraps;
        let mut sizes = vec![self.octaves[0].bright.size()];
        for index in 1..self.octaves.len() {
            let (done, rest) = self.octaves.split_at_mut(index);
            let (larger, size) = (&mut done[index - 1].bright, sizes[index - 1]);
            // Halving keeps a period only if that is even.
            larger
                .stretch([0, 1].map(|axis| size[axis] + size[axis] % 2 * usize::from(wraps[axis])));
            sizes.push(half(size));
            rest[0].bright.reshape(half(size), wraps);
            rest[0].bright.halve(level, larger);
        }
        let mut smaller = None;
        for (Octave { bright, glow, taps }, size) in self.octaves.iter_mut().zip(sizes).rev() {
            glow.reshape(bright.size(), wraps);
            glow.blur_and_add(level, bright, taps, smaller);
            glow.stretch(size);
            smaller = Some(&*glow);
        }
    }

    /// Whether what [`Self::build`] made may show in a tile.
    pub fn reaches(&self, tile: usize) -> bool {
        self.is_reached[tile]
    }

    /// What [`Self::build`] made, along a tile's row from pixel (`x`, `y`).
    pub fn glow<'a>(&self, level: Level, x: usize, y: usize, out: &'a mut Glow) -> &'a Glow {
        let (planar, x, y) = (&self.octaves[0].glow, x - self.corner[0], y - self.corner[1]);
        if y % 2 == 0 {
            planar.prefetch_row(y as isize / 2 + ROWS_AHEAD, x / 2..(x + TILE_WIDTH) / 2);
        }
        dispatch!(level, simd => for (channel, out) in out.0.iter_mut().enumerate() {
            let lines = planar.lines_around(y as isize, channel);
            for (index, [first, second]) in out.as_chunks_mut().0.iter_mut().enumerate() {
                let (left, right) = doubled(simd, lines, x + 32 * index);
                left.store_array(first);
                right.store_array(second);
            }
        });
        out
    }
}

/// How far a pixel is above the threshold.
fn excess([r, g, b, _]: [f32; 4], threshold: f32) -> f32 {
    (r.max(g).max(b) - threshold).max(0.0)
}

/// For each axis, whether the backdrop blooms alike at its two ends.
fn seamless_axes(canvas: &Canvas, threshold: f32) -> [bool; 2] {
    let Backdrop::Picture(pixels) = canvas.backdrop() else { return [true; 2] };
    let is_seamless = |count: usize, step: usize, across: usize| {
        let gap =
            |at: usize| excess(pixels[at], threshold) - excess(pixels[at + across], threshold);
        (0..count).map(|index| gap(index * step)).sum::<f32>().abs() < SEAM * count as f32
    };
    let Grid { width, height } = canvas.grid();
    [is_seamless(height, width, width - 1), is_seamless(width, 1, (height - 1) * width)]
}

/// How often the frame is halved for the lobe that has this share of the radius.
fn halvings(radius: f32, share: f32) -> u32 {
    ((radius * share / LEAST_DEVIATION) as u32).max(2).ilog2()
}

/// The blur of the picture that has been halved `times` times. It is empty if no lobe is made there.
fn taps(radius: f32, strength: f32, times: u32) -> Vec<f32> {
    // Lobes share an octave only when they are a pixel or two wide, and one stands in for all.
    let lobes = || LOBES.iter().filter(|(share, _)| halvings(radius, *share) == times);
    let weight: f32 = lobes().map(|(_, weight)| weight).sum();
    let moment: f32 = lobes().map(|(share, weight)| share * share * weight).sum();
    if weight == 0.0 {
        return Vec::new();
    }
    // Each halving or doubling adds a variance of 3/4 of the finer pixel squared.
    let pixel_area = (1u64 << (2 * times)) as f32;
    let variance = radius * radius * moment / weight - 0.5 * (pixel_area - 1.0);
    let variance = (variance / pixel_area).max(0.05);
    // Far enough out that the cut does not show around a very bright point.
    let reach = (MOST_TAPS - 1).min((4.0 * variance.sqrt()).ceil() as usize);
    gaussian(variance, reach, (weight * strength.min(1e6)).sqrt())
}

fn half(size: [usize; 2]) -> [usize; 2] {
    size.map(|side| side.div_ceil(2))
}

/// The corner and size of the whole tiles around all that is within `reach` pixels of a marked one.
/// The corner is at a multiple of `step`, so that each octave has the pixels of the whole frame's.
fn window(frame: Grid, marked: &[bool], reach: usize, step: usize) -> Option<([usize; 2], Grid)> {
    let span = |pixels: fn(Grid, usize) -> Range<usize>, side: usize, end: usize| {
        let all = || (0..marked.len()).filter(|&tile| marked[tile]).map(|tile| pixels(frame, tile));
        let (first, last) =
            (all().map(|span| span.start).min()?, all().map(|span| span.end).max()?);
        let step = step.max(side);
        Some(
            first.saturating_sub(reach) / step * step
                ..end.min((last + reach).next_multiple_of(step)),
        )
    };
    let (xs, ys) =
        (span(Grid::xs, TILE_WIDTH, frame.width)?, span(Grid::ys, TILE_HEIGHT, frame.height)?);
    Some(([xs.start, ys.start], Grid { width: xs.len(), height: ys.len() }))
}

/// The tiles that are within `reach` pixels of a marked one.
fn around(marked: &[bool], columns: usize, reach: usize) -> Vec<bool> {
    let near = |at: usize, side: usize, count: usize| {
        at.saturating_sub(reach.div_ceil(side))..count.min(at + reach.div_ceil(side) + 1)
    };
    let across = |tile: usize| {
        marked[tile - tile % columns..][near(tile % columns, TILE_WIDTH, columns)].contains(&true)
    };
    let across: Vec<bool> = (0..marked.len()).map(across).collect();
    let down = |tile: usize| {
        near(tile / columns, TILE_HEIGHT, marked.len() / columns)
            .any(|row| across[row * columns + tile % columns])
    };
    (0..marked.len()).map(down).collect()
}
