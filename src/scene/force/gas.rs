//! The flow of one of the scene's gases.

use super::{Effect, Field, Flow, Site};
use crate::scene::{context::GasRef, setting::Current};

table! {
    /// A gas's velocity.
    pub struct Gas {
        /// The gas that carries the particles.
        gas: GasRef,
        ..flow: Flow,
    }
}

impl Field for Gas {
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g> {
        self.flow.of(site.drift(Current::Gas(self.gas.0)), site)
    }
}
