//! Births that come as a total grows: of a rate that changes, or of the distance an emitter moves.

use crate::{
    base::{clock::Clock, limits, math::Vec3, time::Time},
    formula::{Graph, LANES, Loaded, Registers},
    scene::{
        Duration, KeyFormula, Name, SceneNames, Spec,
        curve::{Animated, Ease, Stop},
        family::CROSS_FADE,
        value::Value,
    },
};
use std::collections::HashMap;

/// A total that grows with time, in straight pieces.
#[derive(Clone)]
pub struct Tally {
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

    pub fn of_rate(rate: &Animated<f64>) -> Self {
        Self::new(&rate.stops, rate.at(f64::MAX), |from, to, _| {
            rate.at((from + to) / 2.0) * (to - from)
        })
    }

    pub fn of_distance(path: &Value<Vec3>, spacing: f64) -> Self {
        // A jump is no movement, so each piece is measured to just short of its end.
        Self::new(&path.stops, 0.0, |from, to, ease| match ease {
            Ease::Step => 0.0,
            _ => f64::from((path.middle(to.next_down()) - path.middle(from)).length()) / spacing,
        })
    }

    /// In a loop, scaled so that a period holds a whole number of births.
    pub fn fitted(mut self, clock: &Clock) -> Self {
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

    pub fn at(&self, seconds: f64) -> f64 {
        let next = self.points.partition_point(|&(time, _)| time <= seconds);
        let (time, total) = self.points[next - 1];
        let slope =
            self.points.get(next).map_or(self.slope, |&(to, more)| (more - total) / (to - time));
        total + slope * (seconds - time)
    }

    /// When the total grows past `wanted`.
    pub fn reaches(&self, wanted: f64) -> Option<f64> {
        let next = self.points.partition_point(|&(_, total)| total <= wanted);
        let (time, total) = self.points[next - 1];
        let slope =
            self.points.get(next).map_or(self.slope, |&(to, more)| (more - total) / (to - time));
        (slope > 0.0).then(|| time + (wanted - total) / slope)
    }

    /// [`Self::at`], where the growth starts over in each of a clock's periods.
    pub fn at_again(&self, time: Time, clock: &Clock) -> f64 {
        let laps = clock
            .period
            .map_or(0.0, |period| time.0.div_euclid(period.0) as f64 * self.at(period.seconds()));
        laps + self.at(clock.phase(time).seconds())
    }

    /// [`Self::reaches`], in the same way.
    pub fn reaches_again(&self, wanted: f64, clock: &Clock) -> Option<Time> {
        let Some(period) = clock.period else {
            return self.reaches(wanted).map(Time::from_seconds);
        };
        let each = Some(self.at(period.seconds())).filter(|&each| each > 0.0)?;
        let laps = (wanted / each).floor();
        let within = self.reaches((wanted - laps * each).clamp(0.0, each.next_down()))?;
        Some(Time::from_seconds(laps * period.seconds()) + Time::from_seconds(within))
    }
}

/// The moments at which a formula is read to make a tally: each tick, if the clip is not very long.
pub struct Sampling {
    names: SceneNames,
    seed: u64,
    step: f64,
    steps: usize,
}

impl Sampling {
    /// Ticks that are read, past which only every second is, or every fourth, and so on.
    const MOST_POINTS: f64 = 1e6;

    /// For an emitter that works until `stop`.
    pub fn new(spec: &Spec, clock: Clock, stop: Time) -> Self {
        let shown = match spec.duration {
            Duration::Seconds(seconds) if spec.seamless => seconds * (1.0 + CROSS_FADE),
            Duration::Seconds(seconds) => seconds,
            Duration::Auto => limits::AUTO_SECONDS,
        };
        let unlooped = (spec.prewarm.seconds() + shown).min(stop.seconds()) + 1.0;
        let ticks = clock.period.map_or(unlooped, Time::seconds) * clock.rate;
        let stride = ((ticks / Self::MOST_POINTS).ceil() as u64).next_power_of_two() as f64;
        let steps = (ticks / stride).ceil() as usize;
        Self { names: spec.names(), seed: spec.seed, step: stride / clock.rate, steps }
    }

    /// The formula `late` steps after each step, with a particle's draws in their middles.
    fn read(&self, formula: &KeyFormula, late: f64) -> Vec<Vec3> {
        let (mut graph, mut registers) = (Graph::default(), Registers::default());
        let inputs: HashMap<_, _> =
            formula.names().iter().map(|&name| (name, graph.input(name))).collect();
        let mut parts = formula.inline(&mut graph, self.seed, &|name| inputs[&name]);
        parts.resize(3, graph.constant(0.0));
        let (program, mut values) = (graph.compile(&parts), Vec::with_capacity(self.steps + 1));
        while values.len() <= self.steps {
            let (first, len) = (values.len(), (self.steps + 1 - values.len()).min(LANES));
            let outputs = program.run(&mut registers, len, &mut |&name, out| {
                let (name, otherwise) = match name {
                    Name::Birth => (Name::Time, 0.0),
                    Name::Random(_) => (name, 0.5),
                    _ => (name, 0.0),
                };
                for (step, out) in (first..).zip(out) {
                    *out = self
                        .names
                        .at((step as f64 + late) * self.step)
                        .get(name)
                        .unwrap_or(otherwise);
                }
                Loaded::Written
            });
            values.extend(
                (0..len).map(|row| Vec3::from([0, 1, 2].map(|part| outputs.get(part).get(row)))),
            );
        }
        values
    }

    fn tally(&self, gains: impl Iterator<Item = f64>) -> Tally {
        let (mut points, mut last) = (vec![(0.0, 0.0)], 0.0);
        for (step, gain) in (1..).zip(gains) {
            points.push((f64::from(step) * self.step, points[points.len() - 1].1 + gain));
            last = gain;
        }
        Tally { points, slope: last / self.step }
    }

    pub fn tally_of_rate(&self, rate: &KeyFormula) -> Tally {
        self.tally(self.read(rate, 0.5).iter().map(|rate| f64::from(rate.x) * self.step))
    }

    pub fn tally_of_distance(&self, position: &KeyFormula, spacing: f64) -> Tally {
        let places = self.read(position, 0.0);
        let moves: Vec<f32> = places.windows(2).map(|pair| (pair[1] - pair[0]).length()).collect();
        self.tally(moves.iter().enumerate().map(|(step, &length)| {
            // A jump is no movement.
            let beside = [step.wrapping_sub(1), step + 1].map(|step| moves.get(step).copied());
            let usual = beside.into_iter().flatten().reduce(f32::max).unwrap_or(length);
            f64::from(if length > 4.0 * usual { usual } else { length }) / spacing
        }))
    }
}
