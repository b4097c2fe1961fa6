//! The tick that the simulation is in, and what all layers share during it.

use super::{
    fluid::Domain,
    gas::Velocity,
    placed::{Placed, Placements},
};
use crate::{
    base::{clock::Clock, time::Time},
    plan::Plan,
    scene::context::ColliderRef,
};
use std::{ops::Range, sync::Arc};

#[derive(Clone)]
pub struct Tick {
    pub index: i64,
    pub span: Range<Time>,
    pub clock: Clock,
    pub(super) fluids: Vec<Domain>,
    /// Of each gas that carries particles, as the tick found it.
    pub(super) gases: Vec<Option<Arc<Velocity>>>,
    pub(super) colliders: Placements,
}

impl Tick {
    /// The empty tick just before the one that holds `begin`.
    pub(super) fn before(begin: Time, plan: &Plan) -> Self {
        let index = plan.clock.tick_of(begin) - 1;
        let span = plan.clock.span_of(index);
        Self {
            index,
            clock: plan.clock,
            fluids: plan.fluids.iter().map(|fluid| Domain::new(fluid.clone(), plan)).collect(),
            gases: vec![None; plan.gases.len()],
            colliders: Placements::new(plan, &span),
            span,
        }
    }

    /// Its length.
    pub fn seconds(&self) -> f32 {
        (self.span.end - self.span.start).seconds_f32()
    }

    /// How far through it a moment is, from 0 to 1.
    pub fn share(&self, time: Time) -> f32 {
        (time - self.span.start).seconds_f32() / self.seconds()
    }

    /// Its last instant.
    pub fn last(&self) -> Time {
        self.span.end - Time(1)
    }

    pub fn collider(&self, collider: &ColliderRef) -> &Placed {
        &self.colliders[collider.0.index]
    }
}
