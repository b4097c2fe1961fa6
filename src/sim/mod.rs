//! A scene and its seed into the state at any time. Knows nothing of pixels.
//!
//! The simulation is always inside one tick, all of whose births, impacts and deaths are known.
//! Any moment of that tick can be looked at without changing anything. Sources (`source`) list the
//! tick's births, `birth` draws their values into the `store`, `motion` says where each particle is,
//! and `sample` gives whole columns of a moment.

mod area;
mod ballistic;
mod batch;
mod birth;
pub mod bolt;
mod clock;
mod collide;
mod column;
mod extras;
mod field;
pub mod fluid;
mod hop;
mod motion;
mod noise;
mod origin;
mod parents;
pub mod sample;
mod seam;
mod solid;
mod source;
mod steer;
pub mod store;
mod system;
mod tank;
#[cfg(test)]
mod tests;
pub mod wake;

pub use clock::Clock;
pub use system::System;

use crate::{
    Error, Result,
    base::{limits, time::Time},
    scene::Spec,
};
use std::ops::Range;
use tank::Tank;

/// The tick that the simulation is in, and what all layers share during it.
pub struct Tick<'a> {
    pub index: i64,
    pub span: Range<Time>,
    pub clock: Clock,
    tanks: Vec<Tank<'a>>,
}

pub struct Sim<'a> {
    spec: &'a Spec,
    pub tick: Tick<'a>,
    /// By layer; `None` for one that has no particles.
    systems: Vec<Option<Box<System<'a>>>>,
    /// The layers that have particles, parents before their children.
    order: Vec<usize>,
    /// No fewer than the rows that all the stores hold.
    rows: usize,
}

impl<'a> Sim<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        let kin = spec.kin();
        let period = spec.period().or(kin.iter().find_map(|kin| kin.period));
        let clock = Clock::new(spec.tick_rate, period);
        let layers = spec.layers.iter().enumerate();
        let systems: Vec<_> = layers
            .map(|(index, layer)| {
                Some(Box::new(System::new(spec, index, layer.particles()?, &kin, clock.rate)))
            })
            .collect();
        let mut order: Vec<usize> = spec.particle_layers().map(|(index, _)| index).collect();
        order.sort_by_cached_key(|&index| spec.ancestors(index).count());
        let begin = systems.iter().flatten().map(|system| system.begin).fold(Time::ZERO, Time::min);
        // It starts in an empty tick just before the first.
        let index = clock.tick_of(begin) - 1;
        let tanks = spec.fluids.0.values().map(|fluid| Tank::new(fluid, spec)).collect();
        Self {
            spec,
            tick: Tick { index, span: clock.span_of(index), clock, tanks },
            systems,
            order,
            rows: 0,
        }
    }

    /// The particles of a layer, if it has any.
    pub fn system(&self, layer: usize) -> Option<&System<'a>> {
        self.systems[layer].as_deref()
    }

    /// Runs on to the tick that holds `time`, which must not be an earlier one. Between ticks it
    /// asks `go_on`, whose error ends the run.
    pub fn advance(&mut self, time: Time, go_on: &dyn Fn() -> Result<()>) -> Result<()> {
        while self.tick.span.end <= time {
            go_on()?;
            self.step(time)?;
        }
        Ok(())
    }

    /// Moves into the next tick, on the way to `time`.
    fn step(&mut self, time: Time) -> Result<()> {
        self.systems.iter_mut().flatten().for_each(|system| system.end_tick(&self.tick));
        self.tick.index += 1;
        self.tick.span = self.tick.clock.span_of(self.tick.index);
        self.rows = self.systems.iter().flatten().map(|system| system.store.rows()).sum();
        // A fluid is at rest while a loop warms up.
        for tank in self.tick.tanks.iter_mut().filter(|_| self.tick.index >= 0) {
            if self.tick.span.contains(&time) {
                tank.remember_dye();
            }
            tank.step(&self.tick.span);
        }
        for place in 0..self.order.len() {
            let layer = self.order[place];
            let mut system = self.systems[layer].take().expect("the order lists only systems");
            let outcome = self.run_tick(layer, &mut system);
            self.systems[layer] = Some(system);
            outcome?;
        }
        Ok(())
    }

    fn run_tick(&mut self, layer: usize, system: &mut System<'a>) -> Result<()> {
        let parent = system.layer.emit.from.as_ref().map(|from| from.0);
        system.begin_tick(&self.tick);
        let mut made = 0;
        loop {
            let again = system
                .plan(parent.and_then(|parent| self.systems[parent].as_deref_mut()), &self.tick);
            if system.planned_births() > 0 {
                self.check_room(layer, system, made)?;
                made += system.planned_births();
                self.rows += system.planned_births();
                system.give_birth(parent.and_then(|parent| self.system(parent)), &self.tick);
            }
            if !again {
                return Ok(());
            }
        }
    }

    /// Refuses the planned births if they pass a limit. The layer has `made` others in this tick.
    fn check_room(&self, layer: usize, system: &System, made: usize) -> Result<()> {
        let (emit, planned) = (&system.layer.emit, system.planned_births());
        let fits = |held: usize| held + planned <= limits::PARTICLES;
        let alive = || {
            let last = self.tick.span.end - Time(1);
            self.alive(last) + system.store.alive(last)
        };
        let floods = made + planned > emit.most_tries();
        let trouble = if system.is_churning(&self.tick)
            || (floods && system.layer.can_be_killed() && emit.pool.is_some())
        {
            format!(
                "passes the limit of {} s on the least life in a pool, since its particles die in \
                 a collision as they are born; move them off the collider, or use `rate`",
                limits::POOL_LIFE
            )
        } else if floods && (made > 0 || emit.drops_births()) {
            format!(
                "passes the limit of {} births tried in one tick; lower its rate or count, or \
                 raise `tick_rate`",
                emit.most_tries()
            )
        } else if fits(self.rows) || fits(alive()) {
            return Ok(());
        } else {
            format!(
                "passes the limit of {} live particles; lower its rate, count or life",
                limits::PARTICLES
            )
        };
        let (time, name) = (self.tick.span.start.seconds(), &self.spec.layers[layer].name);
        Err(Error::input(format!("at {time:.3} s, `emit` of layer `{name}` {trouble}")))
    }

    /// How many particles are alive at a moment of the current tick.
    pub fn alive(&self, time: Time) -> usize {
        self.systems.iter().flatten().map(|system| system.store.alive(time)).sum()
    }

    /// A fluid's dye at a moment of the current tick, row by row, premultiplied in the blend space.
    pub fn dye(&self, fluid: usize, time: Time) -> Vec<[f32; 4]> {
        let span = &self.tick.span;
        self.tick.tanks[fluid]
            .dye((time - span.start).seconds_f32() / (span.end - span.start).seconds_f32())
    }

    /// Runs until the last particle has died, and gives that time, unless it is after `latest`.
    pub fn run_out(mut self, latest: Time, go_on: &dyn Fn() -> Result<()>) -> Result<Option<Time>> {
        if !self.systems.iter().flatten().any(|system| system.is_timed_by_motion()) {
            self.tick.tanks.clear();
            self.systems.iter_mut().flatten().for_each(|system| system.motion.is_stepped = false);
        }
        let too_late = self.tick.clock.span_of(self.tick.clock.tick_of(latest)).end;
        let mut last_death = Time::ZERO;
        while self.tick.span.end <= latest {
            self.advance(self.tick.span.end, go_on)?;
            let (span, mut is_over) = (&self.tick.span, true);
            for system in self.systems.iter_mut().flatten() {
                let outlives = |(_, block, mut rows): (_, &store::Block, Range<usize>)| {
                    rows.any(|row| block.death.get(row) >= too_late)
                };
                if !system.layer.can_be_killed() && system.store.from(system.newborn).any(outlives)
                {
                    return Ok(None);
                }
                system.store.deaths(store::Row::default(), span, |at| {
                    let (block, row) = system.store.at(at);
                    last_death = last_death.max(block.death.get(row));
                });
                is_over =
                    is_over && system.is_spent() && system.store.alive(span.end - Time(1)) == 0;
            }
            if is_over {
                return Ok(Some(last_death));
            }
        }
        Ok(None)
    }
}
