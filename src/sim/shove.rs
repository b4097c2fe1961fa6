//! What a collider that moves does to a particle that it meets.
//!
//! The particle's response is worked out as the surface sees it. But a surface that turns, or a
//! particle that drag holds back, would meet again at once, and so for ever. So the rest of the
//! particle's way through the tick ends no deeper than where the surface will be by then.

use super::{
    placed::Placed,
    sweep::{Contact, Plane},
};
use crate::base::math::{Vec3, smaller};

#[derive(Clone, Copy)]
pub struct Shove<'a> {
    by: &'a Placed,
    /// The surface's, as a mean over the rest of the tick.
    pub velocity: Vec3,
    /// How much faster it pushes than in the tick before.
    gain: f32,
    /// The surface, as it is at the end of the tick.
    guide: Plane,
}

impl<'a> Shove<'a> {
    /// A contact `left` seconds before the end of the tick, with a copy that is moved by `shift`.
    pub fn new(by: &'a Placed, contact: Contact, shift: Vec3, left: f32) -> Self {
        let (now, end, point) = (by.before_end(left), by.at(1.0), contact.position - shift);
        let (own, spin) = (now.to_own(point), by.rate.spin);
        let arm = (point - now.position).flat();
        let normal = end.turned(now.unturned(contact.normal));
        let rounding = 2e-4 + 5e-7 * (point.length() + own.length());
        Self {
            by,
            velocity: by.rate.at(arm) - arm * (spin * spin * left / 2.0),
            gain: (by.rate.at(arm) - by.rate_before.at(arm)).dot(contact.normal).abs(),
            guide: Plane { position: end.to_scene(own) + shift + normal * rounding, normal },
        }
    }

    /// The most that a particle at rest on the surface seems to approach it by, since the surface
    /// changes its pace only between ticks.
    pub fn jolt(&self, relative: Vec3, drag: f32) -> f32 {
        let (seconds, spin) = (self.by.seconds, self.by.rate.spin.abs());
        let lag = (drag.abs() + spin) * self.velocity.length() + 2.0 * spin * relative.length();
        1.5 * (self.gain + lag * seconds)
    }
}

/// The last two moving surfaces that a particle has met at one place, the later one last.
#[derive(Default)]
pub struct Guides<'a>([Option<(&'a Placed, Plane)>; 2]);

impl<'a> Guides<'a> {
    /// Takes note of a contact that came after `share` of the move `by`.
    #[inline(always)]
    pub fn note(&mut self, shove: Option<&Shove<'a>>, by: Vec3, share: f32) {
        if self.0[1].is_some() && by.length() * share > 1.0 {
            self.0 = [None; 2];
        }
        if let Some(shove) = shove {
            self.0 = [self.0[1], Some((shove.by, shove.guide))];
        }
    }

    #[inline(always)]
    pub fn keep_out(&self, end: &mut Vec3) {
        for (_, Plane { position, normal }) in self.0.iter().flatten() {
            *end = *end - *normal * smaller((*end - *position).dot(*normal), 0.0);
        }
    }

    /// What a particle that is wedged here goes along with.
    pub fn mover(&self) -> Option<&'a Placed> {
        self.0[1].map(|(by, _)| by)
    }
}
