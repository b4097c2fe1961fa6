//! Holes that grow, with a hot edge.

use super::{Checked, Context, Edges, Light, Node, PerPixel, Pictured, Site, Srgba, grain::Grain};

table! {
    /// A shape that is eaten away.
    pub struct Dissolve {
        /// How much is gone, from 0 to 1.
        amount: Pictured<f32> [0, 1],
        /// The colour of the hot edge. Without it there is none.
        color: Option<Pictured<Srgba>>,
        /// The hot edge is what the next this much of `amount` will take.
        #[needs(color)]
        edge: Pictured<f32> [0, 1] = "0.1",
        /// Multiplies the hot edge's light.
        #[needs(color)]
        intensity: Pictured<f32> [0, 1000] = "1",
        /// In place of the noise: the `amount` at which the pixel goes.
        by: Option<PerPixel<f32>> [0, 1],
        ..grain: Grain,
        ..edges: Edges,
    }
    check check
}

impl Dissolve {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        if self.by.is_some() {
            node.forbid(&keys!(Grain: size, velocity, rate), "beside `by`")?;
        }
        Ok(self)
    }

    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let (now, snap) = (site.now(), self.edges.snap);
        let amount = self.amount.at(now);
        if amount == 0.0 || amount == 1.0 {
            return light * site.constant(1.0 - amount);
        }
        let turn = match &self.by {
            Some(by) => site.measure(by, light),
            None => {
                site.spread(0.0);
                (self.grain.noise(0, site) * 0.6 + 0.5).clamp(0.0, 1.0)
            }
        };
        let heated = self.color.as_ref().map_or(light, |color| {
            let paint = site.paint(color);
            let hot =
                (paint * site.constant(self.intensity.at(now))).with_coverage(paint.coverage());
            // The edge starts from nothing, so that it does not appear all at once.
            let cool = site.inside(turn, amount + self.edge.at(now).min(amount), snap);
            light.painted(hot, 1.0 - cool)
        });
        heated * site.inside(turn, amount, snap)
    }
}
