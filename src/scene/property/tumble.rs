//! A shape that flips over as it goes.

use super::{Look, Property, Site};
use crate::scene::{Name, setting::PerBirth};

table! {
    /// The key of a flipping shape.
    pub struct Tumble {
        /// Degrees a second at which the shape flips about its x axis, as falling paper does.
        tumble: Option<PerBirth<f32>>,
    }
}

impl Property for Tumble {
    fn apply<'g>(&self, look: &mut Look<'g>, site: &dyn Site<'g>) {
        let Some(rate) = &self.tumble else { return };
        let (_, facing) =
            (site.stagger() + (site.number(rate) * site.name(Name::Age)).turns()).sin_cos();
        look.squash = look.squash * facing.abs();
    }
}
