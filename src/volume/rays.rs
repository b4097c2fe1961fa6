//! What sixteen rays read of the gas, and what they gather from it.

use crate::base::simd::{Floats, splat};
use fearless_simd::prelude::*;

/// A ray that has less than this left is spent, and its pixel opaque.
const SPENT: f32 = 0.008;
/// An optical depth that nothing gets through.
const OPAQUE: f32 = 60.0;

/// The fields where the rays cross a slice.
#[derive(Clone, Copy)]
pub struct Fine<S: Simd> {
    pub smoke: Floats<S>,
    pub fire: Floats<S>,
    pub sun: Floats<S>,
    pub sky: Floats<S>,
}

/// The same on a slice of the coarse grid.
#[derive(Clone, Copy)]
pub struct Smooth<S: Simd> {
    pub glow: Floats<S>,
    pub places: [[Floats<S>; 3]; 2],
    /// How much each lattice shows.
    pub patches: [Floats<S>; 2],
    pub velocity: [Floats<S>; 3],
}

/// What rays have met since the slab began, each thing weighted by how much of it shows.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    /// The share that is still to come, of the slab and of the whole ray up to the slab.
    pub left: Floats<S>,
    pub before: Floats<S>,
    pub sun: Floats<S>,
    pub sky: Floats<S>,
    pub glow: Floats<S>,
    pub fire: [Floats<S>; 3],
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn new(before: Floats<S>) -> Self {
        let [none, left] = [splat(before.simd, 0.0), splat(before.simd, 1.0)];
        let left = before.simd_gt(0.0).select(left, none);
        Self { left, before, sun: none, sky: none, glow: none, fire: [none; 3] }
    }

    /// Goes through these optical depths. Gives the share that they stop, and the smoke's part of it.
    #[inline(always)]
    pub fn pass(&mut self, smoke: Floats<S>, flame: Floats<S>) -> (Floats<S>, Floats<S>) {
        // exp(x) is about 1 + x × series, which gives the smoke's part with no second division.
        let depth = (smoke + flame).min(OPAQUE);
        let series = depth * (depth * (depth * 0.055 + 0.16) + 0.5) + 1.0;
        let left = self.left / (depth * series + 1.0);
        let sooty = smoke.min(OPAQUE) * series * left;
        let left = (left * self.before).simd_gt(SPENT).select(left, splat(left.simd, 0.0));
        (std::mem::replace(&mut self.left, left) - left, sooty)
    }
}

/// What only the passes need of a slice.
#[derive(Clone, Copy)]
pub struct Extra<S: Simd> {
    pub outward: [Floats<S>; 3],
    pub six_way: [Floats<S>; 6],
}

/// What rays have met since the slab began, for the passes.
#[derive(Clone, Copy)]
pub struct Sums<S: Simd> {
    pub outward: [Floats<S>; 3],
    /// The way that the small billows face.
    pub facing: [Floats<S>; 3],
    pub velocity: [Floats<S>; 3],
    pub slice: Floats<S>,
    pub six_way: [Floats<S>; 6],
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub fn new(none: Floats<S>) -> Self {
        let three = [none; 3];
        Self { outward: three, facing: three, velocity: three, slice: none, six_way: [none; 6] }
    }
}

/// The gas from one slice to the next. Each pair is the front and the back.
pub struct Stretch<S: Simd> {
    pub z: usize,
    pub fine: [Fine<S>; 2],
    pub extra: [Extra<S>; 2],
    /// The slices of the coarse grid that lie round it.
    pub smooth: [Smooth<S>; 2],
    /// In cells, along each ray.
    pub length: Floats<S>,
}
