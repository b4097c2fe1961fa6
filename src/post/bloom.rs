//! Bloom: the light above a threshold, blurred by a sum of Gaussians of set widths.
//!
//! Each Gaussian is computed on the smallest copy of the picture on which it is still over a pixel
//! wide, less the blur that shrinking and enlarging add by themselves. So the look follows the
//! radius smoothly, at any scale, and a wide bloom costs no more than a narrow one.

use super::Bloom;
use super::plane::{Pixel, Plane, halve_row, merge_rows, mirrored};
use fearless_simd::{Level, dispatch};

/// Each Gaussian's standard deviation as a share of the radius, and its share of the light.
const LOBES: [(f32, f32); 3] = [(0.16, 0.35), (0.32, 0.35), (0.64, 0.3)];

/// The pictures at one size.
struct Storey {
    bright: Plane,
    /// The lobes of this size and of all smaller ones.
    glow: Plane,
    /// Those of this size, from the middle tap outwards, each with its weight along one axis.
    lobes: Vec<Vec<f32>>,
}

pub struct Pyramid {
    threshold: f32,
    /// Half the frame's size, then a quarter, and so on.
    storeys: Vec<Storey>,
}

impl Pyramid {
    pub fn new(bloom: Bloom, width: usize, height: usize) -> Self {
        let radius = bloom.radius.max(0.0).min(4.0 * width.max(height) as f32);
        let strength = bloom.strength.max(0.0).min(1e6);
        let mut storeys: Vec<Storey> = Vec::new();
        for (share, weight) in LOBES {
            let deviation = radius * share;
            let halvings = (deviation as u32).max(2).ilog2() as usize;
            while storeys.len() < halvings {
                let size = |side: usize| side.div_ceil(2 << storeys.len());
                let plane = || Plane::new(size(width), size(height));
                storeys.push(Storey { bright: plane(), glow: plane(), lobes: Vec::new() });
            }
            // Each halving or doubling adds a variance of 3/4 of the finer pixel squared.
            let pixel_area = (1u64 << (2 * halvings)) as f32;
            let variance = (deviation * deviation - 0.5 * (pixel_area - 1.0)) / pixel_area;
            storeys[halvings - 1].lobes.push(gaussian(variance, (weight * strength).sqrt()));
        }
        for storey in &mut storeys {
            storey.merge_lobes();
        }
        Self { threshold: bloom.threshold.max(0.0).min(1e12), storeys }
    }

    /// Works out the bloom of a picture `width` by `height`, whose rows `read` writes out.
    pub fn build(
        &mut self,
        level: Level,
        [width, height]: [usize; 2],
        read: impl Fn(usize, &mut [Pixel]) + Sync,
    ) {
        let threshold = self.threshold;
        let first = &mut self.storeys[0].bright;
        let half_width = first.width;
        first.bands(|top, pixels| {
            let mut row = vec![[0.0; 4]; width];
            let mut halved = [(); 4].map(|()| vec![[0.0; 4]; half_width]);
            let rows = pixels.len() / half_width;
            dispatch!(level, _simd => for step in 0..2 * rows + 2 {
                read(mirrored(2 * top - 1 + step as isize, height), &mut row);
                keep_bright(threshold, &mut row);
                halved.rotate_left(1);
                halve_row(&row, &mut halved[3]);
                if step >= 3 && step % 2 == 1 {
                    let out = &mut pixels[(step - 3) / 2 * half_width..][..half_width];
                    merge_rows(halved.each_ref().map(Vec::as_slice), out);
                }
            });
        });
        for index in 1..self.storeys.len() {
            let (larger, rest) = self.storeys.split_at_mut(index);
            rest[0].bright.halve(level, &larger[index - 1].bright);
        }
        let mut smaller = None;
        for Storey { bright, glow, lobes } in self.storeys.iter_mut().rev() {
            glow.blur_and_add(level, lobes.first().map(|taps| (&*bright, &taps[..])), smaller);
            smaller = Some(&*glow);
        }
    }

    /// Adds the bloom of the frame's row `y`. `scratch` is only there for reuse.
    #[inline(always)]
    pub fn add_to_row(&self, y: usize, scratch: &mut Vec<Pixel>, row: &mut [Pixel]) {
        self.storeys[0].glow.add_doubled_row(y as isize, scratch, row);
    }
}

impl Storey {
    /// Lobes share a storey only when they are a pixel or two wide, where one stands in for all.
    fn merge_lobes(&mut self) {
        let sum = |taps: &[f32]| 2.0 * taps.iter().sum::<f32>() - taps[0];
        let light: f32 = self.lobes.iter().map(|taps| sum(taps) * sum(taps)).sum();
        let mut merged = vec![0.0; self.lobes.iter().map(Vec::len).max().unwrap_or(0)];
        for taps in &self.lobes {
            for (merged, tap) in merged.iter_mut().zip(taps) {
                *merged += tap * sum(taps) / light.sqrt().max(1e-20);
            }
        }
        self.lobes = if merged.is_empty() { Vec::new() } else { vec![merged] };
    }
}

/// Taps from the middle outwards, which with their mirror images add up to `total`.
fn gaussian(variance: f32, total: f32) -> Vec<f32> {
    let variance = variance.max(0.05);
    // Far enough out that the cut does not show around a very bright point.
    let reach = (4.0 * variance.sqrt()).ceil() as usize;
    let taps: Vec<f32> =
        (0..=reach).map(|x| libm::expf(-0.5 * (x * x) as f32 / variance)).collect();
    let sum = 2.0 * taps.iter().sum::<f32>() - taps[0];
    taps.iter().map(|tap| tap * total / sum).collect()
}

/// Leaves each pixel's light above `threshold`, in its own hue. Bloom hides nothing: it has no alpha.
#[inline(always)]
fn keep_bright(threshold: f32, row: &mut [Pixel]) {
    for pixel in row {
        let [r, g, b, _] = *pixel;
        let peak = r.max(g).max(b);
        let share = if peak > threshold.max(1e-9) { (peak - threshold) / peak } else { 0.0 };
        *pixel = [r * share, g * share, b * share, 0.0];
    }
}
