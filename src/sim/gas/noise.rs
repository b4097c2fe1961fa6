//! Smooth noise in three parts, from -1 to 1, that is read a block at a time with no gathers.
//!
//! It is value noise whose lattice lines along x are drawn from a small stock of finished rows, so a
//! block is a blend of four loads. Each row has its own phase, which hides the lattice. The pattern
//! depends on the place in lattice units alone, so a finer grid samples the same noise more finely.

use super::field::{Block, Shape, Triple, WIDTH};
use crate::base::{math::lerp, simd::Floats};
use fearless_simd::prelude::*;

const STOCK_BITS: u32 = 7;
/// The pattern repeats after drifting this many lattice units.
const PERIOD: f64 = 65_536.0;

pub struct Noise {
    rows: Vec<Block>,
    across: usize,
    /// Lattice units a cell.
    density: f64,
    /// Lattice units a second along y and z.
    drift: [f64; 2],
    salt: u32,
}

/// The noise at one z and one time.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    noise: &'a Noise,
    /// Where y = 0 is on the lattice.
    top: f64,
    /// A hash of each of the lattice planes on either side, and the second one's weight.
    planes: [u32; 2],
    weight: f32,
}

/// The noise along one row.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    rows: [&'a [Block]; 4],
    weights: [f32; 4],
}

impl Noise {
    /// Its lattice points are `spacing` cells apart. It moves up at `rise` of them a second, and
    /// changes `rate` times a second.
    pub fn new(salt: u32, shape: Shape, spacing: f32, rise: f32, rate: f32) -> Self {
        let density = 1.0 / f64::from(spacing);
        let mut rows = vec![Block::ZERO; shape.across << STOCK_BITS];
        for (number, row) in (0..).zip(rows.chunks_mut(shape.across)) {
            for part in 0..3 {
                let key = hash(salt, 3 * number + part as u32);
                let (phase, value) =
                    (f64::from(uniform(key)), |at| 2.0 * uniform(hash(key, at)) - 1.0);
                for x in 0..shape.across * WIDTH {
                    let (at, weight) = split((x as f64 + 0.5) * density + phase);
                    row[x / WIDTH].0[part][x % WIDTH] = lerp(value(at), value(at + 1), weight);
                }
            }
        }
        Self { rows, across: shape.across, density, drift: [rise, rate].map(f64::from), salt }
    }

    pub fn sheet(&self, z: usize, seconds: f64) -> Sheet<'_> {
        let [top, front] = self.drift.map(|pace| (pace * seconds).rem_euclid(PERIOD));
        let (plane, weight) = split((z as f64 + 0.5) * self.density + front);
        Sheet { noise: self, top, planes: [plane, plane + 1].map(|at| hash(self.salt, at)), weight }
    }
}

impl<'a> Sheet<'a> {
    #[inline(always)]
    pub fn line(&self, y: usize) -> Line<'a> {
        let Noise { rows, across, density, .. } = self.noise;
        let (at, down) = split(f64::from(y as u32) * density + (0.5 * density + self.top));
        let row = |plane: usize, at: u32| {
            let number = hash(self.planes[plane], at) >> (32 - STOCK_BITS);
            &rows[number as usize * across..][..*across]
        };
        let (up, near, far) = (1.0 - down, 1.0 - self.weight, self.weight);
        Line {
            rows: [row(0, at), row(0, at + 1), row(1, at), row(1, at + 1)],
            weights: [up * near, down * near, up * far, down * far],
        }
    }
}

impl Line<'_> {
    #[inline(always)]
    pub fn part<S: Simd>(&self, simd: S, index: usize, part: usize) -> Floats<S> {
        let ([a, b, c, d], weights) = (self.rows, self.weights);
        (a[index].part(simd, part) * weights[0] + b[index].part(simd, part) * weights[1])
            + (c[index].part(simd, part) * weights[2] + d[index].part(simd, part) * weights[3])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, index: usize) -> Triple<S> {
        [self.part(simd, index, 0), self.part(simd, index, 1), self.part(simd, index, 2)]
    }
}

/// The lattice point before a place, which is 0 or more, and the weight of the next.
#[inline(always)]
fn split(place: f64) -> (u32, f32) {
    let at = place as u32;
    let past = (place - f64::from(at)) as f32;
    (at % PERIOD as u32, past * past * (3.0 - 2.0 * past))
}

#[inline(always)]
pub fn hash(key: u32, number: u32) -> u32 {
    let mixed = (key ^ (number % PERIOD as u32)).wrapping_mul(0x9e37_79b1);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b);
    mixed ^ (mixed >> 13)
}

fn uniform(word: u32) -> f32 {
    (word >> 8) as f32 / (1 << 24) as f32
}
