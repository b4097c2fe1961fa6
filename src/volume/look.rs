//! What a gas is made to look like, in linear light and in cells.

use crate::{base::{color::BlendSpace, math::Vec3}, tune};

/// The heat at which gas begins to glow.
pub const DARK: f32 = 0.2;

pub type Rgb = [f32; 3];

pub struct Look {
    /// The optical depth of a cell of smoke 1.
    pub smoke_depth: f32,
    /// The same of a cell of flame.
    pub flame_depth: f32,
    /// The share of light that smoke gives back.
    pub albedo: Rgb,
    /// The fire's light from its coolest to its hottest, evenly spaced. There are at least two.
    pub fire: Vec<Rgb>,
    /// The light that smoke gives back in the midst of the fire.
    pub glow: Rgb,
    /// How far that light carries.
    pub glow_reach: f32,
    /// A unit vector.
    pub toward_sun: Vec3,
    pub sun: Rgb,
    pub sky: Rgb,
    /// The strength of the small billows.
    pub detail: f32,
    /// What the slabs' colours are given in.
    pub space: BlendSpace,
}

impl Look {
    /// The optical depth that light meets in a cell of smoke 1. Pale smoke passes on much of what
    /// it stops.
    pub(super) fn shadow(&self) -> f32 {
        let [red, green, blue] = self.albedo;
        self.smoke_depth * (1.0 - 0.25 * (red + green + blue)) * tune!(SHADOW, 1.0)
    }

    /// A ramp round one colour, which like a hot body's is deeper where cool and paler where hot.
    pub fn fire_of(color: Rgb) -> Vec<Rgb> {
        let most = color.into_iter().fold(f32::MIN_POSITIVE, f32::max);
        let stop = |(power, white): (f32, f32)| {
            color.map(|part| most * libm::powf(white + (1.0 - white) * part / most, power))
        };
        [(tune!(P0, 3.0), 0.0), (tune!(P1, 2.0), 0.0), (tune!(P2, 1.3), 0.0), (tune!(P3, 0.7), tune!(W3, 0.01))].map(stop).into()
    }
}
