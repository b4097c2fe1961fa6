//! The pull of some bodies and cells on others, sixteen at a time.
//!
//! Each body that is pulled has a lane, and adds the sources in order, so that its sum is the same at
//! any vector width. A cell pulls with its quadrupole too: in a flat disc, the errors of centres alone
//! all have one sign.

use super::{
    neighbours::squared,
    pull::{Law, Pull},
    tree::{Body, Cell, LEAF},
};
use crate::base::{
    rounding::nearest,
    simd::{Floats, dispatch, load, splat},
};
use fearless_simd::{Level, prelude::*, u32x16};

pub struct Sources {
    /// Of all their masses.
    sign: f32,
    pub cells: Vec<Cell>,
    /// Each a position and the size of a mass.
    bodies: Vec<([f32; 3], f32)>,
}

impl Sources {
    pub fn new(sign: f32) -> Self {
        Self { sign, cells: Vec::new(), bodies: Vec::new() }
    }

    /// Those that have no mass of its sign then cost nothing.
    pub fn add_bodies(&mut self, bodies: &[Body]) {
        let all = bodies.iter().map(|body| (body.position, body.mass_of(self.sign)));
        self.bodies.extend(all.filter(|&(_, mass)| mass > 0.0));
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.bodies.clear();
    }

    /// Adds their pull on each of `bodies` to `out`.
    pub fn pull(&self, bodies: &[Body], law: Law, level: Level, out: &mut [Pull]) {
        for (own, out) in bodies.chunks(LEAF).zip(out.chunks_mut(LEAF)) {
            match law.axes {
                2 => dispatch!(level, simd => self.sum::<_, 2>(simd, own, law, out)),
                _ => dispatch!(level, simd => self.sum::<_, 3>(simd, own, law, out)),
            }
        }
    }

    #[inline(always)]
    fn sum<S: Simd, const AXES: usize>(&self, simd: S, own: &[Body], law: Law, out: &mut [Pull]) {
        let zero = splat(simd, 0.0);
        let (position, mut sum, mut tide) = (lanes::<S, AXES>(simd, own), [zero; AXES], zero);
        let soft = law.softening * law.softening;
        for (at, mass) in &self.bodies {
            let way = way_to(at, &position, law.wrap);
            let square = squared(&way);
            let inverse = inverse_root(square + soft);
            let strength = (inverse * inverse) * (inverse * *mass);
            for axis in 0..AXES {
                sum[axis] += way[axis] * strength;
            }
            // A body raises no tide on itself.
            tide += square.simd_gt(0.0).select(strength, zero);
        }
        for Cell { centre, mass, spread, .. } in &self.cells {
            let way = way_to(centre, &position, law.wrap);
            let inverse = inverse_root(squared(&way) + soft);
            let per_square = inverse * inverse;
            // Scaled before it meets the spread, so that nothing overflows.
            let (x, y) = (way[0] * per_square, way[1] * per_square);
            let [xx, yy, zz, xy, xz, yz] = *spread;
            let mut skew = [x * xx + y * xy, x * xy + y * yy, zero];
            let along = if AXES == 2 {
                x * skew[0] + y * skew[1]
            } else {
                let z = way[AXES - 1] * per_square;
                skew = [skew[0] + z * xz, skew[1] + z * yz, x * xz + y * yz + z * zz];
                x * skew[0] + y * skew[1] + z * skew[2]
            };
            let gain = along * 7.5 - per_square * (1.5 * (xx + yy + zz)) + 1.0;
            let strength = per_square * (inverse * *mass);
            for axis in 0..AXES {
                sum[axis] += (way[axis] * gain - skew[axis] * 3.0) * strength;
            }
            tide += strength;
        }
        add_lanes(sum, tide, self.sign, out);
    }
}

/// The positions of up to sixteen bodies. Spare lanes repeat the first.
#[inline(always)]
pub fn lanes<S: Simd, const AXES: usize>(simd: S, bodies: &[Body]) -> [Floats<S>; AXES] {
    let mut position = [splat(simd, 0.0); AXES];
    for (axis, position) in position.iter_mut().enumerate() {
        let mut lanes = [bodies[0].position[axis]; LEAF];
        lanes.iter_mut().zip(bodies).for_each(|(lane, body)| *lane = body.position[axis]);
        *position = load(simd, &lanes);
    }
    position
}

#[inline(always)]
pub fn add_lanes<S: Simd, const AXES: usize>(
    acceleration: [Floats<S>; AXES],
    tide: Floats<S>,
    sign: f32,
    out: &mut [Pull],
) {
    for (lane, out) in out.iter_mut().enumerate() {
        for (out, part) in out.acceleration.iter_mut().zip(&acceleration) {
            *out += part.as_slice()[lane] * sign;
        }
        out.tide += tide.as_slice()[lane];
    }
}

#[inline(always)]
fn way_to<S: Simd, const AXES: usize>(
    to: &[f32; 3],
    from: &[Floats<S>; AXES],
    wrap: [f32; 2],
) -> [Floats<S>; AXES] {
    let mut way = *from;
    for axis in 0..AXES {
        way[axis] = splat(from[0].simd, to[axis]) - from[axis];
    }
    for (way, length) in way.iter_mut().zip(wrap) {
        if length > 0.0 {
            *way -= nearest(*way * (1.0 / length)) * length;
        }
    }
    way
}

/// Within 10⁻⁶ of one over the root, in a third of the time of a true root and a division. Halving
/// the exponent gives a first guess, and a series in its error mends that.
#[inline(always)]
fn inverse_root<S: Simd>(value: Floats<S>) -> Floats<S> {
    let bits: u32x16<S> = value.bitcast();
    let guess: Floats<S> = (u32x16::splat(value.simd, 0x5f37_59df) - (bits >> 1)).bitcast();
    let error = value * guess * guess - 1.0;
    guess * (((error * -0.313_9 + 0.376_3) * error - 0.5) * error + 0.999_999_2)
}
