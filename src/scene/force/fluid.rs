//! The flow of one of the scene's fluids.

use super::{Effect, Field, Flow, Site};
use crate::scene::{context::FluidRef, setting::Current};

table! {
    /// A fluid's velocity.
    pub struct Fluid {
        /// The fluid that carries the particles.
        fluid: FluidRef,
        /// Blends the velocity of nearby cells. Turned off, a particle takes that of its own cell.
        smooth: bool = "true",
        ..flow: Flow,
    }
}

impl Field for Fluid {
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g> {
        let current = Current::Fluid { index: self.fluid.0, is_smooth: self.smooth };
        self.flow.of(site.drift(current), site)
    }
}
