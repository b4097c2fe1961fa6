//! Smooth noise in three parts, from -1 to 1, that is read a block at a time with no gathers.
//!
//! It is value noise whose lattice lines along x are drawn from a small stock of finished rows, so a
//! block is a blend of four loads. Each row has its own phase, which hides the lattice. The pattern
//! depends on the place in lattice units alone, so a finer grid samples the same noise more finely.

use super::field::{Block, Shape, Triple, WIDTH};
use crate::base::{math::lerp, simd::Floats};
use fearless_simd::prelude::*;

const STOCK_BITS: u32 = 7;
/// One more than is used, so that neighbouring blocks of a row fall in different sets of the cache.
const STOCK: usize = (1 << STOCK_BITS) + 1;
/// The pattern repeats after drifting this many lattice units.
const PERIOD: u32 = 65_536;

pub struct Noise {
    /// For each block of a row, that block of every row in stock.
    stock: Vec<[Block; STOCK]>,
    height: usize,
    /// Lattice units a cell.
    density: f64,
    /// Lattice units a second along y and z.
    drift: [f64; 2],
    salt: u32,
}

/// Where a cell lies between two lattice planes of an axis.
#[derive(Clone, Copy)]
struct Between {
    /// An odd hash of each plane.
    keys: [u32; 2],
    /// The second one's weight, and how fast that grows.
    weight: f32,
    slope: f32,
}

/// The noise at one time.
pub struct Pattern<'a> {
    noise: &'a Noise,
    rows: Vec<Between>,
    /// Where z = 0 is on the lattice.
    front: f64,
}

/// The noise at one time and one z.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    stock: &'a [[Block; STOCK]],
    rows: &'a [Between],
    depth: Between,
}

/// The noise along one row.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    stock: &'a [[Block; STOCK]],
    picks: [u8; 4],
    weights: [f32; 4],
}

impl Noise {
    /// Its lattice points are `spacing` cells apart. It moves up at `rise` of them a second, and
    /// changes `rate` times a second.
    pub fn new(salt: u32, shape: Shape, spacing: f32, rise: f32, rate: f32) -> Self {
        let density = 1.0 / f64::from(spacing);
        let (height, drift) = (shape.cells[1], [rise, rate].map(f64::from));
        let stock = vec![[Block::ZERO; STOCK]; shape.across];
        let mut noise = Self { stock, height, density, drift, salt };
        (0..3).for_each(|part| noise.fill(part, part, |from, to, at| lerp(from, to, at.weight)));
        noise
    }

    /// Makes it a noise for [`Sheet::swirls`]: its second part is the slope of its first along x.
    pub fn for_swirls(mut self) -> Self {
        self.fill(1, 0, |from, to, at| (to - from) * at.slope);
        self
    }

    /// Writes a part, from the lattice values of the part `of`.
    fn fill(&mut self, part: usize, of: usize, value: fn(f32, f32, Between) -> f32) {
        for row in 0..STOCK {
            let key = hash(self.salt, (3 * row + of) as u32);
            for x in 0..self.stock.len() * WIDTH {
                let at =
                    Between::new(key, (x as f64 + 0.5) * self.density + f64::from(uniform(key)));
                let [from, to] = at.keys.map(|key| 2.0 * uniform(key) - 1.0);
                self.stock[x / WIDTH][row].0[part][x % WIDTH] = value(from, to, at);
            }
        }
    }

    pub fn at(&self, seconds: f64) -> Pattern<'_> {
        let [top, front] = self.drift.map(|pace| (pace * seconds).rem_euclid(PERIOD.into()));
        let row = |y| Between::new(!self.salt, (y as f64 + 0.5) * self.density + top);
        Pattern { noise: self, rows: (0..self.height).map(row).collect(), front }
    }
}

impl Between {
    /// `place` is 0 or more.
    fn new(salt: u32, place: f64) -> Self {
        let (plane, past) = (place as u32, place.fract() as f32);
        Self {
            keys: [0, 1].map(|next| hash(salt, plane.wrapping_add(next) % PERIOD) | 1),
            weight: past * past * (3.0 - 2.0 * past),
            slope: 6.0 * past * (1.0 - past),
        }
    }
}

impl Pattern<'_> {
    pub fn sheet(&self, z: usize) -> Sheet<'_> {
        let Noise { stock, density, salt, .. } = self.noise;
        let depth = Between::new(salt.rotate_left(16), (z as f64 + 0.5) * density + self.front);
        Sheet { stock, rows: &self.rows, depth }
    }
}

impl<'a> Sheet<'a> {
    #[inline(always)]
    pub fn line(&self, y: usize) -> Line<'a> {
        let (Between { keys: [up, down], weight, .. }, [near, far]) =
            (self.rows[y], self.depth.keys);
        let pick = |y: u32, z: u32| (y.wrapping_mul(z) >> (32 - STOCK_BITS)) as u8;
        Line {
            stock: self.stock,
            picks: [pick(up, near), pick(down, near), pick(up, far), pick(down, far)],
            weights: products([1.0 - weight, weight], [1.0 - self.depth.weight, self.depth.weight]),
        }
    }

    /// Along one row, a flow with no divergence.
    #[inline(always)]
    pub fn swirls(&self, y: usize) -> Swirls<'a> {
        let (line, y, z) = (self.line(y), self.rows[y], self.depth);
        let along_y = products([-y.slope, y.slope], [1.0 - z.weight, z.weight]);
        let along_z = products([1.0 - y.weight, y.weight], [-z.slope, z.slope]);
        Swirls([line, Line { weights: along_y, ..line }, Line { weights: along_z, ..line }])
    }
}

#[inline(always)]
fn products([up, down]: [f32; 2], [near, far]: [f32; 2]) -> [f32; 4] {
    [up * near, down * near, up * far, down * far]
}

impl Line<'_> {
    #[inline(always)]
    pub fn part<S: Simd>(&self, simd: S, index: usize, part: usize) -> Floats<S> {
        let (stock, weights) = (&self.stock[index], self.weights);
        let row = |corner: usize| &stock[usize::from(self.picks[corner]) % (1 << STOCK_BITS)];
        (row(0).part(simd, part) * weights[0] + row(1).part(simd, part) * weights[1])
            + (row(2).part(simd, part) * weights[2] + row(3).part(simd, part) * weights[3])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, index: usize) -> Triple<S> {
        [self.part(simd, index, 0), self.part(simd, index, 1), self.part(simd, index, 2)]
    }
}

/// A line, and its slopes along y and z.
pub struct Swirls<'a>([Line<'a>; 3]);

impl Swirls<'_> {
    /// The curl of a potential whose z is the first part, and whose x is the third.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, index: usize) -> Triple<S> {
        let [plain, along_y, along_z] = &self.0;
        let down = along_z.part(simd, index, 2) - plain.part(simd, index, 1);
        [along_y.part(simd, index, 0), down, -along_y.part(simd, index, 2)]
    }
}

pub fn hash(key: u32, number: u32) -> u32 {
    let mixed = (key ^ number).wrapping_mul(0x9e37_79b1);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b);
    mixed ^ (mixed >> 13)
}

fn uniform(word: u32) -> f32 {
    (word >> 8) as f32 / (1 << 24) as f32
}
