//! A gas, drawn.

use super::{
    context::{Context, GasRef},
    document::{Checked, Node},
    spec::Pictured,
};
use crate::base::{color::Srgba, limits};

table! {
    /// A gas, drawn as lit smoke and as fire.
    pub struct Volume {
        /// The gas that is drawn.
        gas: GasRef,
        /// The fire's colour, which is deeper where it is cool and paler where it is hot. Or a list
        /// of colours, from the coolest to the hottest.
        fire: Vec<Pictured<Srgba>> = "\"#ff9410\"",
        /// How bright the fire is. At 0 there is none, however hot the gas.
        intensity: Pictured<f32> [0, 1000] = "1",
        /// How strongly the fire lights the smoke round it.
        glow: Pictured<f32> [0, 1000] = "1",
        /// The smoke's colour in full white light. Pale smoke has softer shadows.
        smoke: Pictured<Srgba> = "\"#787878\"",
        /// How thick the smoke is.
        density: Pictured<f32> [0, 1000] = "1",
        /// The strength of billows smaller than the grid can hold.
        detail: Pictured<f32> [0, 4] = "1",
        /// A distant light, which casts shadows.
        sun: Sun = "{}",
        /// The colour of the soft light from above, which reaches into shadows.
        sky: Pictured<Srgba> = "\"#505864\"",
    }
    check check
}

impl Volume {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        if !(1..=limits::FIRE_COLORS).contains(&self.fire.len()) {
            let most = limits::FIRE_COLORS;
            return node
                .nearest("fire")
                .at
                .mistake(format!("`fire` takes from 1 to {most} colours"));
        }
        Ok(self)
    }
}

table! {
    /// The light on a volume. It stays put as a camera moves.
    pub struct Sun {
        /// Where the light comes from, in degrees: 0 is right and 90 is down.
        angle: Pictured<f32> = "-130",
        /// Degrees by which it stands in front of the canvas. At -90 it is right behind.
        elevation: Pictured<f32> [-90, 90] = "10",
        /// Its colour.
        color: Pictured<Srgba> = "\"#fff6e8\"",
        /// Multiplies that.
        intensity: Pictured<f32> [0, 1000] = "1",
    }
}
