//! When a layer's particles are born.

use super::{
    slots,
    tally::{Sampling, Tally},
};
use crate::{
    base::{
        clock::Clock,
        limits,
        math::Vec3,
        random::{Address, Dice},
        time::Time,
    },
    scene::{
        Computed, Spec,
        emit::{Emit, Event},
        particles::Particles,
        setting::{Form, Setting},
    },
};
use std::{ops::Range, sync::Arc};

pub struct Emission {
    pub births: Births,
    /// The span of scene time in which the emitter works.
    pub window: Range<Time>,
    /// A loop starts early enough that all which is alive at time 0 has been born.
    pub begin: Time,
    pub chance: f32,
    pub max_alive: Option<u32>,
    /// The most births that it may try in a tick. Those of one burst take little room until they
    /// are made.
    pub most_tries: usize,
}

pub enum Births {
    Schedule(Vec<Arc<Series>>),
    /// In a loop, the slots of a group live one chain of lives, each a period after the one before,
    /// and so they share an index.
    Pool {
        slots: u32,
        group: u32,
    },
    Replicator(Replication),
    Offspring(Cause),
}

#[derive(Clone, Copy)]
pub struct Replication {
    pub copies: u32,
    pub generations: usize,
    pub steps_per_second: f64,
    pub creeps: bool,
}

/// What makes a parent give birth. A trail has the index of its column among the parent's.
#[derive(Clone)]
pub enum Cause {
    Event(Event, Count),
    Time(usize, Cadence),
    Distance(usize, f64),
}

/// How many are born together.
#[derive(Clone)]
pub struct Count {
    most: u32,
    varying: Option<Arc<dyn Fn(f64, Address) -> u32 + Send + Sync>>,
}

impl Count {
    /// More than can be born together.
    const ROOM: u64 = (limits::PARTICLES as u64).next_power_of_two();
    pub const ONE: Self = Self { most: 1, varying: None };

    fn new(key: &Setting<u32>, spec: &Spec, dice: &Dice) -> Self {
        let (most, slot, dice, names) =
            (key.most(), slots::of(&key.path), dice.clone(), spec.names());
        let varying: Arc<dyn Fn(f64, Address) -> u32 + Send + Sync> = match key.form.clone() {
            _ if key.constant().is_some() => return Self { most, varying: None },
            Form::Given(value) => {
                Arc::new(move |seconds, first| value.draw(seconds, [dice.draw(slot, first); 3]))
            }
            Form::Formula(formula) => Arc::new(move |seconds, _| {
                names.at(seconds).evaluate::<f32>(&formula).round() as u32
            }),
        };
        Self { most, varying: Some(varying) }
    }

    pub fn varies(&self) -> bool {
        self.varying.is_some()
    }

    /// The ordinals that each event has to itself. Where the count varies, an edit to it moves no
    /// draw.
    #[inline(always)]
    pub fn stride(&self) -> u64 {
        if self.varies() { Self::ROOM } else { self.most.max(1).into() }
    }

    /// At the time that keyframes see, for the event whose first birth has this address.
    #[inline(always)]
    pub fn at(&self, phase: Time, first: Address) -> u32 {
        self.varying
            .as_ref()
            .map_or(self.most, |count| count(phase.seconds(), first).min(self.most))
    }
}

/// When a trail's births come in the life of a parent.
#[derive(Clone)]
pub enum Cadence {
    Steady(f64),
    Varying(Arc<Tally>, Clock),
}

impl Cadence {
    #[inline(always)]
    pub fn time(&self, birth: Time, event: i64) -> Time {
        match self {
            Self::Steady(rate) if *rate > 0.0 => birth + Time::of_event(event, *rate),
            Self::Steady(_) => Time::NEVER,
            Self::Varying(tally, clock) => {
                let phase = clock.phase(birth);
                let reached = tally.reaches_again(tally.at(phase.seconds()) + event as f64, clock);
                reached.map_or(Time::NEVER, |time| birth + (time - phase).max(Time::ZERO))
            }
        }
    }

    /// The reverse of [`Self::time`].
    #[inline(always)]
    pub fn event(&self, birth: Time, time: Time) -> i64 {
        let events = match self {
            Self::Steady(rate) => (time - birth).seconds() * rate,
            Self::Varying(tally, clock) => {
                let phase = clock.phase(birth);
                tally.at_again(phase + (time - birth), clock) - tally.at(phase.seconds())
            }
        };
        (events + 0.5) as i64
    }
}

/// One pattern of births, begun afresh in each of its windows, and in a loop in each period.
pub struct Series {
    pub pattern: Pattern,
    pub count: Count,
    pub is_of_bursts: bool,
    pub windows: Vec<Range<Time>>,
    /// No window ends after this.
    pub last: Time,
    /// From the layer's position.
    pub offset: Vec3,
    pub family: u64,
}

/// When, within a window, event `n` comes.
#[derive(Clone)]
pub enum Pattern {
    Rate(f64),
    Every(f64),
    Times(Arc<[Time]>),
    /// Each time that the total has grown by one.
    Tally(Arc<Tally>),
}

impl Pattern {
    pub fn time(&self, window: &Range<Time>, event: u64) -> Option<Time> {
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

/// What a layer's emission depends on, beyond its own `emit`.
#[derive(Clone, Copy)]
pub struct Family {
    /// The longest chain of lives, in seconds.
    pub chain: f64,
    /// Its place among its parent's trails.
    pub trail: usize,
    /// Whether a formula tells its particles apart by their indices.
    pub reads_index: bool,
}

impl Emission {
    pub fn new(spec: &Spec, layer: &Particles, dice: &Dice, clock: Clock, family: Family) -> Self {
        let emit = &layer.emit;
        let start = emit.start.draw([dice.draw(slots::of("emit.start"), Address::default()); 3]);
        let (window, sampling) =
            (start..emit.window().end, Sampling::new(spec, clock, emit.window().end));
        let count = |key: &Setting<u32>| Count::new(key, spec, dice);
        let births = if emit.from.is_some() {
            Births::Offspring(match (rate(emit, &sampling), emit.spacing) {
                (Some(Pattern::Tally(tally)), _) => {
                    Cause::Time(family.trail, Cadence::Varying(tally, clock))
                }
                (Some(Pattern::Rate(rate)), _) => Cause::Time(family.trail, Cadence::Steady(rate)),
                (_, Some(spacing)) => Cause::Distance(family.trail, spacing),
                _ => Cause::Event(emit.on, count(&emit.count)),
            })
        } else if let Some(slots) = emit.pool {
            Births::Pool {
                slots,
                group: if family.reads_index { 1 } else { pool_group(layer, clock) },
            }
        } else if let Some(copies) = emit.copies {
            let steps_per_second = emit.every.map_or(clock.rate, |every| 1.0 / every);
            Births::Replicator(Replication {
                copies,
                generations: emit.generations as usize,
                steps_per_second,
                creeps: emit.creep,
            })
        } else {
            let bursts = emit.burst.as_deref().map(count);
            Births::Schedule(schedule(
                emit,
                &patterns(layer, bursts, clock, &sampling),
                &window,
                clock,
            ))
        };
        let drops_births = emit.chance < 1.0 || emit.max_alive.is_some();
        let together =
            if drops_births { emit.burst.as_ref().unwrap_or(&emit.count).most() } else { 1 };
        Self {
            births,
            window,
            begin: Time::from_seconds(-clock.period.map_or(0.0, |_| family.chain)),
            chance: emit.chance,
            max_alive: emit.max_alive,
            most_tries: limits::PARTICLES
                .saturating_mul(together.max(1) as usize)
                .min(limits::TRIES),
        }
    }
}

fn pool_group(layer: &Particles, clock: Clock) -> u32 {
    let (shortest, longest) = layer.life.span();
    let longest = longest.max(limits::POOL_LIFE);
    match clock.period {
        Some(period) if shortest < longest || period.0 % Time::from_seconds(longest).0 != 0 => {
            (4.0 * longest / period.seconds()).ceil().min(64.0) as u32
        }
        _ => 1,
    }
}

fn rate(emit: &Emit, sampling: &Sampling) -> Option<Pattern> {
    Some(match emit.rate.as_ref()? {
        Computed::Given(rate) => match rate.steady() {
            Some(&rate) => Pattern::Rate(rate),
            None => Pattern::Tally(Arc::new(Tally::of_rate(rate))),
        },
        Computed::Formula(formula, _) => Pattern::Tally(Arc::new(sampling.tally_of_rate(formula))),
    })
}

/// Those of its rate, its bursts and its spacing, each with the births of one event.
fn patterns(
    layer: &Particles,
    bursts: Option<Count>,
    clock: Clock,
    sampling: &Sampling,
) -> [Option<(Pattern, Count)>; 3] {
    let emit = &layer.emit;
    let endless = emit.stop.is_none() && emit.key.is_none();
    let fit = |rate: f64| if endless { clock.fit(rate) } else { rate };
    let fitted = |tally: Tally| Pattern::Tally(Arc::new(tally.fitted(&clock)));
    let rate = rate(emit, sampling).and_then(|pattern| match pattern {
        Pattern::Rate(rate) => (rate > 0.0).then(|| Pattern::Rate(fit(rate))),
        Pattern::Tally(tally) => Some(fitted(Arc::unwrap_or_clone(tally))),
        other => Some(other),
    });
    let burst = match emit.every {
        Some(every) if endless && clock.period.is_some() => Pattern::Rate(fit(1.0 / every)),
        Some(every) => Pattern::Every(every),
        None if emit.times.is_empty() => Pattern::Times([Time::ZERO].into()),
        None => {
            let mut times: Vec<Time> = emit.times.iter().map(|&time| clock.phase(time)).collect();
            times.sort();
            Pattern::Times(times.into())
        }
    };
    let spacing = emit.spacing.map(|spacing| {
        fitted(match &layer.position.value.form {
            Form::Given(path) => Tally::of_distance(path, spacing),
            Form::Formula(formula) => sampling.tally_of_distance(formula, spacing),
        })
    });
    let singly = |pattern| (pattern, Count::ONE);
    [
        rate.map(singly),
        bursts.filter(|count| count.most > 0).map(|count| (burst, count)),
        spacing.map(singly),
    ]
}

fn schedule(
    emit: &Emit,
    patterns: &[Option<(Pattern, Count)>; 3],
    open: &Range<Time>,
    clock: Clock,
) -> Vec<Arc<Series>> {
    const BURSTS: u64 = 1;
    let triggers: Vec<(&[Range<Time>], Vec3)> = match &emit.key {
        Some(keys) => keys.0.iter().map(|(presses, offset)| (&*presses.0, *offset)).collect(),
        None => vec![(std::slice::from_ref(open), Vec3::ZERO)],
    };
    let mut all = Vec::new();
    for (trigger, (held, offset)) in (0..).zip(triggers) {
        for (kind, pattern) in (0..).zip(patterns) {
            let Some((pattern, count)) = pattern.clone() else { continue };
            // Keys and keyframes see the time into the period; anything else may start anywhere.
            let by_phase = emit.key.is_some() || matches!(pattern, Pattern::Tally(_));
            let last = clock
                .period
                .map_or(Time::NEVER, |period| if by_phase { period } else { open.start + period });
            let windows = held
                .iter()
                .map(|held| held.start.max(open.start)..held.end.min(open.end).min(last));
            // A key that is tapped and let go at one instant still fires its burst.
            let taps = |window: &Range<Time>| {
                window.start == window.end && emit.key.is_some() && window.end < open.end.min(last)
            };
            let windows = windows.map(|window| {
                if taps(&window) { window.start..window.end + Time(1) } else { window }
            });
            let windows: Vec<_> = windows.filter(|window| !window.is_empty()).collect();
            if windows.iter().any(|window| pattern.time(window, 0).is_some()) {
                let (family, is_of_bursts) = (kind + 4 * trigger, kind == BURSTS);
                all.push(Arc::new(Series {
                    pattern,
                    count,
                    is_of_bursts,
                    windows,
                    last,
                    offset,
                    family,
                }));
            }
        }
    }
    all
}
