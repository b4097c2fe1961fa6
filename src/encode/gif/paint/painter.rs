//! A plan and the screen into LZW data, band by band.

use super::{
    band::{self, Band},
    dictionary::{self, Dictionary},
    search::{Search, Workspace},
    tally::Tally,
};
use crate::encode::gif::{
    pixel::{color::Color, table::Table},
    plan::{Colors, Plan, TableKind},
    quality::{self, Settings},
};
use std::{ops::Range, sync::Mutex};

/// Just under what fills a dictionary, so that bands of this many cost few bytes.
const CODES_IN_A_BAND: usize = 3750;
/// A frame with few codes and no flat shapes is smooth, so its strings are of use only nearby. It
/// loses next to nothing by a few smaller bands, which keep more threads at work.
const CODES_IN_A_SMALL_BAND: usize = 1900;
const FEW_BANDS: usize = 3;
/// Without a search, a band is quick, and so need not be small.
const CODES_IN_A_QUICK_BAND: usize = 2 * CODES_IN_A_BAND;
/// An exact band gains by length, since it may go on with a full dictionary.
const CODES_IN_AN_EXACT_BAND: usize = 4 * CODES_IN_A_BAND;
/// Among few colours any error is a gross one, so a frame stays exact unless it saves this share.
const LEAST_SAVING: f32 = 0.04;

// The figures below are squared errors, summed over channels, at the default quality. They were
// tuned with benches/encoders.py, for the smallest files that score no lower than gifski's.

/// What one more pixel in a string is worth: at first, at least, and at most.
const FIRST_TOLERANCE: f32 = 40.0;
const LEAST_TOLERANCE: f32 = 19.5;
const MOST_TOLERANCE: f32 = 135.0;
/// The mean error of moving pixels that is aimed at: where few move, where many do smoothly, and
/// in the most detailed frames.
const SPARSE_ERROR: f32 = 16.0;
const SMOOTH_ERROR: f32 = 27.0;
const DETAILED_ERROR: f32 = 65.0;
/// How much more is allowed where sparks and glow are mixed.
const SPARKLING: f32 = 0.6;
/// The error that `--fast` may add to a pixel, to lengthen a run.
const FAST_LEEWAY: f32 = 32.0;

pub struct Painting<'a> {
    pub table: Table,
    /// Band by band.
    pub codes: Vec<Vec<u16>>,
    /// What those spell.
    pub symbols: &'a [u8],
}

/// What carries over from one frame to the next.
pub struct Painter {
    fast: bool,
    /// At a loss of 1.
    pub tolerance: f32,
    /// The symbols of the last painting that was not exact, and how many codes it had.
    chosen: Vec<u8>,
    codes: Option<usize>,
    /// In the last exact one.
    exact_codes: usize,
    /// As many as bands have run at once.
    spare: Mutex<Vec<Scratch>>,
}

#[derive(Default)]
struct Scratch {
    work: Workspace,
    /// Room for a band's part of the screen.
    shown: Vec<Color>,
}

/// One frame's bands, and the way that they are coded.
struct Bands<'a> {
    plan: &'a Plan,
    screen: &'a [Color],
    width: usize,
    search: Option<Search>,
}

/// What came of one band.
#[derive(Default)]
struct Coded {
    codes: Vec<u16>,
    tally: Option<Tally>,
}

impl Painter {
    pub fn new(pixels: usize, settings: &Settings) -> Self {
        let (fast, chosen, spare) = (settings.fast, Vec::with_capacity(pixels), Mutex::default());
        Self { fast, tolerance: FIRST_TOLERANCE, chosen, codes: None, exact_codes: 0, spare }
    }

    /// Codes `plan` over `screen`, whose rows are `width` long.
    ///
    /// `meanwhile` starts after the bands have. They are few and long, so its small jobs fill the
    /// time of threads that would wait for the last of them.
    pub fn paint<'a>(
        &'a mut self,
        plan: &'a Plan,
        screen: &[Color],
        width: usize,
        meanwhile: impl FnOnce() + Send,
    ) -> Painting<'a> {
        let (Colors { table, kind, loss }, sites) = (&plan.colors, &plan.sites);
        let searches = !self.fast && *loss > 0.0;
        let search = searches.then(|| Search::new(table, loss * self.tolerance));
        let bands = &Bands { plan, screen, width, search };
        let split = |count: usize| band::split(&sites.weights, plan.rect.width, count.max(1));

        // A frame in its own colours is coded exactly, and with a loss too if it may have one.
        let (mut lossy_bands, mut exact_bands) = (Vec::new(), Vec::new());
        if *loss > 0.0 || !kind.is_own() {
            let codes = self.codes.unwrap_or_else(|| band::likely_codes(&sites.symbols));
            let count = match (searches, kind) {
                (false, _) => codes / CODES_IN_A_QUICK_BAND,
                (true, TableKind::Fitted { pinned: ..=1 }) => {
                    let small = codes.div_ceil(CODES_IN_A_SMALL_BAND).min(FEW_BANDS);
                    codes.div_ceil(CODES_IN_A_BAND).max(small)
                }
                (true, _) => codes.div_ceil(CODES_IN_A_BAND),
            };
            lossy_bands = split(count);
            self.chosen.resize(sites.symbols.len(), 0);
        }
        if kind.is_own() {
            exact_bands = split(self.exact_codes / CODES_IN_AN_EXACT_BAND);
        }
        let mut lossy: Vec<_> = lossy_bands.iter().map(|_| Coded::default()).collect();
        let mut exact = vec![Vec::new(); exact_bands.len()];
        let (spare, fast, mut rest) = (&self.spare, self.fast, &mut self.chosen[..]);
        rayon::scope_fifo(|scope| {
            for (pixels, coded) in lossy_bands.into_iter().zip(&mut lossy) {
                let chosen = rest.split_off_mut(..pixels.len()).expect("bands cover the frame");
                scope.spawn_fifo(move |_| {
                    *coded = lend(spare, |scratch| bands.code(pixels, chosen, scratch));
                });
            }
            let code = if fast { Dictionary::code } else { Dictionary::code_tightly };
            for (pixels, codes) in exact_bands.into_iter().zip(&mut exact) {
                scope.spawn_fifo(move |_| {
                    *codes = lend(spare, |Scratch { work, .. }| {
                        code(&mut work.dictionary, &sites.symbols[pixels], table.len())
                    });
                });
            }
            scope.spawn_fifo(|_| meanwhile());
        });

        let (lossy, tallies): (Vec<_>, Vec<_>) =
            lossy.into_iter().map(|coded| (coded.codes, coded.tally)).unzip();
        let count =
            |bands: &[Vec<u16>]| (!bands.is_empty()).then(|| bands.iter().map(Vec::len).sum());
        self.codes = count(&lossy).or(self.codes);
        self.exact_codes = count(&exact).unwrap_or(self.exact_codes);
        let bits = |bands: &[Vec<u16>]| {
            bands.iter().map(|codes| dictionary::bits(codes, table.len())).sum::<usize>() as f32
        };
        let is_exact = kind.is_own()
            && (lossy.is_empty() || bits(&lossy) > bits(&exact) * (1.0 - LEAST_SAVING));
        let mut table = table.clone();
        if let Some(tally) = tallies.into_iter().flatten().reduce(Tally::merge) {
            if let TableKind::Fitted { pinned } = *kind {
                tally.refit(table.colors_mut(), pinned);
            }
            if !is_exact {
                self.steer(&tally, *loss, screen.len());
            }
        }
        match is_exact {
            true => Painting { table, codes: exact, symbols: &sites.symbols },
            false => Painting { table, codes: lossy, symbols: &self.chosen },
        }
    }

    /// Sets the next frame's tolerance, so that moving pixels come out with a steady error.
    ///
    /// One tolerance for all would ruin the edges of flat art and waste bytes on smoke. Where much
    /// of the frame is fine detail, which hides errors, more is allowed.
    fn steer(&mut self, tally: &Tally, loss: f32, pixels: usize) {
        let Some(error) = tally.mean_error() else { return };
        let ramp = |value: f32, from: f32, to: f32| ((value - from) / (to - from)).clamp(0.0, 1.0);
        let codes = self.codes.unwrap_or(0) as f32;
        let moving = tally.moving() as f32 / pixels as f32;
        let busy = ramp(moving * moving, 0.0, 0.045);
        // Codes a pixel, which count in full once three tenths of the frame move.
        let detail = codes / pixels as f32 * ramp(moving, 0.0, 0.3);
        // Codes a moving pixel: fewer are smoke, and more are shapes with hard edges.
        let density = codes / tally.moving() as f32;
        let sparkling = busy * ramp(density, 0.1, 0.22) * ramp(density, 0.55, 0.4);
        let plain = SPARSE_ERROR + (SMOOTH_ERROR - SPARSE_ERROR) * busy + 1700.0 * detail * detail;
        let wanted = (plain * (1.0 + SPARKLING * sparkling)).min(DETAILED_ERROR);
        let tolerance = self.tolerance * (loss * wanted / error.max(0.01)).clamp(0.5, 2.0);
        self.tolerance = tolerance.clamp(LEAST_TOLERANCE, MOST_TOLERANCE);
    }
}

fn lend<T>(spare: &Mutex<Vec<Scratch>>, job: impl FnOnce(&mut Scratch) -> T) -> T {
    let spare = || spare.lock().expect("no holder panics");
    let taken = spare().pop();
    let mut scratch = taken.unwrap_or_default();
    let done = job(&mut scratch);
    spare().push(scratch);
    done
}

impl Bands<'_> {
    /// Codes whole rows of `pixels`, whose symbols go to `chosen`.
    fn code(&self, pixels: Range<usize>, chosen: &mut [u8], scratch: &mut Scratch) -> Coded {
        let (Plan { rect, colors, sites, .. }, Scratch { work, shown }) = (self.plan, scratch);
        let (table, width) = (&colors.table, rect.width);
        let shown = if width == self.width {
            &self.screen[rect.y * width..][pixels.clone()]
        } else {
            shown.clear();
            for row in rect.rows(self.width).take(pixels.end / width).skip(pixels.start / width) {
                shown.extend_from_slice(&self.screen[row]);
            }
            shown
        };
        let mut band = Band {
            width,
            keep: table.transparent(),
            targets: &sites.targets[pixels.clone()],
            weights: &sites.weights[pixels.clone()],
            symbols: &sites.symbols[pixels],
            shown,
            lasting: quality::lasting(colors.loss),
        };
        let must_repaint = band.keep.is_none() && !colors.kind.is_own();
        let repainted = must_repaint.then(|| band.repaint_held(table.colors()));
        band.symbols = repainted.as_deref().unwrap_or(band.symbols);
        let Some(search) = &self.search else {
            band.choose_quickly(&table.lookup(), colors.loss * FAST_LEEWAY, chosen);
            return Coded { codes: work.dictionary.code(chosen, table.len()), tally: None };
        };
        let codes = search.code(&band, work, chosen);
        Coded { codes, tally: Some(Tally::of(&band, &search.table, chosen)) }
    }
}
