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
    quality::{Settings, lasting, still_loss},
    sample::{self, Sampler},
    shot::Shot,
    symbols::{Symbols, Unchanged},
    targets::{Aim, FIRM, Moment, RESTING, RETURNING, Sites, UNIT},
};
use crate::encode::rect::Rect;
use std::sync::Arc;

/// Frames of few colours try every way with held pixels this often, and use the best in between.
const FRAMES_BETWEEN_TRIALS: usize = 10;
const FRAMES_BETWEEN_REVIEWS: usize = 5;
/// With more colours than this, a frame may be shading, and a fitted palette pays.
pub const FEW_COLORS: usize = 48;
/// Up to this loss, a frame's own colours serve it better than a fitted palette.
const REFIT_LOSS: f32 = 8.0;

// The figures below are squared errors, summed over channels, at the default quality. They were
// tuned with benches/encoders.py, for the smallest files that score no lower than gifski's.

/// The error that a pixel may keep: one that has lately come to rest, and one that never moved.
const RESTED_ERROR: f32 = 8.0;
const HELD_ERROR: f32 = 2500.0;
/// A still pixel this far from every entry has lost its colour.
const STRAY_ERROR: f32 = 900.0;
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
    /// Whether the next frame brings back much of what is erased. Its plan needs [`Hints::erased`].
    pub returns: bool,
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
    pub erased: Option<&'a Erased>,
}

/// The screen and the colour table of the last frame, just before that was erased.
pub struct Erased {
    pub shown: Vec<Color>,
    pub table: Vec<Color>,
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
                is_still: shot.lingers(),
                erased: hints.erased.map_or(&[], |erased| &erased.shown),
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
        let next = ahead.first().filter(|_| !self.is_exact);
        let returns = erased.is_some() && self.erase(draft.rect, next.copied());
        let sites = draft.sites;
        self.spent = Arc::into_inner(before);
        Plan { rect, is_erased: erased.is_some(), returns, delay: shot.delay, colors, sites }
    }

    /// Notes that `rect` turns clear, and says whether `next` brings much of it back as it was.
    fn erase(&mut self, rect: Rect, next: Option<&[Color]>) -> bool {
        let (before, width) = (Arc::make_mut(&mut self.before), self.whole.width);
        let is_still = |now: Color, next: Color| now == next && !now.is_clear();
        let next = next.filter(|next| {
            let (mut opaque, mut still) = (0, 0);
            for row in rect.rows(width).step_by(3) {
                for (&now, &next) in before[row.clone()].iter().zip(&next[row]) {
                    opaque += u32::from(!now.is_clear());
                    still += u32::from(is_still(now, next));
                }
            }
            still > opaque / 16
        });
        for row in rect.rows(width) {
            let Some(next) = next else {
                before[row].fill(Color::CLEAR);
                continue;
            };
            for (now, &next) in before[row.clone()].iter_mut().zip(&next[row]) {
                *now = if is_still(*now, next) { RETURNING } else { Color::CLEAR };
            }
        }
        next.is_some()
    }

    fn review(&mut self, shot: &Shot, ahead: &[&[Color]], shown: &[Color]) {
        let later = ahead.get(3).or(ahead.last()).filter(|_| !shot.lingers());
        let review = Review {
            now: &shot.pixels,
            later: later.copied().unwrap_or(&shot.pixels),
            shown,
            is_final: shot.lingers(),
            rested_error: still_loss(self.settings.loss) * RESTED_ERROR,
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
        if flat.colors().len() <= FEW_COLORS {
            // A mean of several frames would be none of the colours.
            moment.ahead = &[];
        }
        let fills = &ColorSet::default();
        let aim =
            if loss > 0.0 { Aim::Near { fills, reach: reach(hints, loss) } } else { Aim::Exact };
        moment.aim(*rect, aim, &mut self.history, sites);
        self.is_exact &= loss == 0.0;
        let has_room = flat.colors().len() < 256;
        // Pillow shows no frame as transparent unless the first has such an index.
        let opens = has_room && self.frames == 1;
        let assign = |unchanged, sites: &mut Sites| {
            let mut table = flat.colors().to_vec();
            if *needs_clear || opens || unchanged != Unchanged::Paint {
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
        let is_at_an_end = self.frames == 1 || moment.ahead.is_empty();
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

        let assign = |table: &[Color], flat: &ColorSet, sites: &mut Sites| {
            Symbols { table, flat, unchanged: Unchanged::KeepDetail }.assign(sites, rect.width);
        };
        if let Some(table) = &self.settings.fixed {
            fills = ColorSet::default();
            fills.add(&table[..1]);
            assign(table, &fills, sites);
            return Colors { table: table.clone(), source: Source::Clip, loss };
        }
        let count = if fast { 1500 } else { 3000 };
        let sampler = Sampler {
            sites,
            rect: *rect,
            shown: hints.shown,
            width: moment.width,
            // Returning pixels must weigh enough to keep the entries that they won.
            lasting: lasting(loss) * if hints.erased.is_some() { 3.0 } else { 1.0 },
        };
        let samples = sampler.samples(count, (tolerance * 0.3) as i32);
        let pinned = fills.colors().len();
        // Each bit less in a symbol shortens the codes, and coarse frames hardly miss it.
        let moves = !moment.is_still && hints.erased.is_none();
        let is_coarse = moves && (fast || tolerance > COARSE_TOLERANCE) && pinned < 32;
        let budget = Budget {
            most: if is_coarse { 127 } else { 255 },
            per_entry: (tolerance * ENTRY_GAIN).min(loss * MOST_ENTRY_GAIN),
            per_weight: loss * ENTRY_GAIN_A_PIXEL,
        };
        if let Some(Erased { table, .. }) = hints.erased {
            let is_free = |color: &&Color| !color.is_clear() && fills.index(**color).is_none();
            self.fitted = table.iter().filter(is_free).copied().collect();
        }
        let mut colors = palette::fit(&samples, fills.colors(), &self.fitted, &budget);
        let table = |colors: &[Color]| [colors, &[Color::CLEAR]].concat();
        assign(&table(&colors), &fills, sites);

        let low = if is_at_an_end { FIRM } else { RESTING * UNIT - 1 };
        let far = STRAY_ERROR * still_loss(loss).max(0.25);
        let strays = sample::strays(sites, &colors, low, far);
        if let Some(amended) = palette::amend(&colors, pinned, &samples, &strays, far, &budget) {
            colors = amended;
            assign(&table(&colors), &fills, sites);
        }
        self.fitted = colors[pinned..].to_vec();
        Colors { table: table(&colors), source: Source::Fitted { pinned }, loss }
    }
}

/// The change after which a pixel will be painted again.
fn reach(hints: &Hints, loss: f32) -> f32 {
    loss * hints.tolerance * 0.6 + 1.0
}
