//! The live copies of a nested scene, one for each particle of a layer.
//!
//! Nothing acts on a copy, so its state follows from its age alone. It is made and run only when the
//! host is looked at.

use super::{
    GoOn, Sim, System, Tick, column::Values, lanes::Scratch, rows::Rows, sample::sample_ranges,
};
use crate::{
    Error, Result,
    base::{limits, time::Time},
    plan::{NestPlan, Variant},
};
use rayon::prelude::*;
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

#[derive(Clone)]
pub struct Instance {
    /// Its particle's.
    id: u64,
    birth: Time,
    pub time_scale: f32,
    pub variant: Arc<Variant>,
    pub sim: Box<Sim>,
    /// Its own, as far as it has been run.
    pub time: Time,
}

/// A particle that has no copy yet.
struct Unstarted {
    id: u64,
    birth: Time,
    seed: u64,
    /// Its time scale, and then the parts of its arguments.
    values: Vec<f32>,
}

/// How much is alive in some copies, and in those that they hold.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub particles: usize,
    pub copies: usize,
}

/// Of one layer, in the order of their ids.
#[derive(Clone, Default)]
pub struct Copies(Vec<Instance>);

impl Copies {
    pub fn of(&self, id: u64) -> Option<&Instance> {
        self.0.binary_search_by_key(&id, |copy| copy.id).ok().map(|index| &self.0[index])
    }

    /// Brings the copies of those that are alive at `time` up to it. `before` is what the rest of the
    /// scene holds, and the result has this layer's added.
    pub fn advance(
        &mut self,
        (system, nest): (&System, &NestPlan),
        (tick, time): (&Tick, Time),
        before: Load,
        go_on: GoOn,
    ) -> Result<Load> {
        let copies = AtomicUsize::new(before.copies + system.store.alive(time));
        let particles = AtomicUsize::new(before.particles);
        let load = || Load { particles: particles.load(Relaxed), copies: copies.load(Relaxed) };
        let blame = |error: Error| {
            error.about(&format!("at {:.3} s, in layer `{}`", time.seconds(), system.plan().name))
        };
        check(load()).map_err(blame)?;
        let unstarted = self.cull(system, nest, tick, time);
        let run = |copy: &mut Instance| {
            check(load())?;
            copy.run(time, go_on)?;
            particles.fetch_add(copy.sim.alive(copy.time), Relaxed);
            copies.fetch_add(copy.sim.nested.copies, Relaxed);
            Ok(())
        };
        let old = self.0.par_iter_mut().find_map_first(|copy| run(copy).err());
        old.map_or(Ok(()), Err).map_err(blame)?;
        let begin = |particle: &Unstarted| {
            check(load())?;
            let mut copy = Instance::new(particle, nest)?;
            run(&mut copy).map(|()| copy)
        };
        let new: Vec<Result<_>> = unstarted.par_iter().map(begin).collect();
        self.0.extend(new.into_iter().collect::<Result<Vec<_>>>().map_err(blame)?);
        self.0.sort_unstable_by_key(|copy| copy.id);
        check(load()).map_err(blame).map(|()| load())
    }

    /// Drops the copies of the dead, and lists the living that have none.
    fn cull(
        &mut self,
        system: &System,
        nest: &NestPlan,
        tick: &Tick,
        time: Time,
    ) -> Vec<Unstarted> {
        let (mut living, mut unstarted, mut scratch) = (Vec::new(), Vec::new(), Scratch::default());
        for block in &system.store.blocks {
            for rows in sample_ranges(block) {
                let (run, when) = (Rows::run(block, rows.start), Values::Same(time));
                let values =
                    system.motion.run(&nest.values, run, when, tick, None, &mut scratch.registers);
                for (index, row) in rows.enumerate().filter(|&(_, row)| block.is_alive(row, time)) {
                    let id = block.id(row);
                    living.push(id);
                    unstarted.extend(self.of(id).is_none().then(|| Unstarted {
                        id,
                        birth: block.birth.get(row),
                        seed: system.plan().dice.seed_for(block.key.get(row)),
                        values:
                            (0..=nest.width()).map(|part| values.get(part).get(index)).collect(),
                    }));
                }
            }
        }
        self.0.retain(|copy| living.binary_search(&copy.id).is_ok());
        unstarted
    }
}

fn check(load: Load) -> Result<()> {
    let (most, what) = match load {
        Load { copies, .. } if copies > limits::COPIES => {
            (limits::COPIES, "copies of nested scenes")
        }
        Load { particles, .. } if particles > limits::PARTICLES => (limits::PARTICLES, "particles"),
        _ => return Ok(()),
    };
    Err(Error::input(format!(
        "the copies pass the limit of {most} live {what}; lower the rate, count or life"
    )))
}

impl Instance {
    fn new(
        &Unstarted { id, birth, seed, ref values }: &Unstarted,
        nest: &NestPlan,
    ) -> Result<Self> {
        let (variant, plan) = nest.copy(&values[1..], seed)?;
        super::gas::check_room(&variant.spec)?;
        let sim = Box::new(Sim::new(&plan));
        Ok(Self { id, birth, time_scale: values[0], variant, sim, time: Time::ZERO })
    }

    fn run(&mut self, host: Time, go_on: GoOn) -> Result<()> {
        let age = ((host - self.birth).0 as f64 * f64::from(self.time_scale)).round();
        let (spec, age) = (&self.variant.spec, Time(age as i64).min(Time::NEVER));
        self.time = spec.prewarm + age;
        if self.time.seconds() > limits::SECONDS
            || self.time.seconds() * spec.tick_rate > limits::TICKS
        {
            return Err(Error::input(
                "a copy's time passes the limits of a clip; lower `time_scale` or `life`",
            ));
        }
        self.sim.advance(self.time, go_on)
    }
}
