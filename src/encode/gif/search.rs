//! Sites and a colour table into LZW codes.
//!
//! For each code, a beam search walks the dictionary's tree along the pixels ahead, keeping the few
//! strings with the least error so far. The transparent index is one more symbol, whose colour is
//! whatever is on screen. A string's merit is what its length saves, less its error beyond the least
//! that those pixels could have. The saving grows as the logarithm of the length, because where
//! strings are long, one more pixel is a small part of a code.

use super::{
    color::Color,
    dictionary::{self, CODES, Dictionary, NONE},
    nearest::Nearest,
    tally::Tally,
    targets::{self, FIRM, Site},
};
use rayon::prelude::*;

/// Strings followed at once. Eight save 2% of the bytes, for a third more time.
const BEAM: usize = 4;
/// Up to about this length, each pixel of a string saves as much as the one before.
const SHORT: f32 = 6.0;
/// Sixteenths of the error above that a pixel makes up for, which breaks up bands and streaks.
/// Doing the same for the error on the left cost more bytes than it was worth.
const DITHER: i32 = 2;
/// Entries around the nearest that a string may start with.
const STARTS: usize = 4;
/// Aims and errors in the search are in sixteenths of a level.
const FINE: i32 = 16;
/// What an error of one level in one channel costs, for one frame.
const LEVEL: f32 = (FINE * FINE * targets::UNIT as i32) as f32;

/// One frame's search.
pub struct Search<'a> {
    /// The transparent index, if there is one, is the last entry, and is clear.
    table: &'a [Color],
    keep: Option<u8>,
    width: usize,
    starts: Vec<[u8; STARTS]>,
    /// By length.
    savings: Vec<i64>,
    /// How far a string may fall behind the best one that has ended, and the best of its length.
    slack: i64,
    margin: i64,
}

/// The outcome. The symbols are in the sites.
pub struct Coded {
    pub data: Vec<u8>,
    pub codes: usize,
    pub tally: Tally,
}

/// A string that matches the pixels so far: its cost, above its code, so that paths sort as numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Path(i64);

impl Path {
    const NONE: Self = Self(i64::MAX);

    #[inline(always)]
    fn new(cost: i64, code: u16) -> Self {
        Self(cost * CODES as i64 + i64::from(code))
    }

    #[inline(always)]
    fn cost(self) -> i64 {
        self.0 >> CODES.ilog2()
    }

    #[inline(always)]
    fn code(self) -> u16 {
        self.0 as u16 % CODES as u16
    }
}

/// Puts `path` in its place among the cheapest, without a branch.
#[inline(always)]
fn offer<const N: usize>(beam: &mut [Path; N], mut path: Path) {
    for kept in beam {
        (*kept, path) = (path.min(*kept), path.max(*kept));
    }
}

impl<'a> Search<'a> {
    /// With no tolerance, every site must be firm.
    pub fn new(table: &'a [Color], width: usize, tolerance: f32) -> Self {
        let keep = table.iter().position(|color| color.is_clear()).map(|index| index as u8);
        let colors = &table[..keep.map_or(table.len(), usize::from)];
        let mut starts = Vec::new();
        if tolerance > 0.0 {
            let nearest = Nearest::new(colors);
            starts.extend(colors.iter().map(|&color| nearest.several::<STARTS>(color)));
        }
        let code = tolerance * LEVEL;
        let savings = (0..=CODES).scan(0, |saving, length| {
            *saving += (code / (length as f32 + SHORT)) as i64 + 1;
            Some(*saving)
        });
        Self {
            table,
            keep,
            width,
            starts,
            savings: savings.collect(),
            slack: (code * 0.8) as i64,
            margin: (code * 0.3) as i64,
        }
    }

    /// Codes `bands` runs of rows at once, after `assign` has given their sites symbols.
    pub fn run(
        &self,
        sites: &mut [Site],
        bands: usize,
        assign: impl Fn(&mut [Site]) + Sync,
    ) -> Coded {
        let rows = split(sites, self.width, bands);
        let mut rest = sites;
        let bands: Vec<_> =
            rows.iter().filter_map(|rows| rest.split_off_mut(..rows * self.width)).collect();
        let code = |sites: &mut [Site]| {
            assign(sites);
            let band = Band {
                search: self,
                sites,
                dictionary: Dictionary::new(self.table),
                tally: Tally::default(),
            };
            if self.starts.is_empty() { band.code::<1>() } else { band.code::<BEAM>() }
        };
        let (codes, tallies): (Vec<_>, Vec<_>) =
            bands.into_par_iter().with_max_len(1).map(code).unzip();
        Coded {
            data: dictionary::pack(codes.iter().flatten().copied(), self.table.len()),
            codes: codes.iter().map(Vec::len).sum(),
            tally: tallies.into_iter().fold(Tally::default(), Tally::merge),
        }
    }
}

/// The rows of each of at most `bands` bands, which have about equal work.
fn split(sites: &[Site], width: usize, bands: usize) -> Vec<usize> {
    let work = |row: &[Site]| {
        row.iter().step_by(29).map(|site| if site.target == site.shown { 1 } else { 8 }).sum()
    };
    let rows: Vec<usize> = sites.chunks(width).map(work).collect();
    let share = rows.iter().sum::<usize>().div_ceil(bands);
    let (mut counts, mut done) = (vec![0; bands], 0);
    for work in rows {
        counts[done / share] += 1;
        done += work;
    }
    counts.retain(|&rows| rows > 0);
    counts
}

/// Rows that start with an empty dictionary, and so depend on no others.
struct Band<'a> {
    search: &'a Search<'a>,
    sites: &'a mut [Site],
    dictionary: Dictionary,
    tally: Tally,
}

/// What a site that is not firm asks of a string.
struct Demand {
    /// The target, bent to make up for the error above.
    aim: [i32; 3],
    weight: i64,
    least: i64,
    /// The cost of the transparent index.
    kept: i64,
}

impl Demand {
    #[inline(always)]
    fn of(site: &Site) -> Self {
        let (target, weight) = (site.target.channels(), i64::from(site.weight));
        let aim = [0, 1, 2].map(|c| target[c] * FINE - DITHER * i32::from(site.above[c]));
        let least = i64::from(i32::from(site.least) * FINE * FINE) * weight;
        let mut demand = Self { aim, weight, least, kept: 1 << 44 };
        if !site.shown.is_clear() {
            demand.kept = demand.cost(site.shown);
        }
        demand
    }

    #[inline(always)]
    fn cost(&self, color: Color) -> i64 {
        let channels = color.channels();
        let [r, g, b] = [0, 1, 2].map(|c| channels[c] * FINE - self.aim[c]);
        let painted = i64::from(r * r + g * g + b * b) * self.weight - self.least;
        std::hint::select_unpredictable(color.is_clear(), self.kept, painted)
    }
}

/// A string for the pixels ahead.
#[derive(Clone, Copy)]
struct Choice {
    code: u16,
    length: usize,
    merit: i64,
}

impl Band<'_> {
    fn code<const N: usize>(mut self) -> (Vec<u16>, Tally) {
        let mut codes = vec![self.dictionary.clear()];
        // The last code and its first symbol.
        let mut last: Option<(u16, u8)> = None;
        let mut at = 0;
        while let Some(site) = self.sites.get(at) {
            // The next entry is the last string and the first symbol of this one. This one can use
            // it only by starting as the last did, so that is the entry to search with.
            let guess = last
                .map(|(code, first)| (code, if site.weight == FIRM { site.symbol } else { first }));
            if let Some((code, guess)) = guess {
                self.dictionary.add(code, guess);
            }
            let choice = self.choose::<N>(at);
            let first = self.sites[at].symbol;
            if let Some((code, guess)) = guess.filter(|&(_, guess)| guess != first) {
                self.dictionary.undo(code, guess);
                self.dictionary.add(code, first);
            }
            codes.push(choice.code);
            (at, last) = (at + choice.length, Some((choice.code, first)));
            // Going on with a full dictionary is allowed, but saved nothing on any shipped scene.
            if self.dictionary.is_full() {
                codes.push(self.dictionary.clear());
                last = None;
            }
        }
        (codes, self.tally)
    }

    /// Finds the best string for the sites from `start`, and gives them its symbols.
    #[inline(always)]
    fn choose<const N: usize>(&mut self, start: usize) -> Choice {
        let search = self.search;
        let mut beam = [Path::NONE; N];
        let site = &self.sites[start];
        // The sites before this are firm, and have their symbols already.
        let mut first_free = usize::MAX;
        if site.weight == FIRM {
            beam[0] = Path::new(0, site.symbol.into());
        } else {
            first_free = start;
            let demand = Demand::of(site);
            let near =
                search.starts.get(usize::from(site.symbol)).map_or(&[][..], |near| &near[1..]);
            for &symbol in search.keep.iter().chain([&site.symbol]).chain(near) {
                offer(
                    &mut beam,
                    Path::new(demand.cost(search.table[usize::from(symbol)]), symbol.into()),
                );
            }
        }
        let mut best = Choice { code: 0, length: 0, merit: i64::MIN };
        let mut at = start + 1;
        let mut bar = beam[0].cost() + search.margin;
        while beam[0].cost() <= bar {
            bar = bar.min(beam[0].cost() + search.margin);
            if beam.get(1).is_none_or(|second| second.cost() > bar) {
                beam[0] = self.follow_firm(beam[0], &mut at);
            }
            let merit = search.savings[at - start] - beam[0].cost();
            if merit >= best.merit {
                best = Choice { code: beam[0].code(), length: at - start, merit };
            }
            let Some(site) = self.sites.get(at) else { break };
            if site.weight != FIRM {
                first_free = first_free.min(at);
            }
            beam = self.extend(&beam, bar, site);
            at += 1;
            bar = search.savings[at - start] - best.merit + search.slack;
        }
        self.commit(best.code, first_free..start + best.length);
        best
    }

    /// Extends one path over as many firm sites as the dictionary allows. Most pixels pass here.
    #[inline(always)]
    fn follow_firm(&self, path: Path, at: &mut usize) -> Path {
        let mut code = path.code();
        for site in self.sites[*at..].iter().take_while(|site| site.weight == FIRM) {
            match self.dictionary.child(code, site.symbol) {
                NONE => break,
                child => (code, *at) = (child, *at + 1),
            }
        }
        Path::new(path.cost(), code)
    }

    /// The cheapest ways in which the paths that cost at most `bar` go on over `site`.
    #[inline(always)]
    fn extend<const N: usize>(&self, beam: &[Path; N], bar: i64, site: &Site) -> [Path; N] {
        let mut next = [Path::NONE; N];
        let alive = beam.iter().take_while(|path| path.cost() <= bar);
        if site.weight == FIRM {
            for path in alive {
                let child = self.dictionary.child(path.code(), site.symbol);
                offer(
                    &mut next,
                    if child == NONE { Path::NONE } else { Path::new(path.cost(), child) },
                );
            }
            return next;
        }
        let demand = Demand::of(site);
        for path in alive {
            let mut child = self.dictionary.node(path.code()).child;
            while child != NONE {
                let node = self.dictionary.node(child);
                offer(&mut next, Path::new(path.cost() + demand.cost(node.color), child));
                child = node.sibling;
            }
        }
        next
    }

    /// Writes the end of `code` into the sites of `range`, and hands their errors down.
    #[inline(always)]
    fn commit(&mut self, code: u16, range: std::ops::Range<usize>) {
        for (at, symbol) in range.rev().zip(self.dictionary.spell_backward(code)) {
            let site = &mut self.sites[at];
            if site.weight == FIRM {
                continue;
            }
            site.symbol = symbol;
            let color = self.search.table[usize::from(symbol)];
            let shown = if color.is_clear() { site.shown } else { color };
            self.tally.add(site, shown);
            let (shown, target) = (shown.channels(), site.target.channels());
            if let Some(below) = self.sites.get_mut(at + self.search.width) {
                below.above = [0, 1, 2].map(|c| (shown[c] - target[c]).clamp(-100, 100) as i8);
            }
        }
    }
}
