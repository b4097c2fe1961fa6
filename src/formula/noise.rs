//! The noise of formulas: Perlin's gradient noise, with hashed gradients and cells of size 1.

use super::op::Kernel;
use crate::base::{rounding::nearest_i32, simd};

/// Gradient noise is 0 on its lattice, where whole numbers such as `index` would otherwise fall.
const OFFSETS: [f32; 3] = [0.3125, 0.468_75, 0.593_75];
/// Odd factors that spread each axis's cells over 32 bits.
const SPREADS: [u32; 4] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f, 0x1656_67b1];
/// Brings the standard deviation to about 0.4.
const GAIN: f32 = 2.2;
/// Rows that are tried for a cell that they share: a block of a shape's pixels, or a span of a filter's.
const GROUP: usize = 16;

/// Takes x, y and z. With two more columns it also changes along a fourth axis: a place on it, and
/// the whole number of cells after which it repeats.
pub struct Noise {
    seed: u32,
}

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self { seed: xxhash_rust::xxh3::xxh3_64_with_seed(b"noise", seed) as u32 }
    }
}

impl Kernel for Noise {
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        let out = &mut *outputs[0];
        simd::widest(
            #[inline(always)]
            || {
                // The rows from `done` up to `start` share no cell, and wait to be done together.
                let (mut done, mut start) = (0, 0);
                while done < out.len() {
                    let shared = Cell::shared(inputs, start);
                    if shared.is_none() && start < out.len() {
                        start = out.len().min(start + GROUP);
                        continue;
                    }
                    if done < start {
                        self.anywhere(inputs, done, &mut out[done..start]);
                    }
                    let Some((cell, end)) = shared else { break };
                    self.within(cell, inputs, start, &mut out[start..end]);
                    (done, start) = (end, end);
                }
                // Bent into −1..1, since cutting it off would leave flat patches.
                for value in out {
                    let raw = *value * GAIN;
                    *value = raw / (1.0 + raw * raw).sqrt();
                }
            },
        );
    }
}

/// The first three columns, from row `start` on.
#[inline(always)]
fn points<'a>(inputs: &[&'a [f32]], start: usize, rows: usize) -> [&'a [f32]; 3] {
    [&inputs[0][start..][..rows], &inputs[1][start..][..rows], &inputs[2][start..][..rows]]
}

impl Noise {
    #[inline(always)]
    fn anywhere(&self, inputs: &[&[f32]], start: usize, out: &mut [f32]) {
        let (rows, seed) = (out.len(), self.seed);
        let [x, y, z] = points(inputs, start, rows);
        if let [_, _, _, places, periods] = inputs {
            let (places, periods) = (&places[start..][..rows], &periods[start..][..rows]);
            out.fill(0.0);
            for end in [0.0, 1.0] {
                for row in 0..rows {
                    let (slice, point) =
                        (Slice::new(places[row], periods[row], end), [x[row], y[row], z[row]]);
                    out[row] += slice.weight * slice.at(seed, point, corner(point));
                }
            }
        } else {
            for row in 0..rows {
                let point = [x[row], y[row], z[row]];
                out[row] = Slice::ONLY.at(seed, point, corner(point));
            }
        }
    }

    /// The same bits for rows of one cell. Its gradients do not follow the row, so the compiler
    /// hashes them before the loop, which leaves a third of the work.
    #[inline(always)]
    fn within(&self, cell: Cell, inputs: &[&[f32]], start: usize, out: &mut [f32]) {
        let (rows, seed) = (out.len(), self.seed);
        let [x, y, z] = points(inputs, start, rows);
        if let Some([place, period]) = cell.fourth {
            out.fill(0.0);
            for end in [0.0, 1.0] {
                let slice = Slice::new(place, period, end);
                for row in 0..rows {
                    out[row] +=
                        slice.weight * slice.at(seed, [x[row], y[row], z[row]], cell.corner);
                }
            }
        } else {
            for row in 0..rows {
                out[row] = Slice::ONLY.at(seed, [x[row], y[row], z[row]], cell.corner);
            }
        }
    }
}

/// A cell of the lattice, at one place on the fourth axis. Neighbouring pixels mostly share one.
#[derive(Clone, Copy)]
struct Cell {
    corner: [f32; 3],
    /// The place and the period.
    fourth: Option<[f32; 2]>,
}

impl Cell {
    /// The one that holds whole [`GROUP`]s of rows from `start` on, if any does, and where they end.
    #[inline(always)]
    fn shared(inputs: &[&[f32]], start: usize) -> Option<(Self, usize)> {
        let first = [*inputs[0].get(start)?, inputs[1][start], inputs[2][start]];
        let fourth = (inputs.len() > 3).then(|| [inputs[3][start], inputs[4][start]]);
        let (cell, mut end) = (Self { corner: corner(first), fourth }, start);
        while end + GROUP <= inputs[0].len() && cell.holds(inputs, end) {
            end += GROUP;
        }
        (end > start).then_some((cell, end))
    }

    #[inline(always)]
    fn holds(self, inputs: &[&[f32]], start: usize) -> bool {
        let [x, y, z] = points(inputs, start, GROUP);
        // Just the floats from 0 up to 1 have bits below those of 1.
        let offset = |at: f32, axis: usize| (at + OFFSETS[axis] - self.corner[axis]).to_bits();
        let mut most = 0;
        for row in 0..GROUP {
            most = most.max(offset(x[row], 0).max(offset(y[row], 1)).max(offset(z[row], 2)));
        }
        let mut differ = 0;
        for (column, shared) in inputs[3..].iter().zip(self.fourth.unwrap_or_default()) {
            for value in &column[start..][..GROUP] {
                differ |= value.to_bits() ^ shared.to_bits();
            }
        }
        most < 1_f32.to_bits() && differ == 0
    }
}

/// Of the cell that a point lies in.
#[inline(always)]
fn corner([x, y, z]: [f32; 3]) -> [f32; 3] {
    [(x + OFFSETS[0]).floor(), (y + OFFSETS[1]).floor(), (z + OFFSETS[2]).floor()]
}

/// The lattice at one end of a cell of the fourth axis.
#[derive(Clone, Copy)]
struct Slice {
    key: u32,
    offset: Option<f32>,
    weight: f32,
}

impl Slice {
    /// Of the noise that has no fourth axis.
    const ONLY: Self = Self { key: 0, offset: None, weight: 1.0 };

    #[inline(always)]
    fn new(place: f32, period: f32, end: f32) -> Self {
        let cell = place.floor() + end;
        let offset = place - cell;
        let cell = if cell >= period { cell - period } else { cell };
        Self { key: key(cell + 1.0, 3), offset: Some(offset), weight: 1.0 - fade(offset.abs()) }
    }

    #[inline(always)]
    fn at(self, seed: u32, point: [f32; 3], corner: [f32; 3]) -> f32 {
        let (x, y, z) =
            (Axis::new(point, corner, 0), Axis::new(point, corner, 1), Axis::new(point, corner, 2));
        let start = seed.wrapping_add(self.key);
        let (near, far) = (self.face(start, x, y, z, 0), self.face(start, x, y, z, 1));
        near + (far - near) * z.share
    }

    #[inline(always)]
    fn face(self, start: u32, x: Axis, y: Axis, z: Axis, k: usize) -> f32 {
        let mut edges = [0.0; 2];
        for (j, edge) in edges.iter_mut().enumerate() {
            let key = start.wrapping_add(y.keys[j]).wrapping_add(z.keys[k]);
            let [a, b] = [y.offsets[j], z.offsets[k]];
            let left = slope(key.wrapping_add(x.keys[0]), [x.offsets[0], a, b], self.offset);
            let right = slope(key.wrapping_add(x.keys[1]), [x.offsets[1], a, b], self.offset);
            *edge = left + (right - left) * x.share;
        }
        edges[0] + (edges[1] - edges[0]) * y.share
    }
}

/// The two ends of the cell that a coordinate lies in.
#[derive(Clone, Copy)]
struct Axis {
    keys: [u32; 2],
    offsets: [f32; 2],
    share: f32,
}

impl Axis {
    #[inline(always)]
    fn new(point: [f32; 3], corner: [f32; 3], axis: usize) -> Self {
        let (place, cell) = (point[axis] + OFFSETS[axis], corner[axis]);
        let (key, offset) = (key(cell, axis), place - cell);
        Self {
            keys: [key, key.wrapping_add(SPREADS[axis])],
            offsets: [offset, offset - 1.0],
            share: fade(offset),
        }
    }
}

#[inline(always)]
fn key(cell: f32, axis: usize) -> u32 {
    nearest_i32(cell).cast_unsigned().wrapping_mul(SPREADS[axis])
}

#[inline(always)]
fn fade(t: f32) -> f32 {
    t * t * t * (10.0 + t * (t * 6.0 - 15.0))
}

/// The height at `offset` of a corner's plane. Each byte of its hash is one part of the gradient.
#[inline(always)]
fn slope(key: u32, [x, y, z]: [f32; 3], w: Option<f32>) -> f32 {
    let hash = (key ^ key >> 16).wrapping_mul(0x7feb_352d);
    let hash = (hash ^ hash >> 15).wrapping_mul(0x846c_a68b);
    let hash = hash ^ hash >> 16;
    let height = byte(hash, 0) * x + byte(hash, 8) * y + byte(hash, 16) * z;
    (if let Some(w) = w { height + byte(hash, 24) * w } else { height }) * (1.0 / 127.5)
}

#[inline(always)]
fn byte(hash: u32, shift: u32) -> f32 {
    (hash >> shift & 0xff).cast_signed() as f32 - 127.5
}
