//! Runs a program, one instruction at a time over all its rows.
//!
//! Choosing the instruction is paid once for [`LANES`] rows, and the loop that follows vectorises.
//! An instruction whose operands are the same in every row is done once, and so is its result's
//! next use: time, and whatever is worked out from it alone, costs nothing for each row.

use super::op::{self, Kernel};
use super::program::{Code, Instruction, Operand};
use crate::base::simd;

/// The most rows of one run. A register is then 1 KiB, and some thirty fit the first-level cache.
pub const LANES: usize = 256;

/// How many columns a kernel can take, and how many it can give.
pub(super) const MOST_KERNEL_COLUMNS: usize = 10;

/// How many inputs a run can borrow. It copies those that come later.
const MOST_BORROWED: usize = 48;

/// A column of a run.
#[derive(Clone, Copy, Debug)]
pub enum Lanes<'a> {
    /// One value for every row.
    Same(f32),
    Each(&'a [f32]),
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub fn get(self, row: usize) -> f32 {
        match self {
            Self::Same(value) => value,
            Self::Each(values) => values[row],
        }
    }

    /// Writes the first rows to `out`.
    #[inline(always)]
    pub fn fill(self, out: &mut [f32]) {
        match self {
            Self::Same(value) => simd::fill(out, value),
            Self::Each(values) => out.copy_from_slice(&values[..out.len()]),
        }
    }

    /// The rows as a slice, which is `spare` if they are all the same.
    #[inline(always)]
    pub fn spread(self, spare: &'a mut [f32]) -> &'a [f32] {
        match self {
            Self::Same(value) => {
                simd::fill(spare, value);
                spare
            }
            Self::Each(values) => values,
        }
    }
}

/// An input, as its loader gives it.
#[derive(Clone, Copy, Debug)]
pub enum Loaded<'a> {
    /// One value for every row.
    Same(f32),
    /// At least as many rows as the run has, which are read where they are.
    Each(&'a [f32]),
    /// The loader filled the slice that it was handed.
    Written,
}

impl<'a> From<Lanes<'a>> for Loaded<'a> {
    fn from(lanes: Lanes<'a>) -> Self {
        match lanes {
            Lanes::Same(value) => Self::Same(value),
            Lanes::Each(values) => Self::Each(values),
        }
    }
}

#[derive(Clone)]
#[repr(align(64))]
struct Column([f32; LANES]);

/// Where a register's rows are.
#[derive(Clone, Copy)]
enum Held {
    Same(f32),
    Borrowed(u32),
    Own,
}

#[derive(Clone)]
struct Register {
    held: Held,
    /// Taken out while an instruction writes it, so that the others can be read.
    column: Option<Box<Column>>,
}

/// The memory that runs work in. It grows to fit the largest program, and is then only reused.
#[derive(Clone, Default)]
pub struct Registers {
    registers: Vec<Register>,
    /// For uniform operands of the loops that take only slices.
    spares: Vec<Column>,
}

/// What a run gave.
pub struct Outputs<'a> {
    outputs: &'a [Operand],
    state: State<'a, &'a [Register]>,
}

impl<'a> Outputs<'a> {
    /// The column of the output at `index` in the list that was compiled.
    #[inline]
    pub fn get(&self, index: usize) -> Lanes<'a> {
        read(self.state.registers, &self.state.borrowed, self.state.len, self.outputs[index])
    }
}

struct State<'a, R> {
    registers: R,
    borrowed: [&'a [f32]; MOST_BORROWED],
    len: usize,
}

#[inline(always)]
fn read<'a>(
    registers: &'a [Register],
    borrowed: &[&'a [f32]],
    len: usize,
    operand: Operand,
) -> Lanes<'a> {
    let register = match operand {
        Operand::Constant(value) => return Lanes::Same(value),
        Operand::Register(register) => &registers[register as usize],
    };
    match register.held {
        Held::Same(value) => Lanes::Same(value),
        Held::Borrowed(input) => Lanes::Each(borrowed[input as usize]),
        Held::Own => Lanes::Each(&register.column.as_ref().expect("not being written").0[..len]),
    }
}

type Load<'a, 'l> = &'l mut dyn FnMut(usize, &mut [f32]) -> Loaded<'a>;
type Running<'a> = State<'a, &'a mut [Register]>;

pub(super) fn run<'a>(
    code: &'a Code,
    registers: &'a mut Registers,
    len: usize,
    load: Load<'a, '_>,
) -> Outputs<'a> {
    simd::widest(
        #[inline(always)]
        || run_inline(code, registers, len, load),
    )
}

/// [`run`], compiled for the vectors of its caller.
#[inline(always)]
pub(super) fn run_inline<'a>(
    code: &'a Code,
    registers: &'a mut Registers,
    len: usize,
    load: Load<'a, '_>,
) -> Outputs<'a> {
    assert!(len <= LANES);
    registers.grow(code.registers as usize);
    let Registers { registers, spares } = registers;
    let mut state = Running { registers, borrowed: [&[]; MOST_BORROWED], len };
    for instruction in &code.instructions {
        state.execute(instruction, spares, load);
    }
    let State { registers, borrowed, len } = state;
    Outputs { outputs: &code.outputs, state: State { registers, borrowed, len } }
}

impl Registers {
    #[inline(never)]
    fn grow(&mut self, count: usize) {
        while self.registers.len() < count {
            let column = Some(Box::new(Column([0.0; LANES])));
            self.registers.push(Register { held: Held::Own, column });
        }
        if self.spares.is_empty() {
            self.spares = vec![Column([0.0; LANES]); MOST_KERNEL_COLUMNS];
        }
    }
}

impl<'a> Running<'a> {
    #[inline(always)]
    fn read(&self, operand: Operand) -> Lanes<'_> {
        read(self.registers, &self.borrowed, self.len, operand)
    }

    #[inline(always)]
    fn take(&mut self, register: u32) -> Box<Column> {
        self.registers[register as usize].column.take().expect("one writer")
    }

    #[inline(always)]
    fn put(&mut self, register: u32, column: Box<Column>, held: Held) {
        self.registers[register as usize] = Register { held, column: Some(column) };
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction, spares: &mut [Column], load: Load<'a, '_>) {
        let to = match *instruction {
            Instruction::Load(input, to) => return self.load(input, to, load),
            Instruction::Call(ref kernel, ref arguments, ref results) => {
                return self.call(&**kernel, arguments, results, spares);
            }
            Instruction::Unary(.., to)
            | Instruction::Binary(.., to)
            | Instruction::MulAdd(.., to)
            | Instruction::Select(.., to) => to,
        };
        let mut column = self.take(to);
        let out = &mut column.0[..self.len];
        let [first, second, ..] = spares else { unreachable!("the spares have grown") };
        let (first, second) = (&mut first.0[..self.len], &mut second.0[..self.len]);
        let mut held = Held::Own;
        match *instruction {
            Instruction::Unary(op, a, _) => match self.read(a) {
                Lanes::Same(a) => held = Held::Same(op.apply(a)),
                Lanes::Each(a) => op.over(a, out),
            },
            Instruction::Binary(op, [a, b], _) => match (self.read(a), self.read(b)) {
                (Lanes::Same(a), Lanes::Same(b)) => held = Held::Same(op.apply(a, b)),
                (a, b) => op.over(a, b, first, out),
            },
            Instruction::MulAdd([a, b, c], _) => {
                let rows = match (self.read(a), self.read(b), self.read(c)) {
                    (Lanes::Each(a), b, c) | (b, Lanes::Each(a), c) => Ok((a, b, c)),
                    (Lanes::Same(a), Lanes::Same(b), Lanes::Each(c)) => {
                        Ok((c, Lanes::Same(1.0), Lanes::Same(a * b)))
                    }
                    (Lanes::Same(a), Lanes::Same(b), Lanes::Same(c)) => Err(a * b + c),
                };
                match rows {
                    Ok((a, b, c)) => op::multiply_and_add(a, b, c, first, out),
                    Err(same) => held = Held::Same(same),
                }
            }
            Instruction::Select([condition, a, b], _) => match self.read(condition) {
                Lanes::Same(condition) => match self.read(if condition != 0.0 { a } else { b }) {
                    Lanes::Same(value) => held = Held::Same(value),
                    Lanes::Each(values) => out.copy_from_slice(values),
                },
                Lanes::Each(conditions) => {
                    let choices =
                        self.read(a).spread(first).iter().zip(self.read(b).spread(second));
                    for ((out, &condition), (&a, &b)) in out.iter_mut().zip(conditions).zip(choices)
                    {
                        *out = op::select(condition, a, b);
                    }
                }
            },
            Instruction::Load(..) | Instruction::Call(..) => {}
        }
        self.put(to, column, held);
    }

    #[inline(never)]
    fn load(&mut self, input: usize, to: u32, load: Load<'a, '_>) {
        let mut column = self.take(to);
        let held = match load(input, &mut column.0[..self.len]) {
            Loaded::Same(value) => Held::Same(value),
            Loaded::Each(values) if input < MOST_BORROWED => {
                self.borrowed[input] = &values[..self.len];
                Held::Borrowed(input as u32)
            }
            Loaded::Each(values) => {
                Lanes::Each(values).fill(&mut column.0[..self.len]);
                Held::Own
            }
            Loaded::Written => Held::Own,
        };
        self.put(to, column, held);
    }

    #[inline(never)]
    fn call(
        &mut self,
        kernel: &dyn Kernel,
        arguments: &[Operand],
        results: &[u32],
        spares: &mut [Column],
    ) {
        let uniform = arguments.iter().all(|&operand| matches!(self.read(operand), Lanes::Same(_)));
        let len = if uniform { 1 } else { self.len };
        let mut columns = [const { None }; MOST_KERNEL_COLUMNS];
        let mut outputs: [&mut [f32]; MOST_KERNEL_COLUMNS] = Default::default();
        for ((output, column), &register) in outputs.iter_mut().zip(&mut columns).zip(results) {
            *output = &mut column.insert(self.take(register)).0[..len];
        }
        let mut inputs: [&[f32]; MOST_KERNEL_COLUMNS] = Default::default();
        for ((input, spare), &operand) in inputs.iter_mut().zip(spares).zip(arguments) {
            *input = self.read(operand).spread(&mut spare.0[..len]);
        }
        kernel.run(&inputs[..arguments.len()], &mut outputs[..results.len()]);
        for (&register, column) in results.iter().zip(&mut columns) {
            let column = column.take().expect("taken above");
            let held = if uniform { Held::Same(column.0[0]) } else { Held::Own };
            self.put(register, column, held);
        }
    }
}
