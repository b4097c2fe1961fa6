//! A colour for each pixel.

use super::{Computed, Light, PerPixel, Site, Srgba};

table! {
    /// A filter that the scene writes.
    pub struct Formula {
        /// What the pixel becomes.
        color: PerPixel<Srgba>,
    }
}

impl Formula {
    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let (pixel, stays_clear) = match &self.color {
            Computed::Given(_) => {
                (self.color.at(site.now()).0.map(|part| site.constant(part)).to_vec(), false)
            }
            Computed::Formula(formula, _) => (site.evaluate(formula, light), formula.stays_clear()),
        };
        if !stays_clear {
            site.spread(f32::MAX);
        }
        site.light([pixel[0], pixel[1], pixel[2], pixel[3]])
    }
}
