//! The shadows that particles cast on each other, for six-way light maps.
//!
//! They are taken as one cloud in the plane of the picture, in which light scatters and is not
//! absorbed. Through an optical depth τ such a cloud passes 1 / (1 + τ), the two-stream result, whose
//! long tail keeps the far side of a thick one from going black.

use crate::raster::{GBuffer, Texel};

/// The optical depth of one opaque particle from side to side. It is low, since the side of a puff
/// that faces away from the light is dark already.
const ACROSS: f32 = 0.5;
/// The same from back to front, where nothing else darkens it.
const THROUGH: f32 = 4.0;

/// Indices of [`Texel::lit`].
const RIGHT: usize = 0;
const TOP: usize = 1;
const BACK: usize = 2;
const LEFT: usize = 3;
const BOTTOM: usize = 4;

pub fn cast_shadows(buffer: &mut GBuffer) {
    let width = buffer.width();
    let [mut above, mut below] = [(); 2].map(|()| vec![0.0; width]);
    for row in buffer.texels.chunks_mut(width) {
        let [mut left, mut right] = [0.0; 2];
        for (texel, above) in row.iter_mut().zip(&mut above) {
            pass_through(texel, LEFT, &mut left);
            pass_through(texel, TOP, above);
            shade(texel, BACK, THROUGH * texel.thickness);
        }
        row.iter_mut().rev().for_each(|texel| pass_through(texel, RIGHT, &mut right));
    }
    for row in buffer.texels.chunks_mut(width).rev() {
        row.iter_mut()
            .zip(&mut below)
            .for_each(|(texel, below)| pass_through(texel, BOTTOM, below));
    }
}

/// Shades a texel by the optical depth from the light to its middle, and adds its own to that.
#[inline(always)]
fn pass_through(texel: &mut Texel, light: usize, depth: &mut f32) {
    let own = ACROSS * texel.density;
    shade(texel, light, *depth + 0.5 * own);
    *depth += own;
}

/// A volume's share of the texel has its own shadows.
#[inline(always)]
fn shade(texel: &mut Texel, light: usize, depth: f32) {
    if texel.particles > 1e-6 {
        texel.lit[light] *= 1.0 - texel.particles * depth / (texel.alpha * (1.0 + depth));
    }
}
