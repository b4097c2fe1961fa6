//! The transcendental functions of formulas, in radians and within a few ulps.
//!
//! They have no branches, so loops over them vectorise. The sign and payload of a NaN differ by
//! CPU, so no result but another NaN depends on them. The `f32` coefficients are Cephes's.

use crate::base::rounding::{ROUNDER, WIDE_ROUNDER};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LOG2_E, PI, SQRT_2};

/// ln 2 in two parts, the first so short that its product with an exponent is exact.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = -2.121_944_4e-4;

/// `value` held to `-limit..=limit`. NaN stays NaN.
#[inline(always)]
fn within<T: PartialOrd + Copy + std::ops::Neg<Output = T>>(value: T, limit: T) -> T {
    let value = if value > limit { limit } else { value };
    if value < -limit { -limit } else { value }
}

/// The sine of `x` plus `quarters` quarter turns.
#[inline(always)]
fn turned_sine(x: f32, quarters: u32) -> f32 {
    let rounded = f64::from(x) * std::f64::consts::FRAC_2_PI + WIDE_ROUNDER;
    let quadrant = (rounded.to_bits() as u32).wrapping_add(quarters);
    let rest = f64::from(x) - (rounded - WIDE_ROUNDER) * std::f64::consts::FRAC_PI_2;
    // Beyond 1e15 the rest is noise, and must still give a sine.
    let x = within(rest as f32, 0.8);
    let xx = x * x;
    let sin = x + x * xx * (-0.166_666_55 + xx * (8.332_161e-3 + xx * -1.951_529_6e-4));
    let cos =
        1.0 + xx * (-0.5 + xx * (4.166_664_6e-2 + xx * (-1.388_731_6e-3 + xx * 2.443_315_7e-5)));
    let value = if quadrant & 1 == 0 { sin } else { cos };
    if quadrant & 2 == 0 { value } else { -value }
}

#[inline(always)]
pub fn sin(x: f32) -> f32 {
    turned_sine(x, 0)
}

#[inline(always)]
pub fn cos(x: f32) -> f32 {
    turned_sine(x, 1)
}

/// The angle of the point (`x`, `y`), above −π and up to π. A zero of either sign counts as +0.
#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    let steep = y.abs() > x.abs();
    let (short, long) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let past_eighth = short > long * (SQRT_2 - 1.0);
    let (above, below) = if past_eighth { (short - long, short + long) } else { (short, long) };
    let t = above / if below == 0.0 { 1.0 } else { below };
    let tt = t * t;
    let series = -0.333_329_5 + tt * (0.199_777_11 + tt * (-0.138_776_85 + tt * 8.053_744_6e-2));
    let angle = t + t * tt * series + if past_eighth { FRAC_PI_4 } else { 0.0 };
    let angle = if steep { FRAC_PI_2 - angle } else { angle };
    let angle = if x < 0.0 { PI - angle } else { angle };
    if y < 0.0 { -angle } else { angle }
}

/// `e` to the power of `x`. It is 0 below −87, which keeps denormals out.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let held = within(if x < -87.0 { 0.0 } else { x }, 89.0);
    let rounded = held * LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let r = held - doublings * LN_2_HIGH - doublings * LN_2_LOW;
    let tail = 4.166_579_6e-2 + r * (8.333_452e-3 + r * (1.398_199_9e-3 + r * 1.987_569_1e-4));
    let series = 1.0 + (r + r * r * (0.5 + r * (0.166_666_66 + r * tail)));
    // In two factors, since 2¹²⁸ is no f32.
    let exponent = rounded.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32;
    let power = |exponent: i32| f32::from_bits((exponent.wrapping_add(127) as u32) << 23);
    let value = series * power(exponent >> 1) * power(exponent - (exponent >> 1));
    if x < -87.0 { 0.0 } else { value }
}

/// A positive finite `x` as a mantissa between √½ and √2, and an exponent of 2.
#[inline(always)]
fn split(x: f32) -> (f32, f32) {
    let (x, shift) = if x < f32::MIN_POSITIVE { (x * 16_777_216.0, 24) } else { (x, 0) };
    let exponent = x.to_bits().wrapping_sub((SQRT_2 / 2.0).to_bits()) as i32 >> 23;
    (f32::from_bits(x.to_bits().wrapping_sub((exponent << 23) as u32)), (exponent - shift) as f32)
}

/// The natural logarithm.
#[inline(always)]
pub fn log(x: f32) -> f32 {
    let (mantissa, exponent) = split(x);
    let r = mantissa - 1.0;
    let tail = -0.124_201_41 + r * (0.116_769_984 + r * (-0.115_146_1 + r * 7.037_683_6e-2));
    let tail = 0.200_007_14 + r * (-0.166_680_57 + r * (0.142_493_23 + r * tail));
    let series = r * r * r * (0.333_333_3 + r * (-0.249_999_94 + r * tail));
    let value = r + (series + exponent * LN_2_LOW - 0.5 * r * r) + exponent * LN_2_HIGH;
    let value = if x < f32::INFINITY { value } else { x };
    let value = if x == 0.0 { f32::NEG_INFINITY } else { value };
    if x < 0.0 { f32::NAN } else { value }
}

/// `base` to the power of `exponent`. A negative base needs a whole exponent.
///
/// The logarithm's error is multiplied by the exponent, so the work is in `f64`. A power that an
/// `f32` can hold, such as 3⁴, then comes out exact.
#[inline(always)]
pub fn pow(base: f32, exponent: f32) -> f32 {
    let size = base.abs();
    let (mantissa, whole) = split(size);
    let s = (f64::from(mantissa) - 1.0) / (f64::from(mantissa) + 1.0);
    let ss = s * s;
    let tail = 1.0 / 5.0 + ss * (1.0 / 7.0 + ss * (1.0 / 9.0 + ss * (1.0 / 11.0)));
    let log2 = f64::from(whole)
        + s * (1.0 + ss * (1.0 / 3.0 + ss * tail)) * (2.0 * std::f64::consts::LOG2_E);
    let log2 = if size < f32::INFINITY { log2 } else { f64::from(size) };
    let log2 = if size == 0.0 { f64::NEG_INFINITY } else { log2 };

    let doublings = within(log2 * f64::from(exponent), 200.0);
    let rounded = doublings + WIDE_ROUNDER;
    let r = (doublings - (rounded - WIDE_ROUNDER)) * std::f64::consts::LN_2;
    let tail = 1.0 / 120.0 + r * (1.0 / 720.0 + r * (1.0 / 5040.0 + r * (1.0 / 40_320.0)));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * tail))));
    let value = (series * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)) as f32;

    let half = exponent * 0.5;
    let signed = if half.floor() == half { value } else { -value };
    let signed = if exponent.floor() == exponent { signed } else { f32::NAN };
    let value = if base < 0.0 { signed } else { value };
    if (exponent == 0.0) | (base == 1.0) { 1.0 } else { value }
}

/// What is left of `a` after whole `b`s, with the sign of `b`. In `f64` the product is exact.
#[inline(always)]
pub fn modulo(a: f32, b: f32) -> f32 {
    let rest = (f64::from(a) - f64::from(b) * (f64::from(a) / f64::from(b)).floor()) as f32;
    // Rounding can reach `b`, and with a huge quotient any value at all.
    let share = if b < 0.0 { -rest } else { rest };
    if (share >= b.abs()) | (share < 0.0) { 0.0 } else { rest }
}
