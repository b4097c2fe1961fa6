//! Float pictures at reduced sizes, and the filters between them. Knows nothing of bloom.
//!
//! Halving and doubling both use the weights 1, 3, 3, 1. They keep a point's light and its centre
//! wherever it falls, so what is blurred at a small size does not wobble as it moves. Edges mirror,
//! or wrap.

use crate::base::cache_lines::{Aligned, prefetch};
use crate::base::math::lerp;
use crate::base::simd::{Floats, dispatch, load, splat};
use crate::composite::taps::mirrored;
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;
use std::ops::Range;

/// A row of pixels is a line each of red, green and blue.
pub const CHANNELS: usize = 3;
/// The middle tap of a blur and those on one side of it.
pub const MOST_TAPS: usize = 16;
/// Spare values before a line, and at least as many after it.
pub const MARGIN: usize = MOST_TAPS;
/// Values in a vector.
const LANES: usize = 16;
/// Rows to a job.
const BAND: usize = 16;

/// Is given a line's row and channel, the line, and a spare one.
type LineWork<'a> = dyn Fn(isize, usize, &mut [f32], &mut [f32]) + Sync + 'a;

#[derive(Default)]
pub struct Planar {
    pub width: usize,
    pub height: usize,
    /// Whether each axis goes on from its other end.
    pub wraps: [bool; 2],
    values: Aligned,
}

/// The room for a line this wide: whole fours of vectors, so that no loop needs a scalar tail.
pub fn stride(width: usize) -> usize {
    width.next_multiple_of(4 * LANES) + 2 * MARGIN
}

/// The index within `0..count` that `index` is a copy or a mirror image of.
#[inline]
pub fn within(index: isize, count: usize, wraps: bool) -> usize {
    if index as usize >= count && wraps {
        return index.rem_euclid(count as isize) as usize;
    }
    mirrored(index, count)
}

impl Planar {
    fn new(width: usize, height: usize) -> Self {
        let values = Aligned::new(CHANNELS * stride(width) * height);
        Self { width, height, wraps: [false; 2], values }
    }

    /// Takes another size, with any content.
    pub fn reshape(&mut self, [width, height]: [usize; 2], wraps: [bool; 2]) {
        if CHANNELS * stride(width) * height > self.values.len() {
            *self = Self::new(width, height);
        }
        (self.width, self.height, self.wraps) = (width, height, wraps);
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// Whether there is any light within `reach` of an edge that wraps.
    pub fn is_lit_near_seam(&self, reach: usize) -> bool {
        let is_lit = |values: &[f32]| values.iter().any(|&value| value > 0.0);
        let side = if self.wraps[0] { reach.min(self.width) } else { 0 };
        (0..self.height * CHANNELS).any(|index| {
            let y = index / CHANNELS;
            let line = &self.line(y as isize, index % CHANNELS)[MARGIN..][..self.width];
            if self.wraps[1] && y.min(self.height - 1 - y) < reach {
                return is_lit(line);
            }
            is_lit(&line[..side]) || is_lit(&line[self.width - side..])
        })
    }

    /// Becomes the same picture at a slightly different size.
    pub fn stretch(&mut self, [width, height]: [usize; 2]) {
        if self.size() == [width, height] {
            return;
        }
        let wraps = self.wraps;
        let old = std::mem::replace(self, Self { wraps, ..Self::new(width, height) });
        let place = |index: usize, from: usize, to: usize| {
            let at = (index as f32 + 0.5) * from as f32 / to as f32 - 0.5;
            (at.floor() as isize, at - at.floor())
        };
        let columns: Vec<_> = (0..width).map(|x| place(x, old.width, width)).collect();
        self.each_line(0, &|y, channel, line, _| {
            let (row, down) = place(y as usize, old.height, height);
            let rows = [row, row + 1].map(|y| &old.line(y, channel)[MARGIN..]);
            for (out, &(column, right)) in line[MARGIN..].iter_mut().zip(&columns) {
                let [a, b] = [column, column + 1].map(|x| within(x, old.width, wraps[0]));
                let [upper, lower] = rows.map(|row| lerp(row[a], row[b], right));
                *out = lerp(upper, lower, down);
            }
            continue_ends(line, width, 1, wraps[0]);
        });
    }

    /// With its margins.
    #[inline(always)]
    fn line(&self, y: isize, channel: usize) -> &[f32] {
        let stride = stride(self.width);
        &self.values[(within(y, self.height, self.wraps[1]) * CHANNELS + channel) * stride..]
            [..stride]
    }

    /// Asks for these columns of a row, and the one on each side.
    pub fn prefetch_row(&self, y: isize, xs: Range<usize>) {
        for channel in 0..CHANNELS {
            prefetch(&self.line(y, channel)[MARGIN + xs.start - LANES..MARGIN + xs.end + LANES]);
        }
    }

    /// All lines, with their margins.
    pub fn lines_mut(&mut self) -> &mut [f32] {
        &mut self.values[..CHANNELS * stride(self.width) * self.height]
    }

    /// Runs `work` on each line in parallel. Its spare line is this wide.
    fn each_line(&mut self, spare: usize, work: &LineWork) {
        let length = stride(self.width);
        let bands = self.lines_mut().par_chunks_mut(length * CHANNELS * BAND).enumerate();
        bands.for_each(|(band, lines)| {
            let mut spare = Aligned::new(stride(spare));
            // A channel at a time, so that the lines above and below are still in the cache.
            for channel in 0..CHANNELS {
                for (row, y) in lines.chunks_mut(length * CHANNELS).zip(band * BAND..) {
                    work(y as isize, channel, &mut row[channel * length..][..length], &mut spare);
                }
            }
        });
    }

    /// Becomes `larger` at half its size.
    pub fn halve(&mut self, level: Level, larger: &Self) {
        let count = self.width.next_multiple_of(LANES);
        self.each_line(2 * count, &|y, channel, out, merged| {
            let [a, b, c, d] = [-1, 0, 1, 2].map(|row| larger.line(2 * y + row, channel));
            dispatch!(level, simd => {
                for x in (MARGIN..MARGIN + larger.width).step_by(LANES) {
                    let inner = get(simd, b, x) + get(simd, c, x);
                    put(merged, x, get(simd, a, x) + get(simd, d, x) + inner * 3.0);
                }
                continue_ends(merged, larger.width, 2, larger.wraps[0]);
                for x in (0..count).step_by(LANES) {
                    put(out, MARGIN + x, halved(simd, merged, MARGIN + 2 * x));
                }
            });
        });
    }

    /// Becomes `source` blurred by the symmetric `taps`, given from the middle one outwards, plus
    /// `smaller` at twice its size. No taps means nothing of `source`.
    pub fn blur_and_add(
        &mut self,
        level: Level,
        source: &Self,
        taps: &[f32],
        smaller: Option<&Self>,
    ) {
        let (width, wraps) = (self.width, self.wraps[0]);
        self.each_line(width, &|y, channel, line, spare| {
            let end = line.len() - MARGIN;
            let out = &mut line[MARGIN..end];
            dispatch!(level, simd => {
                if taps.is_empty() {
                    out.fill(0.0);
                } else {
                    let shifted = |offset| &source.line(y + offset, channel)[MARGIN..];
                    convolve(simd, taps, shifted, &mut spare[MARGIN..end]);
                    continue_ends(spare, width, taps.len(), wraps);
                    convolve(simd, taps, |offset| &spare[MARGIN.wrapping_add_signed(offset)..], out);
                }
                if let Some(smaller) = smaller {
                    let lines = smaller.lines_around(y, channel);
                    for x in (0..width).step_by(2 * LANES) {
                        let (left, right) = doubled(simd, lines, x);
                        put(out, x, get(simd, out, x) + left);
                        put(out, x + LANES, get(simd, out, x + LANES) + right);
                    }
                }
            });
            continue_ends(line, width, 1, wraps);
        });
    }

    /// The nearest line to row `y` of a picture twice the size, and the next nearest.
    #[inline(always)]
    pub fn lines_around(&self, y: isize, channel: usize) -> [&[f32]; 2] {
        [self.line(y / 2, channel), self.line(y / 2 + y % 2 * 2 - 1, channel)]
    }
}

/// Sixteen values from `x` on.
#[inline(always)]
pub fn get<S: Simd>(simd: S, line: &[f32], x: usize) -> Floats<S> {
    load(simd, line[x..x + LANES].try_into().expect("sixteen values"))
}

#[inline(always)]
pub fn put<S: Simd>(line: &mut [f32], x: usize, values: Floats<S>) {
    values.store_slice(&mut line[x..x + LANES]);
}

/// The 32 values from `x` on, in a line that is already halved the other way, as sixteen.
#[inline(always)]
pub fn halved<S: Simd>(simd: S, line: &[f32], x: usize) -> Floats<S> {
    let line = &line[x - 1..][..2 * LANES + 2];
    let (before, even) = get(simd, line, 0).deinterleave(get(simd, line, LANES));
    let (odd, after) = get(simd, line, 2).deinterleave(get(simd, line, LANES + 2));
    (before + after + (even + odd) * 3.0) * (1.0 / 64.0)
}

/// The 32 values from the even column `x` on, between [`Planar::lines_around`].
#[inline(always)]
pub fn doubled<S: Simd>(simd: S, [near, far]: [&[f32]; 2], x: usize) -> (Floats<S>, Floats<S>) {
    let around = MARGIN + x / 2 - 1..MARGIN + x / 2 + LANES + 1;
    let (near, far) = (&near[around.clone()], &far[around]);
    let before = get(simd, near, 0) * 3.0 + get(simd, far, 0);
    let middle = (get(simd, near, 1) * 3.0 + get(simd, far, 1)) * 3.0;
    let after = get(simd, near, 2) * 3.0 + get(simd, far, 2);
    ((middle + before) * (1.0 / 16.0)).interleave((middle + after) * (1.0 / 16.0))
}

/// Continues a line of `width` values by `count` more at each end.
fn continue_ends(line: &mut [f32], width: usize, count: usize, wraps: bool) {
    for x in (-(count as isize)..0).chain(width as isize..(width + count) as isize) {
        line[MARGIN.wrapping_add_signed(x)] = line[MARGIN + within(x, width, wraps)];
    }
}

#[inline(always)]
fn convolve<'a, S: Simd>(
    simd: S,
    taps: &[f32],
    shifted: impl Fn(isize) -> &'a [f32],
    out: &mut [f32],
) {
    type Four = [f32; 4 * LANES];
    let out: &mut [Four] = out.as_chunks_mut().0;
    let fours = |offset| -> &[Four] { &shifted(offset).as_chunks().0[..out.len()] };
    let mut pairs = [(&[][..], &[][..], 0.0); MOST_TAPS];
    for (pair, (&tap, offset)) in pairs.iter_mut().zip(taps.iter().zip(0..)) {
        *pair = (fours(-offset), fours(offset), tap);
    }
    for (index, out) in out.iter_mut().enumerate() {
        let mut sums = [splat(simd, taps[0]); 4];
        for (sum, x) in sums.iter_mut().zip((0..).step_by(LANES)) {
            *sum *= get(simd, &pairs[0].0[index], x);
        }
        for &(before, after, tap) in &pairs[1..taps.len()] {
            let (before, after) = (&before[index], &after[index]);
            for (sum, x) in sums.iter_mut().zip((0..).step_by(LANES)) {
                *sum += (get(simd, before, x) + get(simd, after, x)) * tap;
            }
        }
        for (sum, x) in sums.into_iter().zip((0..).step_by(LANES)) {
            put(out, x, sum);
        }
    }
}
