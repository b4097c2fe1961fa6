//! Curl noise, as a sum of travelling waves.
//!
//! Each wave moves things at right angles to its own direction, so the sum has no divergence at
//! all. Waves need no lattice or table, and in a loop each makes whole cycles, so the sum repeats.

use super::{Effect, Field, Flow, PerTick, Site};
use crate::{
    base::{
        clock::Clock,
        math::{Vec3, lerp, sines},
        random::{Address, Dice, Page},
        simd::{Floats, dispatch, level, load, splat},
    },
    formula::{Kernel, Number, Vector, Wide},
};
use fearless_simd::prelude::*;
use std::sync::Arc;

table! {
    /// Curl noise.
    pub struct Noise {
        /// The flow's typical speed, in pixels a second.
        speed: PerTick<f32> = "40",
        /// The width of the largest swirls, in pixels.
        size: PerTick<f32> [0.01, BIG] = "100",
        /// How many times the swirls halve in size.
        octaves: f32 [0, 8] = "2",
        /// How often a second the pattern changes.
        rate: f64 [0, 1000] = "0.3",
        /// Swirls in depth too.
        in_3d: bool = "false",
        /// Chooses the pattern. Layers whose noise has the same seed swirl together.
        seed: u64 [0, u64::MAX] = "0",
        ..flow: Flow,
    }
}

impl Field for Noise {
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g> {
        // A size that varies scales the point, in place of the waves.
        let size = self.size.constant().unwrap_or(1.0);
        let point = site.position() * (size / site.number(&self.size));
        let waves = Arc::new(Waves::new(self, size, site.seed(), &site.clock()));
        let swirl = Vector::from(Number::call(waves, &[point.parts(), site.seconds()].concat()));
        let swirl = if self.in_3d { swirl } else { swirl.without_z() };
        self.flow.of(swirl * site.number(&self.speed), site)
    }
}

const WAVES: usize = 16;

type Lanes = [f32; WAVES];

struct Waves {
    axes: usize,
    /// Quarter turns per pixel along each axis.
    number: [Lanes; 3],
    /// The velocity at a crest, along each axis, for a typical speed of 1.
    crest: [Lanes; 3],
    start: Lanes,
    /// Turns a second.
    frequency: [f64; WAVES],
}

impl Waves {
    fn new(noise: &Noise, size: f32, scene_seed: u64, clock: &Clock) -> Self {
        let dice = Dice::new(scene_seed, "");
        let zero = [0.0; WAVES];
        let mut waves = Self {
            number: [zero; 3],
            crest: [zero; 3],
            start: zero,
            frequency: [0.0; WAVES],
            axes: if noise.in_3d { 3 } else { 2 },
        };
        let mut power = 0.0;
        for wave in 0..WAVES {
            let [around, down, twist, start, pace, way, ..] =
                dice.roll(Page::Noise, Address { family: noise.seed, ordinal: wave as u64 });
            // Golden-ratio steps keep neighbouring sizes from lining up into stripes.
            let heading = wave as f32 * 0.618_034 + around * 0.1;
            let (along, across) = if noise.in_3d {
                let along = Vec3::on_cap(-1.0, heading, down);
                (along, Vec3::heading(twist).about_axis(along))
            } else {
                (Vec3::heading(heading), Vec3::heading(heading).perpendicular())
            };
            let fineness = libm::exp2f(noise.octaves * wave as f32 / (WAVES - 1) as f32);
            // A swirl is half a wavelength wide, and finer swirls are weaker and quicker.
            let number = along * (fineness / (2.0 * size));
            let crest = across * (1.0 / fineness.sqrt());
            for axis in 0..3 {
                waves.number[axis][wave] = 4.0 * number.to_array()[axis];
                waves.crest[axis][wave] = crest.to_array()[axis];
            }
            power += crest.dot(crest) / 2.0;
            waves.start[wave] = start;
            let frequency = noise.rate * f64::from(lerp(0.5, 1.2, pace) * fineness.sqrt());
            waves.frequency[wave] = clock.fit(if way < 0.5 { frequency } else { -frequency });
        }
        waves.crest.as_flattened_mut().iter_mut().for_each(|crest| *crest /= power.sqrt());
        waves
    }
}

/// From a point and the seconds, which are the same in every row, to the velocity.
impl Kernel for Waves {
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        let (len, seconds) = (inputs[0].len(), f64::join([3, 4, 5].map(|part| inputs[part][0])));
        let phases: Lanes = std::array::from_fn(|wave| {
            4.0 * (self.start[wave] + (self.frequency[wave] * seconds).fract() as f32)
        });
        dispatch!(level(), simd => {
            for first in (0..len).step_by(16) {
                let rows = first..len.min(first + 16);
                let mut point = [splat(simd, 0.0); 3];
                for axis in 0..self.axes.min(3) {
                    let mut part = [0.0; 16];
                    match inputs[axis][rows.clone()].first_chunk() {
                        Some(whole) => part = *whole,
                        None => part[..rows.len()].copy_from_slice(&inputs[axis][rows.clone()]),
                    }
                    // A runaway must bring no NaN to the sines.
                    let part = load(simd, &part);
                    point[axis] = part.abs().simd_lt(1e30).select(part, point[axis]);
                }
                let heights = self.heights(point, &phases);
                for (out, crests) in outputs.iter_mut().zip(&self.crest).take(self.axes) {
                    let velocity = weigh(crests, &heights);
                    match out[rows.clone()].first_chunk_mut() {
                        Some(whole) => velocity.store_array(whole),
                        None => out[rows.clone()].copy_from_slice(&velocity.as_slice()[..rows.len()]),
                    }
                }
            }
        });
    }
}

impl Waves {
    #[inline(always)]
    fn heights<S: Simd>(&self, [x, y, z]: [Floats<S>; 3], phases: &Lanes) -> [Floats<S>; WAVES] {
        const TOGETHER: usize = 4;
        let ([kx, ky, kz], mut heights) = (&self.number, [x; WAVES]);
        for (heights, first) in
            heights.as_chunks_mut::<TOGETHER>().0.iter_mut().zip((0..WAVES).step_by(TOGETHER))
        {
            let mut quarters = [x; TOGETHER];
            for (quarters, wave) in quarters.iter_mut().zip(first..) {
                let flat = x * kx[wave] + y * ky[wave];
                *quarters = if self.axes == 3 { flat + z * kz[wave] } else { flat } + phases[wave];
            }
            *heights = sines(quarters);
        }
        heights
    }
}

/// The heights times the crests, summed by halves. The order is part of every frame.
#[inline(always)]
fn weigh<S: Simd>(crests: &Lanes, heights: &[Floats<S>; WAVES]) -> Floats<S> {
    let mut pairs = [heights[0]; 8];
    for wave in 0..8 {
        pairs[wave] = heights[wave] * crests[wave] + heights[wave + 8] * crests[wave + 8];
    }
    ((pairs[0] + pairs[4]) + (pairs[2] + pairs[6]))
        + ((pairs[1] + pairs[5]) + (pairs[3] + pairs[7]))
}
