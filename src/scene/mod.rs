//! Text, overrides and images into a checked [`Spec`], with no defaults or references left.
//! Knows nothing of ticks or storage.
//!
//! The files here are the vocabulary: the tables of keys, and the forms of their values. `reader`
//! holds the machinery that reads them.

#[macro_use]
mod reader;

pub mod area;
pub mod band;
mod blend;
pub mod bolt;
mod check;
pub mod collider;
pub mod computed;
pub mod curve;
pub mod dataset;
pub mod draw;
pub mod emit;
pub mod export;
pub mod family;
pub mod figure;
pub mod filter;
pub mod fluid;
pub mod force;
pub mod gas;
pub mod group;
mod idle;
mod instant;
mod known;
pub mod layer;
pub mod links;
mod lookup;
pub mod matter;
pub mod moment;
pub mod nest;
pub mod paint;
pub mod particles;
pub mod path;
pub mod property;
mod recording;
pub mod setting;
pub mod shipped;
pub mod signal;
pub mod single;
pub mod spec;
pub mod stack;
pub mod stencil;
pub mod surface;
pub mod target;
pub mod text;
pub mod timed_table;
pub mod track;
pub mod value;
pub mod volume;

pub use computed::{Computable, Computed, KeyFormula};
pub use instant::{Instant, SceneNames};
pub use moment::{AtBirth, AtPicture, AtTick, Moment, Name, ParentName, SceneTick};
#[cfg(feature = "cli")]
pub use reader::help::explain;
pub use reader::{
    Column, ColumnNames, Input, Loaded, Over, Override, Source, context, document, kind, outline,
    schema, suggest,
};
pub use spec::{Duration, Spec};

use particles::Particles;
use reader::{params, prefab, read, scope, source};

impl Spec {
    /// The layers that hold particles or bolts, with their indices.
    pub fn particle_layers(&self) -> impl Iterator<Item = (usize, &Particles)> {
        self.layers
            .iter()
            .enumerate()
            .filter_map(|(index, layer)| Some((index, layer.particles()?)))
    }
}
