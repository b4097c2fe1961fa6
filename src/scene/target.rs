//! Targets: places that particles leave their own paths for.

use super::{
    AtTick,
    area::Area,
    context::Context,
    curve::Ease,
    document::{Checked, Node},
    particles::Particles,
    setting::{Location, PerBirth},
};
use crate::base::limits;

table! {
    /// A place that each particle goes to, whatever its forces and colliders.
    pub struct Target {
        /// Where on the canvas; the default is its centre. Tracks and keyframes are followed live.
        position: Location<AtTick, true> => "[0, 0]",
        /// Spreads the particles about the position, each to a point of its own.
        area: Area = "{}",
        /// The age at which a particle leaves its own path. The default is 0, or when the target
        /// before has been reached and held.
        after: Option<PerBirth<f32>> [0, limits::SECONDS],
        /// Seconds from then until it is exactly at its point.
        takes: PerBirth<f32> [0, limits::SECONDS] = "1",
        /// Seconds for which it stays, before it moves on from rest. The default is until the next
        /// target, or for ever.
        hold: Option<PerBirth<f32>> [0, limits::SECONDS],
        /// How it travels there.
        ease: Ease = "\"in_out\"",
    }
    check complete
}

impl Target {
    fn complete(mut self, node: &Node, context: &Context) -> Checked<Self> {
        if !node.has("position") {
            self.position.value.set(context.canvas * 0.5);
        }
        Ok(self)
    }
}

impl Particles {
    pub(super) fn check_targets(&self, node: &Node) -> Checked<()> {
        let written = node.nearest("target");
        if let Some(extra) = written.items().get(limits::TARGETS) {
            let most = limits::TARGETS;
            return extra.at.mistake(format!("this passes the limit of {most} targets"));
        }
        if self.matter.is_some() && !self.targets.is_empty() {
            return written.at.mistake(
                "particles of a `matter` cannot leave it for a `target`; pull them with a force of \
                 type \"attractor\"",
            );
        }
        let pairs = self.targets.windows(2).zip(written.items().iter().skip(1));
        for (pair, later) in pairs {
            if let [Some(first), Some(second)] = [&pair[0].after, &pair[1].after]
                && second.span().1 < first.span().0
            {
                return later.nearest("after").at.mistake(
                    "this comes before the target above it; `after` is an age, counted from birth",
                );
            }
        }
        Ok(())
    }
}
