//! Particles that act on each other as one matter. Knows nothing of how a solver works.
//!
//! At the start of a tick, the live particles of all the layers that name a matter are gathered
//! into [`Bodies`]. Its solver takes them to the end of the tick, and each layer keeps the result
//! in `ahead`, so that any moment of the tick can be looked at as usual. A particle flies freely for
//! the rest of the tick that it is born in, so births never wait for a solver.

mod ahead;
mod bodies;
mod fill;
mod grains;
mod liquid;

pub use ahead::End;

use super::{Tick, motion::Motion, system::System};
use crate::{
    Error, Result,
    plan::Plan,
    scene::{
        collider::{Collide, Response},
        matter::Matter,
    },
};
use bodies::{Bodies, Gathering};

/// All that a solver needs besides its bodies.
pub struct Surroundings<'a> {
    pub tick: &'a Tick,
    /// The layers of the matter.
    pub members: &'a [Motion],
}

impl Surroundings<'_> {
    /// The rules of a member whose colliders the solver keeps its bodies out of.
    pub fn rules(&self, member: usize) -> impl Iterator<Item = &Collide> {
        let rules = self.members[member].plan.stepping.iter().flat_map(|all| &all.collide);
        rules.filter(|rule| !matches!(rule.response, Response::Die | Response::Stop))
    }
}

#[derive(Clone)]
enum Solver {
    Liquid(Box<liquid::Liquid>),
    Grains(Box<grains::Grains>),
}

impl Solver {
    fn new(matter: &Matter, plan: &Plan) -> Self {
        match matter {
            Matter::Liquid(keys) => Self::Liquid(Box::new(liquid::Liquid::new(keys, plan.canvas))),
            Matter::Grains(keys) => Self::Grains(Box::new(grains::Grains::new(keys))),
        }
    }

    /// Takes the bodies to the end of the tick. An error completes "matter `NAME` …".
    fn step(&mut self, bodies: &mut Bodies, around: &Surroundings) -> Result<(), String> {
        match self {
            Self::Liquid(liquid) => liquid.step(bodies, around),
            Self::Grains(grains) => grains.step(bodies, around),
        }
    }
}

/// Working memory, which a snapshot leaves behind. No result may depend on what it holds.
#[derive(Default)]
pub struct Spare<T>(pub T);

impl<T: Default> Clone for Spare<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// One matter of a scene.
#[derive(Clone)]
pub struct Medium {
    name: String,
    layers: Vec<usize>,
    members: Vec<Motion>,
    solver: Solver,
    gathering: Spare<Gathering>,
}

impl Medium {
    /// One for each matter of the plan.
    pub fn all(plan: &Plan, systems: &[Option<Box<System>>]) -> Vec<Self> {
        let medium = |(index, (name, matter)): (usize, &(String, Matter))| {
            let member = |(layer, system): (usize, &Option<Box<System>>)| {
                let motion = &system.as_ref()?.motion;
                (motion.stepping()?.matter == Some(index)).then(|| (layer, motion.clone()))
            };
            let (layers, members) = systems.iter().enumerate().filter_map(member).unzip();
            let (solver, gathering) = (Solver::new(matter, plan), Spare::default());
            Self { name: name.clone(), layers, members, solver, gathering }
        };
        plan.matters.iter().enumerate().map(medium).collect()
    }

    /// Takes the plans that its layers now have.
    pub fn follow(&mut self, systems: &[Option<Box<System>>]) {
        let members = self.layers.iter().filter_map(|&layer| systems[layer].as_ref());
        self.members = members.map(|system| system.motion.clone()).collect();
    }

    /// Works out where the particles that were born before `tick` are at its end.
    pub fn step(&mut self, systems: &mut [Option<Box<System>>], tick: &Tick) -> Result<()> {
        let systems = systems.iter_mut().enumerate();
        let mut systems: Vec<&mut System> = systems
            .filter(|(layer, _)| self.layers.contains(layer))
            .filter_map(|(_, system)| system.as_deref_mut())
            .collect();
        let Spare(gathering) = &mut self.gathering;
        let bodies = gathering.gather(&mut systems, tick);
        if bodies.is_empty() {
            return Ok(());
        }
        let around = Surroundings { tick, members: &self.members };
        self.solver.step(bodies, &around).map_err(|trouble| {
            let (time, name) = (around.tick.span.start.seconds(), &self.name);
            Error::input(format!("at {time:.3} s, matter `{name}` {trouble}"))
        })?;
        gathering.hand_back(&mut systems);
        Ok(())
    }
}
