//! A formula once its types are gone: operations on single numbers, with constants folded in `f64`.

use std::cell::RefCell;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::ease::Ease;
use super::op::{Binary, Unary};
use super::scope::ImageKernel;

/// How a number comes from earlier terms, which it names by their places.
#[derive(Clone, Debug)]
pub(super) enum Term {
    Constant(f64),
    /// As the scope numbered it.
    Input(usize),
    Unary(Unary, [usize; 1]),
    Binary(Binary, [usize; 2]),
    Select([usize; 3]),
    Ease(Ease, [usize; 1]),
    /// The arguments of the noise kernel. It follows the seed, so it is never a constant.
    Noise(Box<[usize]>),
    /// One channel of a picture, at an x and a y.
    Sample(usize, [usize; 2]),
    /// The same of an image that the scope has given.
    Image(Lookup, usize, [usize; 2]),
}

#[derive(Clone)]
pub(super) struct Lookup(pub ImageKernel);

impl fmt::Debug for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Lookup")
    }
}

impl Term {
    pub fn operands(&self) -> &[usize] {
        match self {
            Self::Constant(_) | Self::Input(_) => &[],
            Self::Unary(_, operands) | Self::Ease(_, operands) => operands,
            Self::Binary(_, operands) | Self::Sample(_, operands) | Self::Image(.., operands) => {
                operands
            }
            Self::Select(operands) => operands,
            Self::Noise(operands) => operands,
        }
    }
}

/// The terms of a formula that is being read.
#[derive(Default)]
pub(super) struct Terms(pub RefCell<Vec<Term>>);

impl Terms {
    pub fn push(&self, term: Term) -> Scalar<'_> {
        let mut terms = self.0.borrow_mut();
        terms.push(term);
        Scalar { terms: self, place: terms.len() - 1 }
    }

    pub fn constant(&self, value: f64) -> Scalar<'_> {
        self.push(Term::Constant(value))
    }
}

/// One term. Arithmetic on it adds terms, so that a function's definition reads like its formula.
#[derive(Clone, Copy)]
pub(super) struct Scalar<'a> {
    terms: &'a Terms,
    pub place: usize,
}

/// A term or a plain number.
pub(super) trait Operand<'a> {
    fn beside(self, other: Scalar<'a>) -> Scalar<'a>;
}

impl<'a> Operand<'a> for Scalar<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Scalar<'a>) -> Scalar<'a> {
        other.terms.constant(self)
    }
}

impl<'a> Scalar<'a> {
    pub fn as_constant(self) -> Option<f64> {
        match self.terms.0.borrow()[self.place] {
            Term::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn unary(self, op: Unary) -> Self {
        self.terms.push(match self.as_constant() {
            Some(a) => Term::Constant(fold_unary(op, a)),
            None => Term::Unary(op, [self.place]),
        })
    }

    pub fn binary(self, op: Binary, other: impl Operand<'a>) -> Self {
        let other = other.beside(self);
        match (op, self.as_constant(), other.as_constant()) {
            (_, Some(a), Some(b)) => self.terms.constant(fold_binary(op, a, b)),
            (Binary::Pow, _, Some(2.0)) => self * self,
            (Binary::Pow, _, Some(3.0)) => self * self * self,
            _ => self.terms.push(Term::Binary(op, [self.place, other.place])),
        }
    }

    /// `a` where this is not 0, and else `b`.
    pub fn select(self, a: impl Operand<'a>, b: impl Operand<'a>) -> Self {
        let (a, b) = (a.beside(self), b.beside(self));
        match self.as_constant() {
            Some(0.0) => b,
            Some(_) => a,
            None => self.terms.push(Term::Select([self.place, a.place, b.place])),
        }
    }

    pub fn ease(self, ease: Ease) -> Self {
        let t = self.clamp(0.0, 1.0);
        self.terms.push(match t.as_constant() {
            Some(t) => Term::Constant(ease.apply(t as f32).into()),
            None => Term::Ease(ease, [t.place]),
        })
    }

    pub fn noise(arguments: &[Self]) -> Self {
        arguments[0].terms.push(Term::Noise(arguments.iter().map(|a| a.place).collect()))
    }

    pub fn sample(self, y: Self, channel: usize, image: Option<Lookup>) -> Self {
        let point = [self.place, y.place];
        self.terms.push(match image {
            Some(image) => Term::Image(image, channel, point),
            None => Term::Sample(channel, point),
        })
    }

    /// A NaN gives `least`.
    pub fn clamp(self, least: impl Operand<'a>, most: impl Operand<'a>) -> Self {
        self.binary(Binary::Max, least).binary(Binary::Min, most)
    }

    pub fn less(self, other: impl Operand<'a>) -> Self {
        self.binary(Binary::Less, other)
    }

    pub fn is_zero(self) -> Self {
        self.binary(Binary::Equal, 0.0)
    }
}

macro_rules! operators {
    ($($op:ident $method:ident),*) => {$(
        impl<'a, B: Operand<'a>> $op<B> for Scalar<'a> {
            type Output = Self;

            fn $method(self, other: B) -> Self {
                self.binary(Binary::$op, other)
            }
        }

        impl<'a> $op<Scalar<'a>> for f64 {
            type Output = Scalar<'a>;

            fn $method(self, other: Scalar<'a>) -> Scalar<'a> {
                self.beside(other).binary(Binary::$op, other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Scalar<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

fn fold_unary(op: Unary, a: f64) -> f64 {
    match op {
        Unary::Neg => -a,
        Unary::Abs => a.abs(),
        Unary::Sqrt => a.sqrt(),
        Unary::Floor => a.floor(),
        Unary::Round => a.round(),
        Unary::Finite => finite(a),
        Unary::Sin => libm::sin(a),
        Unary::Cos => libm::cos(a),
        Unary::Exp => libm::exp(a),
        Unary::Log => libm::log(a),
    }
}

fn fold_binary(op: Binary, a: f64, b: f64) -> f64 {
    match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Min if a < b => a,
        Binary::Max if a > b => a,
        Binary::Min | Binary::Max => b,
        Binary::Less => f64::from(a < b),
        Binary::LessEq => f64::from(a <= b),
        Binary::Equal => f64::from(a == b),
        Binary::Mod => match libm::fmod(a, b) {
            rest if rest == 0.0 || (rest < 0.0) == (b < 0.0) => rest + 0.0,
            rest if rest + b == b => 0.0,
            rest => rest + b,
        },
        Binary::Pow => libm::pow(a, b),
        // As in a column, a zero of either sign counts as +0.
        Binary::Atan2 => libm::atan2(a + 0.0, b + 0.0),
    }
}

/// The number if it is finite, and else 0.
pub(super) fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}
