//! The eases: ways from 0 to 1, for keyframes, curves and formulas alike.
//!
//! Back, elastic and bounce are Robert Penner's, with his constants. None has a branch, so loops
//! over them vectorise.

use std::f32::consts::{LN_2, TAU};

use super::math;
use super::op::Kernel;
use crate::base::{
    math::{clamp, larger},
    simd,
};

/// How a value travels from the stop before to this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ease {
    Linear,
    In,
    Out,
    InOut,
    InCubic,
    OutCubic,
    Step,
    InBack,
    OutBack,
    InOutBack,
    InElastic,
    OutElastic,
    InOutElastic,
    InBounce,
    OutBounce,
    InOutBounce,
}

/// An elastic swing doubles ten times on the way in.
const GROWTH: f32 = 10.0 * LN_2;
/// A bounce's parabolas: the time of each peak in units of [`BOUNCE_PACE`], and its height.
const BOUNCES: [(f32, f32); 4] = [(2.75, 1.0), (1.25, 0.25), (0.5, 0.0625), (0.125, 0.015_625)];
const BOUNCE_PACE: f32 = 2.75;

impl Ease {
    /// Those that are functions in a formula, with what follows `ease_` in their names.
    pub(super) const CURVED: [(&str, Self); 14] = [
        ("in", Self::In),
        ("out", Self::Out),
        ("in_out", Self::InOut),
        ("in_cubic", Self::InCubic),
        ("out_cubic", Self::OutCubic),
        ("in_back", Self::InBack),
        ("out_back", Self::OutBack),
        ("in_out_back", Self::InOutBack),
        ("in_elastic", Self::InElastic),
        ("out_elastic", Self::OutElastic),
        ("in_out_elastic", Self::InOutElastic),
        ("in_bounce", Self::InBounce),
        ("out_bounce", Self::OutBounce),
        ("in_out_bounce", Self::InOutBounce),
    ];

    /// The factors of t, t² and t³, for an ease that is one cubic and stays from 0 to 1. One form
    /// lets a single vector loop serve all of these.
    #[inline(always)]
    pub fn cubic(self) -> Option<[f32; 3]> {
        Some(match self {
            Self::Linear => [1.0, 0.0, 0.0],
            Self::In => [0.0, 1.0, 0.0],
            Self::Out => [2.0, -1.0, 0.0],
            Self::InOut => [0.0, 3.0, -2.0],
            Self::InCubic => [0.0, 0.0, 1.0],
            Self::OutCubic => [3.0, -3.0, 1.0],
            Self::Step => [0.0; 3],
            _ => return None,
        })
    }

    /// The least and the greatest share that it gives, but for rounding.
    pub fn reach(self) -> (f32, f32) {
        match self {
            Self::InBack => (-0.101, 1.0),
            Self::OutBack => (0.0, 1.101),
            Self::InOutBack => (-0.101, 1.101),
            Self::InElastic => (-0.374, 1.0),
            Self::OutElastic => (0.0, 1.374),
            Self::InOutElastic => (-0.119, 1.119),
            _ => (0.0, 1.0),
        }
    }

    pub fn overshoots(self) -> bool {
        self.reach() != (0.0, 1.0)
    }

    fn side(self) -> Side {
        match self {
            Self::InBack | Self::InElastic | Self::InBounce => Side::In,
            Self::OutBack | Self::OutElastic | Self::OutBounce => Side::Out,
            _ => Side::Both,
        }
    }

    /// The integral of [`apply`](Self::apply) from 0 to `t`.
    #[inline]
    pub fn area(self, t: f32) -> f32 {
        match self.cubic() {
            Some([a, b, c]) => t * t * (a / 2.0 + t * (b / 3.0 + t * c / 4.0)),
            None => self.area_of_pieces(t),
        }
    }

    fn area_of_pieces(self, t: f32) -> f32 {
        let side = self.side();
        let inward = |t: f32| match self {
            Self::InBack | Self::OutBack | Self::InOutBack => back_area(t, side.pull()),
            Self::InElastic | Self::OutElastic | Self::InOutElastic => {
                elastic_area(t, side.period())
            }
            _ => bounce_area(t),
        };
        match side {
            Side::In => inward(t),
            Side::Out => t - (inward(1.0) - inward(1.0 - t)),
            Side::Both => (t - 0.5).max(0.0) + inward(side.time(t)) / 4.0,
        }
    }

    /// The share of the way at `t`, which is from 0 to 1.
    #[inline]
    pub fn apply(self, t: f32) -> f32 {
        match self.cubic() {
            Some(factors) => cubic(factors, t),
            None => {
                let mut share = [0.0];
                self.over(&[t], &mut share);
                share[0]
            }
        }
    }

    /// [`apply`](Self::apply) for each of `times`.
    #[inline(never)]
    pub fn over(self, times: &[f32], shares: &mut [f32]) {
        let side = self.side();
        let (pull, period) = (side.pull(), side.period());
        let rows = shares.iter_mut().zip(times);
        simd::widest(
            #[inline(always)]
            || match (self.cubic(), self) {
                (Some(factors), _) => {
                    for (share, &t) in rows {
                        *share = cubic(factors, t);
                    }
                }
                (_, Self::InBack | Self::OutBack | Self::InOutBack) => {
                    for (share, &t) in rows {
                        *share = side.share(t, back(side.time(t), pull));
                    }
                }
                (_, Self::InElastic | Self::OutElastic | Self::InOutElastic) => {
                    for (share, &t) in rows {
                        *share = side.share(t, elastic(side.time(t), period));
                    }
                }
                _ => {
                    for (share, &t) in rows {
                        *share = side.share(t, bounce(side.time(t)));
                    }
                }
            },
        );
    }
}

impl Kernel for Ease {
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        self.over(inputs[0], outputs[0]);
    }
}

/// Where a way in is used: at the start, turned about at the end, or half of each.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    In,
    Out,
    Both,
}

impl Side {
    /// Makes a back ease overshoot by a tenth.
    fn pull(self) -> f32 {
        if self == Self::Both { 1.70158 * 1.525 } else { 1.70158 }
    }

    /// Of an elastic ease's swing.
    fn period(self) -> f32 {
        if self == Self::Both { 0.45 } else { 0.3 }
    }

    #[inline(always)]
    fn is_turned(self, t: f32) -> bool {
        (self == Self::Out) | ((self == Self::Both) & (t >= 0.5))
    }

    /// The time along the way in.
    #[inline(always)]
    fn time(self, t: f32) -> f32 {
        (if self.is_turned(t) { 1.0 - t } else { t }) * if self == Self::Both { 2.0 } else { 1.0 }
    }

    /// The share at `t`, from that of the way in. The ends are exact.
    #[inline(always)]
    fn share(self, t: f32, inward: f32) -> f32 {
        let inward = inward * if self == Self::Both { 0.5 } else { 1.0 };
        let share = if self.is_turned(t) { 1.0 - inward } else { inward };
        if (t == 0.0) | (t == 1.0) { t } else { share }
    }
}

#[inline(always)]
fn cubic([a, b, c]: [f32; 3], t: f32) -> f32 {
    t * (a + t * (b + t * c))
}

#[inline(always)]
fn back(t: f32, pull: f32) -> f32 {
    t * t * (t + pull * (t - 1.0))
}

#[inline(always)]
fn elastic(t: f32, period: f32) -> f32 {
    math::exp((t - 1.0) * GROWTH) * math::cos((t - 1.0) * (TAU / period))
}

/// The highest of four parabolas, each a quarter as high as the one after it.
#[inline(always)]
fn bounce(t: f32) -> f32 {
    let mut highest = 0.0;
    for (peak, height) in BOUNCES {
        let off = t * BOUNCE_PACE - peak;
        highest = larger(height - off * off, highest);
    }
    highest
}

fn back_area(t: f32, pull: f32) -> f32 {
    t * t * t * (t * (1.0 + pull) / 4.0 - pull / 3.0)
}

fn elastic_area(t: f32, period: f32) -> f32 {
    let pace = TAU / period;
    let primitive = |t: f32| {
        let angle = (t - 1.0) * pace;
        math::exp((t - 1.0) * GROWTH) * (GROWTH * math::cos(angle) + pace * math::sin(angle))
    };
    (primitive(t) - primitive(0.0)) / (GROWTH * GROWTH + pace * pace)
}

fn bounce_area(t: f32) -> f32 {
    let under = |(peak, height): (f32, f32)| {
        let half = height.sqrt();
        let primitive = |off: f32| off * (height - off * off / 3.0);
        primitive(clamp(t * BOUNCE_PACE - peak, -half, half)) - primitive(-half)
    };
    BOUNCES.into_iter().map(under).sum::<f32>() / BOUNCE_PACE
}
