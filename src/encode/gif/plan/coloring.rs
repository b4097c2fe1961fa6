//! What sort of picture a frame is, and so which colour table it gets.

use super::{
    Colors, Hints, TableKind,
    census::{self, ColorSet},
    symbols::{Symbols, Unchanged},
    targets::{Aim, FrameContext, Sites},
};
use crate::encode::{
    gif::{
        paint::dictionary::{self, Dictionary},
        palette::fitter::{Fitter, Needs},
        pixel::table::Table,
        quality::Settings,
    },
    rect::Rect,
};

/// Frames of few colours try every way to be coded this often, and use the best in between.
const FRAMES_BETWEEN_TRIALS: usize = 10;
/// With more colours than this, a frame may be shading, and a fitted palette may pay.
const FEW_COLORS: usize = 48;
/// Up to this loss, a frame's own colours serve it better than a fitted palette.
const REFIT_LOSS: f32 = 8.0;

/// A frame that is being planned.
pub struct Draft<'a> {
    pub context: FrameContext<'a>,
    pub rect: Rect,
    pub is_first: bool,
    /// Whether the screen is right already, so that `rect` is only a stand-in.
    pub is_idle: bool,
    /// Has even the pixels that did not change painted, to make the screen exact again.
    pub repaints: bool,
    /// Asks for a transparent index, whether or not it saves anything.
    pub needs_clear: bool,
    pub hints: Hints<'a>,
    pub history: &'a mut [u8],
    pub sites: Sites,
}

/// What carries over from one frame's table to the next.
pub struct Coloring {
    settings: Settings,
    whole: Rect,
    /// Whether the screen is known to be the last true frame.
    pub is_exact: bool,
    /// The colours of frames that have few, in the order of the global table.
    global: ColorSet,
    fitter: Fitter,
    /// What the last trials found.
    unchanged: Unchanged,
    refit_pays: bool,
    frames_of_few: usize,
}

impl Coloring {
    pub fn new(whole: Rect, settings: Settings) -> Self {
        Self {
            settings,
            whole,
            is_exact: true,
            global: ColorSet::default(),
            fitter: Fitter::default(),
            unchanged: Unchanged::Paint,
            refit_pays: false,
            frames_of_few: 0,
        }
    }

    /// Gives the frame a table, and its pixels targets and symbols.
    pub fn color(&mut self, draft: &mut Draft) -> Colors {
        let Settings { loss, flat_loss, .. } = self.settings;
        let Some(mut colors) = self.flat_colors(draft, draft.rect) else {
            let shapes = census::fills(draft.context.now, self.whole.width, draft.rect);
            return self.fitted(draft, loss, &shapes);
        };
        let is_trial = self.frames_of_few == 0 || self.frames_of_few % FRAMES_BETWEEN_TRIALS == 1;
        self.frames_of_few += 1;
        if flat_loss > REFIT_LOSS && colors.colors().len() > FEW_COLORS {
            if is_trial {
                self.try_refit(draft, &colors);
            }
            if self.refit_pays {
                return self.fitted(draft, flat_loss, &ColorSet::default());
            }
        }
        if draft.repaints
            && !draft.is_idle
            && let Some(all) = self.flat_colors(draft, self.whole)
        {
            (colors, draft.rect, self.is_exact) = (all, self.whole, true);
        }
        self.own(draft, &colors, is_trial)
    }

    /// The colours of `rect`, if one table holds them and they are not soft shading in motion.
    fn flat_colors(&self, draft: &Draft, rect: Rect) -> Option<ColorSet> {
        let FrameContext { now, before, ahead, width, is_still, .. } = draft.context;
        let mut colors = ColorSet::default();
        let other = if draft.is_first { ahead.first().unwrap_or(&now) } else { before };
        // Grey smoke has few colours too, but takes several times the bytes when it is exact. A
        // held picture is worth them.
        let is_held = is_still && self.settings.flat_loss == 0.0;
        let mut is_shaded = (self.settings.exact_if_possible || is_held).then_some(false);
        let mut is_flat = |count: usize| {
            count + usize::from(draft.needs_clear) <= 256
                && (count <= FEW_COLORS
                    || !*is_shaded.get_or_insert_with(|| census::is_shaded(now, other)))
        };
        let fits = self.settings.fixed.is_none()
            && rect.rows(width).all(|row| colors.add(&now[row]) && is_flat(colors.colors().len()));
        fits.then_some(colors)
    }

    /// Finds whether a fitted palette is smaller than the frame's own `colors`. It is for grain,
    /// whose colours it merges, and is not for shapes, whose edges stay as many as they were.
    fn try_refit(&mut self, draft: &mut Draft, colors: &ColorSet) {
        let size = |Colors { table, kind, .. }: Colors, sites: &Sites| {
            plain_size(sites, &table) + if kind.is_global() { 0 } else { table.bytes() }
        };
        let (global, ahead) = (self.global.clone(), draft.context.ahead);
        let own = size(self.own(draft, colors, true), &draft.sites);
        (self.global, draft.context.ahead) = (global, ahead);
        let fitted = self.fitted(draft, self.settings.flat_loss, &ColorSet::default());
        self.refit_pays = size(fitted, &draft.sites) < own;
    }

    /// Uses the frame's own `colors`.
    fn own(&mut self, draft: &mut Draft, colors: &ColorSet, is_trial: bool) -> Colors {
        let Draft { context, rect, is_first, repaints, needs_clear, hints, history, sites, .. } =
            draft;
        let mut global = self.global.clone();
        let is_global =
            global.add(colors.colors()) && global.colors().len() + usize::from(*needs_clear) <= 256;
        if is_global {
            self.global = global;
        }
        let (flat, loss) = (if is_global { &self.global } else { colors }, self.settings.flat_loss);
        // A mean of several frames would be none of the colours.
        context.ahead = &[];
        let fills = &ColorSet::default();
        let aim =
            if loss > 0.0 { Aim::Near { fills, reach: hints.reach(loss) } } else { Aim::Exact };
        context.aim(*rect, aim, history, sites);
        self.is_exact &= loss == 0.0;
        let has_room = flat.colors().len() < 256;
        // Pillow shows no frame as transparent unless the first has such an index.
        let wants_clear = *needs_clear || has_room && *is_first;
        let assign = |unchanged, sites: &mut Sites| {
            let table = Table::new(flat.colors(), wants_clear || unchanged != Unchanged::Paint);
            Symbols { table: &table, flat, unchanged }.assign(sites, rect.width);
            table
        };
        // The first such frame paints over whatever errors richer ones have left.
        let may_keep = has_room && !*repaints && self.frames_of_few > 1;
        if may_keep && is_trial {
            let smallest = Unchanged::ALL.into_iter().min_by_key(|&way| {
                let table = assign(way, sites);
                plain_size(sites, &table)
            });
            self.unchanged = smallest.expect("there are ways");
        }
        let table = assign(if may_keep { self.unchanged } else { Unchanged::Paint }, sites);
        let kind = if is_global { TableKind::OwnGlobal } else { TableKind::OwnLocal };
        Colors { table, kind, loss }
    }

    /// Uses the clip's palette, or else fits one in which the backdrop and `shapes` stay exact.
    fn fitted(&mut self, draft: &mut Draft, loss: f32, shapes: &ColorSet) -> Colors {
        let Draft { context, rect, is_first, hints, history, sites, .. } = draft;
        let (fast, is_at_an_end) = (self.settings.fast, *is_first || context.ahead.is_empty());
        self.is_exact = false;
        let mut fills = ColorSet::default();
        fills.add(census::backdrop(context.now).as_slice());
        fills.add(shapes.colors());
        if fast || loss == 0.0 {
            context.ahead = &[];
        }
        let aim = Aim::Near { fills: &fills, reach: hints.reach(loss) };
        context.aim(*rect, aim, history, sites);
        if let Some(table) = &self.settings.fixed {
            let mut flat = ColorSet::default();
            flat.add(&table.entries()[..1]);
            Symbols { table, flat: &flat, unchanged: Unchanged::KEEP_DETAIL }
                .assign(sites, rect.width);
            return Colors { table: table.clone(), kind: TableKind::Clip, loss };
        }
        let (width, is_still, rect, hints) = (context.width, context.is_still, *rect, *hints);
        let needs = Needs { rect, width, fills: &fills, hints, loss, fast, is_still, is_at_an_end };
        let table = self.fitter.fit(&needs, sites);
        Colors { table, kind: TableKind::Fitted { pinned: fills.colors().len() }, loss }
    }
}

/// The bytes of the symbols as they are, with no search.
fn plain_size(sites: &Sites, table: &Table) -> usize {
    dictionary::pack(&[Dictionary::default().code(&sites.symbols, table.len())], table.len()).len()
}
