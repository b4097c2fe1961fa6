//! The pull of what is far from a box, worked out at a few points and read between them.
//!
//! The points are four Chebyshev nodes along each axis, so the reading is a cubic whose error is even
//! over the box.

use super::{
    pull::{Law, Pull},
    sources::{Sources, add_lanes, lanes},
    tree::{Body, LEAF},
};
use crate::base::{
    extent::Extent,
    simd::{Floats, dispatch, splat},
};
use fearless_simd::{Level, prelude::*};

/// The cosines of a sixteenth and of three sixteenths of a turn.
const OUTER: f32 = 0.923_879_5;
const INNER: f32 = 0.382_683_43;
const NODES: [f32; 4] = [-OUTER, -INNER, INNER, OUTER];

pub struct Lattice {
    middle: [f32; 3],
    half: [f32; 3],
    /// With x changing fastest. A flat lattice has the first sixteen.
    pulls: [Pull; 64],
}

impl Lattice {
    pub fn new(extent: &Extent, far: &Sources, law: Law, level: Level) -> Self {
        let (middle, half) = (extent.middle(), extent.sides().map(|side| 0.5 * side));
        let nodes: [Body; 64] = std::array::from_fn(|node| {
            let place = |axis: usize| middle[axis] + half[axis] * NODES[node >> (2 * axis) & 3];
            Body { position: [0, 1, 2].map(place), mass: 0.0, index: 0 }
        });
        let mut pulls = [Pull::default(); 64];
        far.pull(&nodes[..1 << (2 * law.axes)], law, level, &mut pulls);
        Self { middle, half, pulls }
    }

    /// Adds the pull on each of `bodies`, which are in its box, to `out`.
    pub fn pull(&self, bodies: &[Body], law: Law, level: Level, out: &mut [Pull]) {
        for (own, out) in bodies.chunks(LEAF).zip(out.chunks_mut(LEAF)) {
            match law.axes {
                2 => dispatch!(level, simd => self.read::<_, 2>(simd, own, out)),
                _ => dispatch!(level, simd => self.read::<_, 3>(simd, own, out)),
            }
        }
    }

    #[inline(always)]
    fn read<S: Simd, const AXES: usize>(&self, simd: S, own: &[Body], out: &mut [Pull]) {
        let zero = splat(simd, 0.0);
        let mut shares = [[splat(simd, 1.0); 4]; 3];
        for (axis, place) in lanes::<S, AXES>(simd, own).into_iter().enumerate() {
            let per_half = if self.half[axis] > 1e-9 { 1.0 / self.half[axis] } else { 0.0 };
            shares[axis] = lagrange((place - self.middle[axis]) * per_half);
        }
        let (mut sum, mut tide) = ([zero; AXES], zero);
        for (row, pulls) in self.pulls[..1 << (2 * AXES)].chunks(4).enumerate() {
            let of_row = shares[1][row % 4] * shares[2][row / 4];
            for (pull, &along) in pulls.iter().zip(&shares[0]) {
                let share = of_row * along;
                for (sum, &part) in sum.iter_mut().zip(&pull.acceleration) {
                    *sum += share * part;
                }
                tide += share * pull.tide;
            }
        }
        add_lanes(sum, tide, 1.0, out);
    }
}

/// The share that each of [`NODES`] has in the value at `t`.
#[inline(always)]
fn lagrange<S: Simd>(t: Floats<S>) -> [Floats<S>; 4] {
    const GAP: f32 = OUTER * OUTER - INNER * INNER;
    let outer = (t * t - INNER * INNER) * (0.5 / (OUTER * GAP));
    let inner = (t * t - OUTER * OUTER) * (0.5 / (INNER * GAP));
    [-outer * (t - OUTER), inner * (t - INNER), -inner * (t + INNER), outer * (t + OUTER)]
}
