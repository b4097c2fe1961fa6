//! Float pictures at reduced sizes, and the filters between them. Knows nothing of bloom.
//!
//! Halving and doubling both use the weights 1, 3, 3, 1. They keep a point's light and its centre
//! wherever it falls, so what is blurred at a small size does not wobble as it moves. Edges mirror.

use crate::simd::{Floats, dispatch, groups, join, load};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

pub type Pixel = [f32; 4];

/// Rows to a job: enough that the rows which neighbouring jobs both read are a small share.
pub const BAND: usize = 16;

/// Writes out one row of a picture, given its number.
pub type ReadRow<'a> = dyn Fn(usize, &mut [Pixel]) + Sync + 'a;

/// Pixels in a vector.
pub const QUAD: usize = 4;
/// The middle tap of a blur and those on one side of it.
pub const MOST_TAPS: usize = 16;

/// The room for a row this wide: whole pairs of vectors, so that no loop needs a scalar tail.
pub fn stride(width: usize) -> usize {
    width.next_multiple_of(2 * QUAD)
}

/// Pixels that start on a cache line, so that no vector straddles two.
pub struct Pixels {
    floats: Vec<f32>,
    start: usize,
    count: usize,
}

impl Pixels {
    pub fn new(count: usize) -> Self {
        let floats = vec![0.0; 4 * count + 16];
        Self { start: floats.as_ptr().align_offset(64).min(16), floats, count }
    }

    #[inline(always)]
    pub fn get(&self) -> &[Pixel] {
        self.floats[self.start..][..4 * self.count].as_chunks().0
    }

    #[inline(always)]
    pub fn get_mut(&mut self) -> &mut [Pixel] {
        self.floats[self.start..][..4 * self.count].as_chunks_mut().0
    }
}

pub struct Plane {
    pub width: usize,
    pub height: usize,
    stride: usize,
    pixels: Pixels,
}

/// The index within `0..count` that `index` is a mirror image of.
#[inline]
fn mirrored(index: isize, count: usize) -> usize {
    if (index as usize) < count {
        return index as usize;
    }
    let folded = index.rem_euclid(2 * count as isize) as usize;
    folded.min(2 * count - 1 - folded)
}

impl Plane {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, stride: stride(width), pixels: Pixels::new(stride(width) * height) }
    }

    /// With the spare pixels after it.
    #[inline]
    pub fn row(&self, y: isize) -> &[Pixel] {
        &self.pixels.get()[mirrored(y, self.height) * self.stride..][..self.stride]
    }

    /// Runs `work` on bands of rows in parallel, with the first row's number.
    fn bands(&mut self, work: &(dyn Fn(isize, &mut [Pixel]) + Sync)) {
        let bands = self.pixels.get_mut().par_chunks_mut(self.stride * BAND).enumerate();
        bands.for_each(|(band, pixels)| work((band * BAND) as isize, pixels));
    }

    /// Becomes a picture `width` by `height` at half its size. `read` writes out that picture's rows.
    pub fn halve(&mut self, level: Level, [width, height]: [usize; 2], read: &ReadRow) {
        let stride = self.stride;
        self.bands(&|top, pixels| {
            let mut padded = Pixels::new(2 * stride + 2 * QUAD);
            let mut ring = Pixels::new(4 * stride);
            let (padded, ring) = (padded.get_mut(), ring.get_mut());
            for step in 0..2 * pixels.len() / stride + 2 {
                read(mirrored(2 * top - 1 + step as isize, height), &mut padded[QUAD..][..width]);
                mirror_ends(padded, QUAD, width, 2);
                dispatch!(level, simd => {
                    halve_row(simd, &padded[QUAD - 1..], &mut ring[step % 4 * stride..][..stride]);
                    if step >= 3 && step % 2 == 1 {
                        let out = &mut pixels[(step - 3) / 2 * stride..][..stride];
                        merge_rows(simd, [1, 2, 3, 4].map(|age| &ring[(step + age) % 4 * stride..]), out);
                    }
                });
            }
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
        let stride = self.stride;
        self.bands(&|top, pixels| {
            let mut padded = Pixels::new(stride + 2 * taps.len().next_multiple_of(QUAD));
            let mut between = smaller.map(Self::scratch_for_doubling);
            for (out, y) in pixels.chunks_mut(stride).zip(top..) {
                if taps.is_empty() {
                    out.fill([0.0; 4]);
                } else {
                    dispatch!(level, simd => source.blur_row(simd, y, taps, padded.get_mut(), out));
                }
                if let Some((smaller, between)) = smaller.zip(between.as_mut()) {
                    smaller.add_doubled_row(level, y, between, out);
                }
            }
        });
    }

    #[inline(always)]
    fn blur_row<S: Simd>(
        &self,
        simd: S,
        y: isize,
        taps: &[f32],
        padded: &mut [Pixel],
        out: &mut [Pixel],
    ) {
        let start = taps.len().next_multiple_of(QUAD);
        convolve(simd, taps, |offset| self.row(y + offset), &mut padded[start..][..self.stride]);
        mirror_ends(padded, start, self.width, taps.len());
        convolve(simd, taps, |offset| &padded[start.wrapping_add_signed(offset)..], out);
    }

    pub fn scratch_for_doubling(&self) -> Pixels {
        Pixels::new(self.stride + 2 * QUAD)
    }

    /// Adds row `y` of this picture at twice its size to `out`, whose length is a [`stride`].
    pub fn add_doubled_row(&self, level: Level, y: isize, scratch: &mut Pixels, out: &mut [Pixel]) {
        let (near, far) = (self.row(y / 2), self.row(y / 2 + if y % 2 == 0 { -1 } else { 1 }));
        let between = scratch.get_mut();
        dispatch!(level, simd => {
            for x in (0..self.stride).step_by(QUAD) {
                let mixed = get(simd, near, x) * (3.0 / 16.0) + get(simd, far, x) * (1.0 / 16.0);
                put(between, QUAD + x, mixed);
            }
            mirror_ends(between, QUAD, self.width, 1);
            for (pair, x) in out.chunks_exact_mut(2 * QUAD).zip((QUAD..).step_by(QUAD)) {
                let middle = get(simd, between, x) * 3.0;
                let even = groups(middle + get(simd, between, x - 1));
                let odd = groups(middle + get(simd, between, x + 1));
                put(pair, 0, get(simd, pair, 0) + join([even[0], odd[0], even[1], odd[1]]));
                put(pair, QUAD, get(simd, pair, QUAD) + join([even[2], odd[2], even[3], odd[3]]));
            }
        });
    }
}

/// Four pixels from `x` on.
#[inline(always)]
pub fn get<S: Simd>(simd: S, row: &[Pixel], x: usize) -> Floats<S> {
    load(simd, row[x..x + QUAD].as_flattened().try_into().expect("four pixels"))
}

#[inline(always)]
pub fn put<S: Simd>(row: &mut [Pixel], x: usize, pixels: Floats<S>) {
    pixels.store_slice(row[x..x + QUAD].as_flattened_mut());
}

/// Continues the `width` pixels from `start` by `count` more at each end.
fn mirror_ends(padded: &mut [Pixel], start: usize, width: usize, count: usize) {
    for x in (-(count as isize)..0).chain(width as isize..(width + count) as isize) {
        padded[start.wrapping_add_signed(x)] = padded[start + mirrored(x, width)];
    }
}

#[inline(always)]
fn convolve<'a, S: Simd>(
    simd: S,
    taps: &[f32],
    shifted: impl Fn(isize) -> &'a [Pixel],
    out: &mut [Pixel],
) {
    let count = out.len();
    let mut pairs = [(&[][..], &[][..], 0.0); MOST_TAPS];
    for (pair, (&tap, offset)) in pairs.iter_mut().zip(taps.iter().zip(0..)) {
        *pair = (&shifted(-offset)[..count], &shifted(offset)[..count], tap);
    }
    for x in (0..count).step_by(2 * QUAD) {
        let (middle, _, tap) = pairs[0];
        let (mut left, mut right) = (get(simd, middle, x) * tap, get(simd, middle, x + QUAD) * tap);
        for &(before, after, tap) in &pairs[1..taps.len()] {
            left += (get(simd, before, x) + get(simd, after, x)) * tap;
            right += (get(simd, before, x + QUAD) + get(simd, after, x + QUAD)) * tap;
        }
        put(out, x, left);
        put(out, x + QUAD, right);
    }
}

/// The vertical half of halving.
#[inline(always)]
fn merge_rows<S: Simd>(simd: S, [a, b, c, d]: [&[Pixel]; 4], out: &mut [Pixel]) {
    for x in (0..out.len()).step_by(QUAD) {
        let sum = get(simd, a, x) + get(simd, d, x) + (get(simd, b, x) + get(simd, c, x)) * 3.0;
        put(out, x, sum * (1.0 / 64.0));
    }
}

/// The horizontal half, eight times too strong. `row` starts one pixel before the picture.
#[inline(always)]
fn halve_row<S: Simd>(simd: S, row: &[Pixel], out: &mut [Pixel]) {
    #[inline(always)]
    fn filtered<S: Simd>(simd: S, row: &[Pixel], x: usize) -> Floats<S> {
        get(simd, row, x)
            + get(simd, row, x + 3)
            + (get(simd, row, x + 1) + get(simd, row, x + 2)) * 3.0
    }
    for x in (0..out.len()).step_by(QUAD) {
        let row = &row[2 * x..][..2 * QUAD + 3];
        let (left, right) = (groups(filtered(simd, row, 0)), groups(filtered(simd, row, QUAD)));
        put(out, x, join([left[0], left[2], right[0], right[2]]));
    }
}
