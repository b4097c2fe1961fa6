//! What is worked out from what.
//!
//! A graph does the arithmetic that it is given, in the order given, so its caller decides every
//! bit. It only works out at once what has constant operands, and shares what is asked for twice.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexSet;

use super::machine::MOST_KERNEL_COLUMNS;
use super::op::{Binary, Kernel, Unary};
use super::program::{Code, Program};

/// One column of `f32` in a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(u32);

impl Node {
    pub(super) fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a node comes from earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Input(usize),
    /// The bits of an `f32`.
    Constant(u32),
    Unary(Unary, [Node; 1]),
    Binary(Binary, [Node; 2]),
    Select([Node; 3]),
    /// A kernel's run. It is no column itself: its results are the nodes that follow it.
    Call {
        kernel: usize,
        arguments: Box<[Node]>,
        results: usize,
    },
    /// One of a call's results.
    Result([Node; 1], usize),
}

impl Op {
    pub fn operands(&self) -> &[Node] {
        match self {
            Self::Input(_) | Self::Constant(_) => &[],
            Self::Unary(_, nodes) | Self::Result(nodes, _) => nodes,
            Self::Binary(_, nodes) => nodes,
            Self::Select(nodes) => nodes,
            Self::Call { arguments, .. } => arguments,
        }
    }
}

/// The part of a graph that is compiled once for all types of input.
#[derive(Clone, Default)]
pub(super) struct Nodes {
    /// Each node comes after its operands.
    pub ops: Vec<Op>,
    pub kernels: Vec<Arc<dyn Kernel>>,
    /// What `sample` calls.
    pub sampler: Option<Arc<dyn Kernel>>,
    known: HashMap<Op, Node>,
}

impl Nodes {
    fn intern(&mut self, op: Op) -> Node {
        *self.known.entry(op).or_insert_with_key(|op| {
            self.ops.push(op.clone());
            Node::at(self.ops.len() - 1)
        })
    }

    pub fn constant(&mut self, value: f32) -> Node {
        self.intern(Op::Constant(value.to_bits()))
    }

    pub fn as_constant(&self, node: Node) -> Option<f32> {
        match self.ops[node.index()] {
            Op::Constant(bits) => Some(f32::from_bits(bits)),
            _ => None,
        }
    }

    pub fn unary(&mut self, op: Unary, a: Node) -> Node {
        match self.as_constant(a) {
            Some(a) => self.constant(op.apply(a)),
            None => self.intern(Op::Unary(op, [a])),
        }
    }

    pub fn binary(&mut self, op: Binary, a: Node, b: Node) -> Node {
        match self.as_constant(a).zip(self.as_constant(b)) {
            Some((a, b)) => self.constant(op.apply(a, b)),
            None => self.intern(Op::Binary(op, [a, b])),
        }
    }

    pub fn select(&mut self, condition: Node, a: Node, b: Node) -> Node {
        match self.as_constant(condition) {
            Some(0.0) => b,
            Some(_) => a,
            None if a == b => a,
            None => self.intern(Op::Select([condition, a, b])),
        }
    }

    pub fn call(
        &mut self,
        kernel: Arc<dyn Kernel>,
        arguments: &[Node],
        results: usize,
    ) -> Vec<Node> {
        assert!(arguments.len().max(results) <= MOST_KERNEL_COLUMNS);
        let constants: Option<Vec<f32>> =
            arguments.iter().map(|&node| self.as_constant(node)).collect();
        if let Some(constants) = constants {
            let mut values = vec![0.0; results];
            let inputs: Vec<_> = constants.chunks(1).collect();
            kernel.run(&inputs, &mut values.chunks_mut(1).collect::<Vec<_>>());
            return values.into_iter().map(|value| self.constant(value)).collect();
        }
        let known = self.kernels.iter().position(|known| Arc::ptr_eq(known, &kernel));
        let kernel = known.unwrap_or_else(|| {
            self.kernels.push(kernel);
            self.kernels.len() - 1
        });
        let call = self.intern(Op::Call { kernel, arguments: arguments.into(), results });
        (0..results).map(|result| self.intern(Op::Result([call], result))).collect()
    }

    /// For each node, whether `outputs` depend on it.
    pub fn needed(&self, outputs: &[Node]) -> Vec<bool> {
        let mut needed = vec![false; self.ops.len()];
        outputs.iter().for_each(|node| needed[node.index()] = true);
        for (index, op) in self.ops.iter().enumerate().rev() {
            if needed[index] {
                op.operands().iter().for_each(|node| needed[node.index()] = true);
            }
        }
        needed
    }

    fn reads(&self, outputs: &[Node]) -> Vec<usize> {
        let ops = self.ops.iter().zip(self.needed(outputs));
        ops.filter_map(|op| if let (&Op::Input(input), true) = op { Some(input) } else { None })
            .collect()
    }
}

/// Operations on columns, whose inputs are named by values of `I`.
#[derive(Clone)]
pub struct Graph<I> {
    pub(super) nodes: Nodes,
    pub(super) inputs: IndexSet<I>,
}

impl<I> Default for Graph<I> {
    fn default() -> Self {
        Self { nodes: Nodes::default(), inputs: IndexSet::default() }
    }
}

impl<I: Clone + Eq + Hash> Graph<I> {
    pub fn input(&mut self, input: I) -> Node {
        let (index, _) = self.inputs.insert_full(input);
        self.nodes.intern(Op::Input(index))
    }

    pub fn constant(&mut self, value: f32) -> Node {
        self.nodes.constant(value)
    }

    /// The node's value, if it depends on no input.
    pub fn as_constant(&self, node: Node) -> Option<f32> {
        self.nodes.as_constant(node)
    }

    pub fn unary(&mut self, op: Unary, a: Node) -> Node {
        self.nodes.unary(op, a)
    }

    pub fn binary(&mut self, op: Binary, a: Node, b: Node) -> Node {
        self.nodes.binary(op, a, b)
    }

    pub fn add(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Add, a, b)
    }

    pub fn sub(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Sub, a, b)
    }

    pub fn mul(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Mul, a, b)
    }

    pub fn div(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Div, a, b)
    }

    pub fn min(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Min, a, b)
    }

    pub fn max(&mut self, a: Node, b: Node) -> Node {
        self.binary(Binary::Max, a, b)
    }

    /// `a` where `condition` is not 0, and else `b`.
    pub fn select(&mut self, condition: Node, a: Node, b: Node) -> Node {
        self.nodes.select(condition, a, b)
    }

    /// The results of `kernel`, which takes and gives at most 10 columns. Two calls are shared if
    /// they have the same `Arc` and arguments.
    pub fn kernel<const N: usize>(
        &mut self,
        kernel: Arc<dyn Kernel>,
        arguments: &[Node],
    ) -> [Node; N] {
        let results = self.nodes.call(kernel, arguments, N);
        std::array::from_fn(|result| results[result])
    }

    /// In the formulas that join it from now on, `sample` calls this kernel, which takes x and y and
    /// gives a colour's four parts.
    pub fn sample_with(&mut self, kernel: Arc<dyn Kernel>) {
        self.nodes.sampler = Some(kernel);
    }

    /// The inputs that `outputs` depend on, in the order in which they were first named.
    pub fn reads(&self, outputs: &[Node]) -> Vec<I> {
        self.nodes.reads(outputs).into_iter().map(|input| self.inputs[input].clone()).collect()
    }

    /// A program that works out `outputs`, and nothing that they do not need.
    pub fn compile(&self, outputs: &[Node]) -> Program<I> {
        let code = Code::new(&self.nodes, &self.nodes.reads(outputs), outputs);
        Program { inputs: self.reads(outputs), code }
    }
}
