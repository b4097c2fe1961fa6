//! A frame with too many colours into a palette of its own, and its pixels into symbols.

use super::{
    kmeans::{self, Budget},
    sample::{self, Sampler},
};
use crate::encode::{
    gif::{
        pixel::{color::Color, table::Table, weight::Weight},
        plan::{
            Hints,
            census::ColorSet,
            erasure::Erased,
            symbols::{Symbols, Unchanged},
            targets::Sites,
        },
        quality::{lasting, still_loss},
    },
    rect::Rect,
};

// The figures below are squared errors, summed over channels, at the default quality. They were
// tuned with benches/encoders.py, for the smallest files that score no lower than gifski's.

/// A still pixel this far from every entry has lost its colour.
const STRAY_ERROR: f32 = 900.0;
/// The error that a palette entry must remove: in tolerances, at most, and for each pixel that it
/// bears on.
const ENTRY_GAIN: f32 = 112.0;
const MOST_ENTRY_GAIN: f32 = 16_000.0;
const ENTRY_GAIN_A_PIXEL: f32 = 0.06;
/// From this tolerance, half a table does as well as a whole one.
const COARSE_TOLERANCE: f32 = 56.0;

/// What carries over from one palette to the next.
#[derive(Default)]
pub struct Fitter {
    /// The entries of the last palette that were not pinned.
    last: Vec<Color>,
}

/// What a frame asks of its palette.
pub struct Needs<'a> {
    pub rect: Rect,
    /// Of the screen.
    pub width: usize,
    /// The first entries, which stay exact.
    pub fills: &'a ColorSet,
    pub hints: Hints<'a>,
    pub loss: f32,
    pub fast: bool,
    /// Whether the whole picture is at rest.
    pub is_still: bool,
    /// Whether it is the first frame or the last, where the clip may be left standing.
    pub is_at_an_end: bool,
}

impl Fitter {
    /// The table for `sites`, which get their symbols. It ends with the transparent index.
    pub fn fit(&mut self, needs: &Needs, sites: &mut Sites) -> Table {
        let Needs { rect, width, fills, hints, loss, .. } = *needs;
        let (pinned, budget) = (fills.colors(), needs.budget());
        let mut lasting = lasting(loss);
        if let Some(Erased { table, .. }) = hints.erased {
            let is_fitted = |color: &Color| fills.index(*color).is_none();
            self.last = table.colors().iter().copied().filter(is_fitted).collect();
            // Returning pixels must weigh enough to keep the entries that they won.
            lasting *= 3.0;
        }
        let sampler = Sampler { sites, rect, shown: hints.shown, width, lasting };
        let count = if needs.fast { 1500 } else { 3000 };
        let samples = sampler.samples(count, (loss * hints.tolerance * 0.3) as i32);
        let assign = |colors: &[Color], sites: &mut Sites| {
            let table = Table::new(colors, true);
            Symbols { table: &table, flat: fills, unchanged: Unchanged::KEEP_DETAIL }
                .assign(sites, rect.width);
            table
        };
        let mut table = assign(&kmeans::fit(&samples, pinned, &self.last, &budget), sites);

        let low = if needs.is_at_an_end { Weight::FIRM } else { Weight::MOST_MOVING };
        let (colors, far) = (table.colors(), STRAY_ERROR * still_loss(loss).max(0.25));
        let strays = sample::strays(sites, colors, low, far);
        if let Some(amended) = kmeans::amend(colors, pinned.len(), &samples, &strays, far, &budget)
        {
            table = assign(&amended, sites);
        }
        self.last = table.colors()[pinned.len()..].to_vec();
        table
    }
}

impl Needs<'_> {
    fn budget(&self) -> Budget {
        let tolerance = self.loss * self.hints.tolerance;
        // Each bit less in a symbol shortens the codes, and coarse frames hardly miss it.
        let moves = !self.is_still && self.hints.erased.is_none();
        let is_coarse = moves && (self.fast || tolerance > COARSE_TOLERANCE);
        Budget {
            most: if is_coarse && self.fills.colors().len() < 32 { 127 } else { 255 },
            per_entry: (tolerance * ENTRY_GAIN).min(self.loss * MOST_ENTRY_GAIN),
            per_weight: self.loss * ENTRY_GAIN_A_PIXEL,
        }
    }
}
