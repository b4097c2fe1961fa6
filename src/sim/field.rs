//! What a layer's forces do to one particle over one tick.

use super::{Tick, ballistic::State, clock::Clock, noise::Waves};
use crate::{
    base::math::Vec3,
    scene::force::{Flow, Force},
};

/// The forces on a particle, taken as constant for a tick.
#[derive(Clone, Copy)]
pub struct Push {
    pub acceleration: Vec3,
    pub drag: f32,
    /// The velocity of the flows that carry it, on top of its own.
    pub carry: Vec3,
}

/// One force, with its keyframed values as they are in the middle of the tick.
pub struct Field<'a> {
    force: &'a Force,
    /// An acceleration, a wind's velocity, or a centre.
    vector: Vec3,
    /// A strength or a speed.
    amount: f32,
    waves: Option<Box<Waves>>,
}

impl<'a> Field<'a> {
    pub fn new(force: &'a Force, scene_seed: u64, clock: &Clock) -> Self {
        let waves = if let Force::Noise(noise) = force {
            Some(Waves::new(noise, scene_seed, clock))
        } else {
            None
        };
        Self { force, vector: Vec3::ZERO, amount: 0.0, waves: waves.map(Box::new) }
    }

    pub fn set_time(&mut self, seconds: f64) {
        (self.vector, self.amount) = match self.force {
            Force::Acceleration(force) => (force.acceleration.at(seconds), 0.0),
            Force::Attractor(force) => (force.centre.at(seconds), force.strength.at(seconds)),
            Force::Wind(force) => (force.velocity.at(seconds), 0.0),
            Force::Vortex(force) => (force.centre.at(seconds), force.speed.at(seconds)),
            Force::Noise(force) => (Vec3::ZERO, force.speed.at(seconds)),
            Force::Fluid(_) => (Vec3::ZERO, 0.0),
        };
        self.waves.iter_mut().for_each(|waves| waves.set_time(seconds));
    }

    /// Adds this force on a particle that sets off from `from` for `seconds`.
    ///
    /// Fields are read halfway along the step, which keeps orbits from gaining energy.
    #[inline(always)]
    pub fn add_to(&self, push: &mut Push, from: State, seconds: f32, tick: &Tick) {
        let halfway = from.position + from.velocity * (0.5 * seconds);
        let (flow, velocity) = match self.force {
            Force::Acceleration(_) => return push.acceleration += self.vector,
            Force::Attractor(attractor) => {
                let offset = self.vector - halfway;
                let squared = offset.dot(offset);
                let falloff = attractor
                    .radius
                    .map_or(1.0, |radius| 1.0 / (1.0 + squared / (radius * radius)));
                // The added 1 px² softens the centre, where the direction is undefined.
                return push.acceleration +=
                    offset * (self.amount * falloff / (squared + 1.0).sqrt());
            }
            Force::Wind(wind) => (&wind.flow, self.vector),
            Force::Vortex(vortex) => {
                (&vortex.flow, self.along_step(&vortex.flow, halfway, seconds))
            }
            Force::Noise(noise) => (&noise.flow, self.along_step(&noise.flow, halfway, seconds)),
            Force::Fluid(current) => {
                let tank = &tick.tanks[current.fluid.0];
                let velocity = match current.smooth {
                    true => tank.drift(from.position, seconds),
                    false => tank.cell_drift(from.position, seconds),
                };
                (&current.flow, velocity)
            }
        };
        match flow.grip {
            Some(grip) => {
                push.drag += grip;
                push.acceleration += velocity * grip;
            }
            None => push.carry += velocity,
        }
    }

    /// A flow's velocity over a step. One that carries also moves the point at which it is read.
    #[inline(always)]
    fn along_step(&self, flow: &Flow, halfway: Vec3, seconds: f32) -> Vec3 {
        let first = self.swirl(halfway);
        if flow.grip.is_some() { first } else { self.swirl(halfway + first * (0.5 * seconds)) }
    }

    #[inline(always)]
    fn swirl(&self, point: Vec3) -> Vec3 {
        match (self.force, &self.waves) {
            (Force::Vortex(vortex), _) => {
                let round = vortex.axis.cross(point - self.vector);
                round * (self.amount / (round.dot(round) + vortex.radius * vortex.radius).sqrt())
            }
            (_, Some(waves)) => waves.at(point) * self.amount,
            _ => Vec3::ZERO,
        }
    }
}
