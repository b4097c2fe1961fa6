//! How long a particle lives, which growth or its pool can cut short.

use super::{builder::Builder, input::BirthInput, slots};
use crate::{
    base::{limits, time::Time},
    formula::{Number, Wide, each_row, vectorised},
    scene::{
        nest::Nest,
        particles::Grow,
        setting::Form,
        single::Population,
        value::{Mix, Random},
    },
};

#[derive(Clone, Copy)]
pub struct Life<'g> {
    /// As a [`Time`].
    pub exactly: [Number<'g>; 3],
    /// What curves are spread over, even if a collision cuts the life short.
    pub seconds: Number<'g>,
    /// The age at which growth turns.
    pub turn: Number<'g>,
}

impl<'g> From<[Number<'g>; 4]> for Life<'g> {
    fn from([a, b, c, seconds]: [Number<'g>; 4]) -> Self {
        Self { exactly: [a, b, c], seconds, turn: seconds }
    }
}

#[inline(always)]
fn parts(life: Time) -> [f32; 4] {
    [life.part(0), life.part(1), life.part(2), life.seconds_f32()]
}

impl<'g> Builder<'g> {
    /// As `life` alone has it.
    pub fn natural_life(&self) -> Life<'g> {
        *self.natural_life.get_or_init(|| {
            let (key, at) = (&self.layer.life, self.birth());
            if let (Population::Lasting, Some(end)) = (self.layer.population, key.constant()) {
                let left =
                    move |birth| Time::from_seconds(end) - Time::from_seconds(f64::join(birth));
                return each_row(at.seconds, move |birth| parts(left(birth).max(Time::ZERO)))
                    .into();
            }
            if let Some(Nest { played: Some(seconds), time_scale, .. }) = self.layer.draw.nest() {
                let seconds = *seconds;
                let life = move |pace| {
                    Time::from_seconds((seconds / f64::from(pace)).min(limits::SECONDS))
                };
                return each_row([self.number(time_scale, at)], move |[pace]| parts(life(pace)))
                    .into();
            }
            let draw = self.draw(slots::of(&key.path));
            let (min, max, share) = match &key.form {
                Form::Formula(formula) => (0.0, 1.0, self.formula(formula, at)[0]),
                Form::Given(value) => match value.steady() {
                    Some(&Random::Constant(life)) => (life, life, self.constant(0.0)),
                    Some(&Random::Range(min, max)) => (min, max, draw),
                    _ => {
                        let (value, [a, b, c]) = (value.clone(), at.seconds);
                        let drawn = move |[a, b, c, draw]: [f32; 4]| {
                            parts(Time::from_short_seconds(
                                value.draw(f64::join([a, b, c]), [draw; 3]),
                            ))
                        };
                        return each_row([a, b, c, draw], drawn).into();
                    }
                },
            };
            vectorised(
                [share],
                #[inline(always)]
                move |[share]| parts(Time::from_short_seconds(min.mix(max, share))),
            )
            .into()
        })
    }

    pub fn life(&self) -> Life<'g> {
        *self.life.get_or_init(|| {
            let natural = self.natural_life();
            let life =
                self.layer.grow.as_ref().map_or(natural, |grow| self.outgrown(natural, grow));
            let (least, room) = match (self.layer.emit.pool, self.clock.period) {
                (Some(_), _) => {
                    (Time::from_seconds(limits::POOL_LIFE), self.born(BirthInput::Room))
                }
                // In a loop it makes way for itself.
                (_, Some(period)) if self.layer.is_single() => {
                    (Time::ZERO, period.split().map(|part| self.constant(part)))
                }
                _ => return life,
            };
            let ([a, b, c], [d, e, f]) = (life.exactly, room);
            let fitted = each_row([a, b, c, d, e, f], move |[a, b, c, d, e, f]| {
                parts(Time::join([a, b, c]).max(least).min(Time::join([d, e, f])))
            });
            Life { turn: life.turn, ..fitted.into() }
        })
    }

    fn outgrown(&self, Life { exactly: [a, b, c], .. }: Life<'g>, grow: &Grow) -> Life<'g> {
        let [size, rate] =
            [&*self.layer.draw.size, &*grow.rate].map(|key| self.number(key, self.birth()));
        let limit = grow.limit.as_ref().map(|limit| self.number(limit, self.birth()));
        let (has_limit, every) = (limit.is_some(), grow.every);
        let arguments = [a, b, c, size, rate, limit.unwrap_or(size)];
        let [a, b, c, seconds, turn] = each_row(arguments, move |[a, b, c, size, rate, limit]| {
            let (turns_at, ends_at) =
                growth(size.into(), rate.into(), has_limit.then_some(limit.into()), every);
            let natural = Time::join([a, b, c]);
            let [a, b, c, seconds] = parts(natural.min(ends_at));
            [a, b, c, seconds, turns_at.min(natural).seconds_f32()]
        });
        Life { exactly: [a, b, c], seconds, turn }
    }
}

/// The ages at which a growing size turns, and at which it is back to zero.
fn growth(size: f64, rate: f64, limit: Option<f64>, every: Option<Time>) -> (Time, Time) {
    let Some(limit) = limit.filter(|_| rate > 0.0) else {
        return (
            Time::NEVER,
            if rate < 0.0 { Time::from_seconds(size / -rate) } else { Time::NEVER },
        );
    };
    let reached = Time::from_seconds(((limit - size) / rate).max(0.0));
    let turn = every.map_or(reached, |every| Time((reached.0 / every.0 + 1) * every.0));
    (turn, turn + turn + Time::from_seconds(size / rate))
}
