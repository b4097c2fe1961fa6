//! The palette entries nearest to a colour.
//!
//! Every answer is exact, so none depends on what was asked before, or on which thread.

use crate::{
    base::simd,
    encode::gif::pixel::{
        color::Color,
        lanes::{self, LANES},
    },
};
use fearless_simd::{i16x32, i32x16, prelude::*};

/// A palette that is searched for sixteen colours at once.
///
/// A key is an entry's squared distance, less the part that all entries share, above its index.
/// Two products of pairs give it, so the search is four instructions an entry.
pub struct Nearest {
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// Its key for black.
    key: i32,
    /// Pairs of 16 bits.
    red_blue: i32,
    green: i32,
}

/// A channel of an entry and one of a colour are scaled so that their product is 2 × 256 times it.
const ENTRY_SHIFT: u32 = 4;
const COLOR_SHIFT: u32 = 5;

impl Nearest {
    pub fn new(colors: &[Color]) -> Self {
        let entries = colors.iter().zip(0..).map(|(color, index)| {
            let [r, g, b] = color.channels();
            Entry {
                key: (r * r + g * g + b * b) << 8 | index,
                red_blue: (r | b << 16) << ENTRY_SHIFT,
                green: g << ENTRY_SHIFT,
            }
        });
        Self { entries: entries.collect() }
    }

    /// For each of `colors`, its `N` nearest entries, nearest first. A palette with fewer fills
    /// the rest with 255.
    pub fn ranked<const N: usize>(&self, colors: &[Color]) -> Vec<[u8; N]> {
        let mut found = vec![[0; N]; colors.len()];
        simd::dispatch!(simd::level(), simd => {
            for (colors, found) in colors.chunks(LANES).zip(found.chunks_mut(LANES)) {
                let keys = self.least_keys::<_, N>(simd, colors);
                for (lane, found) in found.iter_mut().enumerate() {
                    for rank in 0..N {
                        found[rank] = keys[rank][lane] as u8;
                    }
                }
            }
        });
        found
    }

    #[inline(always)]
    fn least_keys<S: Simd, const N: usize>(&self, simd: S, colors: &[Color]) -> [i32x16<S>; N] {
        let colors = lanes::load(simd, colors);
        let red_blue: i16x32<S> = ((colors & 0xff_00ff) << COLOR_SHIFT).bitcast();
        let green: i16x32<S> = ((colors >> 8 & 0xff) << COLOR_SHIFT).bitcast();
        let mut least = [i32x16::splat(simd, i32::MAX); N];
        for entry in &self.entries {
            let mut key = i32x16::splat(simd, entry.key)
                - red_blue.pairwise_dot_product(pairs(simd, entry.red_blue))
                - green.pairwise_dot_product(pairs(simd, entry.green));
            for least in &mut least {
                (*least, key) = (key.min(*least), key.max(*least));
            }
        }
        least
    }

    /// The nearest entry of each of `colors`.
    pub fn find(&self, colors: &[Color]) -> Vec<u8> {
        self.ranked::<1>(colors).into_flattened()
    }
}

#[inline(always)]
fn pairs<S: Simd>(simd: S, pair: i32) -> i16x32<S> {
    i32x16::splat(simd, pair).bitcast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_agree_with_sorting_by_distance() {
        let color = |n: u32| Color(n.wrapping_mul(0x9E37_79B1) | 0xff00_0000);
        let corners = [Color::opaque([0; 3]), Color::opaque([255; 3])];
        let colors: Vec<_> = (1000..1201).map(color).chain(corners).collect();
        for count in [1, 15, 254] {
            let table: Vec<_> = (1..=count).map(color).chain(corners).collect();
            for (color, found) in colors.iter().zip(Nearest::new(&table).ranked::<3>(&colors)) {
                let mut entries: Vec<_> = (0..=(table.len() - 1) as u8).collect();
                entries.sort_by_key(|&entry| color.distance(table[usize::from(entry)]));
                assert_eq!(found, entries[..3]);
            }
        }
    }
}
