//! A liquid's keys.

use crate::scene::{
    context::Context,
    document::{Checked, Node},
};

table! {
    /// A liquid's own keys.
    pub struct Liquid {
        /// Pixels between particles at rest, so that each fills a square of this side.
        spacing: f32 [0.01, 10_000] = "4",
        /// How fast motion spreads, in pixels squared a second: about 0 for water, 200 for oil and
        /// 5000 for honey.
        viscosity: f32 [0, BIG] = "0",
        /// How hard the surface pulls into drops, in pixels cubed a second squared. The default is
        /// 5000 × `spacing`².
        surface_tension: f32 [0, 1e12] => "0",
    }
    check complete
}

impl Liquid {
    fn complete(mut self, node: &Node, _: &Context) -> Checked<Self> {
        if !node.has("surface_tension") {
            self.surface_tension = 5000.0 * self.spacing * self.spacing;
        }
        Ok(self)
    }

    /// Discs of this size leave no holes between them.
    pub fn drawn_size(&self) -> f32 {
        2.0 * self.spacing
    }
}
