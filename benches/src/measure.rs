//! Timing, and ratios against their targets.

use std::fmt::Debug;
use std::time::Instant;

/// The shortest wall time of `work`, in milliseconds, over at least three runs and about a second.
/// Noise only ever adds time, and the first run also pays for allocations.
pub fn best_ms(mut work: impl FnMut()) -> f64 {
    let (begun, mut best, mut runs) = (Instant::now(), f64::MAX, 0);
    while runs < 3 || begun.elapsed().as_secs_f64() < 1.0 {
        let start = Instant::now();
        work();
        best = best.min(start.elapsed().as_secs_f64() * 1e3);
        runs += 1;
    }
    best
}

/// Runs `work` on a pool of this many threads.
pub fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.expect("threads can be started").install(work)
}

pub fn at_least(ratio: f64, target: f64) -> String {
    format!("{ratio:.2}× (at least {target}×: {})", verdict(ratio >= target))
}

pub fn at_most(ratio: f64, target: f64) -> String {
    format!("{ratio:.2}× (at most {target}×: {})", verdict(ratio <= target))
}

/// The serial share that Amdahl's law infers from the times on one thread and on all, and the
/// speed-ups that it predicts.
pub fn scaling(single_ms: f64, all_ms: f64) -> String {
    let threads = rayon::current_num_threads() as f64;
    let serial = ((threads * all_ms / single_ms - 1.0) / (threads - 1.0)).clamp(0.0, 1.0);
    let [some, many] = [16.0, 64.0].map(|cores| 1.0 / (serial + (1.0 - serial) / cores));
    let (gain, percent) = (single_ms / all_ms, serial * 100.0);
    format!("{gain:.2}×, {percent:.0}% serial; predicts {some:.1}× on 16 cores, {many:.1}× on 64")
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

/// The name of a vector level.
pub fn name(level: Option<impl Debug>) -> String {
    let text = level.map(|level| format!("{level:?}")).unwrap_or_default();
    text.split('(').next().unwrap_or_default().to_uppercase()
}
