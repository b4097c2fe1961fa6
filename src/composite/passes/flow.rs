//! Motion for every pixel of a frame, since an engine looks a vector up where a thing is to be, which
//! may be far from where it is.
//!
//! The gaps are filled by Gortler's pull and push: sums are halved down a pyramid, and each level
//! then gives the finer one what it lacks.

use super::nearest::FAINTEST;
use crate::{
    base::math::{larger, smaller},
    raster::{GBuffer, Linear},
};

/// A pixel of at least this alpha keeps its own motion. A fainter one shows little of it, and
/// follows its neighbours.
const SOLID: f32 = 1.0 / 8.0;

/// x and y, each times the weight that follows them, which is at most 1.
type Weighted = [f32; 3];

/// The way that each pixel goes in so many seconds.
pub fn flow(buffer: &GBuffer, seconds: f32) -> Vec<[f32; 2]> {
    let mut pixels = vec![Weighted::ZERO; buffer.texels.len()];
    for (pixel, texel) in pixels.iter_mut().zip(&buffer.texels) {
        if texel.alpha >= FAINTEST {
            let gain = 1.0 / larger(texel.alpha, SOLID);
            *pixel = [texel.motion[0] * gain, texel.motion[1] * gain, texel.alpha * gain];
        }
    }
    fill(&mut pixels, buffer.width());
    let own = |&[x, y, weight]: &Weighted| {
        let gain = seconds / larger(weight, 1e-12);
        [x * gain, y * gain]
    };
    pixels.iter().map(own).collect()
}

fn fill(fine: &mut [Weighted], width: usize) {
    if fine.len() == 1 {
        return;
    }
    let (columns, rows) = (width.div_ceil(2), (fine.len() / width).div_ceil(2));
    let mut coarse = vec![Weighted::ZERO; columns * rows];
    for (y, row) in fine.chunks(width).enumerate() {
        let sums = &mut coarse[y / 2 * columns..][..columns];
        for (x, &pixel) in row.iter().enumerate() {
            sums[x / 2] = sums[x / 2].mixed(1.0, pixel, 1.0);
        }
    }
    for sum in &mut coarse {
        *sum = sum.scaled(1.0 / larger(sum[2], 1.0));
    }
    fill(&mut coarse, columns);
    let mut between = vec![Weighted::ZERO; columns];
    for (y, row) in fine.chunks_mut(width).enumerate() {
        let [near, far] = [y / 2, next_nearest(y, rows)].map(|y| &coarse[y * columns..][..columns]);
        for x in 0..columns {
            between[x] = near[x].mixed(0.75, far[x], 0.25);
        }
        for (x, pixel) in row.iter_mut().enumerate() {
            let around = between[x / 2].mixed(0.75, between[next_nearest(x, columns)], 0.25);
            *pixel = pixel.mixed(1.0, around, 1.0 - smaller(pixel[2], 1.0));
        }
    }
}

/// Of `count` coarse pixels, the nearest to a fine one but for its own.
#[inline(always)]
fn next_nearest(fine: usize, count: usize) -> usize {
    if fine % 2 == 1 { (fine / 2 + 1).min(count - 1) } else { (fine / 2).saturating_sub(1) }
}
