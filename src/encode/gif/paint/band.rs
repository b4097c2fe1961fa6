//! Rows of a frame that start with an empty dictionary, and so depend on no others.

use crate::{
    base::simd,
    encode::gif::{
        pixel::{
            color::Color,
            lanes::{self, LANES, Lookup},
            weight::{Weight, Weights},
        },
        plan::census::ColorSet,
    },
};
use fearless_simd::{i32x16, prelude::*};
use std::ops::Range;

/// Each slice has the band's pixels, row after row.
pub struct Band<'a> {
    pub width: usize,
    /// The transparent index.
    pub keep: Option<u8>,
    pub targets: &'a [Color],
    pub weights: &'a [Weight],
    /// Final for a pixel that is not free. For a free one, the nearest entry.
    pub symbols: &'a [u8],
    /// What the transparent index would show.
    pub shown: &'a [Color],
    /// Multiplies the weight of lasting pixels.
    pub lasting: f32,
}

/// The pixels of each of at most `bands` bands of whole rows, which have about equal work.
pub fn split(weights: &[Weight], width: usize, bands: usize) -> Vec<Range<usize>> {
    let work = |row: &[Weight]| {
        row.iter().step_by(13).map(|&weight| if weight == Weight::HELD { 1 } else { 32 }).sum()
    };
    let rows: Vec<usize> = weights.chunks(width).map(work).collect();
    let share = rows.iter().sum::<usize>().div_ceil(bands);
    let (mut counts, mut done) = (vec![0; bands], 0);
    for work in rows {
        counts[done / share] += 1;
        done += work;
    }
    let mut end = 0;
    let next = |rows: usize| {
        end += rows * width;
        end - rows * width..end
    };
    counts.into_iter().filter(|&rows| rows > 0).map(next).collect()
}

/// A low guess at the codes that a search will make of `symbols`, where no frame before tells.
pub fn likely_codes(symbols: &[u8]) -> usize {
    symbols.iter().zip(&symbols[1..]).filter(|(a, b)| a != b).count() / 8
}

impl Band<'_> {
    /// The symbols, for a table with no transparent index: held pixels are painted as they are.
    pub fn repaint_held(&self, table: &[Color]) -> Vec<u8> {
        let mut entries = ColorSet::default();
        let mut symbols = Vec::new();
        for (symbol, color) in (0..=u8::MAX).zip(table) {
            entries.add(&[*color]);
            symbols.resize(entries.colors().len(), symbol);
        }
        let pixels = self.weights.iter().zip(self.shown).zip(self.symbols);
        let repainted = pixels.map(|((&weight, &shown), &symbol)| {
            let entry = entries.index(shown).filter(|_| weight == Weight::HELD);
            entry.map_or(symbol, |entry| symbols[usize::from(entry)])
        });
        repainted.collect()
    }

    /// Chooses symbols without a search. A free pixel may add `leeway` to its cost by staying as
    /// it is, or else by repeating the first of its group of 2, 4, 8 or 16.
    pub fn choose_quickly(&self, table: &Lookup, leeway: f32, chosen: &mut [u8]) {
        chosen.copy_from_slice(self.symbols);
        simd::dispatch!(simd::level(), simd => {
            for at in (0..chosen.len()).step_by(LANES) {
                let weights = Weights::load(simd, &self.weights[at..]);
                let free = weights.are_free();
                if !free.any_true() {
                    continue;
                }
                let shown = lanes::load(simd, &self.shown[at..]);
                let target = lanes::load(simd, &self.targets[at..]);
                let own = lanes::load_bytes(simd, &self.symbols[at..]);
                let colors = lanes::paint(table, &self.symbols[at..], i32x16::splat(simd, 0));
                let painted = lanes::distance(target, colors);
                let limit = painted + simd::splat(simd, leeway) / weights.frames(self.lasting);
                let keep = i32x16::splat(simd, self.keep.unwrap_or(0).into());
                let kept = shown & -i32::from(self.keep.is_some());
                let mut symbols = own;
                for (symbol, color) in [
                    (firsts::<_, 2>(own), firsts::<_, 2>(colors)),
                    (firsts::<_, 4>(own), firsts::<_, 4>(colors)),
                    (firsts::<_, 8>(own), firsts::<_, 8>(colors)),
                    (firsts::<_, 16>(own), firsts::<_, 16>(colors)),
                    (keep, kept),
                ] {
                    let is_near = lanes::distance(target, color).simd_le(limit);
                    symbols = (free & is_near & !lanes::is_clear(color)).select(symbol, symbols);
                }
                lanes::store_bytes(symbols, &mut chosen[at..]);
            }
        });
    }
}

/// Fills each group of `N` lanes with its first.
#[inline(always)]
fn firsts<S: Simd, const N: usize>(values: i32x16<S>) -> i32x16<S> {
    let mut firsts = [0; LANES];
    for lane in 0..LANES {
        firsts[lane] = values[lane / N * N];
    }
    firsts.simd_into(values.simd)
}
