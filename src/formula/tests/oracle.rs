//! Random formulas against a plain evaluator, which shares no code with the parser or the machine.
//!
//! The evaluator works in `f64`. To know how far `f32` may stray from it, it runs again with an
//! error added to each step, and a row is passed over if that changes much.

use std::f64::consts::PI;

use super::{Dice, same};
use crate::base::simd;
use crate::formula::{
    Expression, Graph, Interval, Loaded, Meaning, Part, Random, Registers, Scope, machine,
};

const NAMES: [&str; 3] = ["p", "q", "r"];
const ROWS: usize = 37;

struct Columns;

impl Scope for Columns {
    fn meaning(&mut self, path: &[&str]) -> Result<Meaning, String> {
        let column = NAMES.iter().position(|name| *name == path[0]);
        Ok(column.map_or(Meaning::Unknown, |column| Meaning::Value(vec![Part::Input(column)])))
    }

    fn allow_seed(&self) -> Result<(), String> {
        Err("there is no seed".into())
    }

    fn random(&mut self, _: Random) -> Part {
        unreachable!("there is no seed")
    }

    fn phase(&mut self) -> Result<Part, String> {
        Err("there is no time".into())
    }

    fn unknown_name(&self, name: &str, _: &[&str]) -> String {
        name.into()
    }

    fn unknown_function(&self, name: &str, _: &[String]) -> String {
        name.into()
    }
}

/// How tightly it binds, its text with `$` for each operand, and what it gives.
///
/// `<` before an operand lets one that binds equally go without brackets, and `(` lets any.
type Form = (u8, &'static str, fn(&[f64]) -> f64);

fn unit(value: f64) -> f64 {
    value.clamp(0.0, 1.0)
}

const FORMS: &[Form] = &[
    (0, "<$ or $", |a| (a[0] != 0.0 || a[1] != 0.0).into()),
    (1, "<$ and $", |a| (a[0] != 0.0 && a[1] != 0.0).into()),
    (2, "not <$", |a| (a[0] == 0.0).into()),
    (3, "$ < $", |a| (a[0] < a[1]).into()),
    (3, "$ <= $", |a| (a[0] <= a[1]).into()),
    (3, "$ > $", |a| (a[0] > a[1]).into()),
    (3, "$ >= $", |a| (a[0] >= a[1]).into()),
    (3, "$ == $", |a| (a[0] == a[1]).into()),
    (3, "$ != $", |a| (a[0] != a[1]).into()),
    (4, "<$ + $", |a| a[0] + a[1]),
    (4, "<$ - $", |a| a[0] - a[1]),
    (5, "<$ * $", |a| a[0] * a[1]),
    (5, "<$ / $", |a| a[0] / a[1]),
    (5, "<$ % $", |a| a[0] - a[1] * (a[0] / a[1]).floor()),
    (6, "-<$", |a| -a[0]),
    (7, "$^<$", |a| libm::pow(a[0], a[1])),
    (7, "$ ** 2", |a| a[0] * a[0]),
    (7, "$^3", |a| libm::pow(a[0], 3.0)),
    (8, "sin(($)", |a| libm::sin(a[0])),
    (8, "cos(($)", |a| libm::cos(a[0])),
    (8, "tan(($)", |a| libm::tan(a[0])),
    (8, "asin(($)", |a| libm::asin(a[0])),
    (8, "acos(($)", |a| libm::acos(a[0])),
    (8, "atan(($)", |a| libm::atan(a[0])),
    (8, "atan2(($, ($)", |a| libm::atan2(a[0] + 0.0, a[1] + 0.0)),
    (8, "radians(($)", |a| a[0] * PI / 180.0),
    (8, "degrees(($)", |a| a[0] * 180.0 / PI),
    (8, "heading(($).y", |a| libm::sin(a[0] * PI / 180.0)),
    (8, "abs(($)", |a| a[0].abs()),
    (8, "sign(($)", |a| if a[0] == 0.0 { 0.0 } else { a[0].signum() }),
    (8, "floor(($)", |a| a[0].floor()),
    (8, "ceil(($)", |a| a[0].ceil()),
    (8, "round(($)", |a| a[0].round()),
    (8, "fract(($)", |a| a[0].rem_euclid(1.0)),
    (8, "sqrt(($)", |a| a[0].sqrt()),
    (8, "pow(abs(($), ($)", |a| libm::pow(a[0].abs(), a[1])),
    (8, "exp(($)", |a| libm::exp(a[0])),
    (8, "log(($)", |a| libm::log(a[0])),
    (8, "min(($, ($, ($)", |a| a[0].min(a[1]).min(a[2])),
    (8, "max(($, ($)", |a| a[0].max(a[1])),
    (8, "if(($, ($, ($)", |a| if a[0] != 0.0 { a[1] } else { a[2] }),
    (8, "clamp(($, ($, ($)", |a| a[0].max(a[1]).min(a[2])),
    (8, "mix(($, ($, ($)", |a| a[0] * (1.0 - a[2]) + a[1] * a[2]),
    (8, "step(($, ($)", |a| (a[1] >= a[0]).into()),
    (8, "smoothstep(($, ($, ($)", |a| {
        let t = unit((a[2] - a[0]) / (a[1] - a[0]));
        if a[0] == a[1] { f64::NAN } else { 3.0 * t * t - 2.0 * t * t * t }
    }),
    (8, "ramp(($, ($, ($, ($)", |a| match unit(a[0]) * 2.0 {
        t @ ..1.0 => a[1] + (a[2] - a[1]) * t,
        t => a[2] + (a[3] - a[2]) * (t - 1.0),
    }),
    (8, "ease_out_cubic(($)", |a| 1.0 - libm::pow(1.0 - unit(a[0]), 3.0)),
    (8, "length([($, ($] * $)", |a| libm::hypot(a[0], a[1]) * a[2].abs()),
    (8, "distance([($, 1], [0, 1, ($])", |a| libm::hypot(a[0], a[1])),
    (8, "normalize([($, 2]).x", |a| a[0] / libm::hypot(a[0], 2.0)),
    (8, "dot([($, 1, 2], [3, ($, ($])", |a| 3.0 * a[0] + a[1] + 2.0 * a[2]),
    (8, "cross([($, 1, 2], [3, 4, ($]).y", |a| 6.0 - a[0] * a[1]),
    (8, "mix(#f00, color(0, ($, 1), ($).g", |a| a[0] * a[1]),
];

enum Tree {
    Number(f64),
    Name(usize),
    Form(Form, Vec<Tree>),
}

impl Tree {
    fn random(dice: &mut Dice, depth: usize) -> Self {
        match dice.below(if depth == 0 { 3 } else { 12 }) {
            0 => Self::Number(dice.below(33) as f64 / 8.0),
            1 | 2 => Self::Name(dice.below(NAMES.len())),
            _ => {
                let form = dice.pick(FORMS);
                let operands = form.1.matches('$').map(|_| Self::random(dice, depth - 1));
                Self::Form(form, operands.collect())
            }
        }
    }

    /// With brackets only if it binds less tightly than `least`.
    fn text(&self, least: u8) -> String {
        let ((binding, pattern, _), operands) = match self {
            Self::Number(number) => return number.to_string(),
            Self::Name(name) => return NAMES[*name].into(),
            Self::Form(form, operands) => (*form, operands),
        };
        let mut text = String::new();
        for (index, piece) in pattern.split('$').enumerate() {
            text += &match (operands.get(index), piece.strip_suffix('<'), piece.strip_suffix('(')) {
                (None, ..) => piece.into(),
                (Some(operand), Some(piece), _) => [piece, &operand.text(binding)].concat(),
                (Some(operand), _, Some(piece)) => [piece, &operand.text(0)].concat(),
                (Some(operand), ..) => [piece, &operand.text((binding + 1).min(8))].concat(),
            };
        }
        if binding < least { format!("({text})") } else { text }
    }

    /// `None` if a step is undefined or huge. `stray` adds each step's error.
    fn value(&self, row: [f32; 3], stray: &mut dyn FnMut() -> f64) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Name(name) => Some(row[*name].into()),
            Self::Form((binding, _, give), operands) => {
                let operands = operands.iter().map(|operand| operand.value(row, stray));
                let operands = operands.collect::<Option<Vec<_>>>()?;
                let value = Some(give(&operands)).filter(|value| value.abs() < 1e9)?;
                let size = operands.iter().fold(value.abs(), |most, next| most.max(next.abs()));
                Some(if *binding < 4 { value } else { value + size * stray() })
            }
        }
    }

    /// The value, and how far from it an `f32` may be.
    fn expected(&self, row: [f32; 3], dice: &mut Dice) -> Option<(f64, f64)> {
        let (exact, mut spread) = (self.value(row, &mut || 0.0)?, 0.0_f64);
        for _ in 0..16 {
            let strayed = self.value(row, &mut || dice.between(-1e-6, 1e-6).into())?;
            spread = spread.max((strayed - exact).abs());
        }
        (spread < 1e-4 * (1.0 + exact.abs())).then_some((exact, 4.0 * spread + 1e-6))
    }
}

#[test]
fn random_formulas_agree_with_a_plain_evaluator_at_every_level() {
    const FORMULAS: u64 = 1500;
    let (mut registers, mut compared) = (Registers::default(), 0);
    for seed in 0..FORMULAS {
        let mut dice = Dice::new(seed);
        let tree = Tree::random(&mut dice, 1 + seed as usize % 4);
        let text = tree.text(0);
        let formula = Expression::parse(&text, &mut Columns).expect(&text);
        let mut graph = Graph::default();
        let inputs = [0, 1, 2].map(|column| graph.input(column));
        let outputs = formula.inline(&mut graph, 0, &|column| inputs[column], &|_| false);
        let program = graph.compile(&outputs);
        let ranges = [(-3.0, 3.0), (0.0, 1.0), (0.5, 4.0)];
        let columns = ranges.map(|(least, most)| [(); ROWS].map(|()| dice.between(least, most)));
        let run = |level| {
            let mut load =
                |input: usize, _: &mut [f32]| Loaded::Each(&columns[program.inputs()[input]]);
            let registers = &mut registers;
            let outputs = simd::dispatch!(level, _simd => machine::run_inline(&program.code, registers, ROWS, &mut load));
            std::array::from_fn(|row| outputs.get(0).get(row))
        };
        let levels: Vec<[f32; ROWS]> = simd::levels().into_iter().map(run).collect();
        let interval =
            formula.intervals(&|column| Interval::new(ranges[column].0, ranges[column].1))[0];
        for (row, &found) in levels[0].iter().enumerate() {
            let inputs = columns.map(|column| column[row]);
            assert!(levels.iter().all(|level| same(level[row], found)), "{text} at {inputs:?}");
            assert!((interval.least..=interval.most).contains(&found), "{text} at {inputs:?}");
            if let Some((exact, room)) = tree.expected(inputs, &mut dice) {
                let error = (f64::from(found) - exact).abs();
                assert!(error <= room, "{text} at {inputs:?} is {found}, not {exact}");
                compared += 1;
            }
        }
    }
    assert!(compared > FORMULAS as usize * ROWS / 2, "{compared}");
}
