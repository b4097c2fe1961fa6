//! An acceleration, as it is given.

use super::{Effect, Field, PerTick, Site};
use crate::base::math::Vec3;

table! {
    /// An acceleration over time.
    pub struct Acceleration {
        /// Pixels a second squared.
        acceleration: PerTick<Vec3>,
    }
}

impl Field for Acceleration {
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g> {
        Effect::Acceleration(site.vector(&self.acceleration))
    }
}
