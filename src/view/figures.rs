//! The boxes of texts and paths.
//!
//! A text is sized and anchored by the box of its lines, and drawn in the box of its ink.

use super::writer::Turns;
use crate::{
    base::{drawing::Figure, math::vec3, random::pick},
    sim::sample::Sample,
};

/// Gives each particle its figure, and that figure's proportions.
pub fn shape(figures: &[Figure], sample: &Sample, turns: &mut Turns) {
    if figures.is_empty() {
        return;
    }
    for (i, _) in sample.living() {
        let cell = pick(sample.variant[i], figures.len());
        turns.cell[i] = cell as u32;
        turns.height[i] *= figures[cell].height / figures[cell].width;
    }
}

/// Turns each figure's box into its drawing's frame.
pub fn frame(figures: &[Figure], sample: &mut Sample, turns: &mut Turns) {
    if figures.is_empty() {
        return;
    }
    for i in 0..sample.rows.len() {
        let Figure { drawing, width, height, .. } = &figures[turns.cell[i] as usize];
        let (frame, across, down) =
            (drawing.frame, sample.size[i] / width, turns.height[i] / height);
        let [x, y] = [frame.left() + frame.right(), frame.top() + frame.bottom()];
        let shift =
            (vec3(x * across, y * down, 0.0) * 0.5).turned(vec3(turns.cos[i], turns.sin[i], 0.0));
        sample.position[0][i] += shift.x;
        sample.position[1][i] += shift.y;
        (sample.size[i], turns.height[i]) = (frame.width() * across, frame.height() * down);
    }
}
