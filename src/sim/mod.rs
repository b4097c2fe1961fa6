//! A plan into the state at any time. Knows nothing of keys or pixels.
//!
//! The simulation is always inside one tick, all of whose births, impacts and deaths are known.
//! Any moment of that tick can be looked at without changing anything. An `emitter` lists the tick's
//! births, `birth` runs the plan's program to fill the `store`, `motion` says where particles are,
//! and `sample` gives whole columns of a moment.

mod batch;
mod birth;
pub mod bolt;
mod collide;
mod column;
mod commit;
mod copies;
mod emitter;
pub mod fluid;
pub mod gas;
mod hop;
mod lanes;
mod matter;
mod motion;
mod parents;
mod path;
pub mod placed;
mod playback;
pub mod ribbon;
mod rows;
pub mod sample;
mod screen;
mod shove;
mod solid;
mod step;
pub mod store;
mod swarm;
mod sweep;
mod system;
#[cfg(test)]
mod tests;
mod tick;
mod wake;
mod wrapped;

pub use copies::Instance;
pub use lanes::Lane;
pub use path::Flattener;
pub use swarm::add_ghosts;
pub use system::System;
pub use tick::Tick;

use crate::{
    Error, Result,
    base::{limits, time::Time},
    plan::{LayerPlan, Plan, Turn},
};
use copies::{Copies, Load};
use emitter::Emitter;
use gas::Gas;
use matter::Medium;
use playback::Playback;
use std::ops::Range;

/// Asked between the steps of a long run, which its error ends.
pub type GoOn<'a> = &'a (dyn Fn() -> Result<()> + Sync);

/// A clone is a snapshot, which goes on just as the original would.
#[derive(Clone)]
pub struct Sim {
    pub tick: Tick,
    /// By layer; `None` for one that has no particles.
    systems: Vec<Option<Box<System>>>,
    /// They take steps of their own, as far into the tick as the simulation has been brought.
    gases: Vec<Gas>,
    /// The layers that have particles, parents before their children.
    order: Vec<usize>,
    media: Vec<Medium>,
    /// For each layer from a table, with its index.
    playbacks: Vec<(usize, Playback)>,
    /// For each layer that nests a scene, with its index.
    copies: Vec<(usize, Copies)>,
    /// What those held when they were last run.
    nested: Load,
    /// No fewer than the rows that all the stores hold.
    rows: usize,
}

/// A blank state for each layer that passes `test`, with its index.
fn for_layers<T: Default>(plan: &Plan, test: fn(&LayerPlan) -> bool) -> Vec<(usize, T)> {
    let layers =
        plan.order.iter().filter(|&&index| plan.layers[index].as_deref().is_some_and(test));
    layers.map(|&index| (index, T::default())).collect()
}

impl Sim {
    pub fn new(plan: &Plan) -> Self {
        let systems = plan.layers.iter().map(|layer| Some(Box::new(System::new(layer.clone()?))));
        let systems: Vec<_> = systems.collect();
        let begins =
            systems.iter().flatten().map(|system| system.emitter.begin(&system.plan().emission));
        Self {
            playbacks: for_layers(plan, |layer| layer.dataset.is_some()),
            copies: for_layers(plan, |layer| layer.nest.is_some()),
            nested: Load::default(),
            tick: Tick::before(begins.fold(Time::ZERO, Time::min), plan),
            media: Medium::all(plan, &systems),
            systems,
            gases: plan.gases.iter().cloned().map(Gas::new).collect(),
            order: plan.order.clone(),
            rows: 0,
        }
    }

    /// Goes on under another plan, which would have brought it to this same state.
    pub fn follow(&mut self, plan: &Plan) {
        for (system, layer) in self.systems.iter_mut().flatten().zip(plan.layers.iter().flatten()) {
            system.follow(layer.clone(), &self.tick);
        }
        for (fluid, keys) in self.tick.fluids.iter_mut().zip(&plan.fluids) {
            fluid.follow(keys.clone(), plan);
        }
        self.gases.iter_mut().zip(&plan.gases).for_each(|(gas, plan)| gas.follow(plan.clone()));
        self.media.iter_mut().for_each(|medium| medium.follow(&self.systems));
        self.tick.colliders.follow(plan);
        // These follow from the time alone, and are made again at the next look.
        for &(layer, _) in &self.playbacks {
            self.systems[layer].iter_mut().for_each(|system| system.store.clear());
        }
        self.playbacks = for_layers(plan, |layer| layer.dataset.is_some());
        (self.copies, self.nested) =
            (for_layers(plan, |layer| layer.nest.is_some()), Load::default());
    }

    /// The particles of a layer, if it has any.
    pub fn system(&self, layer: usize) -> Option<&System> {
        self.systems[layer].as_deref()
    }

    /// Runs on to the tick that holds `time`, which must not be an earlier one. Between ticks it
    /// asks `go_on`, whose error ends the run.
    pub fn advance(&mut self, time: Time, go_on: GoOn) -> Result<()> {
        self.run_to(time, go_on)?;
        for (layer, playback) in &mut self.playbacks {
            let system = self.systems[*layer].as_deref_mut().expect("rows are particles");
            let dataset = system.plan().dataset.clone().expect("it was listed for that");
            playback.show(&dataset, system, &self.tick, time)?;
        }
        if self.copies.is_empty() {
            return Ok(());
        }
        self.nested = Load::default();
        let own = self.alive(time);
        let mut load = Load { particles: own, copies: 0 };
        for (layer, copies) in &mut self.copies {
            let system = self.systems[*layer].as_deref().expect("copies are particles");
            let nest = system.plan().nest.as_ref().expect("it was listed for that");
            load = copies.advance((system, nest), (&self.tick, time), load, go_on)?;
        }
        self.nested = Load { particles: load.particles - own, ..load };
        Ok(())
    }

    /// The copy of a nested scene that a live particle has, at the time that was last advanced to.
    pub fn copy(&self, layer: usize, id: u64) -> Option<&Instance> {
        self.copies.iter().find(|(other, _)| *other == layer)?.1.of(id)
    }

    /// Leaves out what nothing depends on, and so is needed only for a look.
    fn run_to(&mut self, time: Time, go_on: GoOn) -> Result<()> {
        while self.tick.span.end <= time {
            go_on()?;
            self.advance_gases(self.tick.last(), go_on)?;
            self.step(time)?;
        }
        self.advance_gases(time, go_on)
    }

    fn advance_gases(&mut self, time: Time, go_on: GoOn) -> Result<()> {
        let Self { gases, systems, tick, .. } = self;
        gases.iter_mut().try_for_each(|gas| gas.advance(time, systems, tick, go_on))
    }

    pub fn gases(&self) -> &[Gas] {
        &self.gases
    }

    pub fn gas(&self, index: usize) -> &Gas {
        &self.gases[index]
    }

    /// Moves into the next tick, on the way to `time`.
    fn step(&mut self, time: Time) -> Result<()> {
        self.systems.iter_mut().flatten().for_each(|system| system.end_tick(&self.tick));
        self.tick.index += 1;
        self.tick.span = self.tick.clock.span_of(self.tick.index);
        self.tick.colliders.advance(&self.tick.span);
        self.rows = self.systems.iter().flatten().map(|system| system.store.rows()).sum();
        self.tick.gases.iter_mut().zip(&self.gases).for_each(|(flow, gas)| *flow = gas.current());
        // A fluid is at rest while a loop warms up.
        for fluid in self.tick.fluids.iter_mut().filter(|_| self.tick.index >= 0) {
            if self.tick.span.contains(&time) {
                fluid.remember_dye();
            }
            fluid.step(&self.tick.span);
        }
        self.systems.iter_mut().flatten().for_each(|system| system.begin_tick(&self.tick));
        self.survey(Turn::BeforeBirths);
        for medium in &mut self.media {
            medium.step(&mut self.systems, &self.tick)?;
        }
        for place in 0..self.order.len() {
            let layer = self.order[place];
            let mut system = self.systems[layer].take().expect("the order lists only systems");
            let outcome = self.run_tick(&mut system);
            self.systems[layer] = Some(system);
            outcome?;
        }
        if self.tick.span.contains(&time) {
            self.survey(Turn::IfSeen);
        }
        Ok(())
    }

    fn survey(&mut self, turn: Turn) {
        for layer in 0..self.systems.len() {
            if let Some(mut system) = self.systems[layer].take() {
                system.survey(turn, &self.systems, &self.tick);
                self.systems[layer] = Some(system);
            }
        }
    }

    fn run_tick(&mut self, system: &mut System) -> Result<()> {
        let parent = system.plan().parent;
        let mut made = 0;
        loop {
            let again = system.list_births(
                parent.and_then(|parent| self.systems[parent].as_deref_mut()),
                &self.tick,
            );
            if system.listed_births() > 0 {
                self.check_room(system, made)?;
                made += system.listed_births();
                self.rows += system.listed_births();
                system.give_birth(parent.and_then(|parent| self.system(parent)), &self.tick);
            }
            if !again {
                system.survey(Turn::AfterBirths, &self.systems, &self.tick);
                return Ok(());
            }
        }
    }

    /// Refuses the listed births if they pass a limit. The layer has `made` others in this tick.
    fn check_room(&self, system: &System, made: usize) -> Result<()> {
        let (emit, planned) = (&system.plan().emission, system.listed_births());
        let fits = |held: usize| held + planned <= limits::PARTICLES;
        let alive = || {
            let last = self.tick.last();
            self.alive(last) + system.store.alive(last)
        };
        let floods = made + planned > emit.most_tries;
        let trouble = if let Emitter::Pool(pool) = &system.emitter
            && (pool.is_churning(&self.tick.span) || (floods && system.plan().can_be_killed))
        {
            format!(
                "passes the limit of {} s on the least life in a pool, since its particles die in \
                 a collision as they are born; move them off the collider, or use `rate`",
                limits::POOL_LIFE
            )
        } else if floods && (made > 0 || emit.chance < 1.0 || emit.max_alive.is_some()) {
            format!(
                "passes the limit of {} births tried in one tick; lower its rate or count, or \
                 raise `tick_rate`",
                emit.most_tries
            )
        } else if fits(self.rows) || fits(alive()) {
            return Ok(());
        } else {
            format!(
                "passes the limit of {} live particles; lower its rate, count or life",
                limits::PARTICLES
            )
        };
        let (time, name) = (self.tick.span.start.seconds(), &system.plan().name);
        Err(Error::input(format!("at {time:.3} s, `emit` of layer `{name}` {trouble}")))
    }

    /// How many particles are alive at a moment of the current tick, those of nested scenes too.
    pub fn alive(&self, time: Time) -> usize {
        let own = self.systems.iter().flatten().map(|system| system.store.alive(time));
        own.sum::<usize>() + self.nested.particles
    }

    /// A fluid's dye at a moment of the current tick, row by row, premultiplied in the blend space.
    pub fn dye(&self, fluid: usize, time: Time) -> Vec<[f32; 4]> {
        self.tick.fluids[fluid].dye(self.tick.share(time))
    }

    /// Runs until the last particle has died and the last smoke has cleared, and gives that time,
    /// unless it is after `latest`.
    pub fn run_out(mut self, latest: Time, go_on: GoOn) -> Result<Option<Time>> {
        if !self.systems.iter().flatten().any(|system| system.plan().is_timed_by_motion) {
            self.tick.fluids.clear();
            self.systems.iter_mut().flatten().for_each(|system| system.motion.is_frozen = true);
        }
        let too_late = self.tick.clock.span_of(self.tick.clock.tick_of(latest)).end;
        let mut last_death = Time::ZERO;
        while self.tick.span.end <= latest {
            self.run_to(self.tick.span.end, go_on)?;
            self.advance_gases(self.tick.last(), go_on)?;
            let (span, mut is_over) = (&self.tick.span, self.gases.iter().all(Gas::has_cleared));
            for system in self.systems.iter_mut().flatten() {
                if let Some(last) = system.plan().last_needed {
                    is_over = is_over && last < span.end;
                    continue;
                }
                let outlives = |(_, block, mut rows): (_, &store::Block, Range<usize>)| {
                    rows.any(|row| block.death.get(row) >= too_late)
                };
                if !system.plan().can_be_killed && system.store.from(system.newborn).any(outlives) {
                    return Ok(None);
                }
                system.store.deaths(store::Row::default(), span, |at| {
                    let (block, row) = system.store.at(at);
                    last_death = last_death.max(block.death.get(row));
                });
                is_over = is_over
                    && system.emitter.is_spent()
                    && system.store.alive(self.tick.last()) == 0;
            }
            if is_over {
                return Ok(Some(
                    self.gases.iter().map(|gas| gas.last_seen).fold(last_death, Time::max),
                ));
            }
        }
        Ok(None)
    }
}
