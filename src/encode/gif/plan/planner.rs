//! A true frame into a plan: its rectangle, its colour table, and what each pixel asks for.
//!
//! A plan is made while the frame before is still being coded. So it rests on the true frames, and
//! takes only hints from the screen, which is one frame behind.

use super::{
    Hints, Plan,
    changes::{self, Review},
    coloring::{Coloring, Draft},
    erasure::{self, Disposal},
    targets::{FrameContext, Sites},
};
use crate::encode::{
    gif::{
        pixel::color::Color,
        quality::{Settings, still_loss},
        shot::Shot,
    },
    rect::Rect,
};
use std::sync::Arc;

const FRAMES_BETWEEN_REVIEWS: usize = 5;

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
    /// Whether the first frame has clear pixels.
    opens_clear: bool,
    coloring: Coloring,
    frames: usize,
}

impl Planner {
    pub fn new(whole: Rect, settings: Settings) -> Self {
        Self {
            coloring: Coloring::new(whole, settings.clone()),
            settings,
            whole,
            before: Arc::new(vec![Color::CLEAR; whole.area()]),
            spent: None,
            history: vec![changes::SETTLED; whole.area()],
            opens_clear: false,
            frames: 0,
        }
    }

    /// Plans the first of `shots`, in the memory of `sites`. If it is the only one, the clip ends
    /// with it. For a shot that [lingers](Shot::lingers), the screen must not be behind.
    pub fn plan(&mut self, shots: &[Shot], hints: Hints, sites: Sites) -> Plan {
        let (shot, width, is_first) = (&shots[0], self.whole.width, self.frames == 0);
        let ahead: Vec<_> = shots[1..].iter().map(|shot| &shot.pixels[..]).collect();
        self.opens_clear |= is_first && shot.has_clear;
        self.frames += 1;
        if !self.coloring.is_exact
            && (shot.lingers() || self.frames.is_multiple_of(FRAMES_BETWEEN_REVIEWS))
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
            is_first,
            is_idle: rect.is_none(),
            repaints: self.settings.flat_loss == 0.0 && !self.coloring.is_exact,
            // Some viewers erase to transparent only after seeing such an index.
            needs_clear: erased.is_some()
                || shots.iter().any(|shot| shot.has_clear)
                || is_first && self.settings.turns_clear,
            hints,
            history: &mut self.history,
            sites,
        };
        let colors = self.coloring.color(&mut draft);
        let Draft { rect, is_idle, sites, .. } = draft;
        if is_first {
            self.history.fill(changes::PAINTED);
        }
        let next = ahead.first().filter(|_| !self.coloring.is_exact);
        let disposal = erased.map_or(Disposal::Keep, |_| {
            erasure::erase(
                Arc::make_mut(&mut self.before).as_mut_slice(),
                width,
                rect,
                next.copied(),
            )
        });
        self.spent = Arc::into_inner(before);
        Plan { rect, is_idle, disposal, delay: shot.delay, colors, sites }
    }

    fn review(&mut self, shot: &Shot, ahead: &[&[Color]], shown: &[Color]) {
        let later = changes::later(ahead).filter(|_| !shot.lingers());
        let review = Review {
            now: &shot.pixels,
            later: later.unwrap_or(&shot.pixels),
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
}
