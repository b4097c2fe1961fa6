//! Births whose times are known beforehand: rates, bursts, and births by distance moved.

use super::{Origin, Spawn, Spawns};
use crate::{
    base::{clock::Clock, random::Address, time::Time},
    plan::emission::Series,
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
}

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
            };
            cursor.skip_to(begin);
            cursor
        };
        Self { cursors: series.iter().map(cursor).collect() }
    }

    pub fn list(&mut self, span: &Range<Time>, spawns: &mut Spawns) {
        for cursor in &mut self.cursors {
            while let Some(time) =
                cursor.next().filter(|&time| time < span.end && !spawns.is_over_limit())
            {
                let Series { family, count, offset, .. } = &*cursor.series;
                let family = family + ((cursor.window as u64) << 32);
                let first = Address { family, ordinal: cursor.event * u64::from(count.most) };
                let phase = cursor.period.map_or(time, |period| Time(time.0.rem_euclid(period.0)));
                spawns.push(Spawn::new(
                    time,
                    first,
                    count.at(phase, first),
                    Origin::Emitter(*offset),
                ));
                cursor.event += 1;
            }
        }
    }

    pub fn index(&self, Address { family, ordinal }: Address) -> u64 {
        let mut all = self.cursors.iter().map(|cursor| &cursor.series);
        match all
            .find(|series| series.is_of_bursts && series.family == family & u64::from(u32::MAX))
        {
            Some(bursts) => ordinal % u64::from(bursts.count.most),
            None => ordinal,
        }
    }

    pub fn is_spent(&mut self) -> bool {
        self.cursors.iter_mut().all(|cursor| cursor.next().is_none())
    }
}

impl Cursor {
    /// Passes over the events before `begin` in doubling leaps, since a period may hold billions.
    fn skip_to(&mut self, begin: Time) {
        while self.next().is_some_and(|time| time < begin) {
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
                    None => (self.window, self.event) = (self.window + 1, 0),
                },
                None => (self.base, self.window) = (self.base + self.period?, 0),
            }
        }
    }
}
