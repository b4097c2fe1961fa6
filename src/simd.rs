//! The choice of vector instructions, made once at run time.

use fearless_simd::Level;

/// The widest level that this CPU has. Every level gives the same bits.
pub fn level() -> Level {
    Level::new()
}

/// Runs `work` compiled for [`level`], so that its plain loops use the widest vectors.
///
/// Mark the closure, and what it calls, `#[inline(always)]`.
#[inline(always)]
pub fn widest<R>(work: impl FnOnce() -> R) -> R {
    fearless_simd::dispatch!(level(), _simd => work())
}
