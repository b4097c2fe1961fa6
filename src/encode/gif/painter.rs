//! One rectangle of one frame into a colour table and LZW data: exactly, or within a tolerance.

use super::{
    Settings,
    census::{self, ColorSet},
    color::Color,
    nearest::{Cached, Nearest},
    palette::{self, Budget},
    search::{Coded, Search},
    symbols::{Symbols, Unchanged},
    tally::Tally,
    targets::{Moment, Site},
};
use crate::encode::rect::Rect;

/// About what fills a dictionary, so that cutting a frame into bands of this many costs little.
const CODES_IN_A_BAND: usize = 4000;
/// Exact frames try every way with unchanged pixels this often, and use the best in between.
const FRAMES_BETWEEN_TRIALS: usize = 10;

// The figures below are squared errors, summed over channels, at the default quality. They were
// tuned with benches/encoders.py, for the smallest files that score no lower than gifski's.

/// What saving one code is worth: at first, at least, and at most.
const FIRST_TOLERANCE: f32 = 400.0;
const LEAST_TOLERANCE: f32 = 200.0;
const MOST_TOLERANCE: f32 = 2300.0;
/// The mean error of moving pixels that is aimed at: where few move, where many do smoothly, and
/// in the most detailed frames.
const SPARSE_ERROR: f32 = 16.0;
const SMOOTH_ERROR: f32 = 27.0;
const DETAILED_ERROR: f32 = 64.0;
/// The error that a still pixel may keep.
const HELD_ERROR: f32 = 2500.0;
/// The error that a palette entry must remove, in all and for each pixel that it bears on.
const ENTRY_GAIN: f32 = 6000.0;
const ENTRY_GAIN_A_PIXEL: f32 = 0.12;
/// The error that `--fast` may add to a pixel, to lengthen a run.
const FAST_LEEWAY: f32 = 24.0;

pub struct Painting {
    /// The clear entry is the transparent index.
    pub table: Vec<Color>,
    pub is_global: bool,
    pub data: Vec<u8>,
}

/// What carries over from one frame to the next.
pub struct Painter {
    settings: Settings,
    sites: Vec<Site>,
    /// The colours of exact frames, in the order of the global table.
    global: ColorSet,
    /// The entries of the last fitted palette that were not pinned.
    fitted: Vec<Color>,
    /// The squared error, summed over channels and pixels, that saving one code is worth.
    tolerance: f32,
    unchanged: Unchanged,
    /// In the last frame.
    codes: usize,
    frames: usize,
    exact_frames: usize,
}

impl Painter {
    pub fn new(settings: Settings) -> Self {
        Self {
            tolerance: settings.loss * FIRST_TOLERANCE,
            settings,
            sites: Vec::new(),
            global: ColorSet::default(),
            fitted: Vec::new(),
            unchanged: Unchanged::Paint,
            codes: 0,
            frames: 0,
            exact_frames: 0,
        }
    }

    /// The last painting's pixels, each with its symbol.
    pub fn sites(&self) -> &[Site] {
        &self.sites
    }

    /// `needs_clear` asks for a transparent index, whether or not it saves anything.
    pub fn paint(&mut self, moment: &Moment, rect: Rect, needs_clear: bool) -> Painting {
        self.frames += 1;
        let mut colors = ColorSet::default();
        let are_few = self.settings.fixed.is_none()
            && rect.rows(moment.width).all(|row| colors.add(&moment.now[row]))
            && colors.colors().len() + usize::from(needs_clear) <= 256;
        // Grey smoke has few colours too, but takes several times the bytes when it is exact.
        let other = if self.frames == 1 {
            moment.ahead.first().unwrap_or(&moment.now)
        } else {
            moment.before
        };
        let is_shaded = || colors.colors().len() > 48 && census::is_shaded(moment.now, other);
        if are_few && (self.settings.exact_if_possible || !is_shaded()) {
            self.exact(moment, rect, &colors, needs_clear)
        } else {
            self.lossy(moment, rect)
        }
    }

    fn exact(
        &mut self,
        moment: &Moment,
        rect: Rect,
        colors: &ColorSet,
        needs_clear: bool,
    ) -> Painting {
        let mut global = self.global.clone();
        let is_global =
            global.add(colors.colors()) && global.colors().len() + usize::from(needs_clear) <= 256;
        if is_global {
            self.global = global;
        }
        let set = if is_global { &self.global } else { colors };
        moment.firm_sites(rect, 0, &mut self.sites);
        let bands = bands(self.codes / 2);
        let mut code = |unchanged| {
            let mut table = set.colors().to_vec();
            if table.len() < 256 && (needs_clear || unchanged != Unchanged::Paint) {
                table.push(Color::CLEAR);
            }
            let symbols = Symbols { table: &table, flat: table.len(), unchanged, leeway: 0 };
            let assign =
                |sites: &mut [Site]| symbols.assign(sites, |color| set.index(color).unwrap_or(0));
            let coded = Search::new(&table, rect.width, 0.0).run(&mut self.sites, bands, assign);
            (table, coded)
        };
        let mut ways = vec![self.unchanged];
        if self.exact_frames % FRAMES_BETWEEN_TRIALS == 1 {
            ways = vec![Unchanged::Paint, Unchanged::KeepDetail, Unchanged::Keep];
            ways.sort_by_cached_key(|&way| code(way).1.data.len());
        }
        let (table, Coded { data, codes, .. }) = code(ways[0]);
        (self.unchanged, self.codes, self.exact_frames) = (ways[0], codes, self.exact_frames + 1);
        Painting { table, is_global, data }
    }

    fn lossy(&mut self, moment: &Moment, rect: Rect) -> Painting {
        let Self { tolerance, settings: Settings { fast, loss, .. }, .. } = *self;
        let mut fills = census::fills(moment.now, moment.width);
        fills.add(census::backdrop(moment.now).as_slice());
        let searches = !fast && tolerance > 0.0;
        // However low the quality, clear is never near enough to opaque.
        let near = ((loss * HELD_ERROR) as i32).min(Color::FAR - 1);
        if searches {
            moment.sites(rect, &fills, tolerance, near, &mut self.sites);
        } else {
            moment.firm_sites(rect, near, &mut self.sites);
        }

        let (mut table, mut flat) = (self.settings.fixed.clone().unwrap_or_default(), 1);
        let is_global = !table.is_empty();
        if !is_global {
            let samples =
                palette::sample(&self.sites, &fills, if fast { 1500 } else { 5000 }, tolerance);
            // Each bit less in a symbol shortens the codes, and coarse frames hardly miss it.
            let most =
                if (fast || tolerance > 1000.0) && fills.colors().len() < 32 { 127 } else { 255 };
            let budget = Budget {
                most,
                per_entry: (loss * ENTRY_GAIN).min(12.0 * tolerance),
                per_weight: loss * ENTRY_GAIN_A_PIXEL,
            };
            table = palette::fit(&samples, fills.colors(), &self.fitted, &budget);
            flat = fills.colors().len();
            self.fitted = table[flat..].to_vec();
            table.push(Color::CLEAR);
        }

        let nearest = Nearest::new(table.strip_suffix(&[Color::CLEAR]).unwrap_or(&table));
        let leeway = if fast { (loss * FAST_LEEWAY) as i32 } else { 0 };
        let symbols = Symbols { table: &table, flat, unchanged: Unchanged::KeepDetail, leeway };
        let assign = |sites: &mut [Site]| {
            let mut cache = Cached::new(&nearest);
            symbols.assign(sites, |color| cache.find(color));
        };
        let search = Search::new(&table, rect.width, if searches { tolerance } else { 0.0 });
        let Coded { data, codes, tally } = search.run(&mut self.sites, bands(self.codes), assign);
        if !is_global {
            tally.refit(&mut table, flat);
        }
        if searches {
            self.steer(&tally, codes, moment.now.len());
        }
        self.codes = codes;
        Painting { table, is_global, data }
    }

    /// Sets the next frame's tolerance, so that moving pixels come out with a steady error.
    ///
    /// One tolerance for all would ruin the edges of flat art and waste bytes on smoke. Where much
    /// of the frame is fine detail, which hides errors, more is allowed.
    fn steer(&mut self, tally: &Tally, codes: usize, pixels: usize) {
        let Some(error) = tally.mean_error() else { return };
        // Codes a pixel, which count in full once three tenths of the frame move.
        let moving = tally.moving() as f32 / pixels as f32;
        let detail = codes as f32 / pixels as f32 * (moving / 0.3).min(1.0);
        let plain =
            SPARSE_ERROR + (SMOOTH_ERROR - SPARSE_ERROR) * (moving * moving / 0.045).min(1.0);
        let wanted = (plain + 1700.0 * detail * detail).min(DETAILED_ERROR);
        let loss = self.settings.loss;
        let tolerance = self.tolerance * (loss * wanted / error.max(0.01)).clamp(0.5, 2.0);
        self.tolerance = tolerance.clamp(loss * LEAST_TOLERANCE, loss * MOST_TOLERANCE);
    }
}

/// A power of two, which divides evenly among the usual numbers of cores.
fn bands(codes: usize) -> usize {
    1 << (codes / CODES_IN_A_BAND).max(1).ilog2()
}
