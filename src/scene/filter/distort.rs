//! Pixels moved by noise.

use super::{Computed, Light, PerPixel, Site, grain::Grain};

table! {
    /// A haze.
    pub struct Distort {
        /// The most that the noise moves a pixel along each axis, in pixels.
        amount: PerPixel<f32> [-4096, 4096] = "4",
        ..grain: Grain,
    }
}

impl Distort {
    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let amount = site.measure(&self.amount, light);
        let most = match (amount.as_constant(), &self.amount) {
            (None, Computed::Formula(formula, _)) => {
                let (least, most) = formula.span();
                most.max(-least) as f32
            }
            (amount, _) => amount.unwrap_or_default().abs(),
        };
        site.shifted(light, [0, 1].map(|axis| self.grain.noise(axis, site) * amount), most)
    }
}
