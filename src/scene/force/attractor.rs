//! A pull towards a point.

use super::{Centre, Effect, Field, PerTick, Site};

table! {
    /// A pull towards a point.
    pub struct Attractor {
        /// Pixels a second squared, near the centre.
        strength: PerTick<f32>,
        /// The distance at which the pull has halved; beyond, it falls with the distance squared.
        /// Without it the pull is the same everywhere.
        radius: Option<PerTick<f32>> [0.001, BIG],
        ..centre: Centre,
    }
}

impl Field for Attractor {
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g> {
        let offset = self.centre.at(site) - site.position();
        let (squared, mut strength) = (offset.dot(offset), site.number(&self.strength));
        if let Some(radius) = self.radius.as_ref().map(|radius| site.number(radius)) {
            strength = strength * (1.0 / (1.0 + squared / (radius * radius)));
        }
        // The added 1 px² softens the centre, where the direction is undefined.
        Effect::Acceleration(offset * (strength / (squared + 1.0).sqrt()))
    }
}
