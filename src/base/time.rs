//! Scene time as an integer, so that no sum of intervals ever drifts.

use super::rounding::{nearest_i64, to_f64};
use std::ops::{Add, Sub};

/// An instant or a span, in units of 1/705,600,000 s, which divides all usual frame rates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

impl Time {
    /// Units in a second.
    pub const PER_SECOND: i64 = 705_600_000;
    pub const ZERO: Self = Self(0);
    /// Later than any scene runs, yet small enough that adding a few of them cannot overflow.
    pub const NEVER: Self = Self(i64::MAX / 8);

    /// The nearest unit to `seconds`.
    pub fn from_seconds(seconds: f64) -> Self {
        Self::from_units(seconds * Self::PER_SECOND as f64)
    }

    /// When event `n` happens, at `rate` events a second with event 0 at time 0.
    pub fn of_event(n: i64, rate: f64) -> Self {
        Self::from_units(n as f64 * Self::PER_SECOND as f64 / rate)
    }

    #[inline(always)]
    fn from_units(units: f64) -> Self {
        Self(((units + 0.5f64.copysign(units)) as i64).clamp(-Self::NEVER.0, Self::NEVER.0))
    }

    #[inline(always)]
    pub fn seconds(self) -> f64 {
        self.0 as f64 / Self::PER_SECOND as f64
    }

    /// Seconds at the precision of particle state, for a span under 36 days, such as an age.
    #[inline(always)]
    pub fn seconds_f32(self) -> f32 {
        (to_f64(self.0) * (1.0 / Self::PER_SECOND as f64)) as f32
    }

    /// The nearest unit to a span under 36 days.
    #[inline(always)]
    pub fn from_short_seconds(seconds: f64) -> Self {
        Self(nearest_i64(seconds * Self::PER_SECOND as f64))
    }
}

impl Add for Time {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Time {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}
