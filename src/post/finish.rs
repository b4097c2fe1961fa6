//! The last step: pixels of light into 8-bit sRGB with straight alpha. Rounds once.

use super::{Settings, Tone};
use crate::color::BlendSpace;
use crate::raster::Canvas;
use crate::simd::{Floats, Quad, brightest, load, splat, spread, unit, with_alpha};
use fearless_simd::{prelude::*, u32x16};

/// 255 times the sRGB curve above its straight foot, in powers of the light's square root from the
/// sixth down. A minimax fit, within a tenth of a level. A table would need a load for each channel.
const CURVE: [f32; 7] =
    [-241.62505, 871.67096, -1275.7001, 994.0444, -484.35156, 401.69244, -10.7690935];

#[derive(Clone, Copy)]
pub struct Finish {
    space: BlendSpace,
    opaque: bool,
    /// The exposure, as a factor in the blend space.
    gain: f32,
    tone: Tone,
}

impl Finish {
    pub fn new(canvas: &Canvas, settings: &Settings) -> Self {
        let exposure = if settings.exposure > 0.0 { settings.exposure.min(1e6) } else { 0.0 };
        let gain = match canvas.space() {
            BlendSpace::Linear => exposure,
            BlendSpace::Srgb => libm::powf(exposure, 1.0 / 2.2),
        };
        Self { space: canvas.space(), opaque: canvas.is_opaque(), gain, tone: settings.tone }
    }

    /// Codes as many pixels as `out` has room for.
    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, light: &[[f32; 4]], out: &mut [[u8; 4]]) {
        let (whole, rest) = light[..out.len()].as_flattened().as_chunks::<64>();
        let (whole_out, rest_out) = out.as_flattened_mut().as_chunks_mut::<64>();
        let (mut padded, mut padded_out) = ([0.0; 64], [0; 64]);
        let tail = (!rest.is_empty()).then(|| {
            padded[..rest.len()].copy_from_slice(rest);
            (&padded, &mut padded_out)
        });
        for (light, out) in whole.iter().zip(whole_out).chain(tail) {
            let quads: &[Quad] = light.as_chunks().0;
            let (a, b) = (self.levels(simd, &quads[0]), self.levels(simd, &quads[1]));
            let (c, d) = (self.levels(simd, &quads[2]), self.levels(simd, &quads[3]));
            let (low, high) = (simd.relaxed_narrow_u32x16(a, b), simd.relaxed_narrow_u32x16(c, d));
            simd.relaxed_narrow_u16x32(low, high).store_array(out);
        }
        if !rest.is_empty() {
            rest_out.copy_from_slice(&padded_out[..rest.len()]);
        }
    }

    /// Four pixels as levels from 0 to 255.
    #[inline(always)]
    fn levels<S: Simd>(&self, simd: S, light: &Quad) -> u32x16<S> {
        let light = load(simd, light);
        let shown = unit(self.toned(light * self.gain));
        let coded = match self.space {
            BlendSpace::Linear => srgb_levels(shown),
            BlendSpace::Srgb => shown * 255.0,
        };
        let pixels = if self.opaque {
            with_alpha(coded, splat(simd, 255.0))
        } else {
            straightened(coded, unit(spread::<3, S>(light)) * 255.0)
        };
        (pixels + ROUNDER).bitcast::<u32x16<S>>() & 0xff
    }

    #[inline(always)]
    fn toned<S: Simd>(&self, light: Floats<S>) -> Floats<S> {
        if self.tone == Tone::Clamp {
            return light;
        }
        // The curves are meant for linear light. The square of an sRGB value is near enough.
        let coded = self.space == BlendSpace::Srgb;
        let x = light.max(0.0).min(1e6);
        let x = if coded { x * x } else { x };
        let y = match self.tone {
            Tone::Aces => x * (x * 2.51 + 0.03) / (x * (x * 2.43 + 0.59) + 0.14),
            _ => x / (x + 1.0),
        };
        if coded { y.sqrt() } else { y }
    }
}

/// Adding this rounds a small number to an integer, which is then in the low bits.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
fn rounded<S: Simd>(values: Floats<S>) -> Floats<S> {
    values + ROUNDER - ROUNDER
}

#[inline(always)]
fn srgb_levels<S: Simd>(light: Floats<S>) -> Floats<S> {
    let root = light.sqrt();
    // Odd and even powers apart, which halves the chain of dependent steps.
    let even = ((light * CURVE[0] + CURVE[2]) * light + CURVE[4]) * light + CURVE[6];
    let odd = (light * CURVE[1] + CURVE[3]) * light + CURVE[5];
    light.simd_le(0.003_130_8).select(light * (12.92 * 255.0), even + odd * root)
}

/// Turns pixels as they look on black into colour and alpha that look the same over black.
#[inline(always)]
fn straightened<S: Simd>(on_black: Floats<S>, coverage: Floats<S>) -> Floats<S> {
    let simd = on_black.simd;
    let alpha = brightest(on_black).max(coverage);
    let color = rounded(on_black * 255.0 / alpha.max(0.25));
    // Alpha is rounded too. Keep to the colours that a viewer's multiplication takes back to the
    // very level that the pixel has on black; none of these bounds is ever a whole number.
    let (level, alpha) = (rounded(on_black), rounded(alpha));
    let step = splat(simd, 255.0) / alpha.max(1.0);
    let (least, most) = (rounded((level - 0.5) * step + 0.5), rounded((level + 0.5) * step - 0.5));
    let color = color.max(least).min(most).min(255.0);
    alpha.simd_gt(0.0).select(with_alpha(color, alpha), splat(simd, 0.0))
}
