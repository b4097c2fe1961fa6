//! Reading the plain values: numbers, vectors, colours and text.
//!
//! A number that is written beyond its key's bounds is refused. A formula's result is held to them.

use super::{
    context::Context,
    document::{Checked, Data, Mistake, Node},
    kind::{Bounds, Kind},
    read::Read,
    suggest::suggest,
};
use crate::{
    base::{
        color::Srgba,
        limits,
        math::{Vec3, vec3},
        time::Time,
    },
    formula::Type,
};

trait Number: Read {
    /// The nearest to a formula's result that is within `bounds`.
    fn held(result: f64, bounds: Bounds) -> Self;
}

/// Each has its kind, how it is read as written, and how it is made from a number within bounds.
macro_rules! numbers {
    ($($type:ty: $kind:expr, $written:expr, $held:expr;)*) => {$(
        impl Number for $type {
            fn held(result: f64, Bounds(least, most): Bounds) -> Self {
                // Adding zero turns −0 into 0.
                $held(result.clamp(least, most) + 0.0)
            }
        }

        impl Read for $type {
            #[inline(never)]
            fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
                match context.constant(node, Type::Number)? {
                    Some(result) => Ok(Self::held(result[0], bounds)),
                    None => $written(node, bounds).map_err(|mistake| hint_at_formula(node, mistake)),
                }
            }

            fn kind(bounds: Bounds) -> Kind {
                $kind(bounds)
            }
        }
    )*};
}

numbers! {
    f64: Kind::Number, number, |result| result;
    f32: Kind::Number, |node, bounds| number(node, bounds).map(narrow), narrow;
    u64: Kind::Whole, whole, |result: f64| result.round() as u64;
    u32: Kind::Whole, |node, bounds| whole(node, bounds).map(|number| number as u32), |result: f64| result.round() as u32;
    Time: |_| Kind::Number(Bounds(0.0, limits::SECONDS)).called("seconds"), seconds,
        |result: f64| Time::from_seconds(result.clamp(0.0, limits::SECONDS));
}

/// A text that is no number in quotes was probably meant as a formula.
fn hint_at_formula(node: &Node, mut mistake: Mistake) -> Mistake {
    if node.text().is_some_and(|text| text.trim().parse::<f64>().is_err()) {
        mistake.message += "; a formula starts with `=`";
    }
    mistake
}

fn number(node: &Node, Bounds(least, most): Bounds) -> Checked<f64> {
    match node.number() {
        Some(number) if (least..=most).contains(&number) => Ok(number + 0.0),
        Some(_) => node.is_not(&format!("a number within the limits of {least} and {most}")),
        None => node.is_not("a number"),
    }
}

/// What is too small to see becomes 0, since a denormal would slow every loop that it reached.
fn narrow(number: f64) -> f32 {
    if number.abs() < 1e-18 { 0.0 } else { number as f32 }
}

fn seconds(node: &Node, Bounds(least, most): Bounds) -> Checked<Time> {
    number(node, Bounds(least.max(0.0), most.min(limits::SECONDS))).map(Time::from_seconds)
}

fn whole(node: &Node, Bounds(least, most): Bounds) -> Checked<u64> {
    let least = least.max(0.0);
    match node.data {
        Data::Integer(number) if (least..=most).contains(&(number as f64)) => {
            u64::try_from(number).ok()
        }
        Data::Float(number) if (least..=most).contains(&number) && number.fract() == 0.0 => {
            Some(number as u64)
        }
        _ => None,
    }
    .map_or_else(
        || node.is_not(&format!("a whole number within the limits of {least} and {}", most as u64)),
        Ok,
    )
}

impl Read for bool {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        if let Some(result) = context.constant(node, Type::Number)? {
            return Ok(result[0] != 0.0);
        }
        match node.data {
            Data::Bool(value) => Ok(value),
            _ => node.is_not("true or false"),
        }
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Bool
    }
}

impl Read for String {
    fn read(node: &Node, _: Bounds, _: &mut Context) -> Checked<Self> {
        node.text().map_or_else(|| node.is_not("text in quotes"), |text| Ok(text.into()))
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text
    }
}

impl Read for Srgba {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        if let Some(parts) = context.constant(node, Type::Color)? {
            return Ok(Self(std::array::from_fn(|part| f32::held(parts[part], Bounds(0.0, 1.0)))));
        }
        let Some(text) = node.text() else {
            return node.is_not("a CSS colour, such as \"#ff8800\"");
        };
        Self::parse(text).map_or_else(
            || {
                let names = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str());
                let hint = match context.params.contains_key(text) {
                    true => format!("for the parameter, write \"={text}\""),
                    false => suggest(text, names.chain(["transparent"])),
                };
                node.at.mistake(format!("`{text}` is not a CSS colour such as \"#ff8800\"; {hint}"))
            },
            Ok,
        )
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text.called("colour")
    }

    fn bounds(_: Bounds) -> Bounds {
        Bounds(0.0, 1.0)
    }
}

impl Read for Vec3 {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        if let Some(parts) = context.constant(node, Type::Vector)? {
            let part = |axis| parts.get(axis).map_or(0.0, |&part| f32::held(part, bounds));
            return Ok(vec3(part(0), part(1), part(2)));
        }
        let mut part = |node| f32::read(node, bounds, context);
        match node.items() {
            [x, y] => Ok(vec3(part(x)?, part(y)?, 0.0)),
            [x, y, z] => Ok(vec3(part(x)?, part(y)?, part(z)?)),
            _ => {
                node.is_not("[x, y] or [x, y, z]").map_err(|mistake| hint_at_formula(node, mistake))
            }
        }
    }

    fn kind(bounds: Bounds) -> Kind {
        Kind::List { item: Box::new(Kind::Number(bounds)), least: 2, most: Some(3) }
            .called("vector")
    }
}

impl<T: Number> Read for [T; 2] {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        if let Some([a, b]) = context.constant(node, Type::Vector)?.as_deref() {
            return Ok([T::held(*a, bounds), T::held(*b, bounds)]);
        }
        match node.items() {
            [a, b] => Ok([T::read(a, bounds, context)?, T::read(b, bounds, context)?]),
            _ => node.is_not("a list of two numbers"),
        }
    }

    fn kind(bounds: Bounds) -> Kind {
        Kind::List { item: Box::new(T::kind(bounds)), least: 2, most: Some(2) }
    }
}
