//! Portable maths: the same bits on every platform and at every vector width.
//!
//! The functions use only `+ − × ÷ √` and selects, and have no branches, so loops over them
//! vectorise.

use super::{
    rounding::{low_bits, nearest, nearest_i32},
    simd::{Floats, splat},
};
use fearless_simd::{prelude::*, u32x16};
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

/// A point or a direction: x to the right, y down, z into the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

pub const fn vec3(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3 { x, y, z }
}

impl Vec3 {
    pub const ZERO: Self = vec3(0.0, 0.0, 0.0);
    pub const RIGHT: Self = vec3(1.0, 0.0, 0.0);

    /// The unit vector in the screen's plane, `turns` clockwise from the right.
    #[inline(always)]
    pub fn heading(turns: f32) -> Self {
        let (sin, cos) = sin_cos(turns);
        vec3(cos, sin, 0.0)
    }

    /// A unit vector at most `acos(least_cos)` from +z, uniform over that cap for uniform draws.
    pub fn on_cap(least_cos: f32, around: f32, down: f32) -> Self {
        let z = lerp(1.0, least_cos, down);
        Self::heading(around) * (1.0 - z * z).max(0.0).sqrt() + vec3(0.0, 0.0, z)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    pub fn cross(self, other: Self) -> Self {
        vec3(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The unit vector this way, or `fallback` if there is no way to tell.
    #[inline(always)]
    pub fn unit_or(self, fallback: Self) -> Self {
        let length = self.length();
        Self::select(length > 1e-12, self * (1.0 / length), fallback)
    }

    /// One of two vectors, with no branch.
    #[inline(always)]
    pub fn select(condition: bool, yes: Self, no: Self) -> Self {
        let part = |yes: f32, no: f32| if condition { yes } else { no };
        vec3(part(yes.x, no.x), part(yes.y, no.y), part(yes.z, no.z))
    }

    /// A quarter turn clockwise in the screen's plane.
    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        vec3(-self.y, self.x, 0.0)
    }

    /// Turned in the screen's plane by the angle of the unit vector `by`.
    #[inline(always)]
    pub fn turned(self, by: Self) -> Self {
        vec3(self.x * by.x - self.y * by.y, self.x * by.y + self.y * by.x, self.z)
    }

    /// Turned so that +z points along the unit vector `axis`.
    pub fn about_axis(self, axis: Self) -> Self {
        let side = axis.perpendicular().unit_or(Self::RIGHT);
        side * self.x + axis.cross(side) * self.y + axis * self.z
    }

    /// Without its z.
    #[inline(always)]
    pub fn flat(self) -> Self {
        vec3(self.x, self.y, 0.0)
    }

    #[inline(always)]
    pub fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl Add for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        vec3(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl AddAssign for Vec3 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        vec3(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        vec3(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Neg for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self * -1.0
    }
}

#[inline(always)]
pub fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// `f32::max` in one instruction. A NaN in `value` gives `bound`.
#[inline(always)]
pub fn larger(value: f32, bound: f32) -> f32 {
    if value > bound { value } else { bound }
}

/// `f32::min` in one instruction. A NaN in `value` gives `bound`.
#[inline(always)]
pub fn smaller(value: f32, bound: f32) -> f32 {
    if value < bound { value } else { bound }
}

/// `value` held to `low..=high`, by selects, which treat NaN and zeros alike everywhere.
#[inline(always)]
pub fn clamp(value: f32, low: f32, high: f32) -> f32 {
    smaller(larger(value, low), high)
}

/// `value` brought into `0..length`, unless `length` is 0.
#[inline(always)]
pub fn wrap(value: f32, length: f32) -> f32 {
    if length > 0.0 { value - (value / length).floor() * length } else { value }
}

/// Degrees as turns, the unit of [`sin_cos`].
#[inline(always)]
pub fn turns(degrees: f32) -> f32 {
    degrees / 360.0
}

/// The sine and cosine of an angle in turns, within 2e-7, and exact at quarter turns.
#[inline(always)]
pub fn sin_cos(turns: f32) -> (f32, f32) {
    let quarters = clamp(turns, -1e6, 1e6) * 4.0;
    let quadrant = nearest_i32(quarters);
    let x = (quarters - nearest(quarters)) * std::f32::consts::FRAC_PI_2;
    let xx = x * x;
    let sin = x + x
        * xx
        * (-1.0 / 6.0 + xx * (1.0 / 120.0 + xx * (-1.0 / 5040.0 + xx * (1.0 / 362_880.0))));
    let cos = 1.0 + xx * (-0.5 + xx * (1.0 / 24.0 + xx * (-1.0 / 720.0 + xx * (1.0 / 40_320.0))));
    let (sin, cos) = if quadrant & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    if quadrant & 2 == 0 { (sin, cos) } else { (-sin, -cos) }
}

/// The bits of [`sin_cos`]'s sine for each lane, from quarter turns. No lane may be a NaN.
///
/// It picks the series before summing it, and takes each step for all `N` before the next, so that
/// no step waits for the one before.
#[inline(always)]
pub fn sines<const N: usize, S: Simd>(quarters: [Floats<S>; N]) -> [Floats<S>; N] {
    /// Of the sine, and of the cosine.
    const SERIES: [(f32, f32); 4] = [
        (1.0 / 362_880.0, 1.0 / 40_320.0),
        (-1.0 / 5040.0, -1.0 / 720.0),
        (1.0 / 120.0, 1.0 / 24.0),
        (-1.0 / 6.0, -0.5),
    ];
    let simd = quarters[0].simd;
    let (mut x, mut xx, mut sum) = (quarters, quarters, quarters);
    let mut quadrant = [u32x16::splat(simd, 0); N];
    for n in 0..N {
        let held = quarters[n].max(-4e6).min(4e6);
        quadrant[n] = low_bits(held);
        x[n] = (held - nearest(held)) * std::f32::consts::FRAC_PI_2;
        xx[n] = x[n] * x[n];
    }
    for (term, (sin, cos)) in SERIES.into_iter().enumerate() {
        for n in 0..N {
            let factor = (quadrant[n] & 1).simd_eq(0).select(splat(simd, sin), splat(simd, cos));
            sum[n] = if term == 0 { factor } else { factor + xx[n] * sum[n] };
        }
    }
    for n in 0..N {
        let first = (quadrant[n] & 1).simd_eq(0).select(x[n], splat(simd, 1.0));
        let value = first + first * xx[n] * sum[n];
        sum[n] = (value.bitcast::<u32x16<S>>() ^ (quadrant[n] & 2) << 30).bitcast();
    }
    sum
}

/// `e` to the power of `-x`, for `x` of 0 or more. It is 0 from 40 on, which keeps denormals out.
#[inline(always)]
pub fn exp_neg(x: f32) -> f32 {
    let halvings = clamp(x, 0.0, 40.0) * -std::f32::consts::LOG2_E;
    let r = (halvings - nearest(halvings)) * std::f32::consts::LN_2;
    let tail = 1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * tail)));
    let power = f32::from_bits((nearest_i32(halvings) + 127).cast_unsigned() << 23);
    if x < 40.0 { series * power } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::{dispatch, levels};

    #[test]
    fn sine_and_cosine_agree_with_libm() {
        for step in -20_000..20_000 {
            let turns = step as f32 / 4099.0;
            let radians = f64::from(turns) * std::f64::consts::TAU;
            let (sin, cos) = sin_cos(turns);
            assert!((f64::from(sin) - libm::sin(radians)).abs() < 2e-7, "{turns}");
            for level in levels() {
                let wide = dispatch!(level, simd => sines([splat(simd, 4.0 * turns)])[0][3]);
                assert_eq!(wide.to_bits(), sin.to_bits(), "{turns}");
            }
            assert!((f64::from(cos) - libm::cos(radians)).abs() < 2e-7, "{turns}");
        }
        assert_eq!(sin_cos(-0.25), (-1.0, 0.0));
    }

    #[test]
    fn the_exponential_agrees_with_libm() {
        for step in 0..5000 {
            let x = step as f32 / 101.0;
            assert!((f64::from(exp_neg(x)) - libm::exp(-f64::from(x))).abs() < 2e-7, "{x}");
        }
    }
}
