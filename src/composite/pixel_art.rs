//! A frame into pixel art: fixed colours, hard alpha and big pixels.
//!
//! Each pixel depends only on its own colour and place, so what stands still never crawls.

use crate::Frame;
use rayon::prelude::*;

/// Limits on a frame's colours. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PixelArt {
    /// The only colours allowed. When empty, any are.
    pub palette: Vec<[u8; 3]>,
    /// Shows what lies between two colours, or between clear and opaque, as an ordered pattern.
    pub dither: bool,
    /// Makes each pixel either clear or opaque.
    pub hard_alpha: bool,
}

/// Bayer's matrix: the order in which the pixels of a 4×4 cell turn to the second colour.
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
const ROWS_IN_A_JOB: usize = 32;

/// Two palette colours, and how many sixteenths of the pixels take the second.
#[derive(Clone, Copy)]
struct Mix {
    first: [u8; 3],
    second: [u8; 3],
    sixteenths: u8,
}

impl PixelArt {
    pub(crate) fn apply(&self, frame: &mut Frame) {
        if self.palette.is_empty() && !self.hard_alpha {
            return;
        }
        let width = frame.width as usize;
        // A job starts on a multiple of four rows, so it can count the pattern's rows from 0.
        frame.pixels_mut().par_chunks_mut(width * ROWS_IN_A_JOB).for_each(|rows| {
            let mut known = [None; 1024];
            for (row, ranks) in rows.chunks_mut(width).zip(BAYER.iter().cycle()) {
                for (pixel, &rank) in row.iter_mut().zip(ranks.iter().cycle()) {
                    *pixel = self.pixel(*pixel, rank, &mut known);
                }
            }
        });
    }

    fn pixel(
        &self,
        pixel: [u8; 4],
        rank: u8,
        known: &mut [Option<([u8; 3], Mix)>; 1024],
    ) -> [u8; 4] {
        let [r, g, b, mut alpha] = pixel;
        if self.hard_alpha {
            let threshold = if self.dither { rank * 16 + 8 } else { 128 };
            alpha = if alpha >= threshold { 255 } else { 0 };
        }
        if alpha == 0 {
            return [0; 4];
        }
        if self.palette.is_empty() {
            return [r, g, b, alpha];
        }
        let hash = u32::from_le_bytes([r, g, b, 0]).wrapping_mul(0x9E37_79B1);
        let slot = &mut known[(hash >> 22) as usize];
        let mix = match *slot {
            Some((color, mix)) if color == [r, g, b] => mix,
            _ => slot.insert(([r, g, b], self.mix([r, g, b]))).1,
        };
        let [r, g, b] = if rank < mix.sixteenths { mix.second } else { mix.first };
        [r, g, b, alpha]
    }

    /// The nearest colour and, when dithering, the partner that brings their mean closest.
    fn mix(&self, color: [u8; 3]) -> Mix {
        let step =
            |from: [u8; 3], to: [u8; 3]| [0, 1, 2].map(|c| i32::from(to[c]) - i32::from(from[c]));
        let dot = |a: [i32; 3], b: [i32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let distance = |entry: &[u8; 3]| dot(step(*entry, color), step(*entry, color));
        let first = self.palette.iter().copied().min_by_key(distance).unwrap_or(color);
        let solid = Mix { first, second: first, sixteenths: 0 };
        if !self.dither {
            return solid;
        }
        let wanted = step(first, color);
        let candidates = self.palette.iter().filter(|&&second| second != first).map(|&second| {
            let span = step(first, second);
            let length = dot(span, span);
            let share = ((16 * dot(wanted, span) + length / 2) / length).clamp(0, 16);
            let miss = [0, 1, 2].map(|c| 16 * wanted[c] - share * span[c]);
            // The pattern's own contrast counts a little, or white would speckle dark ramps.
            let cost = dot(miss, miss) + share * (16 - share) * length / 20;
            (cost, Mix { first, second, sixteenths: share as u8 })
        });
        candidates.min_by_key(|&(cost, _)| cost).map_or(solid, |(_, mix)| mix)
    }
}

/// Repeats each pixel `factor` times each way.
pub fn upscale(frame: &Frame, factor: u32) -> Frame {
    let rgba = repeated(frame.pixels(), frame.width as usize, factor as usize).into_flattened();
    Frame { width: frame.width * factor, height: frame.height * factor, rgba }
}

/// The same for any pixels, in rows of `width`.
pub fn repeated<T: Copy + Default>(pixels: &[T], width: usize, factor: usize) -> Vec<T> {
    let (mut large, rows) =
        (vec![T::default(); pixels.len() * factor * factor], pixels.chunks(width));
    let width = width * factor;
    for (row, block) in rows.zip(large.chunks_mut(width * factor)) {
        block.chunks_mut(factor).zip(row).for_each(|(run, &pixel)| run.fill(pixel));
        (1..factor).for_each(|copy| block.copy_within(..width, copy * width));
    }
    large
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(art: &PixelArt, pixel: [u8; 4]) -> Vec<[u8; 4]> {
        let mut frame = Frame { width: 4, height: 4, rgba: pixel.repeat(16) };
        art.apply(&mut frame);
        frame.pixels().to_vec()
    }

    #[test]
    fn a_dithered_grey_keeps_its_mean_and_uses_only_the_two_nearest_greys() {
        let palette = vec![[0; 3], [255; 3], [128; 3], [255, 0, 0]];
        let art = PixelArt { palette, dither: true, hard_alpha: false };
        for level in 0..=128 {
            let pixels = applied(&art, [level, level, level, 255]);
            assert!(pixels.iter().all(|p| [[0, 0, 0, 255], [128, 128, 128, 255]].contains(p)));
            let mean = pixels.iter().map(|p| f32::from(p[0])).sum::<f32>() / 16.0;
            assert!((mean - f32::from(level)).abs() <= 8.0, "{level} became {mean}");
        }
    }

    #[test]
    fn hard_alpha_cuts_at_half_or_dithers_to_the_same_coverage() {
        let mut art = PixelArt { hard_alpha: true, ..PixelArt::default() };
        assert_eq!(applied(&art, [9, 9, 9, 127]), [[0; 4]; 16]);
        assert_eq!(applied(&art, [9, 9, 9, 128]), [[9, 9, 9, 255]; 16]);
        art.dither = true;
        let opaque = |alpha| applied(&art, [9, 9, 9, alpha]).iter().filter(|p| p[3] == 255).count();
        assert_eq!([0, 64, 128, 255].map(opaque), [0, 4, 8, 16]);
    }
}
