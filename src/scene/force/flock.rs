//! Reynolds's three rules, and a speed to cruise at.
//!
//! The rules are scaled by the time that it takes to fly one radius, so that a flock looks the same
//! at any size and pace, and the weights are plain numbers about 1.

use super::{Effect, Field, PerTick, Site};
use crate::{
    formula::{Number, Vector},
    scene::Name,
};

/// What weights of 1 stand for. With these a flock settles about half a radius apart.
const SEPARATE: f32 = 0.2;
const ALIGN: f32 = 2.0;
/// A knot pushes outward no harder than this many neighbours that are half a radius away.
const CRUSH: f32 = 24.0;
/// The fewest ticks in which the rules act, which keeps them from overshooting.
const TICKS: f64 = 6.0;

table! {
    /// A flock.
    pub struct Flock {
        /// How far each one sees. They settle about half of this apart.
        radius: PerTick<f32> [0.001, BIG] = "30",
        /// The speed that each one returns to, in pixels a second.
        speed: PerTick<f32> [0, BIG] = "100",
        /// How strongly each one keeps away from the nearest.
        separate: PerTick<f32> [0, 1000] = "1",
        /// How strongly it takes on the velocity of those that it sees.
        align: PerTick<f32> [0, 1000] = "1",
        /// How strongly it makes for their middle.
        cohere: PerTick<f32> [0, 1000] = "1",
    }
}

/// What a particle sees of the others of its layer. The nearer count for more.
pub struct Flockmates<'g> {
    /// From itself to their middle.
    pub offset: Vector<'g>,
    /// Their mean velocity, less its own.
    pub lead: Vector<'g>,
    /// Away from each, by about 1 for one that is half a radius off.
    pub away: Vector<'g>,
}

impl Field for Flock {
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g> {
        let Flockmates { offset, lead, away } = site.flockmates(&self.radius);
        let [radius, speed, separate, align, cohere] =
            [&self.radius, &self.speed, &self.separate, &self.align, &self.cohere]
                .map(|key| site.number(key));
        let tick_rate = site.clock().rate;
        let rate = (speed / radius).max(1.0).min((tick_rate / TICKS) as f32);
        // No rate closes more than the whole of a gap in one tick.
        let eased = |rate: Number<'g>| rate / (1.0 + rate / tick_rate as f32);

        let apart = away * (SEPARATE * separate * radius / (1.0 + away.length() / CRUSH));
        let spacing = (apart + offset * cohere) * (rate * rate);
        let velocity = Vector::from([0, 1, 2].map(|axis| site.name(Name::Velocity(axis))));
        let own_speed = velocity.length();
        let ahead = Vector::select(
            own_speed.above(1e-6),
            velocity * (1.0 / own_speed),
            Vector::heading(site.stagger()),
        );
        let cruise = ahead * ((speed - own_speed) * eased(rate));
        Effect::Acceleration(spacing + lead * eased(ALIGN * align * rate) + cruise)
    }
}
