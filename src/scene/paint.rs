//! The ways to write a particle's colour.

use super::{
    context::Context,
    document::{Checked, Node},
    kind::{Bounds, Kind},
    read::Read,
    value::{Random, Value},
};
use crate::base::color::Srgba;

/// A particle's colour at birth.
#[derive(Clone, Debug)]
pub enum Paint {
    Own(Pigment),
    Inherit,
}

impl Read for Paint {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        match node.text() {
            Some("inherit") => Ok(Self::Inherit),
            _ => Read::read(node, bounds, context).map(Self::Own),
        }
    }

    fn kind(bounds: Bounds) -> Kind {
        Pigment::kind(bounds)
    }
}

/// A colour that is drawn as a whole, or a channel at a time.
#[derive(Clone, Debug)]
pub enum Pigment {
    Whole(Value<Srgba>),
    Channels(Box<Channels>),
}

impl Read for Pigment {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        if ["red", "green", "blue", "alpha"].iter().any(|key| node.has(key)) {
            return Read::read(node, bounds, context).map(Box::new).map(Self::Channels);
        }
        Read::read(node, bounds, context).map(Self::Whole)
    }

    fn kind(bounds: Bounds) -> Kind {
        let whole = Value::<Srgba>::kind(bounds);
        let label = format!("{}; channels", whole.label());
        Kind::Either(vec![whole, Channels::kind(bounds)]).called(label)
    }
}

table! {
    /// A colour whose sRGB channels are drawn separately.
    pub struct Channels {
        /// From 0 to 1. A channel beyond that shows as 0 or 1 until `color_at_death` brings it in.
        red: Random<f32> [-1000, 1000] = "0",
        /// As `red`.
        green: Random<f32> [-1000, 1000] = "0",
        /// As `red`.
        blue: Random<f32> [-1000, 1000] = "0",
        /// As `red`.
        alpha: Random<f32> [-1000, 1000] = "1",
    }
}

impl Pigment {
    /// The colour for four uniform draws. Its channels may lie beyond 0 and 1.
    pub fn draw(&self, seconds: f64, draws: &[f32]) -> [f32; 4] {
        match self {
            Self::Whole(color) => color.draw(seconds, [draws[0]; 3]).0,
            Self::Channels(color) => {
                let channels = [&color.red, &color.green, &color.blue, &color.alpha];
                std::array::from_fn(|index| channels[index].draw([draws[index]; 3]))
            }
        }
    }
}
