//! A key's forms (constants, ranges, choices, keyframes and formulas) as numbers of a graph.

use super::{
    builder::{Builder, LifePoint},
    input::{Current, Input},
    slots,
};
use crate::{
    base::{clock::Clock, color::Srgba, math::Vec3},
    formula::{Number, Vector, Wide, each_row_with},
    scene::{
        Name,
        force::{Effect, Flockmates, Softening},
        setting::{Form, Setting, Site},
        value::{Mix, Random, Value},
    },
};
use std::{array::from_fn, fmt::Debug};

/// A value of `N` numbers.
pub trait Parts<const N: usize>: Mix + Debug + Send + Sync + 'static {
    /// Whether each part of a range has a draw of its own.
    const DRAWS_EACH: bool = false;

    fn parts(self) -> [f32; N];
}

impl Parts<1> for f32 {
    fn parts(self) -> [f32; 1] {
        [self]
    }
}

impl Parts<3> for Vec3 {
    const DRAWS_EACH: bool = true;

    fn parts(self) -> [f32; 3] {
        self.to_array()
    }
}

impl Parts<4> for Srgba {
    fn parts(self) -> [f32; 4] {
        self.0
    }
}

impl<'g> Builder<'g> {
    pub fn number(&self, key: &Setting<f32>, at: LifePoint<'g>) -> Number<'g> {
        self.value(key, at)[0]
    }

    pub fn vector(&self, key: &Setting<Vec3>, at: LifePoint<'g>) -> Vector<'g> {
        self.value(key, at).into()
    }

    /// Whether a key stays as it is at birth. Those of a single particle are all read again.
    pub fn is_fixed<T: Mix>(&self, key: &Setting<T>) -> bool {
        if self.layer.is_single() { key.is_steady() } else { key.is_fixed() }
    }

    /// A key at a moment. What cannot change after birth is worked out then, and kept.
    pub fn value<const N: usize, T: Parts<N>>(
        &self,
        key: &Setting<T>,
        at: LifePoint<'g>,
    ) -> [Number<'g>; N] {
        if at.age.is_some() && self.is_fixed(key) {
            let parts = self.value(key, self.birth());
            let name = |part: usize| {
                if N == 1 { key.path.clone() } else { format!("{}.{part}", key.path) }
            };
            return from_fn(|part| self.keep(&name(part), parts[part]));
        }
        match &key.form {
            Form::Formula(formula) => {
                let parts = self.formula(formula, at);
                from_fn(|part| parts[part])
            }
            Form::Given(value) => {
                let is_random =
                    value.stops.iter().any(|stop| !matches!(stop.value, Random::Constant(_)));
                let slot = slots::of(&key.path);
                let draws = [0, 1, 2].map(|word| {
                    match self.draw(slot.after(word * u8::from(T::DRAWS_EACH))) {
                        _ if !is_random => self.constant(0.5),
                        draw if at.age.is_some() => self.keep(&format!("{}.draw", key.path), draw),
                        draw => draw,
                    }
                });
                self.given(value, draws, at)
            }
        }
    }

    fn given<const N: usize, T: Parts<N>>(
        &self,
        value: &Value<T>,
        draws: [Number<'g>; 3],
        at: LifePoint<'g>,
    ) -> [Number<'g>; N] {
        if let Some(&Random::Range(min, max)) = value.steady() {
            let (min, max) = (min.parts(), max.parts());
            return from_fn(|part| {
                let reach = self.constant(max[part] - min[part]);
                self.constant(min[part]).plus(reach.times(draws[part.min(2)]))
            });
        }
        let ([a, b, c], [d, e, f]) =
            (draws, if value.steady().is_some() { self.zero().parts() } else { at.seconds });
        let parts =
            each_row_with(value.clone(), [a, b, c, d, e, f], |value, [a, b, c, d, e, f]| {
                value.draw(f64::join([d, e, f]), [a, b, c]).parts()
            });
        // A part that is always the same, as z mostly is, stays a constant.
        let all = || value.stops.iter().flat_map(|stop| stop.value.extremes()).map(T::parts);
        let first = all().next().expect("there is a stop");
        from_fn(|part| match all().all(|parts| parts[part] == first[part]) {
            true => self.constant(first[part]),
            false => parts[part],
        })
    }
}

/// A particle at one moment, as the scene's forces and properties see it.
pub struct At<'a, 'g>(pub &'a Builder<'g>, pub LifePoint<'g>);

impl<'g> Site<'g> for At<'_, 'g> {
    fn number(&self, key: &Setting<f32>) -> Number<'g> {
        self.0.number(key, self.1)
    }

    fn vector(&self, key: &Setting<Vec3>) -> Vector<'g> {
        self.0.vector(key, self.1)
    }

    fn color(&self, key: &Setting<Srgba>) -> [Number<'g>; 4] {
        self.0.value(key, self.1)
    }

    fn name(&self, name: Name) -> Number<'g> {
        self.0.name(name, self.1)
    }

    fn seconds(&self) -> [Number<'g>; 3] {
        self.1.seconds
    }

    fn stagger(&self) -> Number<'g> {
        self.0.keep("stagger", self.0.draw(slots::PHASE))
    }

    fn drift(&self, current: Current) -> Vector<'g> {
        let drift = Vector::from(self.0.inputs(|axis| Input::Drift(current, axis)));
        if let Current::Fluid { .. } = current { drift.without_z() } else { drift }
    }

    fn flockmates(&self, radius: &Setting<f32>) -> Flockmates<'g> {
        self.0.flockmates(radius, self.1)
    }

    fn gravitation(&self, strength: &Setting<f32>, softening: &Softening) -> Effect<'g> {
        self.0.gravitation(strength, softening, self.1)
    }

    fn seed(&self) -> u64 {
        self.0.spec.seed
    }

    fn clock(&self) -> Clock {
        self.0.clock
    }
}
