//! The closed form of `dv/dt = acceleration − drag × v`.

use crate::base::math::{Vec3, exp_neg};

#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    pub position: Vec3,
    pub velocity: Vec3,
}

/// What a span of time does to a state, for one drag.
#[derive(Clone, Copy)]
pub struct Flight {
    /// The share of the velocity that is left.
    pub decay: f32,
    /// The integral of `decay` over the span: distance per unit of velocity.
    pub glide: f32,
    /// The integral of `glide`: distance per unit of acceleration.
    pub fall: f32,
}

impl Flight {
    #[inline(always)]
    pub fn new(drag: f32, seconds: f32) -> Self {
        let x = drag * seconds;
        // The plain formulas cancel as x nears 0, so there the series of (e^−x − 1 + x) / x² is used.
        let s = if x < 0.5 { x } else { 0.0 };
        let tail = 1.0 / 120.0 - s * (1.0 / 720.0 - s * (1.0 / 5040.0 - s * (1.0 / 40_320.0)));
        let fall_near = 0.5 - s * (1.0 / 6.0 - s * (1.0 / 24.0 - s * tail));
        let glide_near = 1.0 - s * fall_near;
        let inverse = 1.0 / if x < 0.5 { 1.0 } else { x };
        let decay_far = exp_neg(x);
        let glide_far = (1.0 - decay_far) * inverse;
        Self {
            decay: if x < 0.5 { 1.0 - s * glide_near } else { decay_far },
            glide: seconds * if x < 0.5 { glide_near } else { glide_far },
            fall: seconds * seconds * if x < 0.5 { fall_near } else { (1.0 - glide_far) * inverse },
        }
    }

    /// The same bits as [`Flight::new`] with no drag, for less work.
    #[inline(always)]
    pub fn free(seconds: f32) -> Self {
        Self { decay: 1.0, glide: seconds, fall: seconds * seconds * 0.5 }
    }

    #[inline(always)]
    pub fn apply(self, from: State, acceleration: Vec3) -> State {
        State {
            position: from.position + (from.velocity * self.glide + acceleration * self.fall),
            velocity: from.velocity * self.decay + acceleration * self.glide,
        }
    }
}

#[inline(always)]
pub fn fly(from: State, acceleration: Vec3, drag: f32, seconds: f32) -> State {
    if drag == 0.0 { Flight::free(seconds) } else { Flight::new(drag, seconds) }
        .apply(from, acceleration)
}
