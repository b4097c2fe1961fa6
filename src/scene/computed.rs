//! Keys that take a formula, which is worked out at one moment.

use super::{
    context::Context,
    curve::{Animated, Curve},
    document::{Checked, Node, Place},
    kind::{Bounds, Kind},
    moment::{Moment, Name},
    read::Read,
    scope::{Reach, check_type},
    track::Position,
    value::Random,
};
use crate::{
    base::{color::Srgba, math::Vec3},
    formula::{self, Expression, Graph, Interval, Type},
};
use indexmap::IndexSet;
use std::{hash::Hash, marker::PhantomData, sync::Arc};

/// What a formula can stand in for.
pub trait Computable: Read {
    const TYPE: Type;
}

macro_rules! computable {
    ($($kind:ident: $($type:ty),*;)*) => {$($(
        impl Computable for $type {
            const TYPE: Type = Type::$kind;
        }
    )*)*};
}

computable! {
    Number: f32, f64, u32;
    Vector: Vec3, Position;
    Color: Srgba;
}

macro_rules! computable_as_inner {
    ($($outer:ident),*) => {$(
        impl<T: Computable> Computable for $outer<T> where Self: Read {
            const TYPE: Type = T::TYPE;
        }
    )*};
}

computable_as_inner!(Random, Animated, Curve, Option);

/// A key's usual forms, or a formula for the moment `M`. A formula of constants is `Given`.
#[derive(Clone, Debug)]
pub enum Computed<T, M> {
    Given(T),
    Formula(KeyFormula, PhantomData<M>),
}

impl<T, M> Computed<T, M> {
    pub fn given(&self) -> Option<&T> {
        if let Self::Given(value) = self { Some(value) } else { None }
    }

    pub fn formula(&self) -> Option<&KeyFormula> {
        if let Self::Formula(formula, _) = self { Some(formula) } else { None }
    }
}

impl<T: Computable, M: Moment> Read for Computed<T, M> {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let reach = match (M::HAS_PARTICLE, M::HAS_PIXEL) {
            (true, true) => Reach::Shape,
            (true, _) => Reach::Particle,
            (_, true) => Reach::Pixel,
            _ => Reach::Scene,
        };
        if let Some(formula) = KeyFormula::read(node, T::TYPE, bounds, reach, M::IS_BIRTH, context)?
        {
            return Ok(Self::Formula(formula, PhantomData));
        }
        // A formula may be constant and still name what is not, as `if(0, age, 1)` does.
        let before = std::mem::replace(&mut context.is_constant, node.formula().is_some());
        let given = T::read(node, bounds, context);
        context.is_constant = before;
        given.map(Self::Given)
    }

    fn kind(bounds: Bounds) -> Kind {
        T::kind(bounds).or_formula(M::WHEN)
    }

    fn absent() -> Option<Self> {
        T::absent().map(Self::Given)
    }
}

/// A formula of the right type for its key, and no constant. A clone shares it.
#[derive(Clone, Debug)]
pub struct KeyFormula(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    expression: Expression,
    /// By the expression's numbers for them.
    inputs: Vec<Name>,
    names: Vec<Name>,
    has_particle: bool,
    /// The least and the greatest of each part.
    spans: Vec<[f32; 2]>,
    at: Place,
}

impl KeyFormula {
    /// `None` for a constant, and for what is no formula.
    fn read(
        node: &Node,
        wanted: Type,
        bounds: Bounds,
        reach: Reach,
        is_birth: bool,
        context: &mut Context,
    ) -> Checked<Option<Self>> {
        if node.formula().is_none() {
            return Ok(None);
        }
        let has_particle = reach.has_particle();
        let (expression, inputs) = context.expression(node, reach)?;
        check_type(node, &expression, wanted)?;
        if expression.constant().is_some() {
            return Ok(None);
        }
        let names = expression.inputs().map(|input| inputs[input]);
        let names: IndexSet<_> =
            names.filter(|name| has_particle || !matches!(name, Name::Random(_))).collect();
        if is_birth && names.iter().any(|name| name.is_crowd()) {
            let why = "`crowd` is not known yet at birth; it fits a layer's forces and looks";
            return node.at.mistake(why);
        }
        let Bounds(least, most) = if wanted == Type::Color { Bounds(0.0, 1.0) } else { bounds };
        let held = |end: f32| crate::base::math::clamp(end, least as f32, most as f32);
        let intervals = expression.intervals(&|input| inputs[input].interval());
        let mut spans: Vec<_> =
            intervals.iter().map(|part| [part.least, part.most].map(held)).collect();
        if spans.len() == 2 {
            spans.push([0.0; 2]);
        }
        let names = names.into_iter().collect();
        let shared = Shared { expression, inputs, names, has_particle, spans, at: node.at };
        let formula = Self(Arc::new(shared));
        if has_particle {
            context.formulas.push((context.key_path().into(), formula.clone()));
        }
        Ok(Some(formula))
    }

    /// What [`inline`](Self::inline) asks for, each once. With no particle, that is never a draw.
    pub fn names(&self) -> &[Name] {
        &self.0.names
    }

    /// Adds the formula to `graph`. It gives one node for a number, three for a vector, and four
    /// for a colour, in straight sRGB. Each is finite, and within the key's bounds.
    ///
    /// `seed` is the scene's, as it is when the scene is played. `noise` follows it, and so does
    /// `random` where there is no particle. A particle's draws are among the names.
    pub fn inline<I: Clone + Eq + Hash>(
        &self,
        graph: &mut Graph<I>,
        seed: u64,
        input: &dyn Fn(Name) -> formula::Node,
    ) -> Vec<formula::Node> {
        let Shared { expression, inputs, has_particle, spans, .. } = &*self.0;
        let drawn = inputs.iter().map(|name| match *name {
            Name::Random(draw) if !has_particle => Some(graph.constant(draw.of_scene(seed))),
            _ => None,
        });
        let drawn: Vec<_> = drawn.collect();
        let input = |index: usize| drawn[index].unwrap_or_else(|| input(inputs[index]));
        let mut parts = expression.inline(graph, seed, &input, &|index| inputs[index].is_depth());
        parts.resize(spans.len(), graph.constant(0.0));
        let held = parts.into_iter().zip(spans).map(|(part, span)| {
            let [least, most] = span.map(|end| graph.constant(end + 0.0));
            let raised = graph.max(part, least);
            graph.min(raised, most)
        });
        held.collect()
    }

    /// No part of its result is ever below the first or above the second. They may not be reached.
    pub fn span(&self) -> (f64, f64) {
        let ends = self.0.spans.iter().flatten().map(|&end| f64::from(end));
        ends.fold((f64::MAX, f64::MIN), |(least, most), end| (least.min(end), most.max(end)))
    }

    /// Whether it gives a vector whose z is always 0.
    pub fn is_flat(&self) -> bool {
        self.0.spans.get(2) == Some(&[0.0; 2])
    }

    pub fn samples(&self) -> bool {
        self.0.expression.samples()
    }

    /// Whether a formula for a pixel's colour surely leaves a clear pixel clear.
    pub fn stays_clear(&self) -> bool {
        let Shared { expression, inputs, .. } = &*self.0;
        let intervals = expression.intervals(&|input| match inputs[input] {
            Name::Pixel(_) | Name::Density => Interval::new(0.0, 0.0),
            name => name.interval(),
        });
        intervals[3].most <= 0.0
    }

    /// The reader's error, at this formula.
    pub fn mistake<T>(&self, message: impl Into<String>) -> Checked<T> {
        self.0.at.mistake(message)
    }
}
