//! A Gaussian blur.

use super::{BLUR_REACH, Light, Pictured, Site};

table! {
    /// A blur.
    pub struct Blur {
        /// The blur's standard deviation, in pixels, as in CSS.
        radius: Pictured<f32> [0, 4096] = "4",
    }
}

impl Blur {
    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let radius = self.radius.at(site.now());
        let blurred = site.blurred(&light.0, radius);
        site.spread(BLUR_REACH * radius);
        Light([blurred[0], blurred[1], blurred[2], blurred[3]])
    }
}
