//! A true frame as a GIF can show it, and its time on screen.

use super::pixel::color::Color;
use crate::{Frame, encode::alpha};
use std::sync::Arc;

pub struct Shot {
    pub pixels: Arc<Vec<Color>>,
    pub has_clear: bool,
    /// Whether any pixel was neither clear nor opaque, and had no matte to go over.
    pub cut_soft_edges: bool,
    /// In centiseconds.
    pub delay: u64,
    /// How many equal frames it stands for.
    pub repeats: u32,
}

impl Shot {
    /// Makes each pixel opaque or clear, in the memory of `pixels`.
    pub fn new(frame: &Frame, matte: Option<[u8; 3]>, delay: u64, mut pixels: Vec<Color>) -> Self {
        let color = |pixel| Color(u32::from_le_bytes(pixel));
        let (mut has_clear, mut is_soft) = (false, false);
        pixels.clear();
        pixels.reserve_exact(frame.pixels().len());
        for run in frame.pixels().chunks(1024) {
            if alpha::is_opaque(run) {
                pixels.extend(run.iter().copied().map(color));
                continue;
            }
            pixels.extend(run.iter().map(|&pixel| {
                let hard = match (pixel, matte) {
                    ([.., 0], _) | ([.., ..128], None) => Color::CLEAR,
                    (_, Some(matte)) => color(alpha::over(pixel, matte)),
                    ([r, g, b, _], None) => color([r, g, b, 255]),
                };
                has_clear |= hard.is_clear();
                is_soft |= !matches!(pixel[3], 0 | 255);
                hard
            }));
        }
        let cut_soft_edges = is_soft && matte.is_none();
        Self { pixels: Arc::new(pixels), has_clear, cut_soft_edges, delay, repeats: 1 }
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        // Runs far apart come first, since a frame's top is often still.
        let (ours, theirs) = (self.pixels.chunks(256), other.pixels.chunks(256));
        ours.zip(theirs).step_by(37).all(|(a, b)| a == b) && self.pixels == other.pixels
    }

    pub fn extend(&mut self, equal: &Self) {
        self.delay += equal.delay;
        self.repeats += equal.repeats;
    }

    /// Whether it stays so long that no later frame can be left to put it right.
    pub fn lingers(&self) -> bool {
        self.repeats >= 4
    }
}
