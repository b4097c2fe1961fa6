//! Bloom: the light above a threshold, blurred by a sum of Gaussians of set widths.
//!
//! Each Gaussian is computed on the smallest copy of the picture on which it is still over a pixel
//! wide, less the blur that shrinking and enlarging add by themselves. So the look follows the
//! radius smoothly, at any scale, and a wide bloom costs no more than a narrow one.

pub(super) mod bright;
mod planar;

use super::Bloom;
use super::finish::Glow;
use crate::base::simd::dispatch;
use crate::raster::{Grid, TILE_HEIGHT, TILE_WIDTH};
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

/// The pictures at one size.
struct Octave {
    bright: Planar,
    /// The lobes of this size and of all smaller ones.
    glow: Planar,
    /// Along each axis, the blur that makes this size's lobe, from the middle tap outwards.
    taps: Vec<f32>,
}

pub struct Pyramid {
    threshold: f32,
    /// Four deviations of the widest lobe, past which nothing of it shows.
    visible_reach: usize,
    /// The axes along which the frame repeats.
    pub tiling: [bool; 2],
    /// Half the frame's size, then a quarter, and so on.
    octaves: Vec<Octave>,
    /// The octaves hold only the part of the frame that light can reach, which starts here.
    corner: [usize; 2],
}

impl Pyramid {
    pub fn new(bloom: Bloom, width: usize, height: usize) -> Self {
        let radius =
            if bloom.radius > 0.0 { bloom.radius.min(4.0 * width.max(height) as f32) } else { 0.0 };
        let halvings = |share: f32| ((radius * share / LEAST_DEVIATION) as u32).max(2).ilog2();
        let octave = |level: u32| {
            // Lobes share an octave only when they are a pixel or two wide, and one stands in for all.
            let lobes = || LOBES.iter().filter(|(share, _)| halvings(*share) == level);
            let weight: f32 = lobes().map(|(_, weight)| weight).sum();
            let moment: f32 = lobes().map(|(share, weight)| share * share * weight).sum();
            let mut taps = Vec::new();
            if weight > 0.0 {
                // Each halving or doubling adds a variance of 3/4 of the finer pixel squared.
                let pixel_area = (1u64 << (2 * level)) as f32;
                let variance = radius * radius * moment / weight - 0.5 * (pixel_area - 1.0);
                taps = gaussian(variance / pixel_area, (weight * bloom.strength.min(1e6)).sqrt());
            }
            let planar = || Planar::new(width.div_ceil(1 << level), height.div_ceil(1 << level));
            Octave { bright: planar(), glow: planar(), taps }
        };
        let octaves = (1..=halvings(LOBES[LOBES.len() - 1].0)).map(octave).collect();
        Self {
            threshold: if bloom.threshold > 0.0 { bloom.threshold } else { 0.0 },
            visible_reach: (4.0 * radius * LOBES[LOBES.len() - 1].0) as usize,
            tiling: [false; 2],
            octaves,
            corner: [0; 2],
        }
    }

    /// How far a pixel is above the threshold.
    pub fn excess(&self, [r, g, b, _]: [f32; 4]) -> f32 {
        (r.max(g).max(b) - self.threshold).max(0.0)
    }

    /// Works out the bloom of a frame, of which only the tiles marked `lit` can have bright light.
    /// Says which tiles the bloom may reach.
    pub fn build(&mut self, level: Level, frame: Grid, lit: &[bool], visit: &Visit) -> Vec<bool> {
        // Halving and doubling each spread light by under two of an octave's pixels.
        let reaches =
            self.octaves.iter().zip(1..).map(|(octave, level)| (octave.taps.len() + 4) << level);
        let reach = reaches.max().unwrap_or(0);
        let mut glowing = vec![false; frame.tiles()];
        let margin = if self.tiling == [false; 2] { reach } else { frame.width.max(frame.height) };
        let Some((corner, window)) = window(frame, lit, margin, 1 << self.octaves.len()) else {
            return glowing;
        };
        self.corner = corner;
        let half = |size: [usize; 2]| size.map(|side| side.div_ceil(2));
        self.octaves[0].bright.reshape(half([window.width, window.height]), self.tiling);
        let in_frame = |tile: usize| {
            frame.tile_at(corner[0] + window.xs(tile).start, corner[1] + window.ys(tile).start)
        };
        let visit: &Visit = &|tile, read| {
            if lit[in_frame(tile)] {
                visit(in_frame(tile), &mut |rows| read(&|y| rows(corner[1] + y)));
            }
        };
        let bright =
            bright::gather(level, window, self.threshold, visit, &mut self.octaves[0].bright);
        if !bright.contains(&true) {
            return glowing;
        }
        let largest = &mut self.octaves[0].bright;
        let crosses = largest.is_lit_near_seam(self.visible_reach / 2 + 1);
        let wraps = self.tiling.map(|tiles| tiles && crosses);
        largest.wraps = wraps;
        let mut sizes = vec![largest.size()];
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
        if crosses {
            return vec![true; frame.tiles()];
        }
        for (tile, is_near) in around(&bright, window.columns(), reach).into_iter().enumerate() {
            glowing[in_frame(tile)] = is_near;
        }
        glowing
    }

    /// What [`Self::build`] made, along a tile's row from pixel (`x`, `y`).
    pub fn glow(&self, level: Level, x: usize, y: usize, out: &mut Glow) {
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
    }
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

/// Taps from the middle outwards, which with their mirror images add up to `total`.
fn gaussian(variance: f32, total: f32) -> Vec<f32> {
    let variance = variance.max(0.05);
    // Far enough out that the cut does not show around a very bright point.
    let count = MOST_TAPS.min((4.0 * variance.sqrt()).ceil() as usize + 1);
    let taps: Vec<f32> = (0..count).map(|x| libm::expf(-0.5 * (x * x) as f32 / variance)).collect();
    let sum = 2.0 * taps.iter().sum::<f32>() - taps[0];
    taps.iter().map(|tap| tap * total / sum).collect()
}
