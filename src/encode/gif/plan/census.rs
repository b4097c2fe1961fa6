//! What sort of picture a frame is: its colours if they are few, and which of them are flat fills.

use crate::{
    base::simd,
    encode::{
        gif::pixel::{
            color::Color,
            lanes::{self, LANES, Pixels},
        },
        rect::Rect,
    },
};
use fearless_simd::{mask32x16, prelude::*};

const SLOT_BITS: u32 = 11;
/// Leaves half of a palette for everything else.
const MOST_FILLS: usize = 128;
/// A step of this squared size is an edge, and a smaller one is shading.
const LEAST_EDGE: i32 = 24 * 24;

/// Up to 256 opaque colours, each with its place in the order that they were added.
#[derive(Clone)]
pub struct ColorSet {
    colors: Vec<Color>,
    slots: Vec<(Color, u8)>,
}

impl Default for ColorSet {
    fn default() -> Self {
        Self { colors: Vec::new(), slots: vec![(Color::CLEAR, 0); 1 << SLOT_BITS] }
    }
}

impl ColorSet {
    pub fn colors(&self) -> &[Color] {
        &self.colors
    }

    #[inline(always)]
    fn slot(&self, color: Color) -> usize {
        let mut slot = color.hash(SLOT_BITS);
        while self.slots[slot].0 != color && !self.slots[slot].0.is_clear() {
            slot = (slot + 1) % (1 << SLOT_BITS);
        }
        slot
    }

    #[inline(always)]
    pub fn index(&self, color: Color) -> Option<u8> {
        let (found, index) = self.slots[self.slot(color)];
        (!found.is_clear()).then_some(index)
    }

    /// Which of the `wanted` lanes of `pixels` are in the set.
    #[inline(always)]
    pub fn has<S: Simd>(&self, pixels: Pixels<S>, wanted: mask32x16<S>) -> mask32x16<S> {
        let mut found = mask32x16::splat(pixels.simd, false);
        for color in &self.colors {
            found |= pixels.simd_eq(color.0 as i32);
        }
        found & wanted
    }

    /// Adds the opaque ones of `colors`, and says whether there was room for them all.
    pub fn add(&mut self, colors: &[Color]) -> bool {
        let mut last = Color::CLEAR;
        for group in colors.chunks(LANES) {
            if group.iter().fold(0, |others, color| others | (color.0 ^ last.0)) == 0 {
                continue;
            }
            for &color in group {
                if !color.is_clear() && self.index(color).is_none() {
                    let Ok(index) = u8::try_from(self.colors.len()) else { return false };
                    let slot = self.slot(color);
                    self.slots[slot] = (color, index);
                    self.colors.push(color);
                }
                last = color;
            }
        }
        true
    }
}

/// Whether much of the frame is soft shading in motion, as glow and smoke are and flat art is not.
pub fn is_shaded(pixels: &[Color], other: &[Color]) -> bool {
    // One group of pixels in this many is looked at.
    const STEP: usize = 7;
    let (mut soft, mut hard) = (0, 0);
    simd::dispatch!(simd::level(), simd => {
        for at in (0..pixels.len().saturating_sub(LANES)).step_by(STEP * LANES) {
            let left = lanes::load(simd, &pixels[at..]);
            let right = lanes::load(simd, &pixels[at + 1..]);
            let steps = left.simd_ne(lanes::load(simd, &other[at..])) & left.simd_ne(right);
            let same_alpha = (left ^ right).simd_ge(0);
            let is_soft = same_alpha & lanes::distance(left, right).simd_lt(LEAST_EDGE as f32);
            soft += STEP * (steps & is_soft).to_bitmask().count_ones() as usize;
            hard += STEP * (steps & !is_soft).to_bitmask().count_ones() as usize;
        }
    });
    soft > 2 * hard && soft > pixels.len() / 32
}

/// The colour of at least a fifth of the frame, if there is one.
pub fn backdrop(pixels: &[Color]) -> Option<Color> {
    let mut sample: Vec<_> = pixels.iter().copied().step_by((pixels.len() / 500) | 1).collect();
    sample.sort_unstable();
    let most = sample.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    (most.len() * 5 >= sample.len() && !most[0].is_clear()).then_some(most[0])
}

/// The colours that fill shapes with edges all round, in `rect`. The eye sees any error in those.
///
/// The steps of a slow gradient are runs of one colour too, but they mostly end softly.
pub fn fills(pixels: &[Color], width: usize, rect: Rect) -> ColorSet {
    let mut found = ColorSet::default();
    // Runs that ended hard add one, and others take two away.
    let mut votes = [0; MOST_FILLS];
    let height = pixels.len() / width;
    for [x, y] in insides(pixels, width, rect) {
        let (at, color) = (y * width + x, pixels[y * width + x]);
        let index = found.index(color).map_or(found.colors.len(), usize::from);
        let Some(vote) = votes.get_mut(index).filter(|vote| i32::abs(**vote) < 16) else {
            continue;
        };
        // The first pixel that differs may be anti-aliased, so the second counts too.
        let ends_hard = |step: isize, room: usize| {
            let line = (1..=room as isize).map(|n| pixels[at.wrapping_add_signed(n * step)]);
            let mut beyond = line.skip_while(|&pixel| pixel == color).take(2).peekable();
            beyond.peek().is_none() || beyond.any(|pixel| pixel.distance(color) >= LEAST_EDGE)
        };
        if ends_hard(-1, x)
            && ends_hard(-(width as isize), y)
            && ends_hard(width as isize, height - 1 - y)
            && ends_hard(1, width - 1 - x)
        {
            *vote += 1;
            found.add(&[color]);
        } else if index < found.colors.len() {
            *vote -= 2;
        }
    }
    let mut fills = ColorSet::default();
    for (&color, _) in found.colors.iter().zip(votes).filter(|(_, vote)| *vote > 0) {
        fills.add(&[color]);
    }
    fills
}

/// In every other row, the first of each run of opaque pixels that equal their four neighbours.
fn insides(pixels: &[Color], width: usize, rect: Rect) -> Vec<[usize; 2]> {
    let mut found = Vec::new();
    let (left, right) = (rect.x.max(1), rect.right().min(width - 1));
    simd::dispatch!(simd::level(), simd => {
        for y in (rect.y | 1..rect.bottom().min(pixels.len() / width - 1)).step_by(2) {
            let mut last = 0;
            for x in (left..right).step_by(LANES) {
                let at = y * width + x;
                let middle = lanes::load(simd, &pixels[at..]);
                let mut inside = !lanes::is_clear(middle);
                for beside in [at - 1, at + 1, at - width, at + width] {
                    inside &= middle.simd_eq(lanes::load(simd, &pixels[beside..]));
                }
                let inside = inside.to_bitmask();
                let starts = lanes::ones(inside & !(inside << 1 | last)).map(|lane| x + lane);
                found.extend(starts.filter(|&x| x < right).map(|x| [x, y]));
                last = inside >> (LANES - 1);
            }
        }
    });
    found
}
