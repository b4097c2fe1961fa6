//! Carries values out beyond a silhouette, by Gortler's pull and push: sums are halved down a
//! pyramid, and each level then fills in what the finer one lacks.

use crate::{
    base::{
        math::smaller,
        memory::{self, Exhausted},
    },
    raster::{GBuffer, Linear, Texel},
};
use rayon::prelude::*;

/// How a pass is padded.
#[derive(Clone, Copy)]
pub struct Padding {
    /// A pixel of at least this alpha keeps its own value. A fainter one takes on its neighbours'.
    pub solid: f32,
    /// Values reach at least 2 to this power, less 1, pixels out, and at most twice that.
    pub levels: u32,
}

impl Padding {
    /// Enough for the filtering of three mip levels, and leaves all that shows as it is.
    pub const RIM: Self = Self { solid: 1.0 / 512.0, levels: 3 };
}

/// A value times its weight, which is at most 1.
#[derive(Clone, Copy)]
pub struct Weighted<T> {
    sum: T,
    weight: f32,
}

impl<T: Linear> Weighted<T> {
    const NONE: Self = Self { sum: T::ZERO, weight: 0.0 };

    /// `None` out of reach.
    #[inline(always)]
    pub fn value(&self) -> Option<T> {
        (self.weight > 1e-9).then(|| self.sum.mixed(1.0 / self.weight, T::ZERO, 0.0))
    }

    #[inline(always)]
    fn add(&mut self, other: &Self, share: f32) {
        self.sum = self.sum.mixed(1.0, other.sum, share);
        self.weight += other.weight * share;
    }
}

/// What `read` gives of each texel, which is premultiplied, for each unit of alpha.
pub fn padded<T: Linear>(
    buffer: &GBuffer,
    padding: Padding,
    read: fn(&Texel) -> T,
) -> Result<Vec<Weighted<T>>, Exhausted> {
    memory::claim(2 * buffer.texels.len() * size_of::<Weighted<T>>())?;
    let weighted = |texel: &Texel| {
        // Fainter light than this is black in 8 bits.
        if texel.alpha < 1e-4 {
            return Weighted::NONE;
        }
        let weight = smaller(texel.alpha / padding.solid, 1.0);
        Weighted { sum: read(texel).mixed(weight / texel.alpha, T::ZERO, 0.0), weight }
    };
    let mut pixels: Vec<_> = buffer.texels.iter().map(weighted).collect();
    fill(&mut pixels, buffer.width(), padding.levels);
    Ok(pixels)
}

fn fill<T: Linear>(fine: &mut [Weighted<T>], width: usize, levels: u32) {
    if levels == 0 || fine.len() == 1 {
        return;
    }
    let (columns, rows) = (width.div_ceil(2), (fine.len() / width).div_ceil(2));
    let mut coarse = vec![Weighted::NONE; columns * rows];
    for (y, row) in fine.chunks(width).enumerate() {
        let sums = &mut coarse[y / 2 * columns..];
        let known = row.iter().enumerate().filter(|(_, pixel)| pixel.weight > 0.0);
        known.for_each(|(x, pixel)| sums[x / 2].add(pixel, 1.0));
    }
    for pixel in coarse.iter_mut().filter(|pixel| pixel.weight > 1.0) {
        *pixel = Weighted { sum: pixel.sum.mixed(1.0 / pixel.weight, T::ZERO, 0.0), weight: 1.0 };
    }
    fill(&mut coarse, columns, levels - 1);
    // The coarse pixel that a fine one is in, and the next nearest.
    let around = |at: usize, count: usize| {
        let other = if at % 2 == 1 { (at / 2 + 1).min(count - 1) } else { (at / 2).max(1) - 1 };
        [(at / 2, 0.75), (other, 0.25)]
    };
    let fill_row = |(y, row): (usize, &mut [Weighted<T>])| {
        for (x, pixel) in row.iter_mut().enumerate().filter(|(_, pixel)| pixel.weight < 1.0) {
            let lack = 1.0 - pixel.weight;
            for (y, down) in around(y, rows) {
                for (x, across) in around(x, columns) {
                    let near = &coarse[y * columns + x];
                    if near.weight > 0.0 {
                        pixel.add(near, lack * down * across);
                    }
                }
            }
        }
    };
    fine.par_chunks_mut(width).enumerate().with_min_len(32).for_each(fill_row);
}
