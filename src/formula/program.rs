//! A graph as a list of instructions on a few registers.
//!
//! An input is loaded just before its first use, and a register is free again after its last, so
//! that a program's columns stay in the first-level cache.

use std::sync::Arc;

use super::graph::{Node, Nodes, Op};
use super::machine::{self, Loaded, Outputs, Registers};
use super::op::{Binary, Kernel, Unary};

/// What a [`Graph`](super::Graph) compiles to.
#[derive(Clone)]
pub struct Program<I> {
    pub(super) inputs: Vec<I>,
    pub(super) code: Code,
}

impl<I> Program<I> {
    /// What a run loads, each once.
    pub fn inputs(&self) -> &[I] {
        &self.inputs
    }

    /// Whether both take the same steps. Of a kernel, only the fingerprint is compared.
    pub fn has_steps_of(&self, other: &Self) -> bool {
        use Instruction::{Binary, Call, Load, MulAdd, Select, Unary};
        let (ours, theirs) = (&self.code.instructions, &other.code.instructions);
        ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|pair| match pair {
                (Load(a, _), Load(b, _)) => a == b,
                (Unary(f, a, _), Unary(g, b, _)) => (f, a) == (g, b),
                (Binary(f, a, _), Binary(g, b, _)) => (f, a) == (g, b),
                (MulAdd(a, _), MulAdd(b, _)) | (Select(a, _), Select(b, _)) => a == b,
                (Call(f, a, _), Call(g, b, _)) => (f.fingerprint(), a) == (g.fingerprint(), b),
                _ => false,
            })
    }

    /// Works out `len` rows, at most [`LANES`](super::LANES).
    ///
    /// `load` gives an input's column, and may write it to the `len` floats that it is handed.
    pub fn run<'a>(
        &'a self,
        registers: &'a mut Registers,
        len: usize,
        load: &mut dyn FnMut(&I, &mut [f32]) -> Loaded<'a>,
    ) -> Outputs<'a> {
        machine::run(&self.code, registers, len, &mut |input, scratch| {
            load(&self.inputs[input], scratch)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    Constant(f32),
    Register(u32),
}

/// One step. Its last field is where the result goes, which is never one of its operands.
#[derive(Clone)]
pub(super) enum Instruction {
    Load(usize, u32),
    Unary(Unary, Operand, u32),
    Binary(Binary, [Operand; 2], u32),
    /// The first times the second, rounded, plus the third: two operations in one pass.
    MulAdd([Operand; 3], u32),
    Select([Operand; 3], u32),
    Call(Arc<dyn Kernel>, Box<[Operand]>, Box<[u32]>),
}

#[derive(Clone, Default)]
pub(super) struct Code {
    pub instructions: Vec<Instruction>,
    pub outputs: Vec<Operand>,
    pub registers: u32,
}

impl Code {
    /// `inputs` lists those of the graph that `outputs` read, in the program's order.
    pub fn new(nodes: &Nodes, inputs: &[usize], outputs: &[Node]) -> Self {
        let needed = nodes.needed(outputs);
        let steps = || {
            let ops = nodes.ops.iter().enumerate().filter(|&(index, _)| needed[index]);
            ops.filter(|(_, op)| !matches!(op, Op::Input(_) | Op::Constant(_) | Op::Result(..)))
        };
        let mut uses = vec![0; nodes.ops.len()];
        for node in steps().flat_map(|(_, op)| op.operands()).chain(outputs) {
            uses[node.index()] += 1;
        }
        let mut folded = vec![false; nodes.ops.len()];
        for (_, op) in steps() {
            if let Op::Binary(Binary::Add, terms) = op {
                let is_product =
                    |term: usize| matches!(nodes.ops[term], Op::Binary(Binary::Mul, _));
                let mut terms = terms.iter().map(|term| term.index());
                if let Some(product) = terms.find(|&term| is_product(term) && uses[term] == 1) {
                    folded[product] = true;
                }
            }
        }
        let homes = vec![None; nodes.ops.len()];
        let mut assembler =
            Assembler { nodes, inputs, uses, homes, free: Vec::new(), code: Self::default() };
        for (index, op) in steps().filter(|&(index, _)| !folded[index]) {
            assembler.step(index, op, &folded);
        }
        assembler.code.outputs = outputs.iter().map(|&node| assembler.operand(node)).collect();
        assembler.code
    }
}

struct Assembler<'a> {
    nodes: &'a Nodes,
    inputs: &'a [usize],
    /// For each node, how many readers are still to come, and its register.
    uses: Vec<u32>,
    homes: Vec<Option<u32>>,
    /// The last to be freed is the first to be taken, since it is still in the cache.
    free: Vec<u32>,
    code: Code,
}

impl Assembler<'_> {
    /// `folded` tells the products that are worked out within the one sum that reads them.
    fn step(&mut self, index: usize, op: &Op, folded: &[bool]) {
        let (products, mut read): (Vec<Node>, Vec<Node>) =
            op.operands().iter().partition(|node| folded[node.index()]);
        if let [product] = products[..] {
            read.splice(..0, self.nodes.ops[product.index()].operands().iter().copied());
        }
        let operands: Vec<_> = read.iter().map(|&node| self.operand(node)).collect();
        let instruction = match *op {
            _ if !products.is_empty() => {
                Instruction::MulAdd([operands[0], operands[1], operands[2]], self.allocate(index))
            }
            Op::Unary(op, _) => Instruction::Unary(op, operands[0], self.allocate(index)),
            Op::Binary(op, _) => {
                Instruction::Binary(op, [operands[0], operands[1]], self.allocate(index))
            }
            Op::Select(_) => {
                Instruction::Select([operands[0], operands[1], operands[2]], self.allocate(index))
            }
            Op::Call { kernel, results, .. } => {
                let results = index + 1..=index + results;
                let registers = results.clone().map(|result| self.allocate(result)).collect();
                results.for_each(|result| self.free_if_unused(result));
                Instruction::Call(self.nodes.kernels[kernel].clone(), operands.into(), registers)
            }
            Op::Input(_) | Op::Constant(_) | Op::Result(..) => unreachable!("no step of its own"),
        };
        self.code.instructions.push(instruction);
        for node in read {
            self.uses[node.index()] -= 1;
            self.free_if_unused(node.index());
        }
    }

    fn operand(&mut self, node: Node) -> Operand {
        match (self.homes[node.index()], &self.nodes.ops[node.index()]) {
            (Some(register), _) => Operand::Register(register),
            (None, &Op::Constant(bits)) => Operand::Constant(f32::from_bits(bits)),
            (None, Op::Input(input)) => {
                let input = self.inputs.binary_search(input).expect("an input that is read");
                let register = self.allocate(node.index());
                self.code.instructions.push(Instruction::Load(input, register));
                Operand::Register(register)
            }
            (None, _) => unreachable!("operands come first"),
        }
    }

    fn allocate(&mut self, index: usize) -> u32 {
        let register = self.free.pop().unwrap_or(self.code.registers);
        self.code.registers = self.code.registers.max(register + 1);
        self.homes[index] = Some(register);
        register
    }

    fn free_if_unused(&mut self, index: usize) {
        if self.uses[index] == 0 {
            self.free.extend(self.homes[index].take());
        }
    }
}
