//! An image as a formula's `sample` reads it.

use crate::{Frame, formula::Kernel};
use std::sync::Arc;

/// Takes a point from [0, 0], the image's top left, to [1, 1], and gives the straight sRGB colour
/// there. It mixes the four nearest pixels, and beyond an edge sees the edge's own.
pub struct Lookup(pub Arc<Frame>);

/// The two pixels that a share of a side lies between, each with its weight.
fn neighbours(share: f32, pixels: u32) -> [(usize, f32); 2] {
    let last = pixels as usize - 1;
    let place = (share * pixels as f32 - 0.5).max(0.0).min(last as f32);
    let (before, past) = (place as usize, place.fract());
    [(before, 1.0 - past), (last.min(before + 1), past)]
}

impl Kernel for Lookup {
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        let (image, pixels) = (&self.0, self.0.pixels());
        for (row, (&x, &y)) in inputs[0].iter().zip(inputs[1]).enumerate() {
            let (columns, mut sum) = (neighbours(x, image.width), [0.0; 4]);
            for (line, down) in neighbours(y, image.height) {
                for (column, across) in columns {
                    let [r, g, b, a] = pixels[line * image.width as usize + column].map(f32::from);
                    // A clear pixel's colour must not show beside it.
                    let (weight, levels) = (across * down * a, [r, g, b, 1.0]);
                    sum = std::array::from_fn(|channel| sum[channel] + levels[channel] * weight);
                }
            }
            for (channel, out) in outputs.iter_mut().enumerate() {
                let weight = if channel < 3 { sum[3].max(1e-12) } else { 1.0 };
                out[row] = (sum[channel] / (255.0 * weight)).min(1.0);
            }
        }
    }
}
