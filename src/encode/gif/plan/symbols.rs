//! Gives each pixel the symbol that suits it alone. That is final unless the pixel is free.

use super::{
    census::ColorSet,
    targets::{ROWS_IN_A_JOB, Sites},
};
use crate::{
    base::simd,
    encode::gif::{
        palette::nearest::Nearest,
        pixel::{
            color::Color,
            lanes,
            table::Table,
            weight::{self, Weight},
        },
    },
};
use fearless_simd::prelude::*;
use rayon::prelude::*;

const CACHE_BITS: u32 = 11;
/// Colours that wait to be looked up together.
const BATCH: usize = 192;

/// What to do with held pixels, which either a flat colour or the transparent index would show.
///
/// Keeping them codes each moving shape twice, where it is and where it was. Painting them codes
/// each still shape again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unchanged {
    Paint,
    /// Keeps a stretch with this many edges in it, and paints a plainer one.
    KeepFrom {
        edges: usize,
    },
    Keep,
}

impl Unchanged {
    pub const KEEP_DETAIL: Self = Self::KeepFrom { edges: 6 };
    pub const ALL: [Self; 4] =
        [Self::Paint, Self::KEEP_DETAIL, Self::KeepFrom { edges: 1 }, Self::Keep];
}

/// The rules for one frame.
pub struct Symbols<'a> {
    pub table: &'a Table,
    /// The entries at its start that are flat colours.
    pub flat: &'a ColorSet,
    pub unchanged: Unchanged,
}

impl Symbols<'_> {
    pub fn assign(&self, sites: &mut Sites, width: usize) {
        let nearest = Nearest::new(self.table.colors());
        // With no transparent index, held pixels get their symbols later.
        let keep = self.table.transparent().unwrap_or((self.table.len() - 1) as u8);
        // Each slot has a colour's channels, and its entry in place of alpha.
        let black = u32::from(nearest.find(&[Color::opaque([0; 3])])[0]) << 24;
        let mut cache = [black; 1 << CACHE_BITS];
        for (entry, &color) in (0..=u8::MAX).zip(self.flat.colors()) {
            remember(&mut cache, color, entry);
        }
        let paints = self.unchanged != Unchanged::Keep && !self.flat.colors().is_empty();
        sites.symbols.resize(sites.targets.len(), 0);
        let size = width * ROWS_IN_A_JOB;
        let jobs = sites.targets.par_chunks(size).zip(sites.weights.par_chunks(size));
        jobs.zip(sites.symbols.par_chunks_mut(size)).for_each(|((targets, weights), symbols)| {
            symbols.fill(keep);
            let mut cache = cache;
            simd::dispatch!(simd::level(), simd => {
                changed(simd, &nearest, &mut cache, targets, weights, symbols);
                if paints {
                    self.held(simd, targets, weights, symbols);
                }
            });
        });
    }

    /// Paints the flat colours in the stretches of held pixels that are plain enough.
    #[inline(always)]
    fn held<S: Simd>(&self, simd: S, targets: &[Color], weights: &[Weight], symbols: &mut [u8]) {
        let (mut start, mut last) = (0, 1);
        for at in (0..weights.len()).step_by(64) {
            let changed = weight::above(simd, &weights[at..], Weight::HELD);
            for lane in lanes::ones(changed ^ (changed << 1 | last)) {
                if changed >> lane & 1 == 0 {
                    start = at + lane;
                } else {
                    self.stretch(simd, &targets[start..at + lane], &mut symbols[start..]);
                }
            }
            last = changed >> 63;
        }
        if last == 0 {
            self.stretch(simd, &targets[start..], &mut symbols[start..]);
        }
    }

    #[inline(always)]
    fn stretch<S: Simd>(&self, simd: S, colors: &[Color], symbols: &mut [u8]) {
        if let Unchanged::KeepFrom { edges: enough } = self.unchanged
            && colors.len() > enough
        {
            let mut edges = 0;
            for at in (1..colors.len()).step_by(lanes::LANES) {
                let left = lanes::load(simd, &colors[at - 1..colors.len() - 1]);
                edges += lanes::load(simd, &colors[at..]).simd_ne(left).to_bitmask().count_ones();
                if edges as usize >= enough {
                    return;
                }
            }
        }
        let mut at = 0;
        while at < colors.len() {
            let length = lanes::run(simd, &colors[at..]);
            if let Some(symbol) = self.flat.index(colors[at]) {
                symbols[at..at + length].fill(symbol);
            }
            at += length;
        }
    }
}

type Cache = [u32; 1 << CACHE_BITS];

#[inline(always)]
fn remember(cache: &mut Cache, color: Color, entry: u8) {
    cache[color.hash(CACHE_BITS)] = color.0 & 0xff_ffff | u32::from(entry) << 24;
}

/// Gives each pixel that is not held its nearest entry. The colours that the cache lacks wait in
/// a queue, which needs no branch and lets them be looked up a vector at a time.
#[inline(always)]
fn changed<S: Simd>(
    simd: S,
    nearest: &Nearest,
    cache: &mut Cache,
    targets: &[Color],
    weights: &[Weight],
    symbols: &mut [u8],
) {
    const ROOM: usize = BATCH + 64;
    let (mut colors, mut places, mut waiting) = ([Color::CLEAR; ROOM], [0; ROOM], 0);
    for start in (0..weights.len()).step_by(64) {
        for lane in lanes::ones(weight::above(simd, &weights[start..], Weight::HELD)) {
            let (at, color) = (start + lane, targets[start + lane]);
            let slot = cache[color.hash(CACHE_BITS)];
            symbols[at] = (slot >> 24) as u8;
            (colors[waiting % ROOM], places[waiting % ROOM]) = (color, at as u32);
            waiting += usize::from((slot ^ color.0) << 8 != 0);
        }
        if waiting >= BATCH || start + 64 >= weights.len() {
            let entries = nearest.find(&colors[..waiting]);
            for ((&color, &at), entry) in colors.iter().zip(&places).zip(entries) {
                symbols[at as usize] = entry;
                remember(cache, color, entry);
            }
            waiting = 0;
        }
    }
}
