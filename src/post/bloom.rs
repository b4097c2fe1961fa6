//! Bloom: the light above a threshold, blurred by a sum of Gaussians of set widths.
//!
//! Each Gaussian is computed on the smallest copy of the picture on which it is still over a pixel
//! wide, less the blur that shrinking and enlarging add by themselves. So the look follows the
//! radius smoothly, at any scale, and a wide bloom costs no more than a narrow one.

use super::Bloom;
use super::plane::{MOST_TAPS, Pixel, Plane, QUAD, ReadRow, get, put};
use crate::simd::{Floats, brightest, dispatch, groups, repeat, splat, with_alpha};
use fearless_simd::{Level, prelude::*};

/// Each Gaussian's standard deviation as a share of the radius, and its share of the light.
pub const LOBES: [(f32, f32); 3] = [(0.16, 0.35), (0.32, 0.35), (0.64, 0.3)];

/// In the pixels that a Gaussian is computed on. At 1, its peak wavers by 6% as a point moves.
const LEAST_DEVIATION: f32 = 1.2;

/// The pictures at one size.
struct Storey {
    bright: Plane,
    /// The lobes of this size and of all smaller ones.
    glow: Plane,
    /// Along each axis, the blur that makes this size's lobe, from the middle tap outwards.
    taps: Vec<f32>,
}

pub struct Pyramid {
    threshold: f32,
    /// Half the frame's size, then a quarter, and so on.
    storeys: Vec<Storey>,
}

impl Pyramid {
    pub fn new(bloom: Bloom, width: usize, height: usize) -> Self {
        let radius =
            if bloom.radius > 0.0 { bloom.radius.min(4.0 * width.max(height) as f32) } else { 0.0 };
        let halvings = |share: f32| ((radius * share / LEAST_DEVIATION) as u32).max(2).ilog2();
        let storey = |level: u32| {
            // Lobes share a storey only when they are a pixel or two wide, and one stands in for all.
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
            let plane = || Plane::new(width.div_ceil(1 << level), height.div_ceil(1 << level));
            Storey { bright: plane(), glow: plane(), taps }
        };
        let storeys = (1..=halvings(LOBES[LOBES.len() - 1].0)).map(storey).collect();
        Self { threshold: if bloom.threshold > 0.0 { bloom.threshold } else { 0.0 }, storeys }
    }

    pub fn blooms(&self, [r, g, b, _]: Pixel) -> bool {
        r.max(g).max(b) > self.threshold
    }

    /// Works out the bloom of a picture of this width and height.
    pub fn build(&mut self, level: Level, size: [usize; 2], read: &ReadRow) {
        let threshold = self.threshold;
        self.storeys[0].bright.halve(level, size, &|y, row| {
            read(y, row);
            dispatch!(level, simd => keep_bright(simd, threshold, row));
        });
        for index in 1..self.storeys.len() {
            let (done, rest) = self.storeys.split_at_mut(index);
            let larger = &done[index - 1].bright;
            rest[0].bright.halve(level, [larger.width, larger.height], &|y, row| {
                row.copy_from_slice(&larger.row(y as isize)[..larger.width]);
            });
        }
        let mut smaller = None;
        for Storey { bright, glow, taps } in self.storeys.iter_mut().rev() {
            glow.blur_and_add(level, bright, taps, smaller);
            smaller = Some(&*glow);
        }
    }

    /// What [`Self::build`] made, at half the frame's size.
    pub fn glow(&self) -> &Plane {
        &self.storeys[0].glow
    }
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

/// Leaves each pixel's light above `threshold`, in its own hue. Bloom hides nothing: it has no alpha.
#[inline(always)]
fn keep_bright<S: Simd>(simd: S, threshold: f32, row: &mut [Pixel]) {
    #[inline(always)]
    fn bright<S: Simd>(threshold: f32, pixels: Floats<S>) -> Floats<S> {
        let peak = brightest(pixels).max(1e-9);
        with_alpha(pixels * ((peak - threshold).max(0.0) / peak), splat(pixels.simd, 0.0))
    }
    let (quads, rest) = row.as_chunks_mut::<QUAD>();
    for quad in quads {
        let pixels = get(simd, quad, 0);
        put(quad, 0, bright(threshold, pixels));
    }
    for pixel in rest {
        *pixel = groups(bright(threshold, repeat(simd, *pixel)))[0].to_array();
    }
}
