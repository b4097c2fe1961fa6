//! A formula that has been read and checked, and how it joins a graph.

use std::ops::Range;
use std::sync::Arc;

use super::graph::{Graph, Node, Nodes};
use super::interval::Interval;
use super::noise::Noise;
use super::op::{Binary, Kernel, Unary};
use super::parser::parse;
use super::scope::Scope;
use super::term::{Term, Terms, finite};
use super::value::Type;

/// Something wrong in a formula, with the bytes of its text that it is about.
#[derive(Clone, Debug)]
pub struct FormulaError {
    pub at: Range<usize>,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Expression {
    terms: Vec<Term>,
    /// The terms that are the result's parts.
    parts: Vec<usize>,
}

impl Expression {
    /// `text` is what follows the `=`.
    pub fn parse(text: &str, scope: &mut dyn Scope) -> Result<Self, FormulaError> {
        let terms = Terms::default();
        let parts = parse(text, &terms, scope)?.0.iter().map(|part| part.place).collect();
        Ok(Self { terms: terms.0.into_inner(), parts })
    }

    pub fn kind(&self) -> Type {
        Type::of(self.parts.len())
    }

    /// The result's parts, if it follows no input and no seed. One that is not finite is 0, and a
    /// flat vector has two.
    pub fn constant(&self) -> Option<Vec<f64>> {
        let part = |&place: &usize| match self.terms[place] {
            Term::Constant(value) => Some(finite(value)),
            _ => None,
        };
        self.parts.iter().map(part).collect()
    }

    /// The constant that it is for this seed and these inputs.
    pub fn settled(self, seed: u64, input: &dyn Fn(usize) -> f32) -> Self {
        if self.constant().is_some() {
            return self;
        }
        let mut graph = Nodes::default();
        let inputs: Vec<_> =
            self.inputs().map(|index| (index, graph.constant(input(index)))).collect();
        let node = |index| inputs.iter().find(|(own, _)| *own == index).expect("it is needed").1;
        let parts = self.add_to(&mut graph, seed, &node, &|_| false);
        let values = parts.iter().filter_map(|&part| graph.as_constant(part));
        Self {
            terms: values.map(|value| Term::Constant(value.into())).collect(),
            parts: (0..parts.len()).collect(),
        }
    }

    /// The terms that the result depends on, with their places.
    fn needed(&self) -> impl Iterator<Item = (usize, &Term)> {
        let mut needed = vec![false; self.terms.len()];
        self.parts.iter().for_each(|&place| needed[place] = true);
        for (place, term) in self.terms.iter().enumerate().rev() {
            if needed[place] {
                term.operands().iter().for_each(|&operand| needed[operand] = true);
            }
        }
        self.terms.iter().enumerate().filter(move |&(place, _)| needed[place])
    }

    /// The inputs that the result depends on. One may come twice.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.needed().filter_map(|(_, term)| match *term {
            Term::Input(input) => Some(input),
            _ => None,
        })
    }

    /// Whether the result depends on a call of `sample`.
    pub fn samples(&self) -> bool {
        self.needed().any(|(_, term)| matches!(term, Term::Sample(..)))
    }

    /// For each part, an interval that holds whatever [`inline`](Self::inline) makes it.
    pub fn intervals(&self, input: &dyn Fn(usize) -> Interval) -> Vec<Interval> {
        let mut all = Vec::with_capacity(self.terms.len());
        for _ in &self.terms {
            all.push(Interval::of(&self.terms, &all, input));
        }
        self.parts.iter().map(|&place| all[place].unary(Unary::Finite)).collect()
    }

    /// Adds the formula to `graph`, and gives its parts, each made 0 where it is not finite.
    ///
    /// `is_depth` tells the inputs that are a z. Where one is the constant 0, so is any product or
    /// quotient of it, so that a formula of flat vectors costs no more than two axes and stays flat.
    pub fn inline<I>(
        &self,
        graph: &mut Graph<I>,
        seed: u64,
        input: &dyn Fn(usize) -> Node,
        is_depth: &dyn Fn(usize) -> bool,
    ) -> Vec<Node> {
        self.add_to(&mut graph.nodes, seed, input, is_depth)
    }

    fn add_to(
        &self,
        graph: &mut Nodes,
        seed: u64,
        input: &dyn Fn(usize) -> Node,
        is_depth: &dyn Fn(usize) -> bool,
    ) -> Vec<Node> {
        let noise: Arc<dyn Kernel> = Arc::new(Noise::new(seed));
        let mut made = vec![None; self.terms.len()];
        let mut is_flat = vec![false; self.terms.len()];
        for (place, term) in self.needed() {
            let operands: Vec<Node> = term.operands().iter().filter_map(|&a| made[a]).collect();
            let node = match *term {
                Term::Binary(Binary::Mul | Binary::Div, [a, _]) if is_flat[a] => operands[0],
                Term::Binary(Binary::Mul, [_, b]) if is_flat[b] => operands[1],
                Term::Binary(Binary::Add | Binary::Sub, [_, b]) if is_flat[b] => operands[0],
                Term::Constant(value) => graph.constant(value as f32),
                Term::Input(index) => input(index),
                Term::Unary(op, _) => graph.unary(op, operands[0]),
                Term::Binary(op, _) => graph.binary(op, operands[0], operands[1]),
                Term::Select(_) => graph.select(operands[0], operands[1], operands[2]),
                Term::Ease(ease, _) => graph.call(Arc::new(ease), &operands, 1)[0],
                Term::Noise(_) => graph.call(noise.clone(), &operands, 1)[0],
                Term::Image(ref image, channel, _) => {
                    graph.call(image.0.clone(), &operands, 4)[channel]
                }
                Term::Sample(channel, _) => {
                    let sampler = graph.sampler.clone().expect("the scope has a picture");
                    graph.call(sampler, &operands, 4)[channel]
                }
            };
            let follows_depth = match *term {
                Term::Input(index) => is_depth(index),
                _ => term.operands().iter().any(|&operand| is_flat[operand]),
            };
            made[place] = Some(node);
            is_flat[place] = follows_depth && graph.as_constant(node) == Some(0.0);
        }
        let parts = self.parts.iter().filter_map(|&place| made[place]);
        parts.map(|part| graph.unary(Unary::Finite, part)).collect()
    }
}
