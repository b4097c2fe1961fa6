//! The profile of a glow, shared by round glows, oval ones and soft ribbons.
//!
//! With `u = 1 − (distance / radius)²` it is a sum of `u³`, `u⁹` and `u²⁷`: a skirt, a body and a
//! core. That needs no root or division, ends smoothly at the rim, and has a known integral. A lobe
//! narrower than a pixel would twinkle as it moved, so a small glow hands that lobe's light to the
//! next wider one.

use crate::base::math::clamp;
use crate::base::simd::{Floats, splat, unit};
use fearless_simd::prelude::*;

/// A smaller glow is drawn this large, and fainter.
pub const LEAST_RADIUS: f32 = 1.75;

/// The heights of the skirt, the body and the core, which add up to one.
const HEIGHTS: [f32; 3] = [0.2, 0.35, 0.45];

/// The light in each lobe at height one, up to a common factor.
#[derive(Clone, Copy)]
pub struct Light([f32; 3]);

impl Light {
    /// Over a disc, `uⁿ` averages 1 / (n + 1).
    pub const OF_SPOT: Self = Self([1.0 / 4.0, 1.0 / 10.0, 1.0 / 28.0]);
    /// Across a line it averages (2n)!! / (2n + 1)!!.
    pub const OF_LINE: Self = Self([0.457_143, 0.283_773, 0.168_231]);
}

/// The radii from which the core and the body begin to show, and the pixels over which they come in.
const CORE_FROM: [f32; 2] = [2.5, 1.5];
const BODY_FROM: [f32; 2] = [1.8, 0.8];

/// The heights that [`Profile::new`] gives the lobes of a spot, for one radius.
#[inline(always)]
pub fn glow_heights(radius: f32) -> [f32; 3] {
    let ([skirt, body, whole_core], Light(light)) = (HEIGHTS, Light::OF_SPOT);
    let shown = |[from, over]: [f32; 2]| clamp((radius - from) * (1.0 / over), 0.0, 1.0);
    let core = shown(CORE_FROM) * whole_core;
    let whole_body = (whole_core - core) * (light[2] / light[1]) + body;
    let body = shown(BODY_FROM) * whole_body;
    [(whole_body - body) * (light[1] / light[0]) + skirt, body, core]
}

#[derive(Clone, Copy)]
pub struct Profile<S: Simd>([Floats<S>; 3]);

impl<S: Simd> Profile<S> {
    /// For a glow whose narrowest radius is `radius`, at `gain` times the usual strength.
    #[inline(always)]
    pub fn new(radius: Floats<S>, gain: Floats<S>, Light(light): Light) -> Self {
        let [skirt, body, core] = HEIGHTS;
        let whole_core = splat(radius.simd, core);
        let core = unit((radius - CORE_FROM[0]) * (1.0 / CORE_FROM[1])) * core;
        let whole_body = (whole_core - core) * (light[2] / light[1]) + body;
        let body = unit((radius - BODY_FROM[0]) * (1.0 / BODY_FROM[1])) * whole_body;
        let skirt = (whole_body - body) * (light[1] / light[0]) + skirt;
        Self([skirt * gain, body * gain, core * gain])
    }

    /// The strength where the squared distance is `share` of the squared radius.
    #[inline(always)]
    pub fn at(&self, share: Floats<S>) -> Floats<S> {
        let [skirt, body, core] = self.0;
        let u = (splat(share.simd, 1.0) - share).max(0.0);
        let u3 = u * u * u;
        // The floor keeps the high powers clear of denormal numbers.
        let u6 = (u3 * u3).max(1e-6);
        let u12 = u6 * u6;
        u3 * (skirt + body * u6 + core * (u12 * u12))
    }
}
