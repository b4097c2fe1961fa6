//! Slabs for a scene that blends sRGB values.
//!
//! Light still adds up linearly along a ray. Each slab is given what it adds to the coded whole, so
//! that the picture does not depend on where the volume is cut.

use super::{Channel, rays::Rays};
use crate::base::simd::{Floats, Quad, apart, load};
use fearless_simd::prelude::*;

/// The colour, and then the emission, of all the slabs so far: in linear light, and coded.
pub struct Coder<S: Simd>([[Floats<S>; 2]; 6]);

impl<S: Simd> Coder<S> {
    #[inline(always)]
    pub fn new(none: Floats<S>) -> Self {
        Self([[none; 2]; 6])
    }

    /// Codes the first `count` of those channels, for the slab that `rays` have just crossed.
    #[inline(always)]
    pub fn code(&mut self, slab: &mut [Quad; Channel::ALL], rays: &Rays<S>, count: usize) {
        let simd = rays.left.simd;
        apart(
            simd,
            #[inline(always)]
            || {
                let coverage = (-(rays.before * rays.left) + 1.0).max(1e-12);
                for (index, [light, coded]) in self.0[..count].iter_mut().enumerate() {
                    let own = &mut slab[[Channel::COLOR, Channel::EMISSION][index / 3] + index % 3];
                    *light += load(simd, own) * rays.before;
                    let whole = srgb(*light / coverage) * coverage;
                    ((whole - *coded).max(0.0) / rays.before.max(1e-12)).store_array(own);
                    *coded = whole;
                }
            },
        );
    }
}

/// The sRGB curve, which here goes on above 1.
#[inline(always)]
fn srgb<S: Simd>(light: Floats<S>) -> Floats<S> {
    // The power 1 / 2.4 is 1/4 + 1/8 + 1/32 + 1/128 + 1/512 + …
    let mut root = light.max(0.003).sqrt().sqrt();
    let mut power = root * root.sqrt();
    root = root.sqrt();
    for _ in 0..3 {
        root = root.sqrt().sqrt();
        power *= root;
    }
    light.simd_le(0.003_130_8).select(light * 12.92, power * 1.055 - 0.055)
}
