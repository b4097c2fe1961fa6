//! Float pictures at reduced sizes, and the filters between them. Knows nothing of bloom.
//!
//! Halving and doubling both use the weights 1, 3, 3, 1. They keep a point's light and its centre
//! wherever it falls, so what is blurred at a small size does not wobble as it moves. Edges mirror.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

pub type Pixel = [f32; 4];

/// Rows to a job: enough that the rows which neighbouring jobs both read are a small share.
pub const BAND: usize = 16;

#[derive(Default)]
pub struct Plane {
    pub width: usize,
    pub height: usize,
    pixels: Vec<Pixel>,
}

/// The index within `0..count` that `index` is a mirror image of.
pub fn mirrored(index: isize, count: usize) -> usize {
    let folded = index.rem_euclid(2 * count as isize) as usize;
    folded.min(2 * count - 1 - folded)
}

impl Plane {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![[0.0; 4]; width * height] }
    }

    #[inline(always)]
    pub fn row(&self, y: isize) -> &[Pixel] {
        &self.pixels[mirrored(y, self.height) * self.width..][..self.width]
    }

    /// Runs `work` on bands of rows in parallel, with the first row's number.
    pub fn bands(&mut self, work: impl Fn(isize, &mut [Pixel]) + Sync) {
        let bands = self.pixels.par_chunks_mut(self.width * BAND).enumerate();
        bands.for_each(|(band, pixels)| work((band * BAND) as isize, pixels));
    }

    /// Becomes `larger` at half its size.
    pub fn halve(&mut self, level: Level, larger: &Self) {
        let width = self.width;
        self.bands(|top, pixels| {
            let mut merged = vec![[0.0; 4]; larger.width];
            dispatch!(level, _simd => for (out, y) in pixels.chunks_mut(width).zip(top..) {
                merge_rows([-1, 0, 1, 2].map(|dy| larger.row(2 * y + dy)), &mut merged);
                halve_row(&merged, out);
            });
        });
    }

    /// Becomes `source` blurred by the symmetric `taps`, given from the middle one outwards, plus
    /// `smaller` at twice its size.
    pub fn blur_and_add(
        &mut self,
        level: Level,
        blur: Option<(&Self, &[f32])>,
        smaller: Option<&Self>,
    ) {
        let width = self.width;
        self.bands(|top, pixels| {
            let reach = blur.map_or(0, |(_, taps)| taps.len() - 1);
            let mut padded = vec![[0.0; 4]; width + 2 * reach];
            let mut between = Vec::new();
            dispatch!(level, _simd => for (out, y) in pixels.chunks_mut(width).zip(top..) {
                match blur {
                    Some((source, taps)) => source.blur_row(y, taps, &mut padded, out),
                    None => out.fill([0.0; 4]),
                }
                if let Some(smaller) = smaller {
                    smaller.add_doubled_row(y, &mut between, out);
                }
            });
        });
    }

    #[inline(always)]
    fn blur_row(&self, y: isize, taps: &[f32], padded: &mut [Pixel], out: &mut [Pixel]) {
        let (reach, width) = (taps.len() - 1, self.width);
        convolve(taps, |offset| self.row(y + offset), &mut padded[reach..][..width]);
        for x in (-(reach as isize)..0).chain(width as isize..(width + reach) as isize) {
            padded[(x + reach as isize) as usize] = padded[reach + mirrored(x, width)];
        }
        convolve(taps, |offset| &padded[(reach as isize + offset) as usize..][..width], out);
    }

    /// Adds row `y` of this picture at twice its size to `out`. `between` is scratch space.
    #[inline(always)]
    pub fn add_doubled_row(&self, y: isize, between: &mut Vec<Pixel>, out: &mut [Pixel]) {
        let (near, far) = (self.row(y / 2), self.row(y / 2 + if y % 2 == 0 { -1 } else { 1 }));
        between.resize(self.width + 2, [0.0; 4]);
        let inner = between[1..].as_flattened_mut();
        for ((mixed, near), far) in
            inner.iter_mut().zip(near.as_flattened()).zip(far.as_flattened())
        {
            *mixed = near * (3.0 / 16.0) + far * (1.0 / 16.0);
        }
        (between[0], between[self.width + 1]) = (between[1], between[self.width]);
        for (pair, around) in out.chunks_mut(2).zip(between.windows(3)) {
            for (pixel, far) in pair.iter_mut().zip([around[0], around[2]]) {
                *pixel = std::array::from_fn(|c| pixel[c] + (around[1][c] * 3.0 + far[c]));
            }
        }
    }
}

#[inline(always)]
fn convolve<'a>(taps: &[f32], shifted: impl Fn(isize) -> &'a [Pixel], out: &mut [Pixel]) {
    let out = out.as_flattened_mut();
    for (sum, value) in out.iter_mut().zip(shifted(0).as_flattened()) {
        *sum = value * taps[0];
    }
    for (tap, offset) in taps[1..].iter().zip(1..) {
        let pairs = shifted(-offset).as_flattened().iter().zip(shifted(offset).as_flattened());
        for (sum, (before, after)) in out.iter_mut().zip(pairs) {
            *sum += (before + after) * tap;
        }
    }
}

/// The vertical half of halving.
#[inline(always)]
pub fn merge_rows(rows: [&[Pixel]; 4], out: &mut [Pixel]) {
    let out = out.as_flattened_mut();
    let [a, b, c, d] = rows;
    let (a, b) = (&a.as_flattened()[..out.len()], &b.as_flattened()[..out.len()]);
    let (c, d) = (&c.as_flattened()[..out.len()], &d.as_flattened()[..out.len()]);
    for i in 0..out.len() {
        out[i] = (a[i] + d[i]) * 0.125 + (b[i] + c[i]) * 0.375;
    }
}

/// The horizontal half of halving.
#[inline(always)]
pub fn halve_row(row: &[Pixel], out: &mut [Pixel]) {
    let last = row.len() - 1;
    for (x, pixel) in out.iter_mut().enumerate() {
        let [a, b] = [row[(2 * x).saturating_sub(1)], row[2 * x]];
        let [c, d] = [row[last.min(2 * x + 1)], row[last.min(2 * x + 2)]];
        *pixel = std::array::from_fn(|i| (a[i] + d[i]) * 0.125 + (b[i] + c[i]) * 0.375);
    }
}
