//! A checked scene into programs for birth, update and look, with no keys left. Knows nothing of
//! files.
//!
//! Each layer becomes one graph of operations, in which keys and formulas look alike. `builder` and
//! `values` give it numbers; `birth`, `area`, `life`, `course`, `motion` and `look` translate the
//! keys; and `compile` cuts the graph into programs and the columns that carry values between them.
//! `emission` says when particles are born.

mod area;
mod birth;
mod builder;
mod compile;
mod course;
mod curve;
pub mod emission;
mod gas;
mod input;
mod life;
mod likeness;
mod look;
mod motion;
mod nest;
mod shading;
mod slots;
mod survey;
mod tally;
mod target;
#[cfg(test)]
mod tests;
mod values;

pub use gas::GasPlan;
pub use input::{BirthInput, Current, Input, Quantity};
pub use nest::{NestPlan, Variant};
pub use shading::{Erosion, Shading};
pub use survey::{Subject, Survey, Turn};

use crate::{
    base::{clock::Clock, color::BlendSpace, math::Vec3, random::Dice, time::Time},
    formula::Program,
    scene::{
        SceneNames, Spec,
        bolt::BoltRules,
        collider::{Collide, Collider},
        dataset::Dataset,
        fluid::Fluid,
        matter::Matter,
    },
};
use emission::{Emission, Family};
use std::{ops::Deref, sync::Arc};

/// The first columns of a stepped layer: its state at the start of the tick, and the distance that
/// wrapping has taken from its x and y.
pub const POSITION: usize = 0;
pub const VELOCITY: usize = 3;
pub const LAPS: usize = 6;

/// Past positions that a ribbon keeps for a particle whose path has no closed form.
pub const HISTORY: usize = 24;

#[derive(Clone)]
pub struct Plan {
    pub clock: Clock,
    /// By layer; `None` for one that has no particles.
    pub layers: Vec<Option<Arc<LayerPlan>>>,
    /// The layers that have particles, parents before their children.
    pub order: Vec<usize>,
    pub fluids: Vec<Arc<Fluid>>,
    pub gases: Vec<Arc<GasPlan>>,
    /// Each with its name.
    pub matters: Vec<(String, Matter)>,
    pub colliders: Vec<Arc<Collider>>,
    /// The canvas's far corner.
    pub canvas: Vec3,
    pub blend_space: BlendSpace,
    pub names: SceneNames,
}

impl Plan {
    pub fn new(spec: &Spec) -> Self {
        let kin = spec.kin();
        let period = spec.period().or(kin.iter().find_map(|kin| kin.period));
        let clock = Clock::new(spec.tick_rate, period);
        let by_depth = |(index, _)| (spec.ancestors(index).count(), index);
        let mut order: Vec<(usize, usize)> = spec.particle_layers().map(by_depth).collect();
        order.sort_unstable();
        let order: Vec<usize> = order.into_iter().map(|(_, index)| index).collect();
        Self {
            clock,
            layers: compile::layers(spec, &kin, clock.rate, &order),
            order,
            fluids: spec.fluids.0.values().cloned().map(Arc::new).collect(),
            matters: spec.matters.0.0.clone().into_iter().collect(),
            gases: (0..spec.gases.0.len()).map(|gas| Arc::new(GasPlan::new(spec, gas))).collect(),
            colliders: spec.colliders.0.clone(),
            canvas: spec.canvas.corner(),
            blend_space: spec.blend_space,
            names: spec.names(),
        }
    }

    /// With its layers' draws chosen by another seed. That is all that a seed does in a scene which
    /// has no noise, and no draw but its particles'.
    fn reseeded(&self, spec: &Spec, seed: u64) -> Self {
        let reseed = |(index, layer): (usize, &Option<Arc<LayerPlan>>)| {
            Some(LayerPlan::new(layer.as_ref()?.programs.clone(), spec, index, seed))
        };
        Self { layers: self.layers.iter().enumerate().map(reseed).collect(), ..self.clone() }
    }
}

/// A layer's programs, with what its seed makes of them.
pub struct LayerPlan {
    pub dice: Dice,
    pub emission: Emission,
    programs: Arc<Programs>,
}

impl LayerPlan {
    fn new(programs: Arc<Programs>, spec: &Spec, index: usize, seed: u64) -> Arc<Self> {
        let layer = spec.layers[index].particles().expect("it has programs");
        let dice = Dice::new(seed, layer.seed.as_ref().map_or(&programs.name, |seed| &seed.0));
        let emission = Emission::new(spec, layer, &dice, programs.clock, programs.family);
        Arc::new(Self { dice, emission, programs })
    }
}

impl Deref for LayerPlan {
    type Target = Programs;

    fn deref(&self) -> &Programs {
        &self.programs
    }
}

pub struct Programs {
    pub name: String,
    /// The layer's own, which has no period if its family cannot repeat.
    pub clock: Clock,
    family: Family,
    pub parent: Option<usize>,
    pub inheritance: Option<Inheritance>,
    pub birth: BirthProgram,
    /// `None` where the motion has a closed form.
    pub stepping: Option<Stepping>,
    pub surveys: Vec<Survey>,
    /// The position, not wrapped, and then the velocity.
    pub locate: Readout,
    /// What the layer's shape is drawn with.
    pub picture: Readout,
    /// What it is drawn with at each pixel, if that takes a program.
    pub shading: Option<Shading>,
    pub trace: Readout,
    /// What it gives a gas, in the order of `Builder::feed`.
    pub feed: Option<Readout>,
    pub dataset: Option<Arc<Dataset>>,
    pub nest: Option<NestPlan>,
    /// The length of each axis that wraps, or 0.
    pub wrap: [f32; 2],
    pub bolts: Option<Bolts>,
    /// How many layers trail this one.
    pub trails: usize,
    /// Whether particles make draws after their birth, or have children.
    pub keeps_keys: bool,
    /// Whether particles are somewhere other than where their flight or their steps bring them.
    pub has_offsets: bool,
    /// Whether a formula bends the path, and so may make waves of any length in it.
    pub may_wave: bool,
    /// Whether particles never leave the plane of z = 0.
    pub is_flat: bool,
    pub can_be_killed: bool,
    /// For a particle that lasts as long as the clip: when its last child is born.
    pub last_needed: Option<Time>,
    /// Whether any birth or death, or the end of a gas, depends on where particles are.
    pub is_timed_by_motion: bool,
}

/// What a layer's births read of their parents.
pub struct Inheritance {
    /// Runs on the parents' columns. Its first outputs are the position.
    pub program: Program<Input>,
    /// Whether the births are at the parents' collisions.
    pub is_at_hits: bool,
}

pub struct BirthProgram {
    pub program: Program<Input>,
    /// Those that a later program reads, in order.
    pub columns: Vec<NamedColumn>,
}

impl BirthProgram {
    /// Where the outputs begin: the three parts of the life, the colour's four levels from 0 to
    /// 255, and the columns.
    pub const LIFE: usize = 0;
    pub const LEVELS: usize = 3;
    pub const COLUMNS: usize = 7;

    /// One more than the index of any column.
    pub fn width(&self) -> usize {
        self.columns.last().map_or(0, |last| last.index + 1)
    }
}

#[derive(PartialEq)]
pub struct NamedColumn {
    pub index: usize,
    pub name: String,
}

/// How a layer with no closed form is moved through a tick.
pub struct Stepping {
    /// Gives the velocity that the tick starts with, the acceleration, and the part of that velocity
    /// which flows carry it at; then the drag and the pace; and in matter, the body's size. With
    /// targets there follow the position that the tick starts from, and two flags: that the particle
    /// is held for the whole tick, and that a target has placed it.
    pub course: Program<Input>,
    /// 2 if nothing can leave the plane of z = 0, and else 3.
    pub axes: usize,
    pub has_pace: bool,
    pub has_targets: bool,
    pub counts_laps: bool,
    pub collide: Vec<Collide>,
    /// An index into the plan's matters.
    pub matter: Option<usize>,
    /// Whether its bursts fill an area, and so leave out what is inside its colliders.
    pub fills: bool,
    pub tick_rate: f64,
    pub can_stick: bool,
    /// Whether anything depends on how often a particle has bounced.
    pub counts_hits: bool,
    /// Whether births or deaths come from its impacts.
    pub foresees_hits: bool,
    pub memory: Option<Memory>,
}

/// What a stepped particle remembers for its ribbon.
#[derive(Clone, Copy)]
pub struct Memory {
    /// Ticks between the positions of its history.
    pub stride: i64,
    /// A history holds stored positions, so it is no use where there are offsets.
    pub has_history: bool,
}

/// A program on live particles, and what each of its outputs is.
pub struct Readout {
    pub program: Program<Input>,
    pub quantities: Vec<Quantity>,
    /// Whether it reads the velocity that a step gives.
    pub reads_velocity: bool,
}

pub struct Bolts {
    pub rules: BoltRules,
    /// The y of the canvas's bottom edge.
    pub floor: f32,
}
