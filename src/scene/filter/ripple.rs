//! Pixels moved by a ring.

use super::{Checked, Computed, Context, Light, Node, Pictured, Site};
use crate::scene::{moment::ScenePicture, track::Position};

table! {
    /// One round wave.
    pub struct Ripple {
        /// The ring's centre. The default is the canvas centre.
        position: Computed<Position, ScenePicture> => "[0, 0]",
        /// From the centre to the middle of the ring, in pixels.
        radius: Pictured<f32> [0, BIG],
        /// The ring's width, in pixels.
        width: Pictured<f32> [0.01, BIG] = "40",
        /// How far the middle of the ring pushes a pixel outward, in pixels.
        amount: Pictured<f32> [-4096, 4096] = "8",
        /// Multiplies the ring's height, so that it can lie on the ground.
        aspect: Pictured<f32> [0.01, 100] = "1",
    }
    check complete
}

impl Ripple {
    fn complete(mut self, node: &Node, context: &Context) -> Checked<Self> {
        if !node.has("position") {
            self.position = Computed::Given(Position::fixed(context.canvas * 0.5));
        }
        Ok(self)
    }

    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let (now, [x, y]) = (site.now(), site.position());
        let (centre, amount, aspect) =
            (self.position.at(now), self.amount.at(now), self.aspect.at(now));
        let (across, down) = (x - centre.x, y - centre.y);
        let flat = down / aspect;
        let distance = (across * across + flat * flat).sqrt();
        let off = (distance - self.radius.at(now)) * (2.0 / self.width.at(now));
        let bump = (1.0 - off * off).max(0.0);
        let push = bump * bump * amount / distance.max(1e-6);
        site.shifted(light, [across * push, down * push], amount.abs() * aspect.max(1.0))
    }
}
