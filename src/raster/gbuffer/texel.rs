//! What a G-buffer holds for one pixel, and how one thing is laid over another there.

use super::form::Spot;
use crate::{
    base::math::{larger, smaller},
    raster::{Blend, Factor},
};
use std::array::from_fn;

/// A half, less what a kernel's rounding may take from it.
const HALF: f32 = 0.4999;

/// A value that can be averaged.
pub trait Linear: Copy + Send + Sync {
    const ZERO: Self;

    /// `self × own + other × share`
    fn mixed(self, own: f32, other: Self, share: f32) -> Self;

    #[inline(always)]
    fn scaled(self, by: f32) -> Self {
        self.mixed(by, Self::ZERO, 0.0)
    }
}

impl Linear for f32 {
    const ZERO: Self = 0.0;

    #[inline(always)]
    fn mixed(self, own: f32, other: Self, share: f32) -> Self {
        self * own + other * share
    }
}

impl<const N: usize> Linear for [f32; N] {
    const ZERO: Self = [0.0; N];

    #[inline(always)]
    fn mixed(mut self, own: f32, other: Self, share: f32) -> Self {
        for index in 0..N {
            self[index] = self[index] * own + other[index] * share;
        }
        self
    }
}

/// The fields from `normal` to `particles` are premultiplied by `alpha`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Texel {
    /// How much is there, added light included.
    pub alpha: f32,
    /// With x to the right, y down and z away from the viewer.
    pub normal: [f32; 3],
    /// In pixels a second.
    pub motion: [f32; 2],
    pub depth: f32,
    /// How much light from the right, top, back, left, bottom and front it sends to the viewer.
    pub lit: [f32; 6],
    /// The share that is primitives, whose `lit` does not have their shadows yet.
    pub particles: f32,
    /// Premultiplied, in the blend space.
    pub emission: [f32; 3],
    /// How much of the emission behind it it hides.
    pub coverage: f32,
    /// The optical depth of all the primitives here: for a pixel's width across, and straight through.
    pub density: f32,
    pub thickness: f32,
    /// Of the topmost thing that is at least half opaque. 0 is anything but a particle.
    pub id: Option<u32>,
}

impl Default for Texel {
    fn default() -> Self {
        Self::ZERO
    }
}

/// Ids cannot be averaged, so it keeps its own.
impl Linear for Texel {
    const ZERO: Self = Self {
        alpha: 0.0,
        normal: [0.0; 3],
        motion: [0.0; 2],
        depth: 0.0,
        lit: [0.0; 6],
        particles: 0.0,
        emission: [0.0; 3],
        coverage: 0.0,
        density: 0.0,
        thickness: 0.0,
        id: None,
    };

    #[inline(always)]
    fn mixed(self, own: f32, other: Self, share: f32) -> Self {
        Self {
            alpha: self.alpha.mixed(own, other.alpha, share),
            normal: self.normal.mixed(own, other.normal, share),
            motion: self.motion.mixed(own, other.motion, share),
            depth: self.depth.mixed(own, other.depth, share),
            lit: self.lit.mixed(own, other.lit, share),
            particles: self.particles.mixed(own, other.particles, share),
            emission: self.emission.mixed(own, other.emission, share),
            coverage: self.coverage.mixed(own, other.coverage, share),
            density: self.density.mixed(own, other.density, share),
            thickness: self.thickness.mixed(own, other.thickness, share),
            id: self.id,
        }
    }
}

/// How premultiplied light and its alpha count in a G-buffer.
struct Presence {
    alpha: f32,
    coverage: f32,
    emission: [f32; 3],
}

impl Presence {
    /// Light that is added is all emission. Of light that covers, only what passes white is.
    #[inline(always)]
    fn of([red, green, blue, alpha]: [f32; 4], blend: Blend) -> Self {
        let adds = matches!(
            blend,
            Blend::Add | Blend::Screen | Blend::Factors { destination: Factor::One, .. }
        );
        let coverage = if adds { 0.0 } else { smaller(alpha, 1.0) };
        let beyond = |light: f32| larger(light - coverage, 0.0);
        let emission = [beyond(red), beyond(green), beyond(blue)];
        let brightest = larger(larger(red, green), blue);
        Self { alpha: smaller(larger(coverage, brightest), 1.0), coverage, emission }
    }
}

impl Texel {
    #[inline(always)]
    fn cover(&mut self, top: &Self) {
        // Under many layers, what is left would else decay into denormal numbers, which are slow.
        let left = |hidden: f32| if hidden < 0.9999 { 1.0 - hidden } else { 0.0 };
        *self = Self {
            emission: self.emission.mixed(left(top.coverage), top.emission, 1.0),
            coverage: self.coverage.mixed(left(top.coverage), top.coverage, 1.0),
            density: self.density + top.density,
            thickness: self.thickness + top.thickness,
            id: top.id.or(self.id),
            ..self.mixed(left(top.alpha), *top, 1.0)
        };
    }

    fn erase(&mut self, alpha: f32) {
        let id = self.id.filter(|_| alpha < HALF);
        *self = Self { id, ..self.scaled(larger(1.0 - alpha, 0.0)) };
    }

    /// Lays part of a volume over it.
    #[inline(always)]
    pub(super) fn cover_with_haze(&mut self, haze: &Self) {
        self.cover(&Self { id: (haze.coverage >= HALF).then_some(0), ..*haze });
    }

    /// Lays a primitive over it, which by itself has this premultiplied `light`.
    #[inline(always)]
    pub(super) fn cover_with_spot(&mut self, spot: &Spot, light: [f32; 4], blend: Blend) {
        if blend == Blend::Erase {
            return self.erase(light[3]);
        }
        let Presence { alpha, coverage, emission } = Presence::of(light, blend);
        let [x, y, z] = spot.normal;
        // Light wraps round a puff, and from behind it comes through.
        let facing = [x, -y, 1.0, -x, y, -z];
        self.cover(&Self {
            alpha,
            normal: spot.normal.scaled(alpha),
            motion: spot.motion.scaled(alpha),
            depth: spot.depth * alpha,
            lit: facing.mixed(0.5 * alpha, [0.5; 6], alpha),
            particles: alpha,
            emission,
            coverage,
            density: coverage * spot.density,
            thickness: coverage * -z,
            id: (light[3] >= HALF).then_some(spot.id),
        });
    }

    /// Lays a group over it. Its members gave `own`, and its filters, mask and opacity made `light`
    /// of that. `near` is the nearest of the members' texels that shows.
    pub fn cover_with_group(&mut self, own: &Self, near: &Self, light: [f32; 4], blend: Blend) {
        let Presence { alpha, coverage, emission } = Presence::of(light, blend);
        if blend == Blend::Erase {
            return self.erase(alpha);
        }
        let unit = near.scaled(1.0 / near.alpha);
        // What the members gave off still glows, as far as the filters left light there.
        let glow = |channel: usize| smaller(unit.emission[channel] * coverage, light[channel]);
        self.cover(&Self {
            alpha,
            emission: from_fn(|channel| larger(emission[channel], glow(channel))),
            coverage,
            id: own.id.filter(|_| alpha >= smaller(HALF, 0.99 * own.alpha)),
            ..unit.scaled(alpha)
        });
    }

    /// What a filter has drawn in a group whose members show nothing.
    pub fn bare(depth: f32) -> Self {
        let lit = [0.5, 0.5, 1.0, 0.5, 0.5, 1.0];
        Self { alpha: 1.0, normal: [0.0, 0.0, -1.0], depth, lit, particles: 1.0, ..Self::ZERO }
    }
}
