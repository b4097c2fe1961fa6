//! The palette entries nearest to a colour.
//!
//! Every answer is exact, so none depends on what was asked before, or on which thread.

use super::color::Color;
use crate::base::simd;

const CACHE_BITS: u32 = 13;

/// A palette as columns, searched a vector at a time.
pub struct Nearest {
    /// For each entry: its squared length and index as one key, and its channels times 512.
    columns: [Vec<i32>; 4],
    count: usize,
}

impl Nearest {
    pub fn new(colors: &[Color]) -> Self {
        let mut columns =
            [i32::MAX, 0, 0, 0].map(|fill| vec![fill; colors.len().next_multiple_of(32)]);
        for (index, color) in colors.iter().enumerate() {
            let [r, g, b] = color.channels();
            let entry = [(r * r + g * g + b * b) << 8 | index as i32, r << 9, g << 9, b << 9];
            columns.iter_mut().zip(entry).for_each(|(column, value)| column[index] = value);
        }
        Self { columns, count: colors.len() }
    }

    /// For each entry, a number that sorts as its distance does, with its index in the low byte.
    #[inline(always)]
    fn keys(&self, color: Color) -> impl Iterator<Item = i32> {
        let ([keys, reds, greens, blues], [r, g, b]) = (&self.columns, color.channels());
        let entries = keys.iter().zip(reds).zip(greens.iter().zip(blues));
        entries.map(move |((key, red), (green, blue))| {
            key.wrapping_sub(
                red.wrapping_mul(r)
                    .wrapping_add(green.wrapping_mul(g))
                    .wrapping_add(blue.wrapping_mul(b)),
            )
        })
    }

    pub fn find(&self, color: Color) -> u8 {
        simd::widest(
            #[inline(always)]
            || self.keys(color).fold(i32::MAX, i32::min) as u8,
        )
    }

    /// The `N` nearest entries, nearest first. A palette with fewer repeats its farthest.
    pub fn several<const N: usize>(&self, color: Color) -> [u8; N] {
        simd::widest(
            #[inline(always)]
            || {
                let mut keys = [i32::MAX; 256];
                keys.iter_mut().zip(self.keys(color)).for_each(|(slot, key)| *slot = key);
                let (mut found, mut last) = ([0; N], i32::MIN);
                for (rank, index) in found.iter_mut().enumerate() {
                    if rank < self.count {
                        last = keys.iter().fold(i32::MAX, |least, &key| {
                            least.min(if key > last { key } else { i32::MAX })
                        });
                    }
                    *index = last as u8;
                }
                found
            },
        )
    }
}

/// Remembers the answers of [`Nearest::find`].
pub struct Cached<'a> {
    nearest: &'a Nearest,
    /// A colour's channels, with its entry in place of alpha.
    slots: Box<[u32; 1 << CACHE_BITS]>,
}

impl<'a> Cached<'a> {
    pub fn new(nearest: &'a Nearest) -> Self {
        let black = u32::from(nearest.find(Color::opaque([0; 3]))) << 24;
        Self { nearest, slots: Box::new([black; 1 << CACHE_BITS]) }
    }

    #[inline(always)]
    pub fn find(&mut self, color: Color) -> u8 {
        let slot = &mut self.slots[color.hash(CACHE_BITS)];
        if (*slot ^ color.0) << 8 != 0 {
            *slot = color.0 & 0xff_ffff | u32::from(self.nearest.find(color)) << 24;
        }
        (*slot >> 24) as u8
    }
}
