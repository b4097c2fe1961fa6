//! A line round what is at least half opaque.

use super::{Edges, Light, Pictured, Site, Srgba};

table! {
    /// A line outside the shape.
    pub struct Outline {
        /// The line's width, in pixels. With `snap`, 1 leaves out the corners and 1.5 fills them.
        width: Pictured<f32> [0, 256] = "2",
        /// The line's colour.
        color: Pictured<Srgba> = "\"black\"",
        ..edges: Edges,
    }
}

impl Outline {
    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let (width, snap, opacity) = (self.width.at(site.now()), self.edges.snap, light.opacity());
        if width == 0.0 {
            return light;
        }
        let [inside, near] = site.widened(site.inside(opacity, 0.5, snap), width, snap);
        site.spread(width);
        // It fills all that the shape's smoothed rim leaves open, and nothing further in.
        let open = (1.0 - opacity).min((1.0 - inside) * 2.0);
        light + site.paint(&self.color) * (near * open)
    }
}
