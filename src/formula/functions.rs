//! The functions of formulas, each in terms of the machine's operations.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use super::ease::Ease;
use super::op::{Binary, Unary};
use super::term::{Lookup, Operand, Scalar};
use super::value::{Type, Typed, Value};

#[derive(Clone, Copy)]
pub(super) enum Body {
    /// Of one argument, part by part.
    Each(for<'a> fn(Scalar<'a>) -> Scalar<'a>),
    /// Of several, part by part.
    Zip(for<'a> fn(&[Scalar<'a>]) -> Scalar<'a>),
    Whole(for<'a> fn(&[Value<'a>]) -> Typed<'a>),
    Ease(Ease),
    /// These need the scope, so the parser makes them.
    Random,
    Noise,
    LoopNoise,
    Sample,
    Crowd,
}

pub(super) struct Function {
    pub name: String,
    /// As a message shows them. Those in brackets may be left out, and `…` stands for any more.
    pub parameters: &'static str,
    pub body: Body,
}

use Body::{Each, Whole, Zip};

const FUNCTIONS: &[(&str, &str, Body)] = &[
    ("sin", "radians", Each(|x| x.unary(Unary::Sin))),
    ("cos", "radians", Each(|x| x.unary(Unary::Cos))),
    ("tan", "radians", Each(|x| x.unary(Unary::Sin) / x.unary(Unary::Cos))),
    ("asin", "x", Each(|x| x.binary(Binary::Atan2, other_leg(x)))),
    ("acos", "x", Each(|x| other_leg(x).binary(Binary::Atan2, x))),
    ("atan", "x", Each(|x| x.binary(Binary::Atan2, 1.0))),
    ("atan2", "y, x", Zip(|a| a[0].binary(Binary::Atan2, a[1]))),
    ("radians", "degrees", Each(radians)),
    ("degrees", "radians", Each(|x| x * (180.0 / PI))),
    ("heading", "degrees", Whole(heading)),
    ("abs", "x", Each(|x| x.unary(Unary::Abs))),
    ("sign", "x", Each(|x| 0.0.beside(x).less(x) - x.less(0.0))),
    ("floor", "x", Each(|x| x.unary(Unary::Floor))),
    ("ceil", "x", Each(|x| -(-x).unary(Unary::Floor))),
    ("round", "x", Each(|x| x.unary(Unary::Round))),
    ("fract", "x", Each(fract)),
    ("sqrt", "x", Each(|x| x.unary(Unary::Sqrt))),
    ("pow", "x, exponent", Whole(|a| a[0].clone().binary(Binary::Pow, a[1].clone()))),
    ("exp", "x", Each(|x| x.unary(Unary::Exp))),
    ("log", "x", Each(|x| x.unary(Unary::Log))),
    ("min", "a, b, …", Zip(|all| reduce(Binary::Min, all))),
    ("max", "a, b, …", Zip(|all| reduce(Binary::Max, all))),
    ("if", "condition, a, b", Whole(choose)),
    ("clamp", "x, a, b", Zip(|a| a[0].clamp(a[1], a[2]))),
    ("mix", "a, b, t", Zip(|a| a[0] + (a[1] - a[0]) * a[2])),
    ("step", "edge, x", Zip(|a| a[0].binary(Binary::LessEq, a[1]))),
    ("smoothstep", "a, b, x", Zip(smoothstep)),
    ("length", "vector", Whole(|a| Ok(length(&a[0]).into()))),
    ("distance", "a, b", Whole(|a| Ok(length(&Value::zip(a, |a| a[0] - a[1])?).into()))),
    ("normalize", "vector", Whole(normalize)),
    ("dot", "a, b", Whole(|a| Ok(reduce(Binary::Add, &Value::zip(a, |a| a[0] * a[1])?.0).into()))),
    ("cross", "a, b", Whole(cross)),
    ("color", "r, g, b[, a]", Whole(|a| Ok(opaque_unless_given(numbers(a)?)))),
    ("hsl", "degrees, s, l[, a]", Whole(hsl)),
    ("ramp", "t, a, b, …", Whole(ramp)),
    ("noise", "point", Body::Noise),
    ("loop_noise", "point[, changes]", Body::LoopNoise),
    ("random", "[number]", Body::Random),
    ("sample", "point", Body::Sample),
    ("crowd", "radius", Body::Crowd),
];

impl Function {
    pub fn all() -> impl Iterator<Item = Self> {
        let plain =
            FUNCTIONS.iter().map(|&(name, parameters, body)| (name.into(), parameters, body));
        let eases = Ease::CURVED
            .iter()
            .map(|&(word, ease)| (format!("ease_{word}"), "t", Body::Ease(ease)));
        plain.chain(eases).map(|(name, parameters, body)| Self { name, parameters, body })
    }

    /// How many arguments it takes.
    pub fn arity(&self) -> RangeInclusive<usize> {
        let count =
            |text: &str| text.split(',').filter(|name| name.contains(char::is_alphabetic)).count();
        let least = count(self.parameters.split('[').next().unwrap_or_default());
        least..=if self.parameters.ends_with('…') { usize::MAX } else { count(self.parameters) }
    }
}

fn reduce<'a>(op: Binary, all: &[Scalar<'a>]) -> Scalar<'a> {
    all[1..].iter().fold(all[0], |so_far, &next| so_far.binary(op, next))
}

fn numbers<'a>(values: &[Value<'a>]) -> Result<Vec<Scalar<'a>>, String> {
    let other = |value: &Value| format!("it takes numbers, and is given {}", value.kind());
    values.iter().map(|value| value.number().map_err(|_| other(value))).collect()
}

/// Of a right triangle whose hypotenuse is 1.
fn other_leg(x: Scalar) -> Scalar {
    ((1.0 - x) * (1.0 + x)).unary(Unary::Sqrt)
}

fn radians(degrees: Scalar) -> Scalar {
    degrees * (PI / 180.0)
}

fn fract(x: Scalar) -> Scalar {
    x - x.unary(Unary::Floor)
}

fn heading<'a>(arguments: &[Value<'a>]) -> Typed<'a> {
    let angle = radians(numbers(arguments)?[0]);
    Ok(Value(vec![angle.unary(Unary::Cos), angle.unary(Unary::Sin)]))
}

fn choose<'a>(arguments: &[Value<'a>]) -> Typed<'a> {
    let condition = arguments[0].number().map_err(|_| "its condition must be a number")?;
    Value::zip(&arguments[1..], |pair| condition.select(pair[0], pair[1]))
}

fn smoothstep<'a>(arguments: &[Scalar<'a>]) -> Scalar<'a> {
    let t = ((arguments[2] - arguments[0]) / (arguments[1] - arguments[0])).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn length<'a>(value: &Value<'a>) -> Scalar<'a> {
    match value.0[..] {
        [number] => number.unary(Unary::Abs),
        _ => reduce(Binary::Add, &value.map(|part| part * part).0).unary(Unary::Sqrt),
    }
}

/// What has no length stays 0.
fn normalize<'a>(arguments: &[Value<'a>]) -> Typed<'a> {
    let length = length(&arguments[0]);
    let divisor = length.select(length, 1.0);
    Ok(arguments[0].map(|part| part / divisor))
}

fn cross<'a>(arguments: &[Value<'a>]) -> Typed<'a> {
    if let Some(other) = arguments.iter().find(|value| value.kind() != Type::Vector) {
        return Err(format!("it takes vectors, and is given {}", other.kind()));
    }
    let (a, b) = (&arguments[0], &arguments[1]);
    let part = |(i, j)| a.part(i) * b.part(j) - a.part(j) * b.part(i);
    Ok(Value([(1, 2), (2, 0), (0, 1)].map(part).into()))
}

fn opaque_unless_given(mut channels: Vec<Scalar>) -> Value {
    channels.resize(4, 1.0.beside(channels[0]));
    Value(channels)
}

/// As CSS Color 4 defines it.
fn hsl<'a>(arguments: &[Value<'a>]) -> Typed<'a> {
    let mut parts = numbers(arguments)?;
    let (hue, lightness) = (parts[0] / 30.0, parts[2].clamp(0.0, 1.0));
    let reach = parts[1].clamp(0.0, 1.0) * lightness.binary(Binary::Min, 1.0 - lightness);
    for (part, offset) in parts.iter_mut().zip([0.0, 8.0, 4.0]) {
        let k = (hue + offset).binary(Binary::Mod, 12.0);
        *part = lightness - reach * (k - 3.0).binary(Binary::Min, 9.0 - k).clamp(-1.0, 1.0);
    }
    Ok(opaque_unless_given(parts))
}

/// The first stop, plus the share of each later rise that `t` has passed.
fn ramp<'a>(arguments: &[Value<'a>]) -> Typed<'a> {
    let t = arguments[0].number().map_err(|_| "its first argument must be a number")?;
    let rises = arguments.len() - 2;
    let along = t * rises as f64;
    let shares: Vec<_> = (0..rises).map(|rise| (along - rise as f64).clamp(0.0, 1.0)).collect();
    Value::zip(&arguments[1..], |stops| {
        let rises = stops.windows(2).map(|pair| pair[1] - pair[0]).zip(&shares);
        let rises = rises.filter(|(rise, _)| rise.as_constant() != Some(0.0));
        rises.fold(stops[0], |sum, (rise, &share)| sum + rise * share)
    })
}

/// Of an image, or else of the graph's own picture.
pub(super) fn sample<'a>(point: &Value<'a>, image: Option<Lookup>) -> Typed<'a> {
    if point.kind() != Type::Vector {
        return Err(format!("it takes a vector, and is given {}", point.kind()));
    }
    Ok(Value(
        (0..4).map(|channel| point.part(0).sample(point.part(1), channel, image.clone())).collect(),
    ))
}

/// With `phase`, the noise that repeats.
pub(super) fn noise<'a>(arguments: &[Value<'a>], phase: Option<Scalar<'a>>) -> Typed<'a> {
    let mut point = arguments[0].0.clone();
    if arguments[0].kind() == Type::Color {
        return Err("it takes a number or a vector, and is given a colour".into());
    }
    point.resize(3, 0.0.beside(point[0]));
    if let Some(phase) = phase {
        let changes = numbers(&arguments[1..])?.pop().unwrap_or(2.0.beside(phase));
        let changes = changes.unary(Unary::Round).clamp(1.0, 1e6);
        point.extend([fract(phase) * changes, changes]);
    }
    Ok(Scalar::noise(&point).into())
}
