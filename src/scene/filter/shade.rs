//! Light and shade, from the slope of a blurred copy of the shape.

use super::{Checked, Context, Edges, Light, Node, Number, PerPixel, Pictured, Site, Srgba};
use crate::base::math::{Vec3, turns};

table! {
    /// Shading from one light.
    pub struct Shade {
        /// Where the light comes from, in degrees: 0 is right and 90 is down.
        angle: Pictured<f32> = "-120",
        /// About how far in from the edge the shape is rounded, in pixels.
        depth: Pictured<f32> [0.1, 4096] = "8",
        /// Painted on the side away from the light.
        color: Pictured<Srgba> = "\"#00000080\"",
        /// Painted on the side that faces the light. Two tones have none.
        highlight: Pictured<Srgba> = "\"#ffffff60\"",
        /// Shades in this many flat tones. Without it the shading is smooth.
        tones: Option<u32> [2, 3],
        /// The shape's height, from about 0 to 1. The default is its opacity.
        by: Option<PerPixel<f32>>,
        ..edges: Edges,
    }
    check check
}

/// The depth, in standard deviations of the blur.
const DEPTH: f32 = 1.5;
/// How squarely a straight edge faces the light at that depth, where flat shade ends.
const SHADE_LEVEL: f32 = 0.325;
const HIGHLIGHT_LEVEL: f32 = 0.6;

impl Shade {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        match self.tones {
            None => node.forbid(&keys!(Edges: snap), "without `tones`")?,
            Some(2) => node.forbid(&keys!(Self: highlight), "with two tones")?,
            Some(_) => {}
        }
        Ok(self)
    }

    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let (facing, snap) = (self.facing(light, site), self.edges.snap);
        let (shaded, lit) = match self.tones {
            None => ((-facing).clamp(0.0, 1.0), facing.clamp(0.0, 1.0)),
            Some(tones) => (
                1.0 - site.inside(facing, -SHADE_LEVEL, snap),
                if tones > 2 {
                    site.inside(facing, HIGHLIGHT_LEVEL, snap)
                } else {
                    site.constant(0.0)
                },
            ),
        };
        light.painted(site.paint(&self.color), shaded).painted(site.paint(&self.highlight), lit)
    }

    /// 1 on an edge that faces the light, −1 on one that faces away, and 0 where the shape is flat.
    fn facing<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Number<'g> {
        let height = match &self.by {
            Some(by) => site.measure(by, light) * light.presence(),
            None => light.opacity(),
        };
        let radius = self.depth.at(site.now()) / DEPTH;
        let towards = Vec3::heading(turns(self.angle.at(site.now())));
        // A wide blur is made of straight pieces, which its own slope would show.
        let slope = site.slope(height, [-towards.x, -towards.y]);
        site.spread(0.0);
        site.blurred(&[slope], radius)[0] * (radius * std::f32::consts::TAU.sqrt())
    }
}
