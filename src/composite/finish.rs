//! The last step: pixels of light into 8-bit sRGB with straight alpha, rounding once, or into floats.

use super::{Settings, Tone};
use crate::base::color::{BlendSpace, linear_to_srgb, srgb_to_linear};
use crate::base::float_frame::Transfer;
use crate::base::math::clamp;
use crate::base::rounding::{low_byte, nearest};
use crate::base::simd::{Floats, Quad, dispatch, load, load_planes, splat, unit};
use crate::raster::{Canvas, TILE_WIDTH};
use fearless_simd::{Level, prelude::*, u8x64, u32x16};

/// 255 times the sRGB curve above its straight foot, in powers of the light's square root from the
/// sixth down. A minimax fit, within a tenth of a level. A table would need a load for each channel.
pub(super) const CURVE: [f32; 7] =
    [-241.62505, 871.67096, -1275.7001, 994.0444, -484.35156, 401.69244, -10.7690935];

/// Red, green and blue light to add along a tile's row. It hides nothing, so it has no alpha.
#[derive(Default)]
#[repr(align(64))]
pub struct Glow(pub [[Quad; TILE_WIDTH / 16]; 3]);

#[derive(Clone, Copy, PartialEq)]
pub struct Finish {
    space: BlendSpace,
    opaque: bool,
    /// The exposure, as a factor in the blend space.
    gain: f32,
    tone: Tone,
}

impl Finish {
    pub fn new(canvas: &Canvas, settings: &Settings) -> Self {
        let exposure = clamp(settings.exposure, 0.0, 1e6);
        let gain = match canvas.space() {
            BlendSpace::Linear => exposure,
            BlendSpace::Srgb => libm::powf(exposure, 1.0 / 2.2),
        };
        Self { space: canvas.space(), opaque: canvas.is_opaque(), gain, tone: settings.tone }
    }

    /// Codes as many pixels as `out` has room for.
    pub fn row(&self, level: Level, light: &[[f32; 4]], glow: Option<&Glow>, out: &mut [[u8; 4]]) {
        let (whole, rest) = light[..out.len()].as_chunks::<16>();
        let (whole_out, rest_out) = out.as_flattened_mut().as_chunks_mut::<64>();
        let (mut padded, mut padded_out);
        let mut tail = None;
        if !rest.is_empty() {
            (padded, padded_out) = ([[0.0; 4]; 16], [0; 64]);
            padded[..rest.len()].copy_from_slice(rest);
            tail = Some((&padded, &mut padded_out));
        }
        dispatch!(level, simd => {
            let pieces = whole.iter().zip(whole_out).chain(tail.as_mut().map(|(a, b)| (*a, &mut **b)));
            for (index, (light, out)) in pieces.enumerate() {
                let mut light = load_planes(simd, light);
                if let Some(Glow([r, g, b])) = glow {
                    light[0] += load(simd, &r[index]);
                    light[1] += load(simd, &g[index]);
                    light[2] += load(simd, &b[index]);
                }
                self.sixteen(simd, light).bitcast::<u8x64<_>>().store_array(out);
            }
        });
        if let Some((_, padded_out)) = tail {
            rest_out.copy_from_slice(&padded_out[..rest_out.len()]);
        }
    }

    /// The same pixels with no rounding, and with the exact sRGB curve.
    pub fn float_row(
        &self,
        level: Level,
        transfer: Transfer,
        light: &[[f32; 4]],
        glow: Option<&Glow>,
        out: &mut [[f32; 4]],
    ) {
        let recode = match (self.space, transfer) {
            (BlendSpace::Linear, Transfer::Display) => linear_to_srgb,
            (BlendSpace::Srgb, Transfer::Linear) => srgb_to_linear,
            _ => |same| same,
        };
        for (index, (light, out)) in light.chunks(16).zip(out.chunks_mut(16)).enumerate() {
            let mut padded = [[0.0; 4]; 16];
            padded[..light.len()].copy_from_slice(light);
            let mut planes = [[0.0; 16]; 3];
            dispatch!(level, simd => {
                let light = load_planes(simd, &padded);
                for (channel, plane) in planes.iter_mut().enumerate() {
                    let mut light = light[channel];
                    if let Some(Glow(glow)) = glow {
                        light += load(simd, &glow[channel][index]);
                    }
                    let light = match transfer {
                        Transfer::Display => unit(self.toned(light * self.gain)),
                        Transfer::Linear => (light * self.gain).max(0.0),
                    };
                    light.store_slice(plane);
                }
            });
            for (x, out) in out.iter_mut().enumerate() {
                let alpha = if self.opaque { 1.0 } else { clamp(padded[x][3], 0.0, 1.0) };
                *out = [recode(planes[0][x]), recode(planes[1][x]), recode(planes[2][x]), alpha];
            }
        }
    }

    /// Sixteen pixels, each as four bytes. With a vector for each channel, none is spent on alpha.
    #[inline(always)]
    fn sixteen<S: Simd>(&self, simd: S, [r, g, b, a]: [Floats<S>; 4]) -> u32x16<S> {
        let (r, g, b) =
            (self.toned(r * self.gain), self.toned(g * self.gain), self.toned(b * self.gain));
        let (r, g, b) = (unit(r), unit(g), unit(b));
        let coded = match self.space {
            BlendSpace::Linear => [srgb_levels(r), srgb_levels(g), srgb_levels(b)],
            BlendSpace::Srgb => [r * 255.0, g * 255.0, b * 255.0],
        };
        let ([r, g, b], a) = if self.opaque {
            (coded, splat(simd, 255.0))
        } else {
            straightened(coded, unit(a) * 255.0)
        };
        low_byte(r) | low_byte(g) << 8 | low_byte(b) << 16 | low_byte(a) << 24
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
fn straightened<S: Simd>(
    mut channels: [Floats<S>; 3],
    coverage: Floats<S>,
) -> ([Floats<S>; 3], Floats<S>) {
    let simd = coverage.simd;
    let exact = channels[0].max(channels[1]).max(channels[2]).max(coverage);
    let alpha = nearest(exact);
    let step = splat(simd, 255.0) / alpha.max(1.0);
    for on_black in &mut channels {
        let color = nearest(*on_black * 255.0 / exact.max(0.25));
        // Alpha is rounded too. Keep to the colours that a viewer's multiplication takes back to the
        // very level that the pixel has on black; none of these bounds is ever a whole number.
        let level = nearest(*on_black);
        let (least, most) =
            (nearest((level - 0.5) * step + 0.5), nearest((level + 0.5) * step - 0.5));
        let color = color.max(least).min(most).min(255.0);
        *on_black = alpha.simd_gt(0.0).select(color, splat(simd, 0.0));
    }
    (channels, alpha)
}
