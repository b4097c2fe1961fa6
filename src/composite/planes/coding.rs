//! Between light, as the rasterizer has it, and the `pixel` of a filter's formulas: a straight sRGB
//! colour, with the alpha that the light has on a transparent canvas. None of these has a branch.

use crate::base::color::{BlendSpace, srgb_to_linear_quickly};
use crate::base::math::{larger, smaller};
use crate::composite::finish::CURVE;

/// Keeps the quotients of a clear pixel finite.
const FAINTEST: f32 = 1e-20;

#[inline(always)]
pub fn alpha(space: BlendSpace, [red, green, blue, coverage]: [f32; 4]) -> f32 {
    larger(smaller(coverage, 1.0), coded(space, larger(larger(red, green), blue)))
}

#[inline(always)]
pub fn straight(space: BlendSpace, [red, green, blue, coverage]: [f32; 4]) -> [f32; 3] {
    let opacity = smaller(larger(larger(red, green), larger(blue, coverage)), 1.0);
    let gain = 1.0 / larger(opacity, FAINTEST);
    [coded(space, red * gain), coded(space, green * gain), coded(space, blue * gain)]
}

/// The reverse of both. Light that was added comes back as light that covers.
#[inline(always)]
pub fn light(space: BlendSpace, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    let (red, green, blue) = (decoded(space, red), decoded(space, green), decoded(space, blue));
    let brightest = larger(larger(red, green), blue);
    let opacity = smaller(alpha, decoded(space, alpha) / larger(brightest, FAINTEST));
    [red * opacity, green * opacity, blue * opacity, opacity]
}

#[inline(always)]
fn coded(space: BlendSpace, light: f32) -> f32 {
    let light = smaller(larger(light, 0.0), 1.0);
    let even = ((light * CURVE[0] + CURVE[2]) * light + CURVE[4]) * light + CURVE[6];
    let odd = (light * CURVE[1] + CURVE[3]) * light + CURVE[5];
    let curved = (even + odd * light.sqrt()) * (1.0 / 255.0);
    let coded = if light <= 0.003_130_8 { light * 12.92 } else { smaller(curved, 1.0) };
    if (space == BlendSpace::Srgb) | (light == 1.0) { light } else { coded }
}

#[inline(always)]
fn decoded(space: BlendSpace, coded: f32) -> f32 {
    let linear = srgb_to_linear_quickly(coded);
    if space == BlendSpace::Srgb { coded } else { linear }
}
