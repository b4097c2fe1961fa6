//! Other renderers, each given the workloads in the way that suits it best.

mod gl;
mod llvmpipe;
mod skia;
mod vello;

use crate::workload::Workload;

/// A peer's best time, and what it drew as rows of RGBA.
pub struct Outcome {
    pub ms: f64,
    pub rgba: Vec<u8>,
}

type Peer = fn(&Workload) -> Result<Outcome, String>;

pub const ALL: [(&str, Peer); 3] =
    [("vello_cpu", vello::run), ("tiny-skia", skia::run), ("llvmpipe", llvmpipe::run)];

/// A straight RGBA image, tinted and premultiplied.
fn premultiplied(image: &[u8], tint: [f32; 4]) -> Vec<u8> {
    let texel = |texel: &[u8]| {
        let alpha = f32::from(texel[3]) / 255.0 * tint[3];
        let [r, g, b] = [0, 1, 2].map(|c| f32::from(texel[c]) * tint[c] * alpha);
        [r, g, b, 255.0 * alpha].map(|level| level.round() as u8)
    };
    image.chunks(4).flat_map(texel).collect()
}
