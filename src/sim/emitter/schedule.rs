//! Births whose times are known beforehand: rates, bursts, and births by distance moved.

use super::{Origin, Spawn, Spawns};
use crate::{
    base::{clock::Clock, random::Address, time::Time},
    plan::emission::{Births, Count, Emission, Series},
};
use std::{ops::Range, sync::Arc};

#[derive(Clone)]
pub struct Schedule {
    cursors: Vec<Cursor>,
}

/// A place in a series, which begins afresh in each of its windows, and in a loop in each period.
#[derive(Clone)]
struct Cursor {
    series: Arc<Series>,
    period: Option<Time>,
    /// The start of the current period, and the next event's window and number.
    base: Time,
    window: usize,
    event: u64,
    /// Births so far in this window.
    born: u32,
}

/// Events of a window whose births are counted, for what is taken in turn. A loop that starts later
/// in the window could take too long to count them all.
const COUNTED: u64 = 1 << 16;

impl Schedule {
    pub fn new(series: &[Arc<Series>], clock: &Clock, begin: Time) -> Self {
        let cursor = |series: &Arc<Series>| {
            let base = clock
                .period
                .map_or(0, |period| (begin - series.last).0.div_euclid(period.0) * period.0);
            let mut cursor = Cursor {
                series: series.clone(),
                period: clock.period,
                base: Time(base),
                window: 0,
                event: 0,
                born: 0,
            };
            cursor.skip_to(begin);
            cursor
        };
        Self { cursors: series.iter().map(cursor).collect() }
    }

    /// Takes another emission's births from `now` on.
    pub fn follow(&mut self, emission: &Emission, clock: &Clock, now: Time) {
        if let Births::Schedule(series) = &emission.births {
            *self = Self::new(series, clock, now);
        }
    }

    pub fn list(&mut self, span: &Range<Time>, spawns: &mut Spawns) {
        for cursor in &mut self.cursors {
            while let Some(time) =
                cursor.next().filter(|&time| time < span.end && !spawns.is_over_limit())
            {
                spawns.push(cursor.take(time));
            }
        }
    }

    /// The count of the bursts that a birth is of, if it is of any.
    pub fn bursts(&self, birth: Address) -> Option<&Count> {
        let mut all = self.cursors.iter().map(|cursor| &cursor.series);
        let family = birth.family & u64::from(u32::MAX);
        all.find(|series| series.is_of_bursts && series.family == family)
            .map(|series| &series.count)
    }

    pub fn is_spent(&mut self) -> bool {
        self.cursors.iter_mut().all(|cursor| cursor.next().is_none())
    }
}

impl Cursor {
    /// The next event, which is at `time`.
    fn take(&mut self, time: Time) -> Spawn {
        let Series { family, count, offset, .. } = &*self.series;
        let first = Address {
            family: family + ((self.window as u64) << 32),
            ordinal: self.event * count.stride(),
        };
        let phase = self.period.map_or(time, |period| Time(time.0.rem_euclid(period.0)));
        let (count, line) = (
            count.at(phase, first),
            if self.event < COUNTED { self.born } else { self.event as u32 },
        );
        (self.event, self.born) = (self.event + 1, self.born.wrapping_add(count));
        Spawn { line, ..Spawn::new(time, first, count, Origin::Emitter(*offset)) }
    }

    /// Passes over the events before `begin` in doubling leaps, since a period may hold billions.
    fn skip_to(&mut self, begin: Time) {
        while let Some(time) = self.next().filter(|&time| time < begin) {
            if self.series.count.varies() && self.event < COUNTED {
                self.take(time);
                continue;
            }
            let is_early = |event| {
                let time = self.series.pattern.time(&self.series.windows[self.window], event);
                time.is_some_and(|time| self.base + time < begin)
            };
            let mut leap = 1;
            while is_early(self.event + 2 * leap - 1) {
                leap *= 2;
            }
            self.event += leap;
        }
    }

    /// The time of the next event, moving on past windows that are used up.
    fn next(&mut self) -> Option<Time> {
        loop {
            match self.series.windows.get(self.window) {
                Some(window) => match self.series.pattern.time(window, self.event) {
                    Some(time) => return Some(self.base + time),
                    None => (self.window, self.event, self.born) = (self.window + 1, 0, 0),
                },
                None => (self.base, self.window) = (self.base + self.period?, 0),
            }
        }
    }
}
