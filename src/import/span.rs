//! The numbers of an effect file, and the ranges that its particles draw from.

use super::value::{Keys, Value};

/// The largest number that is taken from an effect file. Sums and products of a few stay within
/// what a scene may hold.
pub const LARGEST: f64 = 500_000.0;

/// Six digits: all that editors mean, without the noise of their single-precision floats.
pub fn rounded(value: f64) -> f64 {
    if value.abs() < 1e-9 { 0.0 } else { format!("{value:.5e}").parse().unwrap_or(0.0) }
}

/// A uniform draw, perhaps cut off at its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub min: f64,
    pub max: f64,
    at_least: Option<f64>,
    at_most: Option<f64>,
}

impl Span {
    pub const FULL_TURN: Self = Self { min: 0.0, max: 360.0, at_least: None, at_most: None };

    /// The ends may come in either order.
    pub fn between(a: f64, b: f64) -> Self {
        Self { min: rounded(a.min(b)), max: rounded(a.max(b)), ..Self::default() }
    }

    pub fn around(middle: f64, variance: f64) -> Self {
        Self::between(middle - variance, middle + variance)
    }

    pub fn exactly(value: f64) -> Self {
        Self::between(value, value)
    }

    pub fn constant(self) -> Option<f64> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn is_zero(self) -> bool {
        self.constant() == Some(0.0)
    }

    pub fn has_both_signs(self) -> bool {
        self.min < 0.0 && self.max > 0.0
    }

    /// The draw without its sign, as a scene's value.
    pub fn magnitude(self) -> Value {
        const STEPS: u32 = 32;
        if !self.has_both_signs() || self.min == -self.max {
            let near = 0.0_f64.clamp(self.min, self.max).abs();
            return Self::between(near, self.max.max(-self.min)).into();
        }
        // Sizes near 0 come from both sides, which no range can say.
        let step = (self.max - self.min) / f64::from(STEPS);
        let sizes = (0..STEPS).map(|index| (self.min + step * (f64::from(index) + 0.5)).abs());
        Keys::default().with("one_of", Value::list(sizes)).into()
    }

    /// As a scene's range.
    pub fn keys(self) -> Keys {
        let mut keys = Keys::default().with("min", self.min).with("max", self.max);
        self.at_least.inspect(|&least| keys.set("at_least", least));
        self.at_most.inspect(|&most| keys.set("at_most", most));
        keys
    }

    pub fn times(self, factor: f64) -> Self {
        Self::between(self.min * factor, self.max * factor)
    }

    pub fn plus(self, offset: f64) -> Self {
        Self::between(self.min + offset, self.max + offset)
    }

    pub fn at_least(self, least: f64) -> Self {
        match self.max <= least {
            true => Self::exactly(least),
            false => Self { at_least: (self.min < least).then_some(least), ..self },
        }
    }

    pub fn at_most(self, most: f64) -> Self {
        match self.min >= most {
            true => Self::exactly(most),
            false => Self { at_most: (self.max > most).then_some(most), ..self },
        }
    }
}
