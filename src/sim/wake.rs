//! Where a stepped particle has been, for the ribbon behind it.

use super::path::{Flattener, Path, Segment};
use crate::{
    base::memory::{self, Exhausted},
    plan::HISTORY,
};
use std::collections::VecDeque;

/// How far a remembered path may be from the true one, in the scene's pixels.
const REMEMBERED: f32 = 1.0 / 32.0;

/// The recent path of a stepped particle, up to the start of the tick.
#[derive(Clone, Default)]
pub struct Wake {
    /// Oldest first.
    segments: VecDeque<Segment>,
    seconds: f64,
    /// How far the newest segment may be from the segments that were merged into it.
    slack: f32,
    /// There was no memory for it.
    is_lost: bool,
}

impl Wake {
    /// Adds the particle's way through this tick. A history's entries are `stride` seconds apart.
    pub fn extend(&mut self, path: &Path, stride: f64, flattener: &mut Flattener) {
        flattener.mark_tick(path, path.tick.span.end);
        flattener
            .segments(path, 2.0 * REMEMBERED)
            .for_each(|segment| self.push(segment, 2.5 * stride as f32));
        self.forget(stride * (HISTORY - 2) as f64);
    }

    /// Adds a segment. It is merged into the last if that shows no change and stays under `longest`.
    fn push(&mut self, segment: Segment, longest: f32) {
        self.seconds += f64::from(segment.seconds);
        if let Some(last) = self.segments.back_mut() {
            let both =
                Segment { step: last.step + segment.step, seconds: last.seconds + segment.seconds };
            let error = (last.step - both.step * (last.seconds / both.seconds)).length();
            if both.seconds <= longest && self.slack + error <= REMEMBERED {
                (*last, self.slack) = (both, self.slack + error);
                return;
            }
        }
        if self.segments.len() == self.segments.capacity() {
            let more = self.segments.len() / 4 + 8;
            if self.is_lost
                || memory::claim((self.segments.len() + more) * size_of::<Segment>()).is_err()
            {
                *self = Self { is_lost: true, ..Self::default() };
                return;
            }
            self.segments.reserve_exact(more);
        }
        self.segments.push_back(segment);
        self.slack = 0.0;
    }

    /// Drops the segments that lie wholly before the last `seconds`.
    fn forget(&mut self, seconds: f64) {
        while let Some(rest) =
            self.segments.front().map(|segment| self.seconds - f64::from(segment.seconds))
            && rest > seconds
        {
            self.seconds = rest;
            self.segments.pop_front();
        }
    }
}

/// A block's column of wakes. Rows past its end have none yet.
#[derive(Clone, Default)]
pub struct Wakes(Vec<Wake>);

impl Wakes {
    /// The wake of a row, in a block of `len`.
    pub fn of(&mut self, row: usize, len: usize) -> &mut Wake {
        if self.0.len() <= row {
            self.0.resize_with(len, Wake::default);
        }
        &mut self.0[row]
    }

    /// A row's segments, oldest first.
    pub fn segments(
        &self,
        row: usize,
    ) -> Result<impl DoubleEndedIterator<Item = Segment>, Exhausted> {
        static NONE: VecDeque<Segment> = VecDeque::new();
        match self.0.get(row) {
            Some(wake) if wake.is_lost => Err(Exhausted),
            wake => Ok(wake.map_or(&NONE, |wake| &wake.segments).iter().copied()),
        }
    }

    pub fn keep(&mut self, rows: &[u16]) {
        let count = rows.partition_point(|&row| usize::from(row) < self.0.len());
        for (to, &from) in rows[..count].iter().enumerate() {
            self.0.swap(to, from.into());
        }
        self.0.truncate(count);
    }

    pub fn join(&mut self, len: usize, other: &Self) {
        if !other.0.is_empty() {
            self.0.resize_with(len, Wake::default);
            self.0.extend_from_slice(&other.0);
        }
    }
}
