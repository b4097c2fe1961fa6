//! A blurred copy of the shape, behind it.

use super::{BLUR_REACH, Light, Pictured, Site, Srgba};
use crate::base::math::Vec3;

table! {
    /// A shadow, or in a light colour a halo.
    pub struct Shadow {
        /// How far the shadow is moved, in pixels.
        offset: Pictured<Vec3> = "[0, 0]",
        /// The blur's standard deviation, in pixels, as in CSS.
        radius: Pictured<f32> [0, 4096] = "4",
        /// The shadow's colour. A light one makes a halo.
        color: Pictured<Srgba> = "\"black\"",
        /// Multiplies the shadow's opacity. Above 1 it thickens the shadow.
        strength: Pictured<f32> [0, 1000] = "1",
    }
}

impl Shadow {
    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let (now, [x, y]) = (site.now(), site.position());
        let (offset, radius) = (self.offset.at(now), self.radius.at(now));
        let mut shape = light.opacity();
        if [offset.x, offset.y] != [0.0; 2] {
            shape = site.sampled(&[shape], [x - offset.x, y - offset.y])[0];
            site.spread(offset.x.abs().max(offset.y.abs()));
        }
        let cover = (site.blurred(&[shape], radius)[0] * self.strength.at(now)).min(1.0);
        site.spread(BLUR_REACH * radius);
        light + site.paint(&self.color) * (cover * (1.0 - light.coverage()).max(0.0))
    }
}
