//! How a colour meets what is behind it.

use super::{
    context::Context,
    document::{Checked, Data, Node},
    kind::{Bounds, Kind},
    read::{Read, word},
};

/// The usual ways to blend: each one's word and help.
const BLENDS: [(Blend, &str, &str); 5] = [
    (Blend::Normal, "normal", "Covers what is behind."),
    (Blend::Add, "add", "Adds its light."),
    (Blend::Screen, "screen", "Lightens, without passing white."),
    (Blend::Multiply, "multiply", "Darkens."),
    (Blend::Erase, "erase", "Takes away from the layers behind it in its group."),
];

table! {
    /// A blend as a graphics card has it.
    pub struct Factors {
        /// Multiplies the particle's premultiplied colour.
        source: Factor,
        /// Multiplies what is behind; the two are then added.
        destination: Factor,
    }
}

pub use crate::base::color::{Blend, Factor};

words!(impl Factor {
    Zero = "zero",
    One = "one",
    SourceColor = "source_color",
    OneMinusSourceColor = "one_minus_source_color",
    SourceAlpha = "source_alpha",
    OneMinusSourceAlpha = "one_minus_source_alpha",
    DestinationColor = "destination_color",
    OneMinusDestinationColor = "one_minus_destination_color",
});

/// A blend that has a word.
#[derive(Clone, Copy, Debug)]
pub struct NamedBlend(pub Blend);

impl Read for NamedBlend {
    fn read(node: &Node, _: Bounds, _: &mut Context) -> Checked<Self> {
        Ok(Self(BLENDS[word(node, &BLENDS.map(|(_, word, _)| word))?].0))
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Word(BLENDS.map(|(_, word, help)| (word, help)).into())
    }
}

impl Read for Blend {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        if !matches!(node.data, Data::Table(_)) {
            return Ok(NamedBlend::read(node, bounds, context)?.0);
        }
        let Factors { source, destination } = Read::read(node, bounds, context)?;
        Ok(Self::Factors { source, destination })
    }

    fn kind(bounds: Bounds) -> Kind {
        Kind::Either(vec![NamedBlend::kind(bounds), Factors::kind(bounds)])
    }
}
