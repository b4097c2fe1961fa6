//! A disc's edge, for one disc or for a vector of them.

use crate::base::simd::{Floats, splat, unit};
use fearless_simd::prelude::*;
use std::ops::{Add, Div, Mul, Sub};

/// Below this radius, the samples of a rim miss its area by over 2% at some offsets.
pub const LEAST_PLAIN_RADIUS: f32 = 2.2;

/// A disc's coverage as a ramp in the squared distance. The ramp is a pixel wide, needs no root,
/// and holds exactly the disc's area, where a ramp in the distance holds too much.
#[derive(Clone, Copy)]
pub struct Rim<T = f32> {
    pub slope: T,
    pub height: T,
}

impl<T: Copy + Mul<f32, Output = T> + Add<f32, Output = T>> Rim<T> {
    #[inline(always)]
    pub fn new(radius: T) -> Self
    where
        f32: Div<T, Output = T>,
    {
        Self { slope: 0.5 / radius, height: radius * 0.5 + 0.5 }
    }
}

impl Rim {
    #[inline(always)]
    pub fn cover<S: Simd>(self, squared: Floats<S>) -> Floats<S> {
        unit(splat(squared.simd, self.height) - squared * self.slope)
    }
}

/// How many times `cover × (1 − cover)` to add for a small disc's samples to sum to its `area`, given
/// their sum and that of their squares. That leaves its inside solid and its outside clear.
#[inline(always)]
pub fn correction<T: Copy + Sub<Output = T> + Div<Output = T>>(area: T, sum: T, squares: T) -> T {
    (area - sum) / (sum - squares)
}
