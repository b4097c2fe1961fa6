//! Filters, which work on the pixels of a group or of the frame. Each has its keys and its
//! arithmetic in one file, and one line here.

mod grain;
mod site;

pub use site::{Light, Site};

use super::{
    Computed,
    context::Context,
    curve::Animated,
    document::{Checked, Node},
    moment::{AtPixel, Name},
    spec::Pictured,
};
use crate::{base::color::Srgba, formula::Number};

macro_rules! filters {
    ($($(#[doc = $help:literal])* $file:ident::$name:ident = $word:literal,)*) => {
        $(mod $file;)*

        variants! {
            /// The kind of filter.
            pub enum Filter by "type" {
                $($(#[doc = $help])* $name($file::$name) = $word,)*
            }
        }

        impl Filter {
            /// What the filter makes of `light`.
            pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
                match self {
                    $(Self::$name(filter) => filter.apply(light, site),)*
                }
            }
        }
    };
}

filters! {
    /// Makes each pixel opaque or clear, so that soft shapes melt into one.
    threshold::Threshold = "threshold",
    /// A line round the outside of the shape.
    outline::Outline = "outline",
    /// A Gaussian blur.
    blur::Blur = "blur",
    /// Gives each pixel the colour of a formula.
    formula::Formula = "formula",
    /// Flat colours, from the rim to the core.
    bands::Bands = "bands",
    /// Rounds the shape with light and shade.
    shade::Shade = "shade",
    /// Eats the shape away, with a hot edge.
    dissolve::Dissolve = "dissolve",
    /// Bends the picture by noise, as a heat haze does.
    distort::Distort = "distort",
    /// Bends the picture in a ring, as a shock wave does.
    ripple::Ripple = "ripple",
    /// A shadow or a halo behind the shape.
    shadow::Shadow = "shadow",
}

/// A value that is worked out for each pixel.
type PerPixel<T> = Computed<Animated<T>, AtPixel>;

/// In standard deviations, how far a blur carries anything that shows.
const BLUR_REACH: f32 = 3.75;

table! {
    /// What a filter that draws edges has.
    pub struct Edges {
        /// Keeps edges to whole pixels, with no smoothing.
        snap: bool = "false",
    }
}

table! {
    /// What a filter that sorts pixels by a number has.
    pub struct Measure {
        /// The number that is compared with the levels. The default is `pixel.a`.
        by: Option<PerPixel<f32>>,
    }
}

impl Measure {
    fn of<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Number<'g> {
        self.by.as_ref().map_or_else(|| site.alpha(light), |by| site.measure(by, light))
    }

    /// The share of the pixel that is inside what was drawn, if the measure does not fall towards
    /// its edge and so cannot draw that edge itself.
    fn silhouette<'g>(
        &self,
        light: Light<'g>,
        site: &dyn Site<'g>,
        edges: &Edges,
    ) -> Option<Number<'g>> {
        let is_amount = |name: &Name| matches!(name, Name::Pixel(3) | Name::Density);
        let falls = self
            .by
            .as_ref()?
            .formula()
            .is_some_and(|formula| formula.samples() || formula.names().iter().any(is_amount));
        (!falls).then(|| site.inside(light.opacity(), 0.5, edges.snap))
    }
}
