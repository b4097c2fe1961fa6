//! Births whose times are known beforehand: rates, bursts, and births by distance moved.

use super::{Brood, Broods, Origin};
use crate::{
    base::{math::Vec3, random::Address, time::Time},
    scene::{
        curve::{Animated, Ease, Stop},
        particles::Particles,
    },
    sim::clock::Clock,
};
use std::{ops::Range, sync::Arc};

pub struct Schedule {
    lanes: Vec<Lane>,
}

/// When, within a window, event `n` comes.
#[derive(Clone)]
enum Pattern {
    Rate(f64),
    Every(f64),
    Times(Arc<[Time]>),
    /// Each time that the total has grown by one.
    Tally(Arc<Tally>),
}

/// One pattern, begun afresh in each of its windows, and in a loop in each period.
struct Lane {
    pattern: Pattern,
    /// Births at each event.
    count: u32,
    windows: Vec<Range<Time>>,
    offset: Vec3,
    family: u64,
    period: Option<Time>,
    /// The start of the current period, and the next event's window and number.
    base: Time,
    window: usize,
    event: u64,
}

impl Schedule {
    pub fn new(layer: &Particles, clock: &Clock, begin: Time) -> Self {
        let emit = &layer.emit;
        let endless = emit.stop.is_none() && emit.key.is_none();
        let fit = |rate: f64| if endless { clock.fit(rate) } else { rate };
        let rate = emit.rate.as_ref().and_then(|rate| match rate.steady() {
            Some(&rate) => (rate > 0.0).then(|| Pattern::Rate(fit(rate))),
            None => Some(Pattern::Tally(Arc::new(Tally::of_rate(rate).fitted(clock)))),
        });
        let burst = emit.burst.filter(|&count| count > 0).map(|_| match emit.every {
            Some(every) if endless && clock.period.is_some() => Pattern::Rate(fit(1.0 / every)),
            Some(every) => Pattern::Every(every),
            None if emit.times.is_empty() => Pattern::Times([Time::ZERO].into()),
            None => {
                let mut times: Vec<Time> =
                    emit.times.iter().map(|&time| clock.phase(time)).collect();
                times.sort();
                Pattern::Times(times.into())
            }
        });
        let spacing = emit.spacing.map(|spacing| {
            Pattern::Tally(Arc::new(Tally::of_distance(layer, spacing).fitted(clock)))
        });
        let patterns = [(rate, 1), (burst, emit.burst.unwrap_or(0)), (spacing, 1)];

        let open = emit.window();
        let triggers: Vec<(&[Range<Time>], Vec3)> = match &emit.key {
            Some(keys) => keys.0.iter().map(|(presses, offset)| (&*presses.0, *offset)).collect(),
            None => vec![(std::slice::from_ref(&open), Vec3::ZERO)],
        };
        let mut lanes = Vec::new();
        for (trigger, (held, offset)) in (0..).zip(triggers) {
            for (kind, (pattern, count)) in (0..).zip(&patterns) {
                let Some(pattern) = pattern.clone() else { continue };
                // Keys and keyframes see the time into the period; anything else may start anywhere.
                let by_phase = emit.key.is_some() || matches!(pattern, Pattern::Tally(_));
                let last = clock.period.map_or(Time::NEVER, |period| {
                    if by_phase { period } else { open.start + period }
                });
                let windows = held
                    .iter()
                    .map(|held| held.start.max(open.start)..held.end.min(open.end).min(last));
                // A key that is tapped and let go at one instant still fires its burst.
                let taps = |window: &Range<Time>| {
                    window.start == window.end
                        && emit.key.is_some()
                        && window.end < open.end.min(last)
                };
                let windows = windows.map(|window| {
                    if taps(&window) { window.start..window.end + Time(1) } else { window }
                });
                let base = clock
                    .period
                    .map_or(0, |period| (begin - last).0.div_euclid(period.0) * period.0);
                lanes.push(Lane {
                    pattern,
                    count: *count,
                    windows: windows.filter(|window| !window.is_empty()).collect(),
                    offset,
                    family: kind + 4 * trigger,
                    period: clock.period,
                    base: Time(base),
                    window: 0,
                    event: 0,
                });
            }
        }
        lanes.retain(|lane| {
            lane.windows.iter().any(|window| lane.pattern.time(window, 0).is_some())
        });
        lanes.iter_mut().for_each(|lane| lane.skip_to(begin));
        Self { lanes }
    }

    pub fn plan(&mut self, span: &Range<Time>, broods: &mut Broods) {
        for lane in &mut self.lanes {
            while let Some(time) =
                lane.next().filter(|&time| time < span.end && !broods.is_over_limit())
            {
                let family = lane.family + ((lane.window as u64) << 32);
                let first = Address { family, ordinal: lane.event * u64::from(lane.count) };
                broods.push(Brood::new(time, first, lane.count, Origin::Emitter(lane.offset)));
                lane.event += 1;
            }
        }
    }

    pub fn is_spent(&mut self) -> bool {
        self.lanes.iter_mut().all(|lane| lane.next().is_none())
    }
}

impl Lane {
    /// Passes over the events before `begin` in doubling leaps, since a period may hold billions.
    fn skip_to(&mut self, begin: Time) {
        while self.next().is_some_and(|time| time < begin) {
            let is_early = |event| {
                let time = self.pattern.time(&self.windows[self.window], event);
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
            match self.windows.get(self.window) {
                Some(window) => match self.pattern.time(window, self.event) {
                    Some(time) => return Some(self.base + time),
                    None => (self.window, self.event) = (self.window + 1, 0),
                },
                None => (self.base, self.window) = (self.base + self.period?, 0),
            }
        }
    }
}

impl Pattern {
    fn time(&self, window: &Range<Time>, event: u64) -> Option<Time> {
        let time = match self {
            Self::Rate(rate) => window.start + Time::of_event(event as i64, *rate),
            Self::Every(seconds) => window.start + Time::from_seconds(event as f64 * seconds),
            Self::Times(times) => window.start + *times.get(event as usize)?,
            Self::Tally(tally) => {
                Time::from_seconds(tally.reaches(tally.at(window.start.seconds()) + event as f64)?)
                    .max(window.start)
            }
        };
        (time < window.end).then_some(time)
    }
}

/// A total that grows with time, in straight pieces.
struct Tally {
    /// Seconds and totals, from time 0.
    points: Vec<(f64, f64)>,
    /// Growth a second after the last point.
    slope: f64,
}

impl Tally {
    /// Adds up `gain(from, to)` over short pieces of each keyframe's span.
    fn new<T>(stops: &[Stop<T>], slope: f64, gain: impl Fn(f64, f64, Ease) -> f64) -> Self {
        let pieces = (1_000_000 / stops.len()).clamp(1, 256);
        let mut points = vec![(0.0, 0.0)];
        for stop in stops {
            let start = points[points.len() - 1].0;
            for piece in (1..=pieces).filter(|_| stop.time > start) {
                let (from, total) = points[points.len() - 1];
                let to = if piece == pieces {
                    stop.time
                } else {
                    start + (stop.time - start) * piece as f64 / pieces as f64
                };
                points.push((to, total + gain(from, to, stop.ease)));
            }
        }
        Self { points, slope }
    }

    fn of_rate(rate: &Animated<f64>) -> Self {
        Self::new(&rate.stops, rate.at(f64::MAX), |from, to, _| {
            rate.at((from + to) / 2.0) * (to - from)
        })
    }

    fn of_distance(layer: &Particles, spacing: f64) -> Self {
        let path = &layer.position.path;
        // A jump is no movement, so each piece is measured to just short of its end.
        Self::new(&path.stops, 0.0, |from, to, ease| match ease {
            Ease::Step => 0.0,
            _ => f64::from((path.middle(to.next_down()) - path.middle(from)).length()) / spacing,
        })
    }

    /// In a loop, scaled so that a period holds a whole number of births.
    fn fitted(mut self, clock: &Clock) -> Self {
        if let Some(total) =
            clock.period.map(|period| self.at(period.seconds())).filter(|&total| total > 0.0)
        {
            // Just under, so that the next period's first birth is not also this one's last.
            let scale = total.round().max(1.0) / total * (1.0 - 1e-12);
            self.points.iter_mut().for_each(|(_, total)| *total *= scale);
            self.slope *= scale;
        }
        self
    }

    fn at(&self, seconds: f64) -> f64 {
        let next = self.points.partition_point(|&(time, _)| time <= seconds);
        let (time, total) = self.points[next - 1];
        let slope =
            self.points.get(next).map_or(self.slope, |&(to, more)| (more - total) / (to - time));
        total + slope * (seconds - time)
    }

    /// When the total grows past `wanted`.
    fn reaches(&self, wanted: f64) -> Option<f64> {
        let next = self.points.partition_point(|&(_, total)| total <= wanted);
        let (time, total) = self.points[next - 1];
        let slope =
            self.points.get(next).map_or(self.slope, |&(to, more)| (more - total) / (to - time));
        (slope > 0.0).then(|| time + (wanted - total) / slope)
    }
}
