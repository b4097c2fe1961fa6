//! Gravity between the particles of a layer.

use super::{Effect, Field, PerTick, Site};
use crate::scene::{Computed, SceneTick, curve::Animated};

/// One value for the whole layer, so that two particles pull each other alike.
pub type Softening = Computed<Animated<f32>, SceneTick>;

table! {
    /// Gravity between particles.
    pub struct NBody {
        /// A particle's mass: it gives each other one, at the offset d, the acceleration
        /// strength × d / (|d|² + softening²)^1.5. A negative one repels.
        strength: PerTick<f32> [-1e12, 1e12],
        /// The distance within which the pull stops growing.
        softening: Softening [0, BIG] = "5",
    }
}

impl Field for NBody {
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g> {
        site.gravitation(&self.strength, &self.softening)
    }
}
