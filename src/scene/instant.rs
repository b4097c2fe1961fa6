//! The value of a key that belongs to no particle, at one time.

use super::{
    Computable, Computed, Duration, KeyFormula, Moment, Name, Spec,
    curve::Animated,
    signal::Series,
    track::{Position, Track},
    value::Mix,
};
use crate::{
    base::{
        color::Srgba,
        math::{Vec3, vec3},
    },
    formula::Graph,
};
use std::sync::Arc;

/// What the names of a scene with no particle are worked out from. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct SceneNames {
    seed: u64,
    tracks: Arc<[Track]>,
    signals: Arc<[Series]>,
    /// The scene time at which `phase` is 0, and the seconds in which it gains 1.
    phase: (f64, f64),
    is_loop: bool,
}

impl Spec {
    pub fn names(&self) -> SceneNames {
        let start = if self.seamless { 0.0 } else { self.prewarm.seconds() };
        let length = match self.duration {
            Duration::Seconds(seconds) => seconds,
            // No formula names `phase` then.
            Duration::Auto => f64::INFINITY,
        };
        SceneNames {
            seed: self.seed,
            tracks: self.tracks.0.clone(),
            signals: self.signals.0.clone(),
            phase: (start, length),
            is_loop: self.seamless,
        }
    }
}

impl SceneNames {
    /// `seconds` is the time that keyframes see: in a loop, the time into the period.
    pub fn at(&self, seconds: f64) -> Instant<'_> {
        Instant { names: self, seconds }
    }

    /// The same for what starts over in each period of a loop, even one that is cross-faded.
    pub fn in_period(&self, seconds: f64) -> Instant<'_> {
        self.at(if self.is_loop { seconds.rem_euclid(self.phase.1) } else { seconds })
    }
}

#[derive(Clone, Copy)]
pub struct Instant<'a> {
    names: &'a SceneNames,
    pub seconds: f64,
}

impl Instant<'_> {
    /// `None` for a particle's name.
    pub fn get(self, name: Name) -> Option<f32> {
        let SceneNames { tracks, phase: (start, length), .. } = self.names;
        // Keyframes go on past the period where a loop is cross-faded, and these do not.
        let time = if self.names.is_loop { self.seconds.rem_euclid(*length) } else { self.seconds };
        Some(match name {
            Name::Time => time as f32,
            Name::Phase => ((time - start) / length) as f32,
            Name::Track(track, axis) => {
                tracks[track].path.middle(self.seconds).to_array()[usize::from(axis)]
            }
            Name::Signal(signal, _) => self.names.signals[signal].at(time),
            _ => return None,
        })
    }

    /// A graph works out at once what has constant operands, with the bits that a column gets.
    pub fn evaluate<T: FromParts>(self, formula: &KeyFormula) -> T {
        let mut graph = Graph::<Name>::default();
        let names = formula.names().iter();
        let inputs: Vec<_> =
            names.filter_map(|&name| Some((name, graph.constant(self.get(name)?)))).collect();
        let input = |name| inputs.iter().find(|input| input.0 == name).expect("no particle's").1;
        let parts = formula.inline(&mut graph, self.names.seed, &input);
        T::from_parts(&parts.iter().filter_map(|&part| graph.as_constant(part)).collect::<Vec<_>>())
    }
}

pub trait FromParts {
    fn from_parts(parts: &[f32]) -> Self;
}

impl FromParts for f32 {
    fn from_parts(parts: &[f32]) -> Self {
        parts[0]
    }
}

impl FromParts for Vec3 {
    fn from_parts(parts: &[f32]) -> Self {
        vec3(parts[0], parts[1], parts[2])
    }
}

impl FromParts for Srgba {
    fn from_parts(parts: &[f32]) -> Self {
        Self([parts[0], parts[1], parts[2], parts[3]])
    }
}

impl<T: Mix + Computable + FromParts, M: Moment> Computed<Animated<T>, M> {
    pub fn at(&self, now: Instant) -> T {
        const { assert!(!M::HAS_PARTICLE) };
        match self {
            Self::Given(keyframes) => keyframes.at(now.seconds),
            Self::Formula(formula, _) => now.evaluate(formula),
        }
    }
}

impl<M: Moment> Computed<Position, M> {
    pub fn at(&self, now: Instant) -> Vec3 {
        const { assert!(!M::HAS_PARTICLE) };
        match self {
            Self::Given(position) => position.path.middle(now.seconds),
            Self::Formula(formula, _) => now.evaluate(formula),
        }
    }

    pub fn velocity(&self, now: Instant) -> Vec3 {
        Position::pace(now.seconds, |seconds| self.at(Instant { seconds, ..now }))
    }
}
