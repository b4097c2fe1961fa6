//! What a stepped layer's forces do to a particle over one tick.
//!
//! They are taken as steady for the tick, and read halfway along it, which keeps orbits from
//! gaining energy.

use super::{
    builder::{Builder, Kinematics, LifePoint},
    input::Input,
    motion::Glide,
    target::Guidance,
    values::At,
};
use crate::{
    base::math::Vec3,
    formula::{Number, Vector},
    scene::{Name, force::Effect},
};

/// The least pace, since the velocity is divided by it.
const CRAWL: f32 = 1e-6;

#[derive(Clone, Copy)]
pub struct Course<'g> {
    pub axes: usize,
    /// At the start of the tick, with what carries it and at its pace.
    pub velocity: Vector<'g>,
    pub acceleration: Vector<'g>,
    /// The velocity of the flows that carry it, on top of its own.
    pub carry: Vector<'g>,
    pub drag: Number<'g>,
    pub pace: Number<'g>,
    pub guidance: Option<Guidance<'g>>,
}

impl<'g> Builder<'g> {
    /// In two axes, if a particle that is in the plane of z = 0 is sure to stay there.
    pub fn course(&self) -> Course<'g> {
        let mut solids = self.layer.collide.iter().flat_map(|rule| &rule.with);
        let starts_flat = self.placement().position.z.is(0.0) && self.launch().velocity.z.is(0.0);
        let flat =
            (starts_flat && solids.all(|solid| solid.0.is_flat())).then(|| self.course_in(2));
        flat.filter(|flat| flat.acceleration.z.is(0.0) && flat.carry.z.is(0.0))
            .filter(|flat| flat.guidance.is_none_or(|guided| guided.from.position.z.is(0.0)))
            .unwrap_or_else(|| self.course_in(3))
    }

    fn course_in(&self, axes: usize) -> Course<'g> {
        let guidance = self.guidance(self.stepped(axes));
        let from = guidance.map_or(self.stepped(axes), |guided| guided.from);
        let guess = self.push(axes, (from, guidance), from.velocity);
        let reads_velocity = |name| matches!(name, Name::Velocity(_) | Name::Speed);
        if !self.layer.formulas.any_reads(reads_velocity) {
            return guess;
        }
        // A formula sees the velocity of halfway too, unless a collider may be holding the particle.
        let ahead = if self.layer.collide.is_empty() { 0.5 } else { 0.0 };
        let glide = Glide::new(guess.drag, self.input(Input::Span).times(self.constant(ahead)));
        self.push(
            axes,
            (from, guidance),
            glide
                .apply(Kinematics { velocity: guess.velocity, ..from }, guess.acceleration)
                .velocity,
        )
    }

    /// `velocity` is what formulas see.
    fn push(
        &self,
        axes: usize,
        (from, guidance): (Kinematics<'g>, Option<Guidance<'g>>),
        velocity: Vector<'g>,
    ) -> Course<'g> {
        let (layer, span) = (self.layer, self.input(Input::Span));
        let at_point = |position| LifePoint {
            seconds: self.inputs(Input::Midtick),
            age: Some(self.input(Input::Age) - 0.5 * span),
            state: Some(Kinematics { position, velocity }),
            uv: None,
        };
        let pace = self.pace(at_point(from.position));
        let pace = guidance.map_or(pace, |guided| pace * guided.freedom);
        let pace = pace.abs().below(CRAWL).select(CRAWL, pace);
        let half = 0.5 * span * pace;
        let halfway = from.position + from.velocity * half;
        let at = at_point(halfway);

        let (mut acceleration, mut drag) =
            (self.vector(&layer.gravity, at), self.number(&layer.drag, at));
        let mut carry = self.zero();
        if layer.has_central_force() {
            let outward =
                (halfway - self.keep_vector("centre", self.placement().centre)).unit_or(Vec3::ZERO);
            for (key, way) in [
                (&layer.radial_acceleration, outward),
                (&layer.tangential_acceleration, outward.perpendicular()),
            ] {
                if let Some(key) = key {
                    acceleration = acceleration.plus(way.times(self.number(key, at)));
                }
            }
        }
        for force in &layer.forces {
            match force.field().effect(&At(self, at)) {
                Effect::Acceleration(more) => acceleration = acceleration.plus(more),
                Effect::Solved { acceleration: more, carry: aside } => {
                    (acceleration, carry) = (acceleration.plus(more), carry.plus(aside));
                }
                Effect::Flow { velocity, grip: Some(grip) } => {
                    (acceleration, drag) =
                        (acceleration.plus(velocity.times(grip)), drag.plus(grip));
                }
                // A flow that carries also moves the point at which it is read.
                Effect::Flow { velocity, grip: None } => {
                    let again =
                        force.field().effect(&At(self, at_point(halfway + velocity * half)));
                    let Effect::Flow { velocity, .. } = again else { unreachable!("it is a flow") };
                    carry = carry.plus(velocity);
                }
            }
        }
        if let Some(most) = &layer.max_speed {
            let glide = Glide::new(drag, span * pace.abs());
            acceleration = acceleration.plus(braking(
                &glide,
                glide.apply(from, acceleration).velocity,
                self.number(most, at),
            ));
        }
        // Drag acts on the particle's own velocity, and not on what carries it. A pace is a clock
        // that runs at another rate, so it scales a velocity once and an acceleration twice. Run
        // backward, drag is growth, which is held to what `Flight` can follow.
        Course {
            axes,
            velocity: from.velocity.plus(carry) * pace,
            acceleration: acceleration.plus(carry.times(drag)) * (pace * pace),
            carry,
            drag: if layer.is_paced() { drag.times(pace).max(-0.5 / span) } else { drag },
            pace,
            guidance,
        }
    }
}

/// The acceleration that brings a velocity at the end of a glide down to the speed `most`.
fn braking<'g>(glide: &Glide<'g>, end: Vector<'g>, most: Number<'g>) -> Vector<'g> {
    let speed = end.length();
    let brakes = speed.above(most) * glide.glide.above(0.0);
    Vector::select(brakes, end * ((most / speed - 1.0) / glide.glide), end.constant(Vec3::ZERO))
}
