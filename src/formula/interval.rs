//! What a formula can give, by interval arithmetic, for limits that must be known beforehand.
//!
//! Rounding never turns an order round, so the machine's own `f32` operations on the ends give the
//! true ends. A name that is used twice counts as two, so an interval may be wider than it need be.

use super::op::{Binary, Unary};
use super::term::Term;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub least: f32,
    pub most: f32,
    /// Whether it can also be NaN.
    undefined: bool,
}

impl Interval {
    const ANY: Self = Self { least: f32::NEG_INFINITY, most: f32::INFINITY, undefined: true };

    pub const fn new(least: f32, most: f32) -> Self {
        Self { least, most, undefined: false }
    }

    /// The narrowest that holds `values`.
    fn around(values: &[f32]) -> Self {
        if values.iter().any(|value| value.is_nan()) {
            return Self::ANY;
        }
        let ends = |op: Binary| values.iter().fold(values[0], |end, &value| op.apply(end, value));
        Self::new(ends(Binary::Min), ends(Binary::Max))
    }

    fn or_undefined(self, undefined: bool) -> Self {
        Self { undefined: self.undefined || undefined, ..self }
    }

    fn join(self, other: Self) -> Self {
        Self::around(&[self.least, self.most, other.least, other.most])
            .or_undefined(self.undefined || other.undefined)
    }

    /// With room for a polynomial's error.
    fn widened(self) -> Self {
        let [least, most] = [self.least, self.most];
        Self::around(&[least * 0.999_999, least * 1.000_001, most * 0.999_999, most * 1.000_001])
            .or_undefined(self.undefined)
    }

    fn is_finite(self) -> bool {
        self.least.is_finite() && self.most.is_finite() && !self.undefined
    }

    fn has_zero(self) -> bool {
        self.least <= 0.0 && self.most >= 0.0
    }

    /// Of `terms[place]`, given those of the terms before it.
    pub(super) fn of(terms: &[Term], before: &[Self], input: &dyn Fn(usize) -> Self) -> Self {
        match terms[before.len()] {
            Term::Constant(value) => Self::around(&[value as f32]),
            Term::Input(index) => input(index),
            Term::Unary(op, [a]) => before[a].unary(op),
            Term::Binary(Binary::Mul, [a, b]) if a == b => {
                before[a].unary(Unary::Abs).binary(Binary::Mul, before[a].unary(Unary::Abs))
            }
            // This is `fract`.
            Term::Binary(Binary::Sub, [a, b]) if matches!(terms[b], Term::Unary(Unary::Floor, [of]) if of == a) => {
                Self::new(0.0, 1.0).or_undefined(!before[a].is_finite())
            }
            Term::Binary(op, [a, b]) => before[a].binary(op, before[b]),
            Term::Select([_, a, b]) => before[a].join(before[b]),
            Term::Ease(ease, _) => Self::new(ease.reach().0, ease.reach().1).widened(),
            Term::Sample(..) | Term::Image(..) => Self::new(0.0, 1.0),
            Term::Noise(ref point) => {
                Self::new(-1.0, 1.0).or_undefined(point.iter().any(|&a| !before[a].is_finite()))
            }
        }
    }

    pub(super) fn unary(self, op: Unary) -> Self {
        let ends = |of: Self| Self::around(&[op.apply(of.least), op.apply(of.most)]);
        let zero = Self::new(0.0, 0.0);
        let result = match op {
            Unary::Finite if self.is_finite() => return self,
            Unary::Finite => return Self { undefined: false, ..self.join(zero) },
            Unary::Abs if self.has_zero() => ends(self).join(zero),
            Unary::Neg | Unary::Abs | Unary::Floor | Unary::Round => ends(self),
            Unary::Sin | Unary::Cos => Self::new(-1.0, 1.0).or_undefined(!self.is_finite()),
            Unary::Exp => ends(self).widened(),
            Unary::Sqrt | Unary::Log => {
                let ends = ends(self.binary(Binary::Max, zero)).or_undefined(self.least < 0.0);
                if op == Unary::Log { ends.widened() } else { ends }
            }
        };
        result.or_undefined(self.undefined)
    }

    pub(super) fn binary(self, op: Binary, b: Self) -> Self {
        let a = self;
        let pairs = [(a.least, b.least), (a.least, b.most), (a.most, b.least), (a.most, b.most)];
        let corners = Self::around(&pairs.map(|(a, b)| op.apply(a, b)));
        let wild = !(a.is_finite() && b.is_finite());
        match op {
            Binary::Less | Binary::LessEq | Binary::Equal => Self::new(0.0, 1.0),
            // With a NaN on either side, these give the second operand.
            Binary::Min | Binary::Max if a.undefined => corners.join(b),
            Binary::Min | Binary::Max => corners.or_undefined(b.undefined),
            Binary::Div if b.has_zero() => Self::ANY,
            Binary::Add | Binary::Sub | Binary::Mul | Binary::Div => corners.or_undefined(wild),
            Binary::Mod => b.join(Self::new(0.0, 0.0)).or_undefined(wild || b.has_zero()),
            Binary::Pow if !wild && (a.least > 0.0 || (a.least == 0.0 && b.least > 0.0)) => {
                corners.widened()
            }
            Binary::Pow => Self::ANY,
            Binary::Atan2 => Self::new(-3.15, 3.15).or_undefined(wild),
        }
    }
}
