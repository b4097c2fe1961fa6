//! A flow round an axis.

use super::{Centre, Checked, Context, Effect, Field, Flow, Node, PerTick, Site};
use crate::{base::math::Vec3, scene::area::check_direction};

table! {
    /// A whirl.
    pub struct Vortex {
        /// Pixels a second round the axis, well outside the core. Positive is clockwise on screen.
        speed: PerTick<f32>,
        /// The radius of the core, which turns as one piece.
        radius: PerTick<f32> [0.001, BIG] = "50",
        /// The line that it turns about.
        axis: PerTick<Vec3> = "[0, 0, 1]",
        ..centre: Centre,
        ..flow: Flow,
    }
    check check
}

impl Vortex {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        check_direction(&self.axis, node.nearest("axis")).map(|()| self)
    }
}

impl Field for Vortex {
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g> {
        let (axis, radius) =
            (site.vector(&self.axis).unit_or(Vec3::ZERO), site.number(&self.radius));
        let round = axis.cross(site.position() - self.centre.at(site));
        self.flow.of(
            round * (site.number(&self.speed) / (round.dot(round) + radius * radius).sqrt()),
            site,
        )
    }
}
