//! The ways to write a particle's colour.

use super::{
    context::Context,
    document::{Checked, Node},
    kind::{Bounds, Kind},
    moment::OnShape,
    read::Read,
    setting::{Later, PerBirth, Setting, Varying},
};
use crate::base::color::Srgba;

/// A particle's colour.
#[derive(Clone, Debug)]
pub enum Paint {
    Own(Pigment<OnShape>),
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
        Pigment::<OnShape>::kind(bounds)
    }
}

/// A colour that is drawn as a whole, or a channel at a time.
#[derive(Clone, Debug)]
pub enum Pigment<M> {
    Whole(Varying<Srgba, M, false>),
    Channels(Box<Channels>),
}

impl<M: Later> Read for Pigment<M> {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        if ["red", "green", "blue", "alpha"].iter().any(|key| node.has(key)) {
            return Read::read(node, bounds, context).map(Box::new).map(Self::Channels);
        }
        Read::read(node, bounds, context).map(Self::Whole)
    }

    fn kind(bounds: Bounds) -> Kind {
        Varying::<Srgba, M, false>::kind(bounds).or_also("channels", Channels::kind(bounds))
    }
}

table! {
    /// A colour whose sRGB channels are drawn separately.
    pub struct Channels {
        /// From 0 to 1. A channel beyond that shows as 0 or 1 until `color_at_death` brings it in.
        red: PerBirth<f32> [-1000, 1000] = "0",
        /// As `red`.
        green: PerBirth<f32> [-1000, 1000] = "0",
        /// As `red`.
        blue: PerBirth<f32> [-1000, 1000] = "0",
        /// As `red`.
        alpha: PerBirth<f32> [-1000, 1000] = "1",
    }
}

impl Channels {
    pub fn all(&self) -> [&Setting<f32>; 4] {
        [&self.red, &self.green, &self.blue, &self.alpha]
    }
}
