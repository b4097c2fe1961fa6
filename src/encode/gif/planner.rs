//! A true frame into a plan: its rectangle, its colour table, and what each pixel asks for.
//!
//! A plan is made while the frame before is still being coded. So it rests on the true frames, and
//! takes only hints from the screen, which is one frame behind.

use super::{
    census::{self, ColorSet},
    changes::{self, Review},
    color::Color,
    dictionary::{self, Dictionary},
    palette::{self, Budget},
    quality::Settings,
    sample::Sampler,
    shot::Shot,
    symbols::{Symbols, Unchanged},
    targets::{Aim, Moment, Sites},
};
use crate::encode::rect::Rect;
use std::sync::Arc;

/// Frames of few colours try every way with held pixels this often, and use the best in between.
const FRAMES_BETWEEN_TRIALS: usize = 10;
const FRAMES_BETWEEN_REVIEWS: usize = 5;
/// With more colours than this, a frame may be shading, and a fitted palette pays.
const FEW_COLORS: usize = 48;
/// Up to this loss, a frame's own colours serve it better than a fitted palette.
const REFIT_LOSS: f32 = 8.0;

// The figures below are squared errors, summed over channels, at the default quality. They were
// tuned with benches/encoders.py, for the smallest files that score no lower than gifski's.

/// The error that a pixel may keep: one that has lately come to rest, and one that never moved.
const RESTED_ERROR: f32 = 8.0;
const HELD_ERROR: f32 = 2500.0;
/// The error that a palette entry must remove: in tolerances, at most, and for each pixel that it
/// bears on.
const ENTRY_GAIN: f32 = 112.0;
const MOST_ENTRY_GAIN: f32 = 16_000.0;
const ENTRY_GAIN_A_PIXEL: f32 = 0.06;
/// From this tolerance, half a table does as well as a whole one.
const COARSE_TOLERANCE: f32 = 56.0;

pub struct Plan {
    /// Absent when the screen is right already.
    pub rect: Option<Rect>,
    /// Whether the rectangle turns clear once the frame has been shown.
    pub is_erased: bool,
    /// In centiseconds.
    pub delay: u64,
    pub colors: Colors,
    pub sites: Sites,
}

pub struct Colors {
    /// The transparent index, if there is one, is the last entry, and is clear.
    pub table: Vec<Color>,
    pub source: Source,
    /// Scales every tolerance. With none, each pixel gets its nearest entry.
    pub loss: f32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The frame's own colours, in the global table or not.
    Frame { is_global: bool },
    /// The one palette of the whole clip.
    Clip,
    /// Fitted to the frame, after this many flat colours.
    Fitted { pinned: usize },
}

/// What the coding of earlier frames has shown.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    pub shown: &'a [Color],
    /// At a loss of 1.
    pub tolerance: f32,
}

/// What carries over from one plan to the next.
pub struct Planner {
    settings: Settings,
    whole: Rect,
    /// The last true frame, but clear where it was erased.
    before: Arc<Vec<Color>>,
    /// The memory of the frame before that, unless another planner had it last.
    pub spent: Option<Vec<Color>>,
    history: Vec<u8>,
    /// Whether the screen is known to be the last true frame.
    is_exact: bool,
    /// Whether the first frame has clear pixels.
    opens_clear: bool,
    /// The colours of frames that have few, in the order of the global table.
    global: ColorSet,
    /// The entries of the last fitted palette that were not pinned.
    fitted: Vec<Color>,
    unchanged: Unchanged,
    frames: usize,
    frames_of_few: usize,
}

/// A frame that is being planned.
struct Draft<'a> {
    moment: Moment<'a>,
    rect: Rect,
    /// Asks for a transparent index, whether or not it saves anything.
    needs_clear: bool,
    hints: Hints<'a>,
    sites: Sites,
}

impl Planner {
    pub fn new(whole: Rect, settings: Settings) -> Self {
        Self {
            settings,
            whole,
            before: Arc::new(vec![Color::CLEAR; whole.area()]),
            spent: None,
            history: vec![changes::SETTLED; whole.area()],
            is_exact: true,
            opens_clear: false,
            global: ColorSet::default(),
            fitted: Vec::new(),
            unchanged: Unchanged::Paint,
            frames: 0,
            frames_of_few: 0,
        }
    }

    /// Plans the first of `shots`, in the memory of `sites`. If it is the only one, the clip ends
    /// with it. For a shot that [lingers](Shot::lingers), the screen must not be behind.
    pub fn plan(&mut self, shots: &[Shot], hints: Hints, sites: Sites) -> Plan {
        let (shot, width, is_first) = (&shots[0], self.whole.width, self.frames == 0);
        let ahead: Vec<_> = shots[1..].iter().map(|shot| &shot.pixels[..]).collect();
        self.opens_clear |= is_first && shot.has_clear;
        self.frames += 1;
        if !self.is_exact && (shot.lingers() || self.frames.is_multiple_of(FRAMES_BETWEEN_REVIEWS))
        {
            self.review(shot, &ahead, hints.shown);
        }
        let before = std::mem::replace(&mut self.before, shot.pixels.clone());
        let erased = self.erased(shots);
        let changed = if is_first {
            Some(self.whole)
        } else {
            changes::changed(&shot.pixels, &before, width)
        };
        let rect = Rect::union(changed, erased);
        let mut draft = Draft {
            moment: Moment {
                width,
                now: &shot.pixels,
                before: &before,
                ahead: &ahead,
                repeats: shot.repeats,
            },
            rect: rect.unwrap_or(Rect::CORNER),
            // Some viewers erase to transparent only after seeing such an index.
            needs_clear: erased.is_some() || shots.iter().any(|shot| shot.has_clear),
            hints,
            sites,
        };
        let colors = self.color(&mut draft, rect.is_some());
        let rect = rect.map(|_| draft.rect);
        if is_first {
            self.history.fill(changes::PAINTED);
        }
        if erased.is_some() {
            let before = Arc::make_mut(&mut self.before);
            draft.rect.rows(width).for_each(|row| before[row].fill(Color::CLEAR));
        }
        let sites = draft.sites;
        self.spent = Arc::into_inner(before);
        Plan { rect, is_erased: erased.is_some(), delay: shot.delay, colors, sites }
    }

    fn review(&mut self, shot: &Shot, ahead: &[&[Color]], shown: &[Color]) {
        let later = ahead.get(3).or(ahead.last()).filter(|_| !shot.lingers());
        let review = Review {
            now: &shot.pixels,
            later: later.copied().unwrap_or(&shot.pixels),
            shown,
            is_final: shot.lingers(),
            rested_error: self.settings.loss * RESTED_ERROR,
            // With one palette for the clip, no better colour will ever come.
            held_error: match self.settings.fixed {
                Some(_) => f32::MAX,
                None => self.settings.loss.max(0.1) * HELD_ERROR,
            },
        };
        review.run(Arc::make_mut(&mut self.before).as_mut_slice(), &mut self.history);
    }

    /// No frame can paint a pixel clear. Only the frame before can, by erasing itself.
    fn erased(&self, shots: &[Shot]) -> Option<Rect> {
        let (whole, now) = (self.whole, &shots[0].pixels);
        match shots.get(1) {
            Some(next) if next.has_clear => {
                whole.bounds(whole.width, |at| next.pixels[at].is_clear() && !now[at].is_clear())
            }
            // Not every viewer wipes the screen when the loop starts again.
            None if self.opens_clear && self.frames > 1 => {
                whole.bounds(whole.width, |at| !now[at].is_clear())
            }
            _ => None,
        }
    }

    /// Decides what sort of frame this is, and gives it a table and its pixels symbols.
    fn color(&mut self, draft: &mut Draft, may_grow: bool) -> Colors {
        let Settings { loss, flat_loss, .. } = self.settings;
        let Some(mut colors) = self.flat_colors(draft, draft.rect) else {
            return self.fitted(draft, loss, true);
        };
        if flat_loss > REFIT_LOSS && colors.colors().len() > FEW_COLORS {
            return self.fitted(draft, flat_loss, false);
        }
        let repaints = flat_loss == 0.0 && !self.is_exact;
        if repaints
            && may_grow
            && let Some(all) = self.flat_colors(draft, self.whole)
        {
            (colors, draft.rect, self.is_exact) = (all, self.whole, true);
        }
        self.own(draft, &colors, repaints)
    }

    /// The colours of `rect`, if one table holds them and they are not soft shading.
    fn flat_colors(&self, draft: &Draft, rect: Rect) -> Option<ColorSet> {
        let Moment { now, before, ahead, width, .. } = draft.moment;
        let mut colors = ColorSet::default();
        let other = if self.frames == 1 { ahead.first().unwrap_or(&now) } else { before };
        // Grey smoke has few colours too, but takes several times the bytes when it is exact.
        let mut is_shaded = self.settings.exact_if_possible.then_some(false);
        let mut is_flat = |count: usize| {
            count + usize::from(draft.needs_clear) <= 256
                && (count <= FEW_COLORS
                    || !*is_shaded.get_or_insert_with(|| census::is_shaded(now, other)))
        };
        let fits = self.settings.fixed.is_none()
            && rect.rows(width).all(|row| colors.add(&now[row]) && is_flat(colors.colors().len()));
        fits.then_some(colors)
    }

    /// Uses the frame's own `colors`. `repaints` has even the pixels that did not change painted.
    fn own(&mut self, draft: &mut Draft, colors: &ColorSet, repaints: bool) -> Colors {
        let Draft { moment, rect, needs_clear, hints, sites } = draft;
        let mut global = self.global.clone();
        let is_global =
            global.add(colors.colors()) && global.colors().len() + usize::from(*needs_clear) <= 256;
        if is_global {
            self.global = global;
        }
        let (flat, loss) = (if is_global { &self.global } else { colors }, self.settings.flat_loss);
        let fills = &ColorSet::default();
        let aim =
            if loss > 0.0 { Aim::Near { fills, reach: reach(hints, loss) } } else { Aim::Exact };
        moment.aim(*rect, aim, &mut self.history, sites);
        self.is_exact &= loss == 0.0;
        let has_room = flat.colors().len() < 256;
        let assign = |unchanged, sites: &mut Sites| {
            let mut table = flat.colors().to_vec();
            if *needs_clear || unchanged != Unchanged::Paint {
                table.push(Color::CLEAR);
            }
            Symbols { table: &table, flat, unchanged }.assign(sites, rect.width);
            table
        };
        let may_keep = has_room && !repaints;
        if may_keep && self.frames_of_few % FRAMES_BETWEEN_TRIALS == 1 {
            let mut ways = [Unchanged::Paint, Unchanged::KeepDetail, Unchanged::Keep];
            ways.sort_by_cached_key(|&way| {
                let entries = assign(way, sites).len();
                dictionary::pack(&[Dictionary::default().code(&sites.symbols, entries)], entries)
                    .len()
            });
            self.unchanged = ways[0];
        }
        let table = assign(if may_keep { self.unchanged } else { Unchanged::Paint }, sites);
        self.frames_of_few += 1;
        Colors { table, source: Source::Frame { is_global }, loss }
    }

    /// Uses the clip's palette, or else fits one. `keeps_fills` has flat shapes stay exact.
    fn fitted(&mut self, draft: &mut Draft, loss: f32, keeps_fills: bool) -> Colors {
        let Draft { moment, rect, hints, sites, .. } = draft;
        let (fast, tolerance) = (self.settings.fast, loss * hints.tolerance);
        self.is_exact = false;
        let mut fills = ColorSet::default();
        fills.add(census::backdrop(moment.now).as_slice());
        if keeps_fills {
            fills.add(census::fills(moment.now, moment.width, *rect).colors());
        }
        if fast || loss == 0.0 {
            moment.ahead = &[];
        }
        let aim = Aim::Near { fills: &fills, reach: reach(hints, loss) };
        moment.aim(*rect, aim, &mut self.history, sites);

        let (table, source) = if let Some(table) = &self.settings.fixed {
            fills = ColorSet::default();
            fills.add(&table[..1]);
            (table.clone(), Source::Clip)
        } else {
            let count = if fast { 1500 } else { 3000 };
            let sampler = Sampler { sites, rect: *rect, shown: hints.shown, width: moment.width };
            let samples = sampler.samples(count, (tolerance * 0.3) as i32);
            // Each bit less in a symbol shortens the codes, and coarse frames hardly miss it.
            let is_coarse = (fast || tolerance > COARSE_TOLERANCE) && fills.colors().len() < 32;
            let budget = Budget {
                most: if is_coarse { 127 } else { 255 },
                per_entry: (tolerance * ENTRY_GAIN).min(loss * MOST_ENTRY_GAIN),
                per_weight: loss * ENTRY_GAIN_A_PIXEL,
            };
            let mut table = palette::fit(&samples, fills.colors(), &self.fitted, &budget);
            let pinned = fills.colors().len();
            self.fitted = table[pinned..].to_vec();
            table.push(Color::CLEAR);
            (table, Source::Fitted { pinned })
        };
        let symbols = Symbols { table: &table, flat: &fills, unchanged: Unchanged::KeepDetail };
        symbols.assign(sites, rect.width);
        Colors { table, source, loss }
    }
}

/// The change after which a pixel will be painted again.
fn reach(hints: &Hints, loss: f32) -> f32 {
    loss * hints.tolerance * 0.6 + 1.0
}
