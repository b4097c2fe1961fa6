//! What rendering has cost.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

/// The stages overlap, so their times do not add up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// The most particles alive in any frame that was drawn.
    pub peak_particles: usize,
    pub simulate: Duration,
    pub draw: Duration,
    /// Spent by the caller on the frames that it was handed.
    pub encode: Duration,
    #[cfg(test)]
    pub ticks: u64,
}

impl Stats {
    /// The times of two clips together, and the most particles in either.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.peak_particles = self.peak_particles.max(other.peak_particles);
        self.simulate += other.simulate;
        self.draw += other.draw;
        self.encode += other.encode;
        self
    }
}

/// Stats that every stage adds to, from any thread.
#[derive(Default)]
pub struct Meter(Mutex<Stats>);

impl Meter {
    pub fn read(&self) -> Stats {
        *self.0.lock().expect("no holder panics")
    }

    pub fn record(&self, change: impl FnOnce(&mut Stats)) {
        change(&mut self.0.lock().expect("no holder panics"));
    }

    /// Runs `work`, and adds its time to one of the stats.
    pub fn time<T>(&self, stage: fn(&mut Stats) -> &mut Duration, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = work();
        self.record(|stats| *stage(stats) += start.elapsed());
        outcome
    }
}
