//! What a gas is made to look like, in linear light and in cells.

use crate::base::{color::BlendSpace, math::Vec3};

pub type Rgb = [f32; 3];

pub struct Look {
    /// The optical depth of a cell of smoke 1.
    pub smoke_depth: f32,
    /// The same of a cell of flame.
    pub flame_depth: f32,
    /// From 0 to 1: how much the fire thins and outshines the smoke that it is in.
    pub fierceness: f32,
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
    /// it stops. Dark smoke gets more than a ray does, since the grid softens its shadows.
    pub(super) fn shadow(&self) -> f32 {
        let [red, green, blue] = self.albedo;
        self.smoke_depth * (1.7 - 0.45 * (red + green + blue))
    }

    /// The share of the sky's light that smoke passes on to where none comes straight.
    pub(super) fn bounce(&self) -> f32 {
        let [red, green, blue] = self.albedo;
        0.08 + 0.24 * (red + green + blue)
    }

    /// A ramp round one colour, which like a hot body's is deeper where cool and paler where hot.
    pub fn fire_of(color: Rgb) -> Vec<Rgb> {
        let most = color.into_iter().fold(f32::MIN_POSITIVE, f32::max);
        let stop = |(power, white): (f32, f32)| {
            color.map(|part| most * libm::powf(white + (1.0 - white) * part / most, power))
        };
        [(3.0, 0.0), (2.0, 0.0), (1.3, 0.0), (0.65, 0.02)].map(stop).into()
    }
}
