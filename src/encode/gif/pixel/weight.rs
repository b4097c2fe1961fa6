//! How much an error in a pixel matters, in one byte.

use super::lanes::{self, LANES};
use crate::base::{
    rounding,
    simd::{self, Floats},
};
use fearless_simd::{i32x16, mask32x16, prelude::*, u8x64};

/// A pixel is held, firm or free. The search chooses the symbol of a free one, whose weight is the
/// frames for which its error counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight(u8);

/// Steps of a weight in one frame.
const STEPS: u8 = 4;
/// The error of a pixel at rest counts for at least this many frames.
pub const FRAMES_AT_REST: u8 = 8;

impl Weight {
    /// Left as it is, since any change would be flicker.
    pub const HELD: Self = Self(0);
    /// As exact as the palette allows.
    pub const FIRM: Self = Self(1);
    /// The most that a free pixel has while it moves.
    pub const MOST_MOVING: Self = Self(FRAMES_AT_REST * STEPS - 1);
    /// The most that a free pixel has unless it is lasting.
    pub const MOST_PASSING: Self = Self(u8::MAX - 1);
    /// Free, and not to be painted again.
    pub const LASTING: Self = Self(u8::MAX);

    #[inline(always)]
    pub fn is_free(self) -> bool {
        self > Self::FIRM
    }

    pub fn frames(self) -> f32 {
        f32::from(self.0) / f32::from(STEPS)
    }
}

/// The first `N` of `weights`. Past their end, pixels are held.
#[inline(always)]
fn bytes<const N: usize>(weights: &[Weight]) -> [u8; N] {
    let (weights, mut bytes) = (lanes::first::<_, N>(weights), [0; N]);
    for lane in 0..N {
        bytes[lane] = weights[lane].0;
    }
    bytes
}

/// A bit for each of the first 64 `weights` that is above `limit`.
#[inline(always)]
pub fn above<S: Simd>(simd: S, weights: &[Weight], limit: Weight) -> u64 {
    u8x64::load_array(simd, bytes(weights)).simd_gt(limit.0).to_bitmask()
}

/// A byte for each of the first eight `weights`, which is zero unless that is free.
#[inline(always)]
pub fn free_bytes(weights: &[Weight]) -> u64 {
    u64::from_le_bytes(bytes(weights)) & !u64::from_le_bytes([Weight::FIRM.0; 8])
}

/// Sixteen weights.
#[derive(Clone, Copy)]
pub struct Weights<S: Simd>(i32x16<S>);

impl<S: Simd> Weights<S> {
    #[inline(always)]
    pub fn splat(simd: S, weight: Weight) -> Self {
        Self(i32x16::splat(simd, weight.0.into()))
    }

    /// Of free pixels whose errors count for one frame or more.
    #[inline(always)]
    pub fn of_frames(frames: Floats<S>) -> Self {
        let steps = (frames * f32::from(STEPS)).min(f32::from(Weight::MOST_PASSING.0));
        Self(rounding::low_byte(steps).bitcast())
    }

    #[inline(always)]
    pub fn load(simd: S, weights: &[Weight]) -> Self {
        Self(lanes::load_bytes(simd, &bytes::<LANES>(weights)))
    }

    #[inline(always)]
    pub fn store(self, out: &mut [Weight]) {
        let (words, mut weights) = (self.0.to_array(), [Weight::HELD; LANES]);
        for lane in 0..LANES {
            weights[lane] = Weight(words[lane] as u8);
        }
        lanes::put(weights, out);
    }

    /// These weights, but `others` in the lanes of `mask`.
    #[inline(always)]
    pub fn with(self, mask: mask32x16<S>, others: Self) -> Self {
        Self(mask.select(others.0, self.0))
    }

    #[inline(always)]
    pub fn are_above(self, limit: Weight) -> mask32x16<S> {
        self.0.simd_gt(i32::from(limit.0))
    }

    #[inline(always)]
    pub fn are_free(self) -> mask32x16<S> {
        self.are_above(Weight::FIRM)
    }

    /// The frames for which errors count, times `lasting` for lasting pixels. Never zero.
    #[inline(always)]
    pub fn frames(self, lasting: f32) -> Floats<S> {
        let frames = self.0.max(1).to_float::<Floats<S>>() * (1.0 / f32::from(STEPS));
        let most = simd::splat(self.0.simd, Weight::LASTING.frames() * lasting);
        self.are_above(Weight::MOST_PASSING).select(most, frames)
    }

    /// Whole numbers in proportion to [`Self::frames`].
    #[inline(always)]
    pub fn shares(self, lasting: f32) -> [i32; LANES] {
        (self.frames(lasting) * f32::from(STEPS)).to_int_precise::<i32x16<S>>().to_array()
    }
}
