//! What each pixel of a frame should show, and how much an error there matters.
//!
//! A pixel that is painted now may stay on screen for many frames. So it aims at the mean of the
//! frames that it could serve, and its error counts once for each of them.

use super::{
    census::ColorSet,
    changes::{self, MOVED},
};
use crate::{
    base::{rounding, simd},
    encode::{
        gif::pixel::{
            color::Color,
            lanes::{self, LANES, Pixels},
            weight::{FRAMES_AT_REST, Weight, Weights},
        },
        rect::Rect,
    },
};
use fearless_simd::{i32x16, prelude::*};
use rayon::prelude::*;

/// A returning pixel that was more than this off aims at its true colour, so errors do not pile up.
const RETURNING_ERROR: f32 = 900.0;
/// A squared change this small, into a still picture, ends a fade. No review will follow it.
const FADE_STEP: f32 = 150.0;
/// The chance that a pixel which hardly changes is left as it is for one more frame.
const STAYS: f32 = 0.88;
/// A frame of 480 rows makes 30 jobs.
pub const ROWS_IN_A_JOB: usize = 16;

/// The pixels of a rectangle, row after row.
pub struct Sites {
    pub targets: Vec<Color>,
    pub weights: Vec<Weight>,
    /// Final for a pixel that is not free. For a free one, the nearest entry.
    pub symbols: Vec<u8>,
}

impl Sites {
    pub fn with_capacity(pixels: usize) -> Self {
        let (targets, weights) = (Vec::with_capacity(pixels), Vec::with_capacity(pixels));
        Self { targets, weights, symbols: Vec::with_capacity(pixels) }
    }
}

/// A frame in its context. All slices are whole frames.
pub struct FrameContext<'a> {
    pub width: usize,
    pub now: &'a [Color],
    /// Differs from `now` wherever that is to be painted.
    pub before: &'a [Color],
    pub ahead: &'a [&'a [Color]],
    /// How many equal frames this one stands for.
    pub repeats: u32,
    /// Whether the whole picture is at rest, whatever comes after it.
    pub is_still: bool,
    /// What the screen showed where `before` is [`Color::RETURNING`].
    pub erased: &'a [Color],
}

/// What is asked of the pixels that changed.
#[derive(Clone, Copy)]
pub enum Aim<'a> {
    Exact,
    Near {
        /// Colours that stay exact.
        fills: &'a ColorSet,
        /// A change this large means that the pixel will be painted again.
        reach: f32,
    },
}

impl FrameContext<'_> {
    /// Fills in the targets and weights of `rect`, and marks what moved in `history`.
    pub fn aim(&self, rect: Rect, aim: Aim, history: &mut [u8], sites: &mut Sites) {
        sites.targets.resize(rect.area(), Color::CLEAR);
        sites.weights.resize(rect.area(), Weight::HELD);
        let history = &mut history[rect.y * self.width..rect.bottom() * self.width];
        let jobs = sites.targets.par_chunks_mut(rect.width * ROWS_IN_A_JOB);
        let jobs = jobs.zip(sites.weights.par_chunks_mut(rect.width * ROWS_IN_A_JOB));
        let jobs = jobs.zip(history.par_chunks_mut(self.width * ROWS_IN_A_JOB)).enumerate();
        jobs.for_each(|(job, ((targets, weights), history))| {
            let rows = targets.chunks_mut(rect.width).zip(weights.chunks_mut(rect.width));
            let places = rect.rows(self.width).skip(job * ROWS_IN_A_JOB);
            let rows = rows.zip(history.chunks_mut(self.width)).zip(places);
            simd::dispatch!(simd::level(), simd => {
                for (((targets, weights), history), row) in rows {
                    let history = &mut history[rect.x..rect.right()];
                    for x in (0..rect.width).step_by(LANES) {
                        let (at, history) = (row.start + x, &mut history[x..]);
                        let (target, weight) = self.sites(simd, at, aim, history);
                        lanes::store(target, &mut targets[x..]);
                        weight.store(&mut weights[x..]);
                    }
                }
            });
        });
    }

    /// The targets and weights of sixteen pixels.
    #[inline(always)]
    fn sites<S: Simd>(
        &self,
        simd: S,
        at: usize,
        aim: Aim,
        history: &mut [u8],
    ) -> (Pixels<S>, Weights<S>) {
        let now = lanes::load(simd, &self.now[at..]);
        let before = lanes::load(simd, &self.before[at..]);
        let changed = now.simd_ne(before) & !lanes::is_clear(now);
        let held = Weights::splat(simd, Weight::HELD);
        if !changed.any_true() {
            return (now, held);
        }
        let reopened = before.simd_eq(Color::REOPENED.0 as i32);
        let moved = changed & !reopened;
        let marks = lanes::load_bytes(simd, history);
        lanes::store_bytes(moved.select(i32x16::splat(simd, MOVED.into()), marks), history);
        let firm = held.with(changed, Weights::splat(simd, Weight::FIRM));
        let Aim::Near { fills, reach } = aim else { return (now, firm) };
        let free = changed & !fills.has(now, changed);
        if !free.any_true() {
            return (now, firm);
        }
        let (target, weight) = self.future(now, at, reach);
        let (mut target, mut lasts) = ((free & moved).select(target, now), reopened);
        if self.is_still {
            let was_opaque = before.simd_lt(0);
            lasts |= was_opaque & lanes::distance(before, now).simd_le(FADE_STEP);
        }
        let returns = free & before.simd_eq(Color::RETURNING.0 as i32);
        if returns.any_true() {
            let was = lanes::load(simd, &self.erased[at..]);
            let returns = returns & lanes::distance(was, now).simd_le(RETURNING_ERROR);
            (target, lasts) = (returns.select(was, target), lasts | returns);
        }
        (target, firm.with(free, weight.with(lasts, Weights::splat(simd, Weight::LASTING))))
    }

    /// The mean of the frames that each pixel could serve, and its weight.
    #[inline(always)]
    fn future<S: Simd>(&self, now: Pixels<S>, at: usize, reach: f32) -> (Pixels<S>, Weights<S>) {
        let (simd, levels) = (now.simd, lanes::channels(now));
        let zero = simd::splat(simd, 0.0);
        // The chance that what is painted now is still there.
        let mut lasts = simd::splat(simd, 1.0);
        let (mut total, mut drift) = (simd::splat(simd, self.repeats.min(64) as f32), [zero; 3]);
        for ahead in self.ahead {
            let later = lanes::load(simd, &ahead[at..]);
            let change = lanes::minus(lanes::channels(later), levels);
            let chance = (lanes::square(change) * (-STAYS / reach) + STAYS).max(zero);
            lasts *= lanes::is_clear(later).select(zero, chance);
            total += lasts;
            for c in 0..3 {
                drift[c] += lasts * change[c];
            }
        }
        let share = simd::splat(simd, 1.0) / total;
        let mut target = i32x16::splat(simd, Color::opaque([0; 3]).0 as i32);
        for c in 0..3 {
            let level: i32x16<S> = rounding::low_byte(levels[c] + drift[c] * share).bitcast();
            target |= level << (8 * c as u32);
        }
        // A pixel that has come to rest will be held as it is painted now, so an error would stay.
        if self.is_still {
            total = total.max(f32::from(FRAMES_AT_REST));
        } else if let Some(later) = changes::later(self.ahead) {
            let rests = lanes::load(simd, &later[at..]).simd_eq(now);
            total = rests.select(total * f32::from(FRAMES_AT_REST), total);
        }
        (target, Weights::of_frames(total))
    }
}
