//! What sort of picture a frame is: its colours if they are few, and which of them are flat fills.

use super::color::Color;

const SLOT_BITS: u32 = 11;
/// Leaves half of a palette for everything else.
const MOST_FILLS: usize = 128;
/// A step of this squared size is an edge, and a smaller one is shading.
const EDGE: i32 = 24 * 24;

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

    /// Adds the opaque ones of `colors`, and says whether there was room for them all.
    pub fn add(&mut self, colors: &[Color]) -> bool {
        let mut last = Color::CLEAR;
        for &color in colors {
            if color != last && !color.is_clear() && self.index(color).is_none() {
                let Ok(index) = u8::try_from(self.colors.len()) else { return false };
                let slot = self.slot(color);
                self.slots[slot] = (color, index);
                self.colors.push(color);
            }
            last = color;
        }
        true
    }
}

/// Whether much of the frame is soft shading in motion, as glow and smoke are and flat art is not.
pub fn is_shaded(pixels: &[Color], other: &[Color]) -> bool {
    let (mut soft, mut hard) = (0, 0);
    for (pair, &other) in pixels.windows(2).zip(other).step_by(3) {
        if pair[0] != other && pair[0] != pair[1] {
            *if pair[0].distance(pair[1]) < EDGE { &mut soft } else { &mut hard } += 3;
        }
    }
    soft > 2 * hard && soft > pixels.len() / 32
}

/// The colour of at least a fifth of the frame, if there is one.
pub fn backdrop(pixels: &[Color]) -> Option<Color> {
    let mut sample: Vec<_> = pixels.iter().copied().step_by((pixels.len() / 500) | 1).collect();
    sample.sort_unstable();
    let most = sample.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    (most.len() * 5 >= sample.len() && !most[0].is_clear()).then_some(most[0])
}

/// The colours that fill shapes with edges all round. The eye sees any error in those.
///
/// The steps of a slow gradient are runs of one colour too, but they mostly end softly.
pub fn fills(pixels: &[Color], width: usize) -> ColorSet {
    let mut found = ColorSet::default();
    // Runs that ended hard add one, and others take two away.
    let mut votes = [0; MOST_FILLS];
    let height = pixels.len() / width;
    for y in (1..height.saturating_sub(1)).step_by(2) {
        let mut x = 0;
        for run in pixels[y * width..][..width].chunk_by(|a, b| a == b) {
            let (color, middle) = (run[0], x + run.len() / 2);
            let at = y * width + middle;
            x += run.len();
            if run.len() < 3
                || color.is_clear()
                || pixels[at - width] != color
                || pixels[at + width] != color
            {
                continue;
            }
            let index = found.index(color).map_or(found.colors.len(), usize::from);
            let Some(vote) = votes.get_mut(index).filter(|vote| i32::abs(**vote) < 16) else {
                continue;
            };
            // The first pixel that differs may be anti-aliased, so the second counts too.
            let ends_hard = |step: isize, room: usize| {
                let line = (1..=room as isize).map(|n| pixels[at.wrapping_add_signed(n * step)]);
                let mut beyond = line.skip_while(|&pixel| pixel == color).take(2).peekable();
                beyond.peek().is_none() || beyond.any(|pixel| pixel.distance(color) >= EDGE)
            };
            if ends_hard(width as isize, height - 1 - y)
                && ends_hard(-(width as isize), y)
                && ends_hard(1, width - 1 - middle)
                && ends_hard(-1, middle)
            {
                *vote += 1;
                found.add(&[color]);
            } else if index < found.colors.len() {
                *vote -= 2;
            }
        }
    }
    let mut fills = ColorSet::default();
    for (&color, _) in found.colors.iter().zip(votes).filter(|(_, vote)| *vote > 0) {
        fills.add(&[color]);
    }
    fills
}
