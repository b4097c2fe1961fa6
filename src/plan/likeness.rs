//! Whether particles that were born under one plan can be read by another.

use super::{BirthInput, BirthProgram, Input, LayerPlan, Plan};
use crate::formula::{LANES, Loaded, Program, Registers, Wide};
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

impl Plan {
    /// Whether both keep the same things of each particle, in the same places.
    pub fn has_layout_of(&self, other: &Self) -> bool {
        self.all_layers(other, |ours, theirs| {
            let stepping = |layer: &LayerPlan| {
                let stepping = layer.stepping.as_ref()?;
                Some((stepping.axes, stepping.memory.map(|memory| memory.stride)))
            };
            let turns = |layer: &LayerPlan| Vec::from_iter(layer.surveys.iter().map(|it| it.turn));
            ours.birth.columns == theirs.birth.columns
                && ours.emission.begin == theirs.emission.begin
                && ours.keeps_keys == theirs.keeps_keys
                && stepping(ours) == stepping(theirs)
                && turns(ours) == turns(theirs)
        })
    }

    /// Whether, given the same layout, both store the same values at births within `seconds`.
    pub fn has_births_of(&self, other: &Self, seconds: f64) -> bool {
        self.all_layers(other, |ours, theirs| {
            // A constant colour is stored, and never read.
            let levels = BirthProgram::LEVELS..BirthProgram::COLUMNS;
            let reads_color = self.reads_color(ours);
            let stored = (0..BirthProgram::COLUMNS + ours.birth.columns.len())
                .filter(|output| reads_color || !levels.contains(output));
            let inherited = ours.birth.program.inputs().iter().filter_map(|input| match input {
                Input::Birth(BirthInput::Inherited(output)) => Some(*output),
                _ => None,
            });
            agree(&ours.birth.program, &theirs.birth.program, stored, seconds)
                && (ours.inheritance.as_ref().zip(theirs.inheritance.as_ref()))
                    .is_none_or(|(a, b)| agree(&a.program, &b.program, inherited, seconds))
        })
    }

    fn all_layers(&self, other: &Self, holds: impl Fn(&LayerPlan, &LayerPlan) -> bool) -> bool {
        self.layers.len() == other.layers.len()
            && self.layers.iter().zip(&other.layers).all(|pair| match pair {
                (Some(ours), Some(theirs)) => holds(ours, theirs),
                (ours, theirs) => ours.is_none() && theirs.is_none(),
            })
    }

    fn reads_color(&self, layer: &LayerPlan) -> bool {
        let is_child = |child: &&LayerPlan| {
            let parent = child.parent.and_then(|parent| self.layers[parent].as_ref());
            parent.is_some_and(|parent| parent.name == layer.name)
        };
        let children = self.layers.iter().flatten().map(|child| &**child).filter(is_child);
        let inherited = children.filter_map(|child| Some(&child.inheritance.as_ref()?.program));
        let mut inputs = inherited.chain([&layer.picture.program]).flat_map(Program::inputs);
        inputs.any(|input| matches!(input, Input::Color(_)))
    }
}

/// A kernel with no fingerprint cannot be looked into, so the programs are also tried on random
/// particles.
fn agree(
    ours: &Program<Input>,
    theirs: &Program<Input>,
    outputs: impl Iterator<Item = usize>,
    seconds: f64,
) -> bool {
    let outputs: Vec<usize> = outputs.collect();
    let results = |program: &Program<Input>| {
        let mut registers = Registers::default();
        let results = program.run(&mut registers, LANES, &mut |input, column| {
            (0..).zip(column).for_each(|(row, value)| *value = trial(*input, row, seconds));
            Loaded::Written
        });
        let rows = |&output| (0..LANES).map(move |row| (output, row));
        let bits = |(output, row)| results.get(output).get(row).to_bits();
        outputs.iter().flat_map(rows).map(bits).collect::<Vec<_>>()
    };
    ours.inputs() == theirs.inputs()
        && ours.has_steps_of(theirs)
        && results(ours) == results(theirs)
}

/// A value that `input` could have.
fn trial(input: Input, row: u64, seconds: f64) -> f32 {
    match input {
        Input::Seconds(part) | Input::Midtick(part) => {
            (seconds * row as f64 / (LANES - 1) as f64).part(part.into())
        }
        Input::Birth(BirthInput::Ordinal(part)) => row.part(part.into()),
        Input::Birth(BirthInput::Room(part)) => (u64::MAX >> 2).part(part.into()),
        Input::Birth(BirthInput::Index) => row as f32,
        _ => {
            let mut hasher = Xxh3::new();
            input.hash(&mut hasher);
            let random = xxh3_64_with_seed(&row.to_le_bytes(), hasher.finish());
            (random >> 40) as f32 / (1 << 24) as f32
        }
    }
}
