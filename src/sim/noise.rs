//! Curl noise, as a sum of travelling waves.
//!
//! Each wave moves things at right angles to its own direction, so the sum has no divergence at
//! all. Waves need no lattice or table, and in a loop each makes whole cycles, so the sum repeats.

use super::clock::Clock;
use crate::{
    base::{
        math::{Vec3, lerp, sin_cos},
        random::{Address, Dice, Page},
    },
    scene::force::Noise,
};

const WAVES: usize = 16;

type Lanes = [f32; WAVES];

pub struct Waves {
    /// Turns per pixel along each axis.
    number: [Lanes; 3],
    /// The velocity at a crest, along each axis, for a typical speed of 1.
    crest: [Lanes; 3],
    start: Lanes,
    /// Turns a second.
    frequency: [f64; WAVES],
    phase: Lanes,
}

impl Waves {
    pub fn new(noise: &Noise, scene_seed: u64, clock: &Clock) -> Self {
        let dice = Dice::new(scene_seed, "");
        let zero = [0.0; WAVES];
        let mut waves = Self {
            number: [zero; 3],
            crest: [zero; 3],
            start: zero,
            frequency: [0.0; WAVES],
            phase: zero,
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
            let number = along * (fineness / (2.0 * noise.size));
            let crest = across * (1.0 / fineness.sqrt());
            for axis in 0..3 {
                waves.number[axis][wave] = number.to_array()[axis];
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

    pub fn set_time(&mut self, seconds: f64) {
        for wave in 0..WAVES {
            self.phase[wave] = self.start[wave] + (self.frequency[wave] * seconds).fract() as f32;
        }
    }

    #[inline(always)]
    pub fn at(&self, point: Vec3) -> Vec3 {
        let [kx, ky, kz] = &self.number;
        let mut height = [0.0; WAVES];
        for wave in 0..WAVES {
            height[wave] = sin_cos(
                kx[wave] * point.x + ky[wave] * point.y + kz[wave] * point.z + self.phase[wave],
            )
            .0;
        }
        let [x, y, z] = &self.crest;
        Vec3 { x: weigh(x, &height), y: weigh(y, &height), z: weigh(z, &height) }
    }
}

/// A dot product summed by halves: one fixed order that suits every vector width.
#[inline(always)]
fn weigh(a: &Lanes, b: &Lanes) -> f32 {
    let mut eight = [0.0; 8];
    for i in 0..8 {
        eight[i] = a[i] * b[i] + a[i + 8] * b[i + 8];
    }
    let four = [eight[0] + eight[4], eight[1] + eight[5], eight[2] + eight[6], eight[3] + eight[7]];
    (four[0] + four[2]) + (four[1] + four[3])
}
