//! Where a particle is: its flight or its steps, and the offsets that lie on top of either.

use super::{
    LAPS,
    builder::{Builder, Kinematics, LifePoint},
    curve::area_under,
    input::Input,
};
use crate::{
    base::{ballistic::Flight, limits, math::Vec3},
    formula::{Number, Vector, each_row, vectorised},
    scene::{
        Computed, Name,
        particles::{Orbit, Wrap},
        path::Formula,
        setting::Setting,
        single::Population,
    },
};

/// Seconds before and after, over which the speed of a point that follows a formula is measured.
const SOON: f32 = 1.0 / 512.0;

/// What some seconds of a steady acceleration and drag do to a state.
pub struct Glide<'g> {
    decay: Number<'g>,
    pub glide: Number<'g>,
    fall: Number<'g>,
}

impl<'g> Glide<'g> {
    pub fn new(drag: Number<'g>, seconds: Number<'g>) -> Self {
        let [decay, glide, fall] = match drag.is(0.0) {
            true => [drag.constant(1.0), seconds, seconds * seconds * 0.5],
            false => vectorised(
                [drag, seconds],
                #[inline(always)]
                |[drag, seconds]| {
                    let Flight { decay, glide, fall } = Flight::new(drag, seconds);
                    [decay, glide, fall]
                },
            ),
        };
        Self { decay, glide, fall }
    }

    pub fn apply(
        &self,
        Kinematics { position, velocity }: Kinematics<'g>,
        acceleration: Vector<'g>,
    ) -> Kinematics<'g> {
        Kinematics {
            position: position.plus(velocity.times(self.glide).plus(acceleration.times(self.fall))),
            velocity: velocity.times(self.decay).plus(acceleration.times(self.glide)),
        }
    }
}

impl<'g> Builder<'g> {
    /// A live particle's moment, but for its state.
    pub fn later(&self) -> LifePoint<'g> {
        LifePoint { age: Some(self.input(Input::Age)), ..self.birth() }
    }

    /// As steps have left it.
    pub fn stepped(&self, axes: usize) -> Kinematics<'g> {
        let vector = |input: fn(u8) -> Input| {
            let vector = Vector::from(self.inputs(input));
            if axes == 3 { vector } else { vector.without_z() }
        };
        Kinematics { position: vector(Input::Position), velocity: vector(Input::Velocity) }
    }

    pub fn at_birth(&self) -> Kinematics<'g> {
        Kinematics {
            position: self.keep_vector("origin", self.placement().position),
            velocity: self.keep_vector("launch", self.launch().velocity),
        }
    }

    /// The closed form of gravity, drag and a pace.
    pub fn flown(&self) -> Kinematics<'g> {
        let (layer, at, age) = (self.layer, self.later(), self.input(Input::Age));
        if layer.population == Population::Listed {
            return self.at_birth();
        }
        let seconds = layer.speed_over_life.as_ref().and_then(Computed::given).cloned().map_or(
            age,
            |curve| {
                let [area] = each_row([self.progress(age)], move |[progress]| {
                    [area_under(&curve, progress)]
                });
                self.span_of_life() * area
            },
        );
        let state = self.glided(self.at_birth(), seconds);
        Kinematics { velocity: state.velocity.times(self.pace(at)), ..state }
    }

    /// After some seconds of a steady gravity and drag.
    pub fn glided(&self, from: Kinematics<'g>, seconds: Number<'g>) -> Kinematics<'g> {
        let (layer, at) = (self.layer, self.later());
        Glide::new(self.number(&layer.drag, at), seconds)
            .apply(from, self.vector(&layer.gravity, at))
    }

    pub fn pace(&self, at: LifePoint<'g>) -> Number<'g> {
        match &self.layer.speed_over_life {
            None => self.constant(1.0),
            Some(Computed::Formula(formula, _)) => self.formula(formula, at)[0],
            Some(Computed::Given(curve)) => {
                let (curve, progress) = (curve.clone(), self.name(Name::Progress, at));
                each_row([progress], move |[progress]| [curve.0.at(progress.into())])[0]
            }
        }
    }

    /// With its path, its orbit, its targets and its displacement.
    pub fn offset(&self, free: Kinematics<'g>) -> Kinematics<'g> {
        let mut state = free;
        if let Some(path) = &self.layer.path {
            state = self.bent(state, path);
        }
        if self.layer.is_carried() {
            state = self.carried(state);
        }
        if let Some(orbit) = &self.layer.orbit {
            state = self.orbiting(state, orbit);
        }
        if let Some(share) = self.unguided() {
            let guided = self.guided(free);
            let kept = |whole: Vector<'g>, free: Vector<'g>| {
                let more = |whole: Number<'g>, free: Number<'g>| match whole.node == free.node {
                    true => self.constant(0.0),
                    false => (whole - free) * share,
                };
                whole.zip(free, more)
            };
            state = Kinematics {
                position: guided.position.plus(kept(state.position, free.position)),
                velocity: guided.velocity.plus(kept(state.velocity, free.velocity)),
            };
        }
        if let Some(displace) = &self.layer.displace {
            let at = self.seen(state);
            state = Kinematics {
                position: state.position.plus(self.vector(displace, at)),
                velocity: state.velocity.plus(self.velocity_of(displace, at)),
            };
        }
        state
    }

    /// Moved as far as its `position` has since its birth.
    fn carried(&self, state: Kinematics<'g>) -> Kinematics<'g> {
        let (key, at) = (&self.layer.position.value, self.later());
        let flown = state.position - self.keep_vector("centre", self.placement().centre);
        Kinematics {
            position: flown.plus(self.vector(key, at)),
            velocity: state.velocity.plus(self.velocity_of(key, at)),
        }
    }

    /// How fast a point moves. A jump is no movement, and there is no time before 0.
    pub fn velocity_of(&self, point: &Setting<Vec3>, at: LifePoint<'g>) -> Vector<'g> {
        let [before, now, after] =
            [at.after(-SOON), at, at.after(SOON)].map(|at| self.vector(point, at));
        let is_first = self.name(Name::Time, at).below(SOON);
        let change = (now - before)
            .zip(after - now, |before, after| is_first.select(after, slope(before, after)));
        change * (1.0 / SOON)
    }

    /// A live particle's moment, with a state as a trace would show it.
    pub fn seen(&self, state: Kinematics<'g>) -> LifePoint<'g> {
        LifePoint { state: Some(self.wrapped(state)), ..self.later() }
    }

    pub fn wrapped(&self, Kinematics { position, velocity }: Kinematics<'g>) -> Kinematics<'g> {
        let wrap = |value: Number<'g>, length: f32| {
            if length > 0.0 { value - (value / length).floor() * length } else { value }
        };
        let [width, height] = self.wrap();
        let position =
            Vector { x: wrap(position.x, width), y: wrap(position.y, height), ..position };
        Kinematics { position, velocity }
    }

    /// The length of each axis that wraps, or 0.
    pub fn wrap(&self) -> [f32; 2] {
        let Vec3 { x: width, y: height, .. } = self.spec.canvas.corner();
        match self.layer.wrap {
            None => [0.0; 2],
            Some(Wrap::X) => [width, 0.0],
            Some(Wrap::Y) => [0.0, height],
            Some(Wrap::Both) => [width, height],
        }
    }

    /// Whether the stored position is wrapped, while a path needs the whole way that was gone.
    pub fn counts_laps(&self) -> bool {
        self.layer.is_stepped() && self.layer.wrap.is_some() && self.layer.path.is_some()
    }

    fn bent(
        &self,
        Kinematics { position, velocity }: Kinematics<'g>,
        path: &Formula,
    ) -> Kinematics<'g> {
        /// Half the distance over which the path's slope is measured.
        const NEAR: f64 = 1.0 / 256.0;
        let birth = self.at_birth();
        let ahead = birth.velocity.without_z().unit_or(Vec3::RIGHT);
        let [across, down] = [0, 1].map(|axis| self.input(Input::Column(LAPS + axis)));
        let laps = if self.counts_laps() { Vector::flat(across, down) } else { self.zero() };
        let x = (position.plus(laps) - birth.position).dot(ahead);
        let at = |path: &Formula, x: f64| path.at(x).clamp(-limits::NUMBER, limits::NUMBER);
        let (for_offset, for_slope) = (path.clone(), path.clone());
        let [offset] = each_row([x], move |[x]| [at(&for_offset, x.into()) as f32]);
        let [slope] = each_row([x], move |[x]| {
            let x = f64::from(x);
            [((at(&for_slope, x + NEAR) - at(&for_slope, x - NEAR)) / (2.0 * NEAR)) as f32]
        });
        Kinematics {
            position: position.plus(ahead.perpendicular().times(offset)),
            velocity: velocity.plus(ahead.perpendicular().times(slope * velocity.dot(ahead))),
        }
    }

    fn orbiting(
        &self,
        Kinematics { position, velocity }: Kinematics<'g>,
        orbit: &Orbit,
    ) -> Kinematics<'g> {
        let (at, age) = (self.later(), self.input(Input::Age));
        let [from, angle, speed, tilt] = [&orbit.radius, &orbit.angle, &orbit.speed, &orbit.tilt]
            .map(|key| self.number(key, at));
        let widening = orbit
            .radius_at_death
            .as_ref()
            .map_or(self.constant(0.0), |to| self.number(to, at) - from);
        let radius = from.plus(widening.times(self.progress(age)));
        let outward = Vector::heading(angle.plus(speed.times(age)).turns());
        let [outward, ahead] = [outward, outward.perpendicular()].map(|way| way.tilted(tilt));
        let life = self.span_of_life();
        let velocity =
            if widening.is(0.0) { velocity } else { velocity.plus(outward * (widening / life)) };
        Kinematics {
            position: position.plus(outward * radius),
            velocity: velocity.plus(ahead * (radius * (speed * 1_f32.to_radians()))),
        }
    }
}

/// The mean of the changes before and after, or the lesser if the other is a jump.
fn slope<'g>(before: Number<'g>, after: Number<'g>) -> Number<'g> {
    let (lesser, greater) = (before.abs().min(after.abs()), before.abs().max(after.abs()));
    let gentler = before.abs().below(after.abs()).select(before, after);
    greater.above(2.0 * lesser).select(gentler, (before + after) * 0.5)
}
