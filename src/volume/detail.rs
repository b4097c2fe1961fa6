//! Billows finer than the solver can hold.
//!
//! They are balls round the points of a bent lattice, so a ray finds the nearest by rounding, with
//! no table to gather from. The lattice is carried by the flow for a moment, which would soon tear
//! it. So there are two, and each is laid afresh while only the other shows. That needs no state:
//! a picture depends on its own time alone.

use super::{AXES, Source, field::Field, nodes::Nodes};
use crate::base::{
    math::{Vec3, vec3},
    memory::Exhausted,
    rounding::nearest,
    simd::{Floats, splat, unit},
};
use fearless_simd::prelude::*;

/// The lattices' axes: two rotations that line up neither with the grid nor with each other.
const TURNS: [[Vec3; 3]; 2] = [
    [vec3(2.0, 3.0, 6.0), vec3(3.0, -6.0, 2.0), vec3(6.0, 2.0, -3.0)],
    [vec3(4.0, -7.0, 4.0), vec3(8.0, 4.0, -1.0), vec3(-1.0, 4.0, 8.0)],
];
/// Cells along the side of a lattice's cube, which holds two billows.
const SPACING: f32 = 5.0;
/// Seconds for which a lattice lasts.
const LIFE: f32 = 0.5;
/// It is never carried at more cells a second than this, or a blast would shred it into noise.
const FASTEST: f32 = 25.0;
/// The width of a patch of billows in a lattice's cubes, how sharply it ends, and its mean strength.
const PATCH_SIZE: f32 = 4.0;
const PATCH_EDGE: f32 = 1.6;
const PATCH_SHARE: f32 = 0.75;
/// How far a lattice is bent, in short waves and in long ones that make its billows differ in size.
const RIPPLE: f32 = 0.9;
const SWELL: f32 = 1.5;
/// The mean of the squared distance to the nearest point of a lattice.
const MEAN: f32 = 19.0 / 128.0;

pub struct Detail<'a> {
    pub lattices: [Lattice<'a>; 2],
}

pub struct Lattice<'a> {
    /// Where each node of the coarse grid is in it.
    pub places: [Field<'a>; 3],
    pub weight: f32,
    /// Its axes, as directions of the cloud's grid.
    pub axes: [Vec3; 3],
}

impl<'a> Detail<'a> {
    /// `velocity` is on the coarse grid.
    pub fn new(
        nodes: &Nodes<'_, 'a>,
        source: &dyn Source,
        [xs, ys, zs]: &[Field; 3],
        seconds: f64,
    ) -> Result<Self, Exhausted> {
        let lattice = |number: usize| {
            let age =
                (seconds / f64::from(LIFE) + 0.5 * number as f64).rem_euclid(1.0) as f32 - 0.5;
            let axes = TURNS[number].map(|axis| axis * (1.0 / axis.length()));
            let [across, down, back] = axes.map(|axis| axis * (1.0 / SPACING));
            let places = nodes.vectors(&|index, cell| {
                let flow = vec3(xs[index], ys[index], zs[index]);
                let held = (1.0 + flow.dot(flow) * (1.0 / (FASTEST * FASTEST))).sqrt();
                let start = source.place(cell) - flow * (age * LIFE / held);
                let straight = vec3(across.dot(start), down.dot(start), back.dot(start));
                let swollen = straight + bend(straight * 0.3) * SWELL;
                swollen + bend(swollen) * RIPPLE
            })?;
            // The squares of the two weights add up to 1, so the detail keeps its strength.
            let weight = (1.0 - 2.0 * age.abs()).sqrt();
            let own = AXES.map(|axis| source.turn(axis));
            let axes = axes.map(|axis| own.map(|own| own.dot(axis)).into());
            Ok(Lattice { places, weight, axes })
        };
        Ok(Self { lattices: [lattice(0)?, lattice(1)?] })
    }
}

/// A smooth offset that never repeats with the lattice, and so hides its rows.
fn bend(at: Vec3) -> Vec3 {
    let wave = |turns: f32| {
        let off = turns - nearest(turns);
        off * (1.6 - 3.2 * off.abs())
    };
    vec3(
        wave(at.y * 0.347 + at.z * 0.131) + wave(at.z * 0.259 - at.x * 0.178),
        wave(at.z * 0.329 + at.x * 0.106) + wave(at.x * 0.271 - at.y * 0.197),
        wave(at.x * 0.364 + at.y * 0.140) + wave(at.y * 0.244 - at.z * 0.161),
    )
}

/// From 0 to 1: how much a lattice shows at a place in it. Billows of one size all over would look
/// like scales, so they come in patches.
#[inline(always)]
pub fn patch<S: Simd>([x, y, z]: [Floats<S>; 3]) -> Floats<S> {
    let (mut sum, size) = (splat(x.simd, 0.0), PATCH_SIZE);
    for turns in [x * 0.83 + y * 0.41, y * 0.71 - z * 0.57, z * 1.07 + x * 0.29] {
        let turns = turns * (1.0 / size);
        sum += (turns - nearest(turns)).abs() - 0.25;
    }
    unit(sum * PATCH_EDGE + PATCH_SHARE)
}

/// The way from the nearest billow's centre to a place in a lattice.
#[inline(always)]
pub fn offset<S: Simd>([x, y, z]: [Floats<S>; 3]) -> [Floats<S>; 3] {
    let [x, y, z] = [x - nearest(x), y - nearest(y), z - nearest(z)];
    // There is one at each cube's centre too. With the corners alone, the crevices are straight.
    let is_central = (x.abs() + y.abs() + z.abs()).simd_gt(0.75);
    let half = is_central.select(splat(x.simd, 0.5), splat(x.simd, 0.0));
    [x - half.copysign(x), y - half.copysign(y), z - half.copysign(z)]
}

/// Above 0 in the crevices between billows, and below it within them.
#[inline(always)]
pub fn crevice<S: Simd>([x, y, z]: [Floats<S>; 3]) -> Floats<S> {
    x * x + y * y + z * z - MEAN
}

#[inline(always)]
pub fn dot<S: Simd>([x, y, z]: [Floats<S>; 3], with: Vec3) -> Floats<S> {
    x * with.x + y * with.y + z * with.z
}
