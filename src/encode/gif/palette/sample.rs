//! A frame's free pixels into a few thousand weighted colours, to fit a palette to.

use super::kmeans::Sample;
use crate::{
    base::simd,
    encode::{
        gif::{
            pixel::{
                color::Color,
                lanes::{self, LANES},
                weight::{self, Weight},
            },
            plan::targets::Sites,
        },
        rect::Rect,
    },
};
use fearless_simd::prelude::*;

/// The pixels that will not be painted again share this weight. So a few of them get entries of
/// their own, and a great many do not crowd out what moves.
const LASTING_WEIGHT: f32 = 40_000.0;
/// The least and the most that each of them has of it.
const LASTING_SHARES: [f32; 2] = [16.0, 2000.0];

/// The pixels of a rectangle, over the screen.
pub struct Sampler<'a> {
    pub sites: &'a Sites,
    pub rect: Rect,
    pub shown: &'a [Color],
    /// Of the screen.
    pub width: usize,
    /// Multiplies the weight of lasting pixels.
    pub lasting: f32,
}

#[derive(Clone, Copy)]
struct Pick {
    target: Color,
    shown: Color,
    weight: Weight,
}

impl Sampler<'_> {
    /// About `count` samples. The pixels that are most wrong on screen are the likeliest, so that
    /// a few bright sparks are not missed beside a wide glow. Those within `near` are left out.
    pub fn samples(&self, count: usize, near: i32) -> Vec<Sample> {
        let (picks, stride) = self.pick(Weight::FIRM, Weight::MOST_PASSING, 3 * count);
        let need = |pick: &Pick| {
            let error = pick.target.distance(pick.shown);
            usize::from(error > near) * (1 + (error >> 7).min(15) as usize)
        };
        let needs: Vec<_> = picks.iter().map(need).collect();
        let step = needs.iter().sum::<usize>() / count + 1;
        let (mut samples, mut due) = (Vec::with_capacity(2 * count), 0);
        for (pick, need) in picks.iter().zip(needs) {
            due += need;
            if due >= step {
                due -= need.max(step);
                let stands_for = (step as f32 / need as f32).max(1.0) * stride;
                let weight = pick.weight.frames() * stands_for;
                samples.push(Sample { color: pick.target, weight });
            }
        }
        let (picks, stride) = self.pick(Weight::MOST_PASSING, Weight::LASTING, count);
        let share = LASTING_WEIGHT / (picks.len() as f32 * stride);
        let weight = share.clamp(LASTING_SHARES[0], LASTING_SHARES[1]) * stride * self.lasting;
        samples.extend(picks.iter().map(|pick| Sample { color: pick.target, weight }));
        samples
    }

    /// About `count` of the pixels with weights above `low` and up to `high`, evenly spread, and
    /// how many each stands for.
    fn pick(&self, low: Weight, high: Weight, count: usize) -> (Vec<Pick>, f32) {
        let Self { sites: Sites { targets, weights, .. }, rect, .. } = *self;
        simd::dispatch!(simd::level(), simd => {
            let mut total = 0;
            for weights in weights.chunks(64) {
                let wanted = weight::above(simd, weights, low) & !weight::above(simd, weights, high);
                total += wanted.count_ones() as usize;
            }
            let stride = (total / count).next_power_of_two().min(64);
            // A bit in every `stride`, at a place that differs from row to row.
            let comb = u64::MAX / (u64::MAX >> (64 - stride));
            let mut picks = Vec::with_capacity(total / stride);
            let rows = targets.chunks(rect.width).zip(weights.chunks(rect.width));
            let rows = rows.zip(rect.rows(self.width)).take(total.min(1) * rect.height);
            for (y, ((targets, weights), row)) in (0..).zip(rows) {
                let (comb, shown) = (comb.rotate_left(y * 27), &self.shown[row]);
                for start in (0..rect.width).step_by(64) {
                    let group = &weights[start..];
                    let wanted = weight::above(simd, group, low) & !weight::above(simd, group, high);
                    for lane in lanes::ones(wanted & comb) {
                        let x = start + lane;
                        let (target, weight) = (targets[x], weights[x]);
                        picks.push(Pick { target, shown: shown[x], weight });
                    }
                }
            }
            (picks, stride as f32)
        })
    }
}

/// The pixels with weights above `low` whose entry in `table` is more than `far` off. Samples are
/// too few to find every small detail, so this looks at them all.
pub fn strays(sites: &Sites, table: &[Color], low: Weight, far: f32) -> Vec<Sample> {
    const MOST: usize = 1024;
    let (table, mut places) = (&lanes::lookup(table), Vec::new());
    simd::dispatch!(simd::level(), simd => {
        for start in (0..sites.weights.len()).step_by(64) {
            let mut wanted = weight::above(simd, &sites.weights[start..], low);
            while wanted != 0 {
                let first = wanted.trailing_zeros() as usize / LANES * LANES;
                let targets = lanes::load(simd, &sites.targets[start + first..]);
                let painted = lanes::paint(table, &sites.symbols[start + first..], targets);
                let is_far = lanes::distance(targets, painted).simd_gt(far).to_bitmask();
                places.extend(lanes::ones(is_far << first & wanted).map(|lane| start + lane));
                wanted &= !(0xffff << first);
            }
        }
    });
    let step = places.len() / MOST + 1;
    let sample = |&at: &usize| Sample {
        color: sites.targets[at],
        weight: sites.weights[at].frames() * step as f32,
    };
    places.iter().step_by(step).map(sample).collect()
}
