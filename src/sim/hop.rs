//! A particle's last bounces, when they are too low and quick for a long tick to follow.
//!
//! The particle lies still through them. They are only counted, each at its time, so that as many
//! are born from its collisions as at a higher tick rate.

use super::sweep::Contact;
use crate::base::ballistic::State;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Hop {
    /// The speed at which it next lands, or 0.
    pub speed: f32,
    /// When, in seconds into the tick.
    pub due: f32,
    /// Landings so far.
    count: u32,
}

impl Hop {
    /// Takes over the fall of a particle that is laid to rest, which was at `from` at time `then`.
    pub fn land(&mut self, from: State, contact: Contact, pressing: f32, then: f32) {
        let rising = from.velocity.dot(contact.normal);
        let height = (from.position - contact.position).dot(contact.normal).max(0.0);
        let speed = (rising * rising + 2.0 * pressing * height).sqrt();
        if speed > self.speed {
            (self.speed, self.due) = (speed, then + (rising + speed) / pressing);
        }
    }

    /// The next landing's number among the particle's impacts, clear of those that were followed.
    pub fn number(&self) -> u32 {
        1 << 31 | self.count
    }

    pub fn rebound(&mut self, restitution: f32, pressing: f32) {
        self.speed *= restitution;
        self.due += 2.0 * self.speed / pressing;
        self.count = self.count.wrapping_add(1);
    }

    /// What is left after a tick of `span` seconds, if landings above `least` count.
    pub fn for_next_tick(self, span: f32, least: f32) -> Self {
        match self.speed > least {
            true => Self { due: self.due - span, ..self },
            false => Self { count: self.count, ..Self::default() },
        }
    }
}
