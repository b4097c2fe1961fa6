//! A wavering opacity.

use super::{Look, Property, Site};
use crate::scene::{
    Name,
    setting::{PerBirth, PerPicture},
};

table! {
    /// The key of a wavering opacity.
    pub struct Twinkle {
        /// Makes the opacity waver, each particle in its own time.
        twinkle: Option<Waver>,
    }
}

table! {
    /// A wavering opacity.
    pub struct Waver {
        /// Cycles a second.
        rate: PerBirth<f32> [0, 10_000] = "{ min = 4, max = 9 }",
        /// The share of the opacity that comes and goes.
        depth: PerPicture<f32> [0, 1] = "0.7",
    }
}

impl Property for Twinkle {
    fn apply<'g>(&self, look: &mut Look<'g>, site: &dyn Site<'g>) {
        let Some(Waver { rate, depth }) = &self.twinkle else { return };
        let (wave, _) = (site.stagger() + site.number(rate) * site.name(Name::Age)).sin_cos();
        look.color[3] = look.color[3] * (1.0 - site.number(depth) * (0.5 + 0.5 * wave));
    }
}
