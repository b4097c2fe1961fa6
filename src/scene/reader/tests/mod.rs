//! Formulas as a scene has them: read for a key, with the scene's names. And the reader's advice.

mod fuzz;
mod hints;
mod language;
mod params;

use super::{
    Source,
    context::Context,
    document::{Checked, Data, Node, Place},
    kind::Bounds,
    read::Read,
};
use crate::{
    base::math::vec3,
    formula::Graph,
    scene::{AtTick, Computable, Computed, Duration, KeyFormula, Moment, Name},
};

/// That of a scene that is 640 by 480 and lasts 4 seconds.
fn context(source: &Source) -> Context<'_> {
    let mut context = Context::new(source);
    context.canvas = vec3(640.0, 480.0, 0.0);
    context.duration = Some(Duration::Seconds(4.0));
    context
}

fn read<T: Computable, M: Moment>(formula: &str, bounds: Bounds) -> Checked<Computed<T, M>> {
    let node = Node { data: Data::Text(format!("={formula}")), at: Place::Nowhere };
    Read::read(&node, bounds, &mut context(&Source::from_text("scene", "")))
}

fn constant<T: Computable + Copy>(formula: &str) -> T {
    *read::<T, AtTick>(formula, Bounds::ANY).unwrap().given().expect("a constant")
}

fn varying<T: Computable>(formula: &str) -> KeyFormula {
    read::<T, AtTick>(formula, Bounds::ANY).unwrap().formula().expect("no constant").clone()
}

/// The parts of its result for one row.
fn value(formula: &KeyFormula, seed: u64, input: impl Fn(Name) -> f32) -> Vec<f32> {
    let mut graph = Graph::<Name>::default();
    let names = formula.names().iter();
    let nodes: std::collections::HashMap<_, _> =
        names.map(|&name| (name, graph.constant(input(name)))).collect();
    let parts = formula.inline(&mut graph, seed, &|name| nodes[&name]);
    parts.into_iter().map(|part| graph.as_constant(part).unwrap()).collect()
}

/// The message with which a scene is refused.
fn refusal(scene: &str) -> String {
    Source::from_text("scene", scene).check().err().expect("a mistake").to_string()
}
