use std::sync::Arc;

use super::{Dice, same};
use crate::base::simd;
use crate::formula::{
    Graph, Kernel, LANES, Lanes, Loaded, Node, Registers, machine,
    op::{Binary, Unary},
};

struct SumAndDifference;

impl Kernel for SumAndDifference {
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        for (row, (a, b)) in inputs[0].iter().zip(inputs[1]).enumerate() {
            (outputs[0][row], outputs[1][row]) = (a + b, a - b);
        }
    }
}

/// A node, and its rows as plain arithmetic gives them.
type Known = (Node, Vec<f32>);

fn grow(graph: &mut Graph<usize>, known: &mut Vec<Known>, dice: &mut Dice) {
    use {Binary::*, Unary::*};
    let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| known[dice.below(known.len())].clone());
    let rows = |row: &dyn Fn(usize) -> f32| (0..x.len()).map(row).collect();
    match dice.below(8) {
        0 => known.push((graph.select(a, b, c), rows(&|i| if x[i] == 0.0 { z[i] } else { y[i] }))),
        1 => {
            let [sum, difference] = graph.kernel(Arc::new(SumAndDifference), &[a, b]);
            known.extend([(sum, rows(&|i| x[i] + y[i])), (difference, rows(&|i| x[i] - y[i]))]);
        }
        2 | 3 => {
            let op = dice.pick(&[Neg, Abs, Sqrt, Floor, Round, Finite, Sin, Cos, Exp, Log]);
            known.push((graph.unary(op, a), rows(&|i| op.apply(x[i]))));
        }
        _ => {
            let op =
                dice.pick(&[Add, Sub, Mul, Div, Min, Max, Less, LessEq, Equal, Mod, Pow, Atan2]);
            known.push((graph.binary(op, a, b), rows(&|i| op.apply(x[i], y[i]))));
        }
    }
}

#[test]
fn a_column_has_the_bits_of_its_rows_worked_out_alone_at_every_level() {
    let mut registers = Registers::default();
    for seed in 0..150 {
        let mut dice = Dice::new(seed);
        let len = dice.pick(&[1, 7, 100, LANES]);
        let mut graph = Graph::default();
        // A third of the inputs are uniform, and some programs have more than can be borrowed.
        let inputs: Vec<Vec<f32>> = (0..dice.pick(&[5, 90]))
            .map(|input| match input % 3 {
                0 => vec![dice.between(-4.0, 4.0); len],
                _ => (0..len).map(|_| dice.between(-4.0, 4.0)).collect(),
            })
            .collect();
        let mut known: Vec<Known> =
            (0..).zip(&inputs).map(|(i, rows)| (graph.input(i), rows.clone())).collect();
        known.extend([0.0, 2.0].map(|value| (graph.constant(value), vec![value; len])));
        (0..80).for_each(|_| grow(&mut graph, &mut known, &mut dice));
        known.retain(|_| dice.below(3) == 0);
        let program = graph.compile(&known.iter().map(|known| known.0).collect::<Vec<_>>());
        for level in simd::levels() {
            let mut load = |input: usize, scratch: &mut [f32]| {
                let input = program.inputs()[input];
                scratch.fill(f32::NAN);
                match input % 3 {
                    0 => Loaded::Same(inputs[input][0]),
                    1 => Loaded::Each(&inputs[input]),
                    _ => {
                        scratch.copy_from_slice(&inputs[input]);
                        Loaded::Written
                    }
                }
            };
            let registers = &mut registers;
            let outputs = simd::dispatch!(level, _simd => machine::run_inline(&program.code, registers, len, &mut load));
            for (output, (_, rows)) in known.iter().enumerate() {
                assert!(
                    (0..len).all(|row| same(outputs.get(output).get(row), rows[row])),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn what_is_worked_out_from_uniform_inputs_is_uniform() {
    let mut graph = Graph::default();
    let (time, two) = (graph.input("time"), graph.constant(2.0));
    let twice = graph.mul(time, two);
    let [sum, _] = graph.kernel(Arc::new(SumAndDifference), &[twice, two]);
    let (program, mut registers) = (graph.compile(&[sum]), Registers::default());
    let outputs = program.run(&mut registers, LANES, &mut |_, _| Loaded::Same(3.0));
    assert!(matches!(outputs.get(0), Lanes::Same(8.0)));
}

#[test]
fn a_long_chain_needs_three_registers_and_no_allocation() {
    let mut graph = Graph::default();
    let inputs: Vec<_> = (0..100).map(|input| graph.input(input)).collect();
    let sum = inputs[1..50].iter().fold(inputs[0], |sum, &input| graph.add(sum, input));
    let (program, mut registers) = (graph.compile(&[sum]), Registers::default());
    assert_eq!((program.code.registers, program.inputs().len()), (3, 50));
    let ones = [1.0; LANES];
    let mut run =
        || program.run(&mut registers, LANES, &mut |_, _| Loaded::Each(&ones)).get(0).get(9);
    assert_eq!(run(), 50.0);
    assert_eq!(allocation_counter::measure(|| assert_eq!(run(), 50.0)).count_total, 0);
}
