//! A particle's way to its targets, which is a function of its age.
//!
//! Steps go on only while it is free. On the way, they keep the state that it left with; once it has
//! arrived, they keep it at rest on the target. So what steps have left is always where the present
//! flight or journey began.

use super::{
    POSITION, VELOCITY,
    area::Draws,
    builder::{Builder, Kinematics, LifePoint},
    input::Input,
};
use crate::{
    formula::{Number, Vector, Wide, each_row},
    scene::target::Target,
};

/// An age that no particle reaches.
const NEVER: f32 = 1e9;
/// The share of a journey before and after, over which the slope of its ease is measured.
const NEAR: f32 = 1.0 / 512.0;

/// One particle's journey to one target. The times are ages.
#[derive(Clone, Copy)]
pub struct Journey<'g> {
    target: &'g Target,
    departure: Number<'g>,
    takes: Number<'g>,
    /// When it is free again, or leaves for the next target.
    release: Number<'g>,
    /// From the target's position to the particle's own point.
    offset: Vector<'g>,
    /// Levels from an image.
    tint: Option<[Number<'g>; 4]>,
}

/// What targets do to a stepped particle in one tick.
#[derive(Clone, Copy)]
pub struct Guidance<'g> {
    /// The state that the tick starts from.
    pub from: Kinematics<'g>,
    /// The share of the tick for which it is free.
    pub freedom: Number<'g>,
    /// 1 if that state is a target's, and so nothing that it had hit still holds it.
    pub is_placed: Number<'g>,
}

impl<'g> Journey<'g> {
    fn share(&self, age: Number<'g>) -> Number<'g> {
        let share = ((age - self.departure) / self.takes.max(1e-6)).clamp(0.0, 1.0);
        age.below(self.departure + self.takes).select(share, 1.0)
    }

    fn eased(&self, age: Number<'g>) -> Number<'g> {
        self.share(age).ease(self.target.ease)
    }
}

impl<'g> Kinematics<'g> {
    fn select(condition: Number<'g>, yes: Self, no: Self) -> Self {
        Self {
            position: Vector::select(condition, yes.position, no.position),
            velocity: Vector::select(condition, yes.velocity, no.velocity),
        }
    }
}

impl<'g> Builder<'g> {
    fn journeys(&self) -> &[Journey<'g>] {
        self.journeys.get_or_init(|| {
            let (at, mut all) = (self.birth(), Vec::<Journey>::new());
            let mut rested = self.constant(0.0);
            for (index, target) in self.layer.targets.iter().enumerate() {
                let name = format!("target.{index}");
                let after = target.after.as_ref().map_or(rested, |key| self.number(key, at));
                let departure = all.last().map_or(after, |last| after.max(last.departure));
                if let Some(last) = all.last_mut() {
                    last.release = last.release.min(departure);
                }
                let takes = self.number(&target.takes, at);
                let hold = target.hold.as_ref().map(|key| self.number(key, at));
                rested = (departure + takes).plus(hold.unwrap_or(self.constant(0.0)));
                let release = if hold.is_some() { rested } else { self.constant(NEVER) };
                let landing = self.land_in(&target.area, Draws::of(&name));
                let offset = landing.offset.tilted(self.number(&target.area.tilt, at));
                let offset = offset.plus(self.vector(&target.area.offset, at));
                all.push(Journey { target, departure, takes, release, offset, tint: landing.tint });
            }
            let keep = |value| self.keep("target", value);
            let kept = all.into_iter().map(|journey| Journey {
                departure: keep(journey.departure),
                takes: keep(journey.takes),
                release: keep(journey.release),
                offset: journey.offset.map(keep),
                tint: journey.tint.map(|tint| tint.map(keep)),
                ..journey
            });
            kept.collect()
        })
    }

    /// A live particle's moment at another age. Formulas there see the state that it was born with.
    fn at_age(&self, age: Number<'g>) -> LifePoint<'g> {
        let (now, present) = (self.later(), self.input(Input::Age));
        let period = self.clock.period.map(|period| period.seconds());
        let shifted = move |[a, b, c, shift]: [f32; 4]| {
            let seconds = f64::join([a, b, c]) + f64::from(shift);
            period.map_or(seconds, |period| seconds.rem_euclid(period)).split()
        };
        let [a, b, c] = now.seconds;
        let seconds = match age.node == present.node {
            true => now.seconds,
            false => each_row([a, b, c, age - present], shifted),
        };
        LifePoint { seconds, age: Some(age), state: Some(self.at_birth()), uv: None }
    }

    /// At rest, where the particle's point of a target is at an age.
    fn resting(&self, journey: &Journey<'g>, age: Number<'g>) -> Kinematics<'g> {
        let position = self.vector(&journey.target.position.value, self.at_age(age));
        Kinematics { position: position.plus(journey.offset), velocity: self.zero() }
    }

    /// With the default ease it is a cubic that leaves as the particle was moving, and ends at rest.
    fn travelled(
        &self,
        journey: &Journey<'g>,
        from: Kinematics<'g>,
        age: Number<'g>,
    ) -> Kinematics<'g> {
        let (key, ease) = (&journey.target.position.value, journey.target.ease);
        let goal = self.resting(journey, age).position;
        let drift =
            if key.is_steady() { self.zero() } else { self.velocity_of(key, self.at_age(age)) };
        let share = journey.share(age);
        let (eased, left, way) = (journey.eased(age), 1.0 - share, goal - from.position);
        let [before, after] = [-NEAR, NEAR].map(|near| (share + near).clamp(0.0, 1.0));
        let slope = (after.ease(ease) - before.ease(ease)) / (after - before);
        let coasting = Kinematics {
            position: (from.position + way.times(eased))
                .plus(from.velocity.times(journey.takes * share * left * left)),
            velocity: (way.times(slope / journey.takes.max(1e-6)))
                .plus(drift.times(eased))
                .plus(from.velocity.times(left * (1.0 - 3.0 * share))),
        };
        Kinematics::select(
            share.below(1.0),
            coasting,
            Kinematics { position: goal, velocity: drift },
        )
    }

    /// `free` is where it would be with no target, or in a stepped layer as steps have left it.
    pub fn guided(&self, free: Kinematics<'g>) -> Kinematics<'g> {
        let (age, is_stepped) = (self.input(Input::Age), self.layer.is_stepped());
        let stored = |first: usize| {
            let vector = Vector::from(self.inputs(|axis| Input::Column(first + usize::from(axis))));
            if free.position.z.is(0.0) { vector.without_z() } else { vector }
        };
        // The step of the tick in which it leaves is slowed, and that of the tick in which it
        // arrives starts on the target. The columns are as those ticks found them.
        let left = |journey: &Journey<'g>| Kinematics {
            position: Vector::select(
                journey.share(age).below(0.5),
                free.position,
                stored(POSITION),
            ),
            velocity: stored(VELOCITY),
        };
        let flown = |last: Option<&Journey<'g>>, age: Number<'g>| match last {
            Some(last) => {
                self.glided(self.resting(last, last.release), (age - last.release).max(0.0))
            }
            None => self.glided(self.at_birth(), age),
        };
        let (mut state, mut last) = (free, None::<(&Journey, Kinematics)>);
        for journey in self.journeys() {
            let own = if is_stepped {
                left(journey)
            } else {
                flown(last.map(|it| it.0), journey.departure)
            };
            let own = self.wrapped(own);
            let from = last.map_or(own, |(last, from)| {
                let straight_on = self.travelled(last, from, journey.departure);
                Kinematics::select(last.release.below(journey.departure), own, straight_on)
            });
            let mut later = self.travelled(journey, from, age);
            if journey.target.hold.is_some() {
                let released = if is_stepped { free } else { flown(Some(journey), age) };
                later = Kinematics::select(age.below(journey.release), later, released);
            }
            state = Kinematics::select(age.below(journey.departure), state, later);
            last = Some((journey, from));
        }
        state
    }

    /// How much of its orbit and of its path's bends it still has. They fade on its first journey.
    pub fn unguided(&self) -> Option<Number<'g>> {
        self.journeys().first().map(|first| 1.0 - first.eased(self.input(Input::Age)))
    }

    /// What its targets' images multiply its colour by.
    pub fn target_tint(&self, age: Number<'g>) -> Option<[Number<'g>; 4]> {
        let white = [self.constant(1.0); 4];
        let is_tinted = self.journeys().iter().any(|journey| journey.tint.is_some());
        let towards = |tint: [Number<'g>; 4], journey: &Journey<'g>| {
            let goal =
                journey.tint.map_or(white, |levels| levels.map(|level| level * (1.0 / 255.0)));
            std::array::from_fn(|channel| tint[channel].lerp(goal[channel], journey.share(age)))
        };
        is_tinted.then(|| self.journeys().iter().fold(white, towards))
    }

    /// For the tick that a stepped particle starts with the state `from`.
    pub fn guidance(&self, mut from: Kinematics<'g>) -> Option<Guidance<'g>> {
        let (all, end) = (self.journeys(), self.input(Input::Age));
        let span = self.input(Input::Span).max(1e-9);
        let lost_from = |departure: Number<'g>| (end - departure).max(0.0) / span;
        let (mut freedom, mut is_placed) =
            (1.0 - lost_from(all.first()?.departure), self.constant(0.0));
        for (index, journey) in all.iter().enumerate() {
            let waited = (journey.release - (end - span)) / span;
            let next =
                all.get(index + 1).map_or(self.constant(0.0), |next| lost_from(next.departure));
            freedom = end.above(journey.release).select(1.0 - waited.max(0.0) - next, freedom);
            // The margin is for the rounding of ages, so that some tick is sure to place it.
            let arrival = journey.departure + journey.takes;
            let is_there = end.above(arrival)
                * (1.0 - journey.release.below(arrival))
                * (waited * span).above(-1e-6 * end);
            from =
                Kinematics::select(is_there, self.resting(journey, end.min(journey.release)), from);
            is_placed = is_placed.max(is_there);
        }
        // What is left of a tick by rounding alone is no freedom.
        let freedom = (freedom * span).above(1e-6 * end).select(freedom, 0.0);
        Some(Guidance { from, freedom, is_placed })
    }
}
