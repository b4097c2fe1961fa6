//! The first half of a step of the flow: it carries itself, and all that acts on it acts.

use super::{
    advect::{Advection, Rows},
    burn::{flammability, pace},
    cloud::Cloud,
    field::{Block, Run, Slice, Triple, WIDTH, mix},
    noise::Sheet,
    setup::Setup,
    source::{Pull, Source, Stroke, pulls},
    velocity::Velocity,
};
use crate::base::{
    math::larger,
    simd::{dispatch, splat, unit},
};
use fearless_simd::prelude::*;
use rayon::prelude::*;
use std::ops::Range;

/// How much a cell grows for each unit of fuel that it burns, at an `expansion` of 1.
const SWELLING: f32 = 1.15;
/// Lift follows the density that heat takes away, so it levels off above a heat of about this.
const AMBIENT: f32 = 0.35;
/// A cell whose smoke, heat and fuel add up to one over this feels turbulence and accelerations in full.
const PRESENCE: f32 = 8.0;
/// What multiplies the turbulence of gas that moves briskly, and of gas that is full of fuel.
const CHURN: f32 = 2.0;
const FLICKER: f32 = 2.5;

/// What the scene's forces do to a block of the flow.
#[derive(Clone, Copy, Default)]
pub struct Push {
    /// Acts on the cloud, and not on clear air.
    pub acceleration: Block,
    /// The velocity of the flows that carry the air, on top of its own motion.
    pub carry: Block,
    /// Of the other flows, the sum of their velocities times their grips, and of their grips.
    pub pull: Block,
    pub grip: Run,
}

impl Push {
    fn fastest(&self) -> f32 {
        let mut speeds = [0.0; WIDTH];
        for (carry, pull) in self.carry.0.iter().zip(&self.pull.0) {
            for lane in 0..WIDTH {
                let speed = carry[lane] + pull[lane] / (self.grip.0[lane] + 1e-6);
                speeds[lane] = larger(speeds[lane], speed.abs());
            }
        }
        speeds.into_iter().fold(0.0, larger)
    }
}

/// What they do to the whole flow.
#[derive(Clone)]
pub struct Pushes {
    pub blocks: Vec<Push>,
    /// The greatest speed along any axis that their flows bring the air to.
    pub wind: f32,
}

impl Pushes {
    pub fn new(blocks: Vec<Push>) -> Self {
        Self { wind: blocks.iter().map(Push::fastest).fold(0.0, larger), blocks }
    }
}

pub struct Stir<'a> {
    pub setup: &'a Setup,
    pub cloud: &'a Cloud,
    /// At the centres of the cells, without what carries the air.
    pub motion: &'a [Slice],
    pub velocity: &'a Velocity,
    pub sources: &'a [Source],
    pub pushes: Option<&'a [Push]>,
    /// The scene time at which the step starts, and its length.
    pub start: f64,
    pub seconds: f32,
}

impl Stir<'_> {
    /// Writes each cell's whole velocity, and the outflow that burning asks of it.
    pub fn run(&self, stirred: &mut [Block], swelling: &mut [Run]) {
        let Setup { coarse, level, config, .. } = self.setup;
        let stroke = |source| Source::coarse_stroke(source, *coarse, self.seconds);
        let strokes: Vec<Stroke> = self.sources.iter().filter_map(stroke).collect();
        let patterns =
            self.setup.octaves.iter().map(|(noise, strength)| (noise.at(self.start), *strength));
        let patterns: Vec<_> = patterns.collect();
        let slices =
            stirred.par_chunks_mut(coarse.slice()).zip(swelling.par_chunks_mut(coarse.slice()));
        slices.with_max_len(4).enumerate().for_each(|(z, (stirred, swelling))| {
            let octaves =
                patterns.iter().map(|(pattern, strength)| (pattern.sheet(z), *strength)).collect();
            let (field, spans) = (self.motion, &self.motion[z].spans);
            dispatch!(*level, simd => {
                let pulls = pulls(simd, &strokes, *coarse, z);
                let mut rows = Stirring { simd, step: self, z, octaves, pulls, stirred, swelling };
                Advection { field, z, spans, has_floor: config.has_floor }.run(simd, &mut rows);
            });
        });
    }
}

/// The rows of one slice.
struct Stirring<'a, S> {
    simd: S,
    step: &'a Stir<'a>,
    z: usize,
    octaves: Vec<(Sheet<'a>, f32)>,
    pulls: Vec<Pull>,
    stirred: &'a mut [Block],
    swelling: &'a mut [Run],
}

impl<S: Simd> Rows for Stirring<'_, S> {
    fn shifts(&mut self, y: usize, _: Range<usize>, out: &mut [Block]) {
        let (simd, Stir { velocity, seconds, .. }) = (self.simd, self.step);
        simd.vectorize(
            #[inline(always)]
            || {
                // The mean of two faces, in cells that are twice as wide.
                let scale = 0.25 * seconds;
                for (index, out) in out.iter_mut().enumerate() {
                    let [[a, b, c], [d, e, f]] = velocity.sides(simd, index, y, self.z);
                    *out = Block::of([(a + d) * scale, (b + e) * scale, (c + f) * scale]);
                }
            },
        );
    }

    fn finish(&mut self, y: usize, _: Range<usize>, moved: &mut [Block]) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                self.buoy(y, moved);
                self.pull(y, moved);
            },
        );
    }
}

impl<S: Simd> Stirring<'_, S> {
    /// What the cloud does to a row: buoyancy, turbulence, accelerations and swelling.
    #[inline(always)]
    fn buoy(&mut self, y: usize, row: &mut [Block]) {
        let (simd, z, &Stir { setup, cloud, pushes, seconds, .. }) = (self.simd, self.z, self.step);
        let swelling = &mut self.swelling[y * row.len()..][..row.len()];
        swelling.fill(Run::default());
        let rows = [(0, 0), (0, 1), (1, 0), (1, 1)]
            .map(|(down, back)| cloud.row(2 * y + down, 2 * z + back));
        let held = || rows.iter().filter(|row| !row.blocks.is_empty());
        let Some(first) = held().map(|row| row.first / 2).min() else { return };
        let end = held().map(|row| (row.first + row.blocks.len()).div_ceil(2)).max().unwrap_or(0);
        let (pace, buoyancy) = (pace(setup.config.burn), setup.config.buoyancy.to_array());
        // A cell is two of the cloud's wide, and its fuel runs down during the step.
        let growth = 2.0 * SWELLING * setup.config.expansion * pace / (1.0 + 0.5 * pace * seconds);
        for index in first..end {
            let mut sums = [[splat(simd, 0.0); 3]; 2];
            for (half, [stuff, warmth, burning]) in sums.iter_mut().enumerate() {
                for row in &rows {
                    let [smoke, heat, fuel] = row.get(2 * index + half).load(simd);
                    *stuff += smoke + fuel;
                    *warmth += heat;
                    *burning += fuel * flammability(fuel);
                }
            }
            let [stuff, heat, burning] = means(sums);
            swelling[index] = Run::of(burning * growth);
            let (presence, mut own) = (unit((stuff + heat) * PRESENCE), row[index].load(simd));
            let speed = (own[0] * own[0] + own[1] * own[1] + own[2] * own[2]).sqrt();
            let vigour =
                unit(speed * (1.0 / setup.brisk)) * CHURN + unit(burning.sqrt() * 2.0) * FLICKER;
            let mut swirl = [splat(simd, 0.0); 3];
            for (sheet, strength) in &self.octaves {
                let noise = sheet.line(y).load(simd, index);
                for axis in 0..3 {
                    swirl[axis] += noise[axis] * *strength;
                }
            }
            let lift = heat / (heat * (1.0 - AMBIENT) + AMBIENT);
            let push =
                pushes.map_or(&Block::ZERO, |all| &setup.coarse.row(all, y, z)[index].acceleration);
            for axis in 0..3 {
                let felt = (swirl[axis] * vigour + push.part(simd, axis)) * presence;
                own[axis] += (felt + lift * buoyancy[axis]) * seconds;
            }
            row[index] = Block::of(own);
        }
    }

    /// What draws a row towards a velocity: drag, the scene's flows, and sources.
    #[inline(always)]
    fn pull(&mut self, y: usize, row: &[Block]) {
        let (simd, &Stir { setup, pushes, seconds, .. }) = (self.simd, self.step);
        let pushes = pushes.map(|all| setup.coarse.row(all, y, self.z));
        let (drag, start) = (1.0 + setup.config.drag * seconds, y * row.len());
        for (index, (own, out)) in row.iter().zip(&mut self.stirred[start..]).enumerate() {
            let mut velocity = own.load(simd);
            if let Some(Push { carry, pull, grip, .. }) = pushes.map(|row| &row[index]) {
                let kept = splat(simd, 1.0) / (grip.load(simd) * seconds + drag);
                for (axis, part) in velocity.iter_mut().enumerate() {
                    *part =
                        (*part + pull.part(simd, axis) * seconds) * kept + carry.part(simd, axis);
                }
            } else {
                velocity = [
                    velocity[0] * (1.0 / drag),
                    velocity[1] * (1.0 / drag),
                    velocity[2] * (1.0 / drag),
                ];
            }
            if let Some(pull) = self.pulls.get(start + index) {
                velocity = pull.apply(velocity, seconds);
            }
            for part in &mut velocity {
                *part = part.max(-setup.fastest).min(setup.fastest);
            }
            *out = Block::of(velocity);
        }
    }
}

/// From sums of four over two neighbouring blocks of the cloud, the means over the flow's cells.
#[inline(always)]
fn means<S: Simd>([mut low, high]: [Triple<S>; 2]) -> Triple<S> {
    for (low, high) in low.iter_mut().zip(high) {
        let (even, odd) = low.deinterleave(high);
        *low = mix(even, odd, splat(even.simd, 0.5)) * 0.25;
    }
    low
}
