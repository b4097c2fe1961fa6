//! The last stretch of one particle's path, as the points of a ribbon.

use super::path::{Flattener, HALVINGS, Path, cut_unevenly};
use crate::{
    base::{
        math::Vec3,
        memory::{self, Exhausted},
        time::Time,
    },
    plan::HISTORY,
};

/// Even pieces of a path that has a closed form.
const PIECES: i64 = 16;

/// A point of a path, with its share of the time from the head to the tail.
pub type Waypoint = (Vec3, f32);

/// Its points are listed newest first, and are unbroken across a wrapped edge.
pub struct RibbonPath<'a> {
    path: Path<'a>,
    /// Holds the points that both the sketch and the trace start from.
    flattener: &'a mut Flattener,
    time: Time,
    head: Vec3,
    span: Time,
}

impl<'a> RibbonPath<'a> {
    /// Where a particle was over the `seconds` up to `time`.
    pub fn new(path: Path<'a>, time: Time, seconds: f32, flattener: &'a mut Flattener) -> Self {
        let span = (time - path.birth()).min(Time::from_seconds(seconds.into())).max(Time(1));
        if path.motion.plan.stepping.is_some() {
            flattener.mark_tick(&path, time);
        } else {
            let ago = |pieces: i64| (time - Time(span.0 * pieces / PIECES)).max(path.birth());
            flattener.points.clear();
            flattener.wanted.extend((0..=PIECES).rev().map(ago));
            flattener.locate(&path, HALVINGS);
        }
        let head = flattener.points[flattener.points.len() - 1].state.position;
        Self { path, flattener, time, head, span }
    }

    /// A few points at even times, which may cut corners. With no history, it is only the head.
    pub fn sketch(&self, out: &mut Vec<Waypoint>) {
        let Self { path: Path { motion, block, row, tick, .. }, time, head, span, .. } = *self;
        out.clear();
        out.push((motion.wrapped(head), 0.0));
        let Some(stepping) = &motion.plan.stepping else {
            let (shift, past) =
                (out[0].0 - head, self.flattener.points.iter().rev().zip(0..).skip(1));
            return out.extend(past.map(|(point, piece)| {
                (point.state.position + shift, piece as f32 / PIECES as f32)
            }));
        };
        let Some(memory) = stepping.memory.filter(|memory| memory.has_history) else { return };
        let (birth, stride) = (self.path.birth(), memory.stride);
        let (history, first_tick) = (block.history.get(row), tick.clock.tick_of(birth));
        for entry in (0..=(tick.index - first_tick) / stride).rev().take(HISTORY) {
            let then = tick.clock.start_of(first_tick + entry * stride).max(birth);
            let ((newer, newer_share), share) =
                (out[out.len() - 1], ((time - then).0 as f64 / span.0 as f64) as f32);
            let step = self.path.shortest(history[entry as usize % HISTORY] - newer);
            if share >= 1.0 {
                return out
                    .push((newer + step * ((1.0 - newer_share) / (share - newer_share)), 1.0));
            } else if share > newer_share {
                out.push((newer + step, share));
            }
        }
    }

    /// As many points as keep within `tolerance` of the path, bounces included.
    pub fn trace(self, tolerance: f32, out: &mut Vec<Waypoint>) -> Result<(), Exhausted> {
        let Self { path, flattener, head, span, .. } = self;
        if path.motion.plan.may_wave && path.motion.plan.stepping.is_none() {
            let cuts =
                flattener.points.windows(2).map(|pair| cut_unevenly(pair[0].time, pair[1].time));
            flattener.wanted.extend(cuts);
            flattener.locate(&path, 0);
            flattener.points.iter_mut().for_each(|point| point.halvings = HALVINGS - 1);
            flattener.sort();
        }
        let older = path.block.wakes.segments(path.row)?;
        let segments = older.chain(flattener.segments(&path, tolerance));
        let (mut point, mut ago, span) = (path.motion.wrapped(head), 0.0, span.seconds());
        out.clear();
        memory::reserve(out, 1 + segments.size_hint().1.unwrap_or(0))?;
        out.push((point, 0.0));
        for segment in segments.rev() {
            let part = ((span - ago) / f64::from(segment.seconds)).min(1.0);
            (point, ago) = (point - segment.step * part as f32, ago + f64::from(segment.seconds));
            out.push((point, (ago / span).min(1.0) as f32));
            if ago >= span {
                break;
            }
        }
        Ok(())
    }
}
