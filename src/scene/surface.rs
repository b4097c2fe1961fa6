//! The keys that change a shape pixel by pixel.

use super::{
    context::Image,
    draw::OverLife,
    moment::OnShape,
    setting::{PerPicture, Varying},
};
use crate::base::{color::Srgba, math::Vec3};

/// As [`PerPicture`], but a formula that reads `u` or `v` is worked out for each pixel.
pub type PerFragment<T> = Varying<T, OnShape, false>;

table! {
    /// Holes that grow in each particle, by a noise of its own.
    pub struct Erode {
        /// How much is gone, from 0 to 1. The default is `progress`.
        amount: Option<PerFragment<f32>> [0, 1],
        /// In place of `amount`.
        #[not_beside(amount)]
        amount_over_life: Option<OverLife<f32>> [0, 1],
        /// How many bumps of the noise there are along `u`, and along `v`. The default is [4, 4],
        /// for a ring [24, 1], and for an arc, a ribbon or a link [6, 2].
        bumps: Option<[f32; 2]> [0, 10_000],
        /// The span of `amount` over which each pixel fades. At 0 the holes have sharp edges.
        softness: f32 [0, 10] = "0",
        /// The colour of a hot edge. Without it there is none.
        color: Option<PerPicture<Srgba>>,
        /// The hot edge is what the next this much of `amount` will take.
        #[needs(color)]
        edge: f32 [0, 1] = "0.1",
        /// Multiplies the hot edge's light.
        #[needs(color)]
        intensity: PerPicture<f32> [0, 1000] = "1",
    }
}

table! {
    /// An image that is tiled over a shape, by `u` and `v`.
    pub struct Tiling {
        /// It multiplies the colour and the opacity.
        image: Image,
        /// How many times it fits along `u`, and along `v`. Round a ring, give a whole number.
        repeat: [f32; 2] [-10_000, 10_000] = "[1, 1]",
        /// Its own widths and heights that it moves in a second. A loop rounds them to a whole number
        /// for each period, if the particle lives that long.
        scroll: [f32; 2] [-10_000, 10_000] = "[0, 0]",
        /// Its own widths and heights that it is moved by, on top of that.
        offset: PerPicture<Vec3> = "[0, 0]",
    }
}
