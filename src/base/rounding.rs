//! Rounding to the nearest whole number, ties to even, in a form that vectorises on every CPU.
//!
//! Beside 1.5 × 2²³ an `f32` has no room for a fraction. So adding that rounds a number, and leaves
//! the result in the sum's low bits. `round` is a call on SSE2, and `as` checks the range of each
//! value in turn. These hold below 2²² in size for an `f32`, and below 2⁵¹ for an `f64`.

use super::simd::Floats;
use fearless_simd::{prelude::*, u32x16};
use std::ops::{Add, Sub};

pub const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
pub const WIDE_ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Of an `f32`, or of each lane of a vector.
#[inline(always)]
pub fn nearest<T: Add<f32, Output = T> + Sub<f32, Output = T>>(value: T) -> T {
    value + ROUNDER - ROUNDER
}

#[inline(always)]
pub fn nearest_i32(value: f32) -> i32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
}

#[inline(always)]
pub fn nearest_i64(value: f64) -> i64 {
    (value + WIDE_ROUNDER).to_bits().wrapping_sub(WIDE_ROUNDER.to_bits()).cast_signed()
}

/// For a value from 0 to 2²³, which is twice the range of [`nearest_i32`].
#[inline(always)]
pub fn nearest_u32(value: f32) -> u32 {
    (value + (1 << 23) as f32).to_bits() & 0x7f_ffff
}

/// The reverse of [`nearest_i64`].
#[inline(always)]
pub fn to_f64(whole: i64) -> f64 {
    f64::from_bits(WIDE_ROUNDER.to_bits().wrapping_add_signed(whole)) - WIDE_ROUNDER
}

/// The low eight bits of each lane's nearest whole number.
#[inline(always)]
pub fn low_byte<S: Simd>(values: Floats<S>) -> u32x16<S> {
    low_bits(values) & 0xff
}

/// The low 22 bits of the same, below others of no meaning.
#[inline(always)]
pub fn low_bits<S: Simd>(values: Floats<S>) -> u32x16<S> {
    (values + ROUNDER).bitcast()
}

#[test]
fn each_agrees_with_the_standard_library_up_to_its_limit() {
    for base in [0.0, 1000.0, -77.0, 4_194_300.0, -4_194_300.0] {
        for value in (-16..16).map(|eighths| base + eighths as f32 / 8.0) {
            let expected = value.round_ties_even();
            assert_eq!((nearest(value), nearest_i32(value)), (expected, expected as i32));
            assert_eq!(
                nearest_u32(2.0 * value.abs()),
                (2.0 * value.abs()).round_ties_even() as u32
            );
            let wide = f64::from(value) + f64::from(base) * 5e8;
            assert_eq!(nearest_i64(wide), wide.round_ties_even() as i64);
            assert_eq!(to_f64(nearest_i64(wide)), wide.round_ties_even());
        }
    }
}
