//! Timing, and ratios against their targets.

use std::fmt::Debug;
use std::time::Instant;

/// The shortest wall time of `work`, in milliseconds, over at least three runs and about a second.
/// Noise only ever adds time, and the first run also pays for allocations.
pub fn best_ms(work: impl FnMut()) -> f64 {
    best_within(1.0, work)
}

/// The same over about this many seconds.
pub fn best_within(seconds: f64, mut work: impl FnMut()) -> f64 {
    let (begun, mut best, mut runs) = (Instant::now(), f64::MAX, 0);
    while runs < 3 || begun.elapsed().as_secs_f64() < seconds {
        best = best.min(ms(&mut work));
        runs += 1;
    }
    best
}

/// The wall time of one run of `work`, in milliseconds.
pub fn ms(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The least time that each of `N` rivals gives, when they take turns. A shared machine has slow
/// spells of many seconds, which so fall on all alike.
pub fn in_turns<const N: usize>(rounds: usize, time: impl FnMut(usize) -> f64) -> [f64; N] {
    let rounds = each_round::<N>(rounds, time);
    std::array::from_fn(|turn| rounds.iter().map(|times| times[turn]).fold(f64::MAX, f64::min))
}

/// The same, with every time.
pub fn each_round<const N: usize>(
    rounds: usize,
    mut time: impl FnMut(usize) -> f64,
) -> Vec<[f64; N]> {
    (0..rounds).map(|_| std::array::from_fn(&mut time)).collect()
}

/// The lower quartile, the median and the upper quartile.
pub fn quartiles(values: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[quarter * values.len() / 4])
}

pub fn at_least(ratio: f64, target: f64) -> String {
    format!("{ratio:.2}× (at least {target}×: {})", verdict(ratio >= target))
}

pub fn at_most(ratio: f64, target: f64) -> String {
    format!("{ratio:.2}× (at most {target}×: {})", verdict(ratio <= target))
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

/// The name of a vector level.
pub fn name(level: Option<impl Debug>) -> String {
    let text = level.map(|level| format!("{level:?}")).unwrap_or_default();
    text.split('(').next().unwrap_or_default().to_uppercase()
}
