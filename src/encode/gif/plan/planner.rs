//! A true frame into a plan: its rectangle, its colour table, and what each pixel asks for.
//!
//! A plan is made while the frame before is still being coded. So it rests on the true frames, and
//! takes only hints from the screen, which is one frame behind.

use super::{
    Colors, Hints, Plan, TableKind,
    census::{self, ColorSet},
    changes::{self, Review},
    erasure::{self, Disposal},
    symbols::{Symbols, Unchanged},
    targets::{Aim, FrameContext, Sites},
};
use crate::encode::{
    gif::{
        paint::dictionary::{self, Dictionary},
        palette::fitter::{Fitter, Needs},
        pixel::color::Color,
        quality::{Settings, still_loss},
        shot::Shot,
    },
    rect::Rect,
};
use std::sync::Arc;

/// Frames of few colours try every way with held pixels this often, and use the best in between.
const FRAMES_BETWEEN_TRIALS: usize = 10;
const FRAMES_BETWEEN_REVIEWS: usize = 5;
/// With more colours than this, a frame may be shading, and a fitted palette pays.
pub const FEW_COLORS: usize = 48;
/// Up to this loss, a frame's own colours serve it better than a fitted palette.
const REFIT_LOSS: f32 = 8.0;

/// The squared error that a pixel may keep at the default quality: one that has lately stopped, and
/// one that never moved.
const STOPPED_ERROR: f32 = 8.0;
const HELD_ERROR: f32 = 2500.0;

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
    fitter: Fitter,
    unchanged: Unchanged,
    frames: usize,
    frames_of_few: usize,
}

/// A frame that is being planned.
struct Draft<'a> {
    context: FrameContext<'a>,
    rect: Rect,
    /// Whether the screen is right already, so that `rect` is only a stand-in.
    is_idle: bool,
    /// Has even the pixels that did not change painted, to make the screen exact again.
    repaints: bool,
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
            fitter: Fitter::default(),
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
            context: FrameContext {
                width,
                now: &shot.pixels,
                before: &before,
                ahead: &ahead,
                repeats: shot.repeats,
                is_still: shot.lingers(),
                erased: hints.erased.map_or(&[], |erased| &erased.shown),
            },
            rect: rect.unwrap_or(Rect::CORNER),
            is_idle: rect.is_none(),
            repaints: self.settings.flat_loss == 0.0 && !self.is_exact,
            // Some viewers erase to transparent only after seeing such an index.
            needs_clear: erased.is_some() || shots.iter().any(|shot| shot.has_clear),
            hints,
            sites,
        };
        let colors = self.color(&mut draft);
        let rect = rect.map(|_| draft.rect);
        if is_first {
            self.history.fill(changes::PAINTED);
        }
        let next = ahead.first().filter(|_| !self.is_exact);
        let disposal = erased.map_or(Disposal::Keep, |_| {
            erasure::erase(
                Arc::make_mut(&mut self.before).as_mut_slice(),
                width,
                draft.rect,
                next.copied(),
            )
        });
        let sites = draft.sites;
        self.spent = Arc::into_inner(before);
        Plan { rect, disposal, delay: shot.delay, colors, sites }
    }

    fn review(&mut self, shot: &Shot, ahead: &[&[Color]], shown: &[Color]) {
        let later = ahead.get(3).or(ahead.last()).filter(|_| !shot.lingers());
        let review = Review {
            now: &shot.pixels,
            later: later.copied().unwrap_or(&shot.pixels),
            shown,
            is_final: shot.lingers(),
            stopped_error: still_loss(self.settings.loss) * STOPPED_ERROR,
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
    fn color(&mut self, draft: &mut Draft) -> Colors {
        let Settings { loss, flat_loss, .. } = self.settings;
        let Some(mut colors) = self.flat_colors(draft, draft.rect) else {
            let shapes = census::fills(draft.context.now, self.whole.width, draft.rect);
            return self.fitted(draft, loss, shapes.colors());
        };
        if flat_loss > REFIT_LOSS && colors.colors().len() > FEW_COLORS {
            return self.fitted(draft, flat_loss, &[]);
        }
        if draft.repaints
            && !draft.is_idle
            && let Some(all) = self.flat_colors(draft, self.whole)
        {
            (colors, draft.rect, self.is_exact) = (all, self.whole, true);
        }
        self.own(draft, &colors)
    }

    /// The colours of `rect`, if one table holds them and they are not soft shading.
    fn flat_colors(&self, draft: &Draft, rect: Rect) -> Option<ColorSet> {
        let FrameContext { now, before, ahead, width, .. } = draft.context;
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

    /// Uses the frame's own `colors`.
    fn own(&mut self, draft: &mut Draft, colors: &ColorSet) -> Colors {
        let Draft { context, rect, repaints, needs_clear, hints, sites, .. } = draft;
        let mut global = self.global.clone();
        let is_global =
            global.add(colors.colors()) && global.colors().len() + usize::from(*needs_clear) <= 256;
        if is_global {
            self.global = global;
        }
        let (flat, loss) = (if is_global { &self.global } else { colors }, self.settings.flat_loss);
        if flat.colors().len() <= FEW_COLORS {
            // A mean of several frames would be none of the colours.
            context.ahead = &[];
        }
        let fills = &ColorSet::default();
        let aim =
            if loss > 0.0 { Aim::Near { fills, reach: hints.reach(loss) } } else { Aim::Exact };
        context.aim(*rect, aim, &mut self.history, sites);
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
        let may_keep = has_room && !*repaints;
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
        let kind = if is_global { TableKind::OwnGlobal } else { TableKind::OwnLocal };
        Colors { table, kind, loss }
    }

    /// Uses the clip's palette, or else fits one in which the backdrop and `shapes` stay exact.
    fn fitted(&mut self, draft: &mut Draft, loss: f32, shapes: &[Color]) -> Colors {
        let Draft { context, rect, hints, sites, .. } = draft;
        let (fast, is_at_an_end) =
            (self.settings.fast, self.frames == 1 || context.ahead.is_empty());
        self.is_exact = false;
        let mut fills = ColorSet::default();
        fills.add(census::backdrop(context.now).as_slice());
        fills.add(shapes);
        if fast || loss == 0.0 {
            context.ahead = &[];
        }
        let aim = Aim::Near { fills: &fills, reach: hints.reach(loss) };
        context.aim(*rect, aim, &mut self.history, sites);
        if let Some(table) = &self.settings.fixed {
            let mut flat = ColorSet::default();
            flat.add(&table[..1]);
            Symbols { table, flat: &flat, unchanged: Unchanged::KeepDetail }
                .assign(sites, rect.width);
            return Colors { table: table.clone(), kind: TableKind::Clip, loss };
        }
        let (width, is_still, rect, hints) = (context.width, context.is_still, *rect, *hints);
        let needs = Needs { rect, width, fills: &fills, hints, loss, fast, is_still, is_at_an_end };
        let table = self.fitter.fit(&needs, sites);
        Colors { table, kind: TableKind::Fitted { pinned: fills.colors().len() }, loss }
    }
}
