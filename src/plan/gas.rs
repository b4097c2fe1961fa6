//! What particles feed a gas, and what the scene's forces do to its air.

use super::{
    builder::{Builder, Kinematics, LifePoint},
    input::Input,
    values::At,
};
use crate::{
    base::clock::Clock,
    formula::{Graph, Node, Program},
    scene::{
        Name, Spec,
        force::{Effect, Force},
        gas::Gas,
    },
};
use std::cell::RefCell;

pub struct GasPlan {
    pub keys: Gas,
    /// Chooses its turbulence.
    pub seed: u32,
    /// The layers that feed it.
    pub feeders: Vec<usize>,
    /// Whether it carries any particles.
    pub carries: bool,
    /// From a position and the seconds: the acceleration, the velocity of the flows that carry, and
    /// of the others the sum of their velocities times their grips, and of their grips.
    pub forces: Option<Program<Input>>,
}

impl GasPlan {
    pub fn new(spec: &Spec, index: usize) -> Self {
        let (name, gas) = spec.gases.0.get_index(index).expect("one of the scene's gases");
        let feeders = spec
            .particle_layers()
            .filter(|(_, layer)| layer.feed.as_ref().is_some_and(|feed| feed.gas.0 == index));
        let mut all_forces = spec.particle_layers().flat_map(|(_, layer)| &layer.forces);
        Self {
            keys: gas.clone(),
            seed: xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), spec.seed) as u32,
            feeders: feeders.map(|(index, _)| index).collect(),
            carries: all_forces
                .any(|force| matches!(force, Force::Gas(force) if force.gas.0 == index)),
            forces: forces(spec, gas),
        }
    }
}

/// `None` if there are none, or no particles to show them.
fn forces(spec: &Spec, gas: &Gas) -> Option<Program<Input>> {
    // Any layer serves, since a gas's forces are checked to read nothing of a particle.
    let (_, layer) = spec.particle_layers().next().filter(|_| !gas.forces.is_empty())?;
    let (graph, clock) = (RefCell::new(Graph::default()), Clock::new(spec.tick_rate, None));
    let builder = Builder::new(spec, layer, clock, &graph, &|_| None);
    let state =
        Kinematics { position: builder.inputs(Input::Position).into(), velocity: builder.zero() };
    let site = At(&builder, LifePoint { state: Some(state), ..builder.birth() });
    let ([mut acceleration, mut carry, mut pull], mut grips) =
        ([builder.zero(); 3], builder.constant(0.0));
    for force in &gas.forces {
        match force.field().effect(&site) {
            Effect::Flow { velocity, grip: None } => carry = carry.plus(velocity),
            Effect::Flow { velocity, grip: Some(grip) } => {
                (pull, grips) = (pull.plus(velocity.times(grip)), grips.plus(grip));
            }
            Effect::Acceleration(more) => acceleration = acceleration.plus(more),
            Effect::Solved { .. } => unreachable!("only particles pull each other"),
        }
    }
    let numbers = [acceleration, carry, pull].into_iter().flat_map(|vector| vector.parts());
    let outputs: Vec<Node> = numbers.chain([grips]).map(|number| number.node).collect();
    Some(graph.borrow().compile(&outputs))
}

impl<'g> Builder<'g> {
    /// If the layer feeds: the position, the velocity, the size, the smoke, heat and fuel, and the grip.
    pub fn feed(&self, at: LifePoint<'g>) -> Option<Vec<Node>> {
        let feed = self.layer.feed.as_ref()?;
        let motion = [[0, 1, 2].map(Name::Position), [0, 1, 2].map(Name::Velocity)].concat();
        let keys = [&feed.size, &feed.smoke, &feed.heat, &feed.fuel, &feed.grip];
        let motion = motion.into_iter().map(|name| self.name(name, at));
        Some(motion.chain(keys.map(|key| self.number(key, at))).map(|number| number.node).collect())
    }
}
