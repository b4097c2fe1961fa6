//! Where a stepped particle has been, for the ribbon behind it.

use super::survey::{Leg, Path, Surveyor};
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
    legs: VecDeque<Leg>,
    seconds: f64,
    /// How far the newest leg may be from the legs that were merged into it.
    slack: f32,
    /// There was no memory for it.
    is_lost: bool,
}

impl Wake {
    /// Adds the particle's way through this tick. A history's entries are `stride` seconds apart.
    pub fn extend(&mut self, path: &Path, stride: f64, surveyor: &mut Surveyor) {
        surveyor.mark_tick(path, path.tick.span.end);
        surveyor.legs(path, 2.0 * REMEMBERED).for_each(|leg| self.push(leg, 2.5 * stride as f32));
        self.forget(stride * (HISTORY - 2) as f64);
    }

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

    /// A row's legs, oldest first.
    pub fn legs(&self, row: usize) -> Result<impl DoubleEndedIterator<Item = Leg>, Exhausted> {
        static NONE: VecDeque<Leg> = VecDeque::new();
        match self.0.get(row) {
            Some(wake) if wake.is_lost => Err(Exhausted),
            wake => Ok(wake.map_or(&NONE, |wake| &wake.legs).iter().copied()),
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
