//! Textures as a shader's program reads them.

use super::texture::{Mip, Texels, Texture};
use crate::{base::math::lerp, formula::Kernel};
use std::sync::Arc;

/// Takes a point from [0, 0] to [1, 1], the number of a texture, and the width and the height in
/// pixels at which that is shown. Gives its premultiplied colour there, filtered as a sprite's is.
pub struct Sampler {
    pub cells: Arc<[Texture]>,
    /// Whether the texture repeats beyond its edges, where else it keeps their colours.
    pub repeats: bool,
}

impl Sampler {
    /// The two texels that a share of a side lies between, and how far it is towards the second.
    fn neighbours(&self, share: f32, texels: usize) -> ([usize; 2], f32) {
        // Counted from the texel before the first. A NaN becomes 0.
        let place = (share * texels as f32 + 0.5).max(0.0).min(texels as f32 + 0.5);
        let (after, last) = (place as usize, texels - 1);
        let [first, end] = if self.repeats { [last, 0] } else { [0, last] };
        let pair = [after.checked_sub(1).unwrap_or(first), if after > last { end } else { after }];
        (pair, place - after as f32)
    }
}

fn texel(mip: &Mip, x: usize, y: usize) -> [f32; 4] {
    match &mip.texels {
        Texels::Color(texels) => texels[y * mip.stride + x],
        Texels::Mask { color, taps } => {
            let alpha = f32::from(taps[y * mip.stride + x] as u8) * (1.0 / 255.0);
            color.map(|channel| channel * alpha)
        }
    }
}

fn mix(from: [f32; 4], to: [f32; 4], share: f32) -> [f32; 4] {
    std::array::from_fn(|channel| lerp(from[channel], to[channel], share))
}

impl Kernel for Sampler {
    /// The last three inputs are the primitive's, and so the same in every row.
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        let [cell, width, height] = [2, 3, 4].map(|input| inputs[input][0]);
        let texture = &self.cells[(cell as usize).min(self.cells.len() - 1)];
        let mip = texture.mip_for(width, height).unwrap_or(texture.full_size());
        for (row, (&u, &v)) in inputs[0].iter().zip(inputs[1]).enumerate() {
            let ([left, right], across) = self.neighbours(u, mip.width);
            let ([top, bottom], down) = self.neighbours(v, mip.height);
            let line = |y| mix(texel(mip, left, y), texel(mip, right, y), across);
            let color = mix(line(top), line(bottom), down);
            outputs.iter_mut().zip(color).for_each(|(out, channel)| out[row] = channel);
        }
    }
}
