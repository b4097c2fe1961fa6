//! Where a particle has been, for the ribbon behind it.

use super::{
    Tick,
    ballistic::State,
    motion::{Motion, stored},
    store::{Block, HISTORY},
    system::System,
};
use crate::base::{
    math::{Vec3, vec3},
    memory::{self, Exhausted},
    time::Time,
};
use std::collections::VecDeque;

/// Even pieces of a path that has a closed form.
const PIECES: i64 = 16;
/// How often a piece or a tick may be halved, which bounds the points of a ribbon.
const HALVINGS: u32 = 10;
/// How far a remembered path may be from the true one, in the scene's pixels.
const REMEMBERED: f32 = 1.0 / 32.0;

/// A point of a path, with its share of the time from the head to the tail.
pub type Waypoint = (Vec3, f32);

/// A stretch of path that is as good as straight and even.
#[derive(Clone, Copy)]
struct Leg {
    step: Vec3,
    seconds: f32,
}

/// The recent path of a stepped particle, up to the start of the tick.
#[derive(Clone, Default)]
struct Wake {
    /// Oldest first.
    legs: VecDeque<Leg>,
    seconds: f64,
    /// How far the newest leg may be from the legs that were merged into it.
    slack: f32,
    /// There was no memory for it.
    is_lost: bool,
}

impl Wake {
    /// Adds a leg. It is merged into the last if that shows no change and stays under `longest`.
    fn push(&mut self, leg: Leg, longest: f32) {
        self.seconds += f64::from(leg.seconds);
        if let Some(last) = self.legs.back_mut() {
            let both = Leg { step: last.step + leg.step, seconds: last.seconds + leg.seconds };
            let error = (last.step - both.step * (last.seconds / both.seconds)).length();
            if both.seconds <= longest && self.slack + error <= REMEMBERED {
                (*last, self.slack) = (both, self.slack + error);
                return;
            }
        }
        if self.legs.len() == self.legs.capacity() {
            let more = self.legs.len() / 4 + 8;
            if self.is_lost || memory::claim((self.legs.len() + more) * size_of::<Leg>()).is_err() {
                *self = Self { is_lost: true, ..Self::default() };
                return;
            }
            self.legs.reserve_exact(more);
        }
        self.legs.push_back(leg);
        self.slack = 0.0;
    }

    /// Drops the legs that lie wholly before the last `seconds`.
    fn forget(&mut self, seconds: f64) {
        while let Some(rest) = self.legs.front().map(|leg| self.seconds - f64::from(leg.seconds))
            && rest > seconds
        {
            self.seconds = rest;
            self.legs.pop_front();
        }
    }
}

/// A block's column of wakes. Rows past its end have none yet.
#[derive(Default)]
pub struct Wakes(Vec<Wake>);

impl Wakes {
    pub fn keep(&mut self, rows: &[u16]) {
        let count = rows.partition_point(|&row| usize::from(row) < self.0.len());
        for (to, &from) in rows[..count].iter().enumerate() {
            self.0.swap(to, from.into());
        }
        self.0.truncate(count);
    }

    pub fn join(&mut self, len: usize, other: &Self, _: usize) {
        if !other.0.is_empty() {
            self.0.resize_with(len, Wake::default);
            self.0.extend_from_slice(&other.0);
        }
    }
}

/// Cuts one particle's path into legs.
struct Surveyor<'a> {
    motion: &'a Motion<'a>,
    block: &'a Block,
    row: usize,
    tick: &'a Tick<'a>,
    /// How far a leg's end may be from where its last velocity would have taken it. A curve strays
    /// from the leg by a quarter of that, and a bounce by no more than all of it.
    tolerance: f32,
}

type Fix = (Time, State);

impl Surveyor<'_> {
    fn fix(&self, time: Time) -> Fix {
        (time, self.motion.state_at(self.block, self.row, time, self.tick))
    }

    /// Visits the legs between two moments, oldest first.
    fn follow(&self, from: Fix, to: Fix, halvings: u32, visit: &mut dyn FnMut(Leg)) {
        let (State { position, velocity }, span) = (to.1, to.0 - from.0);
        let mut leg = Leg { step: position - from.1.position, seconds: span.seconds_f32() };
        if self.motion.is_stepped {
            leg.step = self.motion.shortest(leg.step);
        }
        let miss = (velocity * leg.seconds - leg.step).length();
        // Halving cannot mend what comes from rounding a far position or a great age.
        let noise = || {
            let age = (to.0 - self.block.birth.get(self.row)).seconds_f32();
            (position.length() + velocity.length() * age) * 4.0 * f32::EPSILON
        };
        if miss > self.tolerance && halvings > 0 && span.0 > 1 && miss > noise() {
            let middle = self.fix(from.0 + Time(span.0 / 2));
            self.follow(from, middle, halvings - 1, visit);
            self.follow(middle, to, halvings - 1, visit);
        } else if span.0 > 0 {
            visit(leg);
        }
    }

    /// Visits a stepped particle's legs from the start of the tick.
    fn follow_tick(&self, to: Fix, visit: &mut dyn FnMut(Leg)) {
        let start = self.block.birth.get(self.row).max(self.tick.span.start);
        self.follow((start, stored(self.block, self.row)), to, HALVINGS, visit);
    }
}

impl Motion<'_> {
    /// A step, or the shorter one that gets there across a wrapped edge.
    fn shortest(&self, step: Vec3) -> Vec3 {
        let half = vec3(self.wrap[0], self.wrap[1], 0.0) * 0.5;
        self.wrapped(step + half) - half
    }

    /// Adds this tick, which ends in `end`, to a particle's wake, before its stored state moves on.
    #[inline(never)]
    pub fn extend_wake(&self, block: &mut Block, row: usize, end: State, tick: &Tick) {
        let Some(stride) = self.history_stride else { return };
        let stride = stride as f64 / tick.clock.rate;
        if block.wakes.0.len() <= row {
            block.wakes.0.resize_with(block.len, Wake::default);
        }
        let mut wake = std::mem::take(&mut block.wakes.0[row]);
        let surveyor = Surveyor { motion: self, block, row, tick, tolerance: 2.0 * REMEMBERED };
        surveyor.follow_tick((tick.span.end, end), &mut |leg| wake.push(leg, 2.5 * stride as f32));
        wake.forget(stride * (HISTORY - 2) as f64);
        block.wakes.0[row] = wake;
    }
}

/// The last stretch of one particle's path. Its points are listed newest first, and are unbroken
/// across a wrapped edge.
pub struct Trail<'a> {
    motion: &'a Motion<'a>,
    /// A formula can be a wave that fits the even pieces, and so looks straight at their ends.
    may_alias: bool,
    block: &'a Block,
    row: usize,
    tick: &'a Tick<'a>,
    head: Fix,
    span: Time,
}

impl System<'_> {
    /// Where a particle was over the `seconds` up to `time`.
    pub fn trail<'a>(
        &'a self,
        block: &'a Block,
        row: usize,
        time: Time,
        seconds: f32,
        tick: &'a Tick<'a>,
    ) -> Trail<'a> {
        let (motion, age) = (&self.motion, time - block.birth.get(row));
        let span = age.min(Time::from_seconds(seconds.into())).max(Time(1));
        let head = (time, motion.state_at(block, row, time, tick));
        Trail { motion, may_alias: self.layer.path.is_some(), block, row, tick, head, span }
    }
}

impl Trail<'_> {
    /// When this many of the even pieces ago was.
    fn time_of(&self, pieces: i64) -> Time {
        (self.head.0 - Time(self.span.0 * pieces / PIECES)).max(self.block.birth.get(self.row))
    }

    /// A few points at even times, which may cut corners.
    pub fn sketch(&self, out: &mut Vec<Waypoint>) {
        let Self { motion, block, row, tick, head: (time, head), span, .. } = *self;
        out.clear();
        out.push((motion.wrapped(head.position), 0.0));
        let Some(stride) = motion.history_stride else {
            let shift = out[0].0 - head.position;
            let past = |piece: i64| {
                let position = motion.state_at(block, row, self.time_of(piece), tick).position;
                (position + shift, piece as f32 / PIECES as f32)
            };
            return out.extend((1..=PIECES).map(past));
        };
        let birth = block.birth.get(row);
        let (history, first_tick) = (block.history.get(row), tick.clock.tick_of(birth));
        for entry in (0..=(tick.index - first_tick) / stride).rev().take(HISTORY) {
            let then = tick.clock.start_of(first_tick + entry * stride).max(birth);
            let ((newer, newer_share), share) =
                (out[out.len() - 1], ((time - then).0 as f64 / span.0 as f64) as f32);
            let step = motion.shortest(history[entry as usize % HISTORY] - newer);
            if share >= 1.0 {
                return out
                    .push((newer + step * ((1.0 - newer_share) / (share - newer_share)), 1.0));
            } else if share > newer_share {
                out.push((newer + step, share));
            }
        }
    }

    /// As many points as keep within `tolerance` of the path, bounces included.
    pub fn trace(&self, tolerance: f32, out: &mut Vec<Waypoint>) -> Result<(), Exhausted> {
        let Self { motion, block, row, tick, head, .. } = *self;
        let (surveyor, mut legs) = (Surveyor { motion, block, row, tick, tolerance }, Vec::new());
        let visit = &mut |leg| legs.push(leg);
        if motion.is_stepped {
            surveyor.follow_tick(head, visit);
        } else {
            let mut from = surveyor.fix(self.time_of(PIECES));
            for piece in (0..PIECES).rev() {
                let to = surveyor.fix(self.time_of(piece));
                if self.may_alias {
                    let golden = surveyor.fix(from.0 + Time((to.0 - from.0).0 / 610 * 233));
                    surveyor.follow(from, golden, HALVINGS - 1, visit);
                    from = golden;
                }
                surveyor.follow(from, to, HALVINGS - u32::from(self.may_alias), visit);
                from = to;
            }
        }
        let wake = block.wakes.0.get(row);
        if wake.is_some_and(|wake| wake.is_lost) {
            return Err(Exhausted);
        }
        let (mut point, mut ago) = (motion.wrapped(head.1.position), 0.0);
        let span = self.span.seconds();
        out.clear();
        memory::reserve(out, 1 + legs.len() + wake.map_or(0, |wake| wake.legs.len()))?;
        out.push((point, 0.0));
        for leg in wake.into_iter().flat_map(|wake| &wake.legs).chain(&legs).rev() {
            let part = ((span - ago) / f64::from(leg.seconds)).min(1.0);
            (point, ago) = (point - leg.step * part as f32, ago + f64::from(leg.seconds));
            out.push((point, (ago / span).min(1.0) as f32));
            if ago >= span {
                break;
            }
        }
        Ok(())
    }
}
