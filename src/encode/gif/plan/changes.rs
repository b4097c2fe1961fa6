//! Which pixels a frame must paint: those that changed, and those that rest off their colour.
//!
//! A pixel that stops changing is held as it was last painted, which may be some levels off. So
//! every few frames, the pixels that have lately come to rest get one more chance.

use super::targets::ROWS_IN_A_JOB;
use crate::{
    base::simd,
    encode::{
        gif::pixel::{
            color::Color,
            lanes::{self, LANES},
        },
        rect::Rect,
    },
};
use fearless_simd::{i32x16, prelude::*};
use rayon::prelude::*;

/// A pixel's history: it changed since the last review, or in the period before that, or it was
/// painted as well as could be and is checked only for a gross error, or it is done with.
pub const MOVED: u8 = 3;
const STOPPED: u8 = 2;
pub const PAINTED: u8 = 1;
pub const SETTLED: u8 = 0;

/// The frame of those `ahead` until which a pixel must stay as it is, to count as at rest.
#[inline(always)]
pub fn later<'a>(ahead: &[&'a [Color]]) -> Option<&'a [Color]> {
    ahead.get(3).or(ahead.last()).copied()
}

/// The bounds of the opaque pixels of `now` that differ from `before`.
pub fn changed(now: &[Color], before: &[Color], width: usize) -> Option<Rect> {
    let size = width * ROWS_IN_A_JOB;
    let jobs = now.par_chunks(size).zip(before.par_chunks(size)).enumerate();
    let bounds = jobs.map(|(job, (now, before))| {
        let rows = (job * ROWS_IN_A_JOB..).zip(now.chunks(width).zip(before.chunks(width)));
        let mut bounds = None;
        simd::dispatch!(simd::level(), simd => {
            for (y, (now, before)) in rows {
                let (mut left, mut right) = (width, 0);
                for x in (0..width).step_by(LANES) {
                    let bits = differences(simd, &now[x..], &before[x..]);
                    if bits != 0 {
                        left = x + bits.trailing_zeros() as usize;
                        break;
                    }
                }
                for group in (left / LANES..width.div_ceil(LANES)).rev() {
                    let x = group * LANES;
                    let bits = differences(simd, &now[x..], &before[x..]);
                    if bits != 0 {
                        right = x + bits.ilog2() as usize + 1;
                        break;
                    }
                }
                if left < right {
                    let row = Rect { x: left, y, width: right - left, height: 1 };
                    bounds = Rect::union(bounds, Some(row));
                }
            }
        });
        bounds
    });
    bounds.reduce(|| None, Rect::union)
}

#[inline(always)]
fn differences<S: Simd>(simd: S, now: &[Color], before: &[Color]) -> u64 {
    let now = lanes::load(simd, now);
    (now.simd_ne(lanes::load(simd, before)) & !lanes::is_clear(now)).to_bitmask()
}

/// A look at the still pixels. All slices are whole frames.
pub struct Review<'a> {
    pub now: &'a [Color],
    /// A frame some way ahead. A pixel that will have changed by then can wait.
    pub later: &'a [Color],
    pub shown: &'a [Color],
    /// Whether even the pixels that have only just stopped are looked at.
    pub is_final: bool,
    /// The error that a pixel may keep: one that has lately come to rest, and any other.
    pub stopped_error: f32,
    pub held_error: f32,
}

impl Review<'_> {
    /// Reopens the pixels that are too far off, and starts a new period of `history`.
    pub fn run(&self, before: &mut [Color], history: &mut [u8]) {
        const PIXELS_IN_A_JOB: usize = 1 << 14;
        let jobs = before.par_chunks_mut(PIXELS_IN_A_JOB);
        let jobs = jobs.zip(history.par_chunks_mut(PIXELS_IN_A_JOB)).enumerate();
        jobs.for_each(|(job, (before, history))| {
            let groups = before.chunks_mut(LANES).zip(history.chunks_mut(LANES));
            let groups = (job * PIXELS_IN_A_JOB..).step_by(LANES).zip(groups);
            simd::dispatch!(simd::level(), simd => {
                for (at, (before, history)) in groups {
                    self.group(simd, at, before, history);
                }
            });
        });
    }

    #[inline(always)]
    fn group<S: Simd>(&self, simd: S, at: usize, before: &mut [Color], history: &mut [u8]) {
        let mark = |mark: u8| i32x16::splat(simd, mark.into());
        let marks = lanes::load_bytes(simd, history);
        let waits = marks.simd_eq(mark(MOVED)) & SimdMask::splat(simd, !self.is_final);
        let mut is_off = marks.simd_ne(mark(SETTLED)) & !waits;
        if is_off.any_true() {
            let (now, last) = (lanes::load(simd, &self.now[at..]), lanes::load(simd, before));
            let limit = (marks.simd_eq(mark(PAINTED)))
                .select(simd::splat(simd, self.held_error), simd::splat(simd, self.stopped_error));
            is_off &= lanes::distance(now, lanes::load(simd, &self.shown[at..])).simd_gt(limit);
            is_off &= now.simd_eq(last) & now.simd_eq(lanes::load(simd, &self.later[at..]));
            is_off &= !lanes::is_clear(now);
            lanes::store(
                is_off.select(i32x16::splat(simd, Color::REOPENED.0 as i32), last),
                before,
            );
        }
        let marks = waits.select(mark(STOPPED), is_off.select(mark(PAINTED), mark(SETTLED)));
        lanes::store_bytes(marks, history);
    }
}
