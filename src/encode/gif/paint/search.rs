//! A band and a colour table into LZW codes.
//!
//! For each code, a beam search walks the dictionary's tree along the pixels ahead, keeping a few
//! strings with little error so far. The transparent index is one more symbol, whose colour is
//! whatever is on screen. A string's merit is what its length saves, less its error beyond the
//! least that those pixels could have. Long strings save less with each pixel, because where
//! strings are long, one more pixel is a small part of a code.

use super::{
    band::Band,
    demands::Demands,
    dictionary::{CODES, Dictionary, NONE},
    tree::{self, BEAM, Beam, Children, Path, Tree},
};
use crate::{
    base::simd,
    encode::gif::{
        palette::nearest::Nearest,
        pixel::{
            lanes::{self, Lookup},
            table::Table,
            weight,
        },
    },
};
use fearless_simd::prelude::*;
use std::{hint::select_unpredictable, ops::Range};

/// Up to about this length, each pixel of a string saves as much as the one before.
const SHORT: f32 = 60.0;
/// The savings of this many pixels are how far a string may fall behind the best that has ended.
const SLACK: f32 = 4.7;
/// The share of that by which a path may be dearer than the best, and still cross firm pixels.
const MARGIN: f32 = 0.3;
/// Symbols that are copied at once. Most strings are shorter.
const COPY: usize = 32;

/// What all the bands of one frame share.
pub struct Search {
    pub table: Lookup,
    entries: usize,
    /// For each entry, it and those around it.
    starts: Vec<Children>,
    /// By length.
    savings: Vec<f32>,
    /// How far a string may fall behind the best one that has ended.
    slack: f32,
}

/// The memory that coding a band needs, which is kept for the next.
#[derive(Default)]
pub struct Workspace {
    pub dictionary: Dictionary,
    tree: Tree,
    demands: Demands,
    /// For each code, where in the band its string was first seen.
    origins: Vec<u32>,
}

/// A string for the pixels ahead.
#[derive(Clone, Copy)]
struct Choice {
    code: u16,
    end: usize,
    merit: f32,
}

impl Choice {
    #[inline(always)]
    fn consider(&mut self, other: Self) {
        let is_better = other.merit >= self.merit;
        self.code = select_unpredictable(is_better, other.code, self.code);
        self.end = select_unpredictable(is_better, other.end, self.end);
        self.merit = if self.merit > other.merit { self.merit } else { other.merit };
    }
}

impl Search {
    /// `tolerance` is the error that one more pixel in a string is worth.
    pub fn new(table: &Table, tolerance: f32) -> Self {
        let colors = table.colors();
        let around = Nearest::new(colors).ranked::<8>(colors);
        let starts = around.iter().map(|near| near.iter().copied().take(colors.len()));
        let savings = (0..=CODES).scan(0.0, |saving, length| {
            *saving += tolerance * SHORT / (length as f32 + SHORT);
            Some(*saving)
        });
        Self {
            table: table.lookup(),
            entries: table.len(),
            starts: starts.map(|near| Children::of_starts(colors, near)).collect(),
            savings: savings.collect(),
            slack: tolerance * SLACK,
        }
    }

    /// What one more pixel in a short string saves.
    #[inline(always)]
    pub fn pixel_worth(&self) -> f32 {
        self.savings[0]
    }

    /// The codes of `band`, whose symbols go to `chosen`.
    pub fn code(&self, band: &Band, work: &mut Workspace, chosen: &mut [u8]) -> Vec<u16> {
        let mut codes = Vec::with_capacity(CODES);
        work.demands.restart(band.width);
        work.origins.resize(CODES, 0);
        let mut at = 0;
        while at < chosen.len() {
            at = simd::dispatch!(simd::level(), simd => {
                Walk { search: self, band, work }.fill_dictionary(simd, at, chosen, &mut codes)
            });
        }
        codes
    }
}

struct Walk<'a> {
    search: &'a Search,
    band: &'a Band<'a>,
    work: &'a mut Workspace,
}

impl Walk<'_> {
    /// Codes from `at` with a new dictionary until that is full, and says how far it came.
    #[inline(always)]
    fn fill_dictionary<S: Simd>(
        &mut self,
        simd: S,
        mut at: usize,
        chosen: &mut [u8],
        codes: &mut Vec<u16>,
    ) -> usize {
        let (band, search) = (self.band, self.search);
        let clear = self.work.dictionary.clear(search.entries);
        self.work.tree.clear(clear);
        codes.push(clear);
        // The last code, and where its string starts. The next entry is that and one symbol more.
        let mut last: Option<(u16, usize)> = None;
        while at < chosen.len() && !self.work.dictionary.is_full() {
            // Where that symbol is known already, this string can use the entry.
            if !band.weights[at].is_free() {
                chosen[at] = band.symbols[at];
                if let Some(last) = last.take() {
                    self.add(last, band.symbols[at]);
                }
            }
            let Choice { mut code, mut end, .. } = self.choose(simd, &chosen[..at]);
            let first = self.spell(code, at..end, chosen);
            // Otherwise it can only if it is the last string again, which is how runs grow.
            if let Some(last) = last
                && let Some(longer) = self.add(last, first)
                && code == last.0
                && self.suits(first, at..end)
            {
                chosen[end] = first;
                (code, end) = (longer, end + 1);
            }
            codes.push(code);
            (last, at) = (Some((code, at)), end);
        }
        at
    }

    #[inline(always)]
    fn add(&mut self, (parent, origin): (u16, usize), symbol: u8) -> Option<u16> {
        let code = self.work.dictionary.add(parent, symbol)?;
        self.work.tree.add(parent, self.search.table[usize::from(symbol)], code);
        self.work.origins[usize::from(code)] = origin as u32;
        Some(code)
    }

    /// Whether the string at `place` gains by going on with `symbol`.
    #[inline(always)]
    fn suits(&self, symbol: u8, place: Range<usize>) -> bool {
        let Self { search: Search { table, savings, .. }, band, work } = self;
        match band.weights.get(place.end) {
            Some(weight) if !weight.is_free() => band.symbols[place.end] == symbol,
            Some(_) if place.end < work.demands.horizon => {
                let cost = work.demands.get(place.end).excess(table[usize::from(symbol)]);
                cost <= savings[place.len() + 1] - savings[place.len()]
            }
            _ => false,
        }
    }

    /// Writes the symbols of `code` over `place`, and maybe nonsense after it. Gives the first.
    #[inline(always)]
    fn spell(&self, code: u16, place: Range<usize>, chosen: &mut [u8]) -> u8 {
        let origin = self.work.origins[usize::from(code)] as usize;
        let origin = select_unpredictable(place.len() == 1, 0, origin);
        let first = select_unpredictable(place.len() == 1, code as u8, chosen[origin]);
        // The newest string ends with the first symbol of its copy, which is there already.
        if place.len() <= COPY && place.start + COPY <= chosen.len() {
            chosen.copy_within(origin..origin + COPY, place.start);
        } else {
            chosen.copy_within(origin..origin + place.len(), place.start);
        }
        chosen[place.start] = first;
        first
    }

    /// The best string for the pixels after the `chosen` ones.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, chosen: &[u8]) -> Choice {
        let (search, band, start) = (self.search, self.band, chosen.len());
        let Band { weights, symbols, keep, .. } = *band;
        // The cost of a string is that of its path, and this.
        let mut offset = 0.0;
        let (mut beam, mut at): (Beam<S>, _);
        if !weights[start].is_free() {
            let free = |at| weight::free_bytes(&weights[start + at..]);
            let (code, length) = self.work.dictionary.opening_run(&symbols[start..], free);
            let (code, end) = self.follow(code, start + length);
            if weights.get(end).is_none_or(|weight| !weight.is_free()) {
                return Choice { code, end, merit: 0.0 };
            }
            self.work.demands.reach(simd, band, search, chosen, end);
            let none = self.work.tree.no_path().0;
            (beam, at) = ([Path::new(0.0, code).0, none, none, none].simd_into(simd), end);
        } else {
            self.work.demands.reach(simd, band, search, chosen, start);
            let starts = &search.starts[usize::from(symbols[start])];
            let demand = self.work.demands.get(start);
            (beam, at) = (starts.start(simd, keep.unwrap_or(0), &demand), start + 1);
            offset = -demand.least;
        }
        let work = &*self.work;
        let mut best = Choice { code: 0, end: 0, merit: -Path::DEAD };
        let horizon = work.demands.horizon.min(weights.len());
        loop {
            let path = tree::cheapest(beam);
            let saving = search.savings[at - start] - offset;
            if path.0 > Path::dearest(saving + search.slack - best.merit).0 {
                return best;
            }
            let merit = saving - path.cost();
            best.consider(Choice { code: path.code(), end: at, merit });
            if at >= horizon {
                return best;
            }
            if weights[at].is_free() {
                let demand = work.demands.get(at);
                (beam, at) = (work.tree.step(beam, path.cost(), &demand), at + 1);
                offset += path.cost() - demand.least;
                continue;
            }
            // Each path that is near the cheapest goes over the firm pixels alone.
            let near =
                beam.simd_le(Path::dearest(path.cost() + search.slack * MARGIN).0).to_bitmask();
            let (paths, mut through) = (beam.to_array(), None);
            let mut next = [work.tree.no_path().0; BEAM];
            for lane in lanes::ones(near) {
                let path = Path(paths[lane % BEAM]);
                let (code, end) = self.follow(path.code(), at);
                let merit = search.savings[end - start] - offset - path.cost();
                best.consider(Choice { code, end, merit });
                if weights.get(end).is_some_and(|weight| weight.is_free()) {
                    (next[lane % BEAM], through) = (Path::new(path.cost(), code).0, Some(end));
                }
            }
            let Some(end) = through else { return best };
            (beam, at) = (next.simd_into(simd), end);
        }
    }

    /// Extends a string over as many firm pixels from `at` as the dictionary allows.
    #[inline(always)]
    fn follow(&self, mut code: u16, mut at: usize) -> (u16, usize) {
        for (&weight, &symbol) in self.band.weights[at..].iter().zip(&self.band.symbols[at..]) {
            if weight.is_free() {
                break;
            }
            match self.work.dictionary.child(code, symbol) {
                NONE => break,
                child => (code, at) = (child, at + 1),
            }
        }
        (code, at)
    }
}
