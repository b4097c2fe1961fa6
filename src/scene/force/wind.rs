//! A flow whose velocity is given.

use super::{Effect, Field, Flow, PerTick, Site};
use crate::base::math::Vec3;

table! {
    /// Moving air.
    pub struct Wind {
        /// The wind's velocity, in pixels a second.
        velocity: PerTick<Vec3>,
        ..flow: Flow,
    }
}

impl Field for Wind {
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g> {
        self.flow.of(site.vector(&self.velocity), site)
    }
}
