//! The grid of ticks, which in a loop repeats exactly with the period.

use crate::base::time::Time;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// Ticks a second. A loop rounds it to whole ticks per period.
    pub rate: f64,
    pub period: Option<Time>,
}

impl Clock {
    pub fn new(rate: f64, period: Option<Time>) -> Self {
        Self { rate: Self { rate, period }.fit(rate), period }
    }

    /// `rate` events a second, rounded in a loop to a whole number per period, and at least one.
    pub fn fit(&self, rate: f64) -> f64 {
        match self.period.map(Time::seconds) {
            Some(period) if rate != 0.0 => {
                ((rate.abs() * period).round().max(1.0) / period).copysign(rate)
            }
            _ => rate,
        }
    }

    pub fn start_of(&self, tick: i64) -> Time {
        let Some(period) = self.period else { return Time::of_event(tick, self.rate) };
        let ticks = (self.rate * period.seconds()).round() as i64;
        Time(tick.div_euclid(ticks) * period.0) + Time::of_event(tick.rem_euclid(ticks), self.rate)
    }

    pub fn span_of(&self, tick: i64) -> Range<Time> {
        self.start_of(tick)..self.start_of(tick + 1)
    }

    /// The tick whose span holds `time`.
    pub fn tick_of(&self, time: Time) -> i64 {
        let near = (time.seconds() * self.rate).round() as i64;
        if self.start_of(near) <= time { near } else { near - 1 }
    }

    /// The time that keyframes, keys and windows see: in a loop, the time into the period.
    pub fn phase(&self, time: Time) -> Time {
        self.period.map_or(time, |period| Time(time.0.rem_euclid(period.0)))
    }
}
