//! One picture before it is rounded to 8 bits.

use super::color::{Srgba, srgb_to_linear};
use crate::Frame;

/// What the colours of a [`FloatFrame`] measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// What a screen shows: after the tone curve, sRGB-coded, and at most 1.
    Display,
    /// Light itself, with no tone curve and no upper limit.
    Linear,
}

/// In rows from the top. A pixel's colour is its look over black, and its alpha is how much it
/// hides. So light that was only added has colour and no alpha.
#[derive(Clone, Default)]
pub struct FloatFrame {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[f32; 4]>,
}

impl Transfer {
    pub fn of_coded(self, coded: f32) -> f32 {
        match self {
            Self::Display => coded,
            Self::Linear => srgb_to_linear(coded),
        }
    }
}

impl FloatFrame {
    pub fn of(frame: &Frame, transfer: Transfer) -> Self {
        let pixels = frame.pixels().iter().map(|&pixel| {
            let [r, g, b, alpha] = Srgba::from_bytes(pixel).0;
            let [r, g, b] = [r, g, b].map(|coded| transfer.of_coded(coded * alpha));
            [r, g, b, alpha]
        });
        Self { width: frame.width, height: frame.height, pixels: pixels.collect() }
    }

    /// Each pixel through `convert`, and then rounded.
    pub fn to_frame(&self, convert: impl Fn([f32; 4]) -> [f32; 4]) -> Frame {
        let pixels: Vec<_> = self.pixels.iter().map(|&it| Srgba(convert(it)).to_bytes()).collect();
        Frame { width: self.width, height: self.height, rgba: pixels.into_flattened() }
    }

    pub fn is_opaque(&self) -> bool {
        self.pixels.iter().all(|pixel| pixel[3] >= 1.0)
    }
}

/// A pixel of [`Transfer::Display`] with just enough alpha to carry its light, as a [`Frame`] has.
pub fn covering([r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
    [r, g, b, alpha.max(r).max(g).max(b)]
}

/// The same with straight alpha.
pub fn straight(pixel: [f32; 4]) -> [f32; 4] {
    match covering(pixel) {
        [r, g, b, alpha] if alpha > 0.0 => [r / alpha, g / alpha, b / alpha, alpha],
        _ => [0.0; 4],
    }
}
