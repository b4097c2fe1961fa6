//! A plan and the screen into LZW data, band by band.

use super::{
    band::{self, Band},
    dictionary,
    search::{Search, Workspace},
    tally::Tally,
};
use crate::encode::{
    gif::{
        pixel::{color::Color, lanes},
        plan::{Colors, Plan, TableKind, planner::FEW_COLORS},
        quality::{self, Settings},
    },
    rect::Rect,
};
use rayon::prelude::*;
use std::sync::Mutex;

/// Just under what fills a dictionary, so that bands of this many cost few bytes.
const CODES_IN_A_BAND: usize = 3750;
/// Among few colours any error is a gross one, so a band stays exact unless it saves this share.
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

pub struct Painting {
    /// The clear entry is the transparent index.
    pub table: Vec<Color>,
    pub data: Vec<u8>,
}

/// What carries over from one frame to the next.
pub struct Painter {
    fast: bool,
    /// At a loss of 1.
    pub tolerance: f32,
    /// The last painting's symbols.
    pub chosen: Vec<u8>,
    /// In the last painting.
    codes: usize,
    /// As many as bands have run at once, each with room for a band's part of the screen.
    spare: Mutex<Vec<(Workspace, Vec<Color>)>>,
}

/// One frame's bands, and the way that they are coded.
struct Bands<'a> {
    plan: &'a Plan,
    rect: Rect,
    screen: &'a [Color],
    width: usize,
    search: Option<Search>,
    leeway: f32,
}

impl Painter {
    pub fn new(settings: &Settings) -> Self {
        let (fast, spare) = (settings.fast, Mutex::default());
        Self { fast, tolerance: FIRST_TOLERANCE, chosen: Vec::new(), codes: 0, spare }
    }

    /// Codes `plan` over `screen`, whose rows are `width` long.
    pub fn paint(&mut self, plan: &Plan, screen: &[Color], width: usize) -> Painting {
        let Colors { ref table, kind, loss } = plan.colors;
        let rect = plan.rect.unwrap_or(Rect::CORNER);
        let searches = !self.fast && loss > 0.0;
        let search = searches.then(|| Search::new(table, loss * self.tolerance));
        let bands = Bands { plan, rect, screen, width, search, leeway: loss * FAST_LEEWAY };

        // Without a search, a band is quick, and so need not be small.
        let count = match searches {
            true => self.codes.div_ceil(CODES_IN_A_BAND),
            false => self.codes / (2 * CODES_IN_A_BAND),
        };
        self.chosen.resize(rect.area(), 0);
        let (mut rest, mut top, mut jobs) = (&mut self.chosen[..], 0, Vec::new());
        for rows in band::split(&plan.sites.weights, rect.width, count.max(1)) {
            jobs.extend(rest.split_off_mut(..rows * rect.width).map(|chosen| (top, chosen)));
            top += rows;
        }
        let spare = || self.spare.lock().expect("no holder panics");
        let code = |(top, chosen)| {
            let taken = spare().pop();
            let (mut work, mut shown) = taken.unwrap_or_default();
            let coded = bands.code(top, chosen, &mut work, &mut shown);
            spare().push((work, shown));
            coded
        };
        let (codes, tallies): (Vec<_>, Vec<_>) =
            jobs.into_par_iter().with_max_len(1).map(code).unzip();

        self.codes = codes.iter().map(Vec::len).sum();
        let mut table = table.clone();
        if let Some(tally) = tallies.into_iter().flatten().reduce(Tally::merge) {
            if let TableKind::Fitted { pinned } = kind {
                tally.refit(&mut table, pinned);
            }
            self.steer(&tally, loss, screen.len());
        }
        Painting { data: dictionary::pack(&codes, table.len()), table }
    }

    /// Sets the next frame's tolerance, so that moving pixels come out with a steady error.
    ///
    /// One tolerance for all would ruin the edges of flat art and waste bytes on smoke. Where much
    /// of the frame is fine detail, which hides errors, more is allowed.
    fn steer(&mut self, tally: &Tally, loss: f32, pixels: usize) {
        let Some(error) = tally.mean_error() else { return };
        let ramp = |value: f32, from: f32, to: f32| ((value - from) / (to - from)).clamp(0.0, 1.0);
        let moving = tally.moving() as f32 / pixels as f32;
        let busy = ramp(moving * moving, 0.0, 0.045);
        // Codes a pixel, which count in full once three tenths of the frame move.
        let detail = self.codes as f32 / pixels as f32 * ramp(moving, 0.0, 0.3);
        // Codes a moving pixel: fewer are smoke, and more are shapes with hard edges.
        let density = self.codes as f32 / tally.moving() as f32;
        let sparkling = busy * ramp(density, 0.1, 0.22) * ramp(density, 0.55, 0.4);
        let plain = SPARSE_ERROR + (SMOOTH_ERROR - SPARSE_ERROR) * busy + 1700.0 * detail * detail;
        let wanted = (plain * (1.0 + SPARKLING * sparkling)).min(DETAILED_ERROR);
        let tolerance = self.tolerance * (loss * wanted / error.max(0.01)).clamp(0.5, 2.0);
        self.tolerance = tolerance.clamp(LEAST_TOLERANCE, MOST_TOLERANCE);
    }
}

impl Bands<'_> {
    /// The codes of the rows from `top`, whose symbols go to `chosen`.
    fn code(
        &self,
        top: usize,
        chosen: &mut [u8],
        work: &mut Workspace,
        shown: &mut Vec<Color>,
    ) -> (Vec<u16>, Option<Tally>) {
        let (Plan { colors, sites, .. }, width) = (self.plan, self.rect.width);
        let (table, pixels) = (&colors.table, top * width..top * width + chosen.len());
        let is_own = matches!(colors.kind, TableKind::OwnGlobal | TableKind::OwnLocal);
        if is_own && colors.loss == 0.0 {
            chosen.copy_from_slice(&sites.symbols[pixels]);
            return (work.dictionary.code(chosen, table.len()), None);
        }
        let shown = if width == self.width {
            &self.screen[self.rect.y * width..][pixels.clone()]
        } else {
            shown.clear();
            for row in self.rect.rows(self.width).skip(top).take(chosen.len() / width) {
                shown.extend_from_slice(&self.screen[row]);
            }
            shown
        };
        let mut band = Band {
            width,
            keep: table.iter().position(|color| color.is_clear()).map(|index| index as u8),
            targets: &sites.targets[pixels.clone()],
            weights: &sites.weights[pixels.clone()],
            symbols: &sites.symbols[pixels],
            shown,
            lasting: quality::lasting(colors.loss),
        };
        let repainted = (band.keep.is_none() && !is_own).then(|| band.repaint_held(table));
        band.symbols = repainted.as_deref().unwrap_or(band.symbols);
        let lookup = lanes::lookup(table);
        let (codes, tally) = match &self.search {
            Some(search) => {
                (search.code(&band, work, chosen), Some(Tally::of(&band, &lookup, chosen)))
            }
            None => {
                band.choose_quickly(&lookup, self.leeway, chosen);
                (work.dictionary.code(chosen, table.len()), None)
            }
        };
        if is_own && table.len() <= FEW_COLORS + 1 {
            let exact = work.dictionary.code(band.symbols, table.len());
            if codes.len() as f32 > exact.len() as f32 * (1.0 - LEAST_SAVING) {
                chosen.copy_from_slice(band.symbols);
                return (exact, None);
            }
        }
        (codes, tally)
    }
}
