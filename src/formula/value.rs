//! The types of formulas, and how a number spreads over the others.

use std::fmt;

use super::op::Binary;
use super::term::{Operand, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Vector,
    Color,
}

impl Type {
    /// Of a value with this many parts.
    pub fn of(parts: usize) -> Self {
        match parts {
            1 => Self::Number,
            2 | 3 => Self::Vector,
            _ => Self::Color,
        }
    }

    /// What follows a dot to name each part.
    pub(super) fn parts(self) -> &'static [&'static str] {
        match self {
            Self::Number => &[],
            Self::Vector => &["x", "y", "z"],
            Self::Color => &["r", "g", "b", "a"],
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::Vector => "a vector",
            Self::Color => "a colour",
        })
    }
}

/// A value's parts, whose count gives its type. A vector that was written flat has two, so that
/// `center + 10` stays flat.
#[derive(Clone)]
pub(super) struct Value<'a>(pub Vec<Scalar<'a>>);

/// A value, or why the types do not fit.
pub(super) type Typed<'a> = Result<Value<'a>, String>;

impl<'a> From<Scalar<'a>> for Value<'a> {
    fn from(number: Scalar<'a>) -> Self {
        Self(vec![number])
    }
}

impl<'a> Value<'a> {
    pub fn kind(&self) -> Type {
        Type::of(self.0.len())
    }

    /// A number is each of its parts, and a flat vector's z is 0.
    pub fn part(&self, index: usize) -> Scalar<'a> {
        match self.0[..] {
            [number] => number,
            _ => self.0.get(index).copied().unwrap_or_else(|| 0.0.beside(self.0[0])),
        }
    }

    pub fn number(&self) -> Result<Scalar<'a>, String> {
        match self.0[..] {
            [number] => Ok(number),
            _ => Err(format!("a number belongs here, and this is {}", self.kind())),
        }
    }

    pub fn map(&self, each: impl Fn(Scalar<'a>) -> Scalar<'a>) -> Self {
        Self(self.0.iter().copied().map(each).collect())
    }

    /// Applies `each` to the first parts of all `values`, then to the second, and so on.
    pub fn zip(values: &[Self], each: impl Fn(&[Scalar<'a>]) -> Scalar<'a>) -> Typed<'a> {
        let has = |kind| values.iter().any(|value| value.kind() == kind);
        if has(Type::Vector) && has(Type::Color) {
            return Err("a vector and a colour do not go together; take a part, as in `.x`".into());
        }
        let parts = values.iter().map(|value| value.0.len()).max().unwrap_or(1);
        let part = |index| each(&values.iter().map(|value| value.part(index)).collect::<Vec<_>>());
        Ok(Self((0..parts).map(part).collect()))
    }

    pub fn binary(self, op: Binary, other: Self) -> Typed<'a> {
        // Dividing by the 0 that stands for a missing z would spoil `length(position / [4, 3])`.
        let keeps_z = matches!(op, Binary::Div | Binary::Mod | Binary::Pow)
            && (self.0.len(), other.0.len()) == (3, 2);
        let z = keeps_z.then(|| self.0[2]);
        let mut result = Self::zip(&[self, other], |pair| pair[0].binary(op, pair[1]))?;
        if let Some(z) = z {
            result.0[2] = z;
        }
        Ok(result)
    }
}
