//! The operations: what each gives for one row, and its loop over a column.

use super::machine::Lanes;
use super::math;

/// An operation on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Floor,
    /// To the nearest whole number, and halves away from 0.
    Round,
    /// The number if it is finite, and else 0.
    Finite,
    Sin,
    Cos,
    Exp,
    Log,
}

/// An operation on two numbers. A comparison gives 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    /// `if a < b { a } else { b }`
    Min,
    /// `if a > b { a } else { b }`
    Max,
    Less,
    LessEq,
    Equal,
    /// The remainder, with the divisor's sign.
    Mod,
    Pow,
    /// The angle of the point (b, a).
    Atan2,
}

/// An operation that the caller writes, such as a curve. It is pure, and treats each row alone.
pub trait Kernel: Send + Sync {
    /// Fills `outputs`. All slices have one length, which is 1 when every input is uniform.
    ///
    /// It is not compiled with the machine, so it calls `simd::widest` itself.
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]);

    /// A hash of the data that it holds, if it tells one. Kernels that differ in it differ.
    fn fingerprint(&self) -> Option<u64> {
        None
    }
}

impl Unary {
    #[inline(always)]
    fn of(self, a: f32) -> f32 {
        match self {
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Floor => a.floor(),
            Self::Round => a.round(),
            Self::Finite => select(truth(a.abs() < f32::INFINITY), a, 0.0),
            Self::Sin => math::sin(a),
            Self::Cos => math::cos(a),
            Self::Exp => math::exp(a),
            Self::Log => math::log(a),
        }
    }

    /// The result for one row, with the bits that it has in a column.
    #[inline(never)]
    pub fn apply(self, a: f32) -> f32 {
        self.of(a)
    }

    #[inline(always)]
    pub(super) fn over(self, a: &[f32], out: &mut [f32]) {
        macro_rules! loops {
            ($($op:ident)*) => {
                match self {
                    $(Self::$op => for (out, &a) in out.iter_mut().zip(a) {
                        *out = Self::$op.of(a);
                    })*
                }
            };
        }
        loops!(Neg Abs Sqrt Floor Round Finite Sin Cos Exp Log);
    }
}

impl Binary {
    #[inline(always)]
    fn of(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Min => select(truth(a < b), a, b),
            Self::Max => select(truth(a > b), a, b),
            Self::Less => truth(a < b),
            Self::LessEq => truth(a <= b),
            Self::Equal => truth(a == b),
            Self::Mod => math::modulo(a, b),
            Self::Pow => math::pow(a, b),
            Self::Atan2 => math::atan2(a, b),
        }
    }

    /// The result for one row, with the bits that it has in a column.
    #[inline(never)]
    pub fn apply(self, a: f32, b: f32) -> f32 {
        self.of(a, b)
    }

    /// Only the commonest cheap operations have loops for a uniform operand, since each loop adds
    /// to the time of a build. The rest spread it over `spare`.
    #[inline(always)]
    pub(super) fn over(self, a: Lanes, b: Lanes, spare: &mut [f32], out: &mut [f32]) {
        macro_rules! each {
            ($op:ident, $row:pat in $rows:expr => $a:expr, $b:expr) => {{
                for (out, $row) in out.iter_mut().zip($rows) {
                    *out = Self::$op.of($a, $b);
                }
                return;
            }};
        }
        use Lanes::{Each, Same};
        let (a, b) = match (self, a, b) {
            (Self::Add, Each(a), Same(b)) | (Self::Add, Same(b), Each(a)) => {
                each!(Add, &a in a => a, b)
            }
            (Self::Mul, Each(a), Same(b)) | (Self::Mul, Same(b), Each(a)) => {
                each!(Mul, &a in a => a, b)
            }
            (Self::Sub, Each(a), Same(b)) => each!(Sub, &a in a => a, b),
            (Self::Sub, Same(a), Each(b)) => each!(Sub, &b in b => a, b),
            (Self::Min, Each(a), Same(b)) => each!(Min, &a in a => a, b),
            (Self::Max, Each(a), Same(b)) => each!(Max, &a in a => a, b),
            (_, Each(a), b) => (a, b.spread(spare)),
            (_, a, Each(b)) => (a.spread(spare), b),
            (_, Same(a), Same(b)) => return out.fill(self.apply(a, b)),
        };
        macro_rules! loops {
            ($($op:ident)*) => {
                match self {
                    $(Self::$op => each!($op, (&a, &b) in a.iter().zip(b) => a, b),)*
                }
            };
        }
        loops!(Add Sub Mul Div Min Max Less LessEq Equal Mod Pow Atan2);
    }
}

/// `a * b + c`, with the product rounded as it would be by itself.
#[inline(always)]
pub(super) fn multiply_and_add(a: &[f32], b: Lanes, c: Lanes, spare: &mut [f32], out: &mut [f32]) {
    let rows = out.iter_mut().zip(a);
    match (b, c) {
        (Lanes::Same(b), Lanes::Same(c)) => {
            for (out, a) in rows {
                *out = a * b + c;
            }
        }
        (Lanes::Same(b), Lanes::Each(c)) => {
            for ((out, a), c) in rows.zip(c) {
                *out = a * b + c;
            }
        }
        (Lanes::Each(b), c) => {
            for ((out, a), (b, c)) in rows.zip(b.iter().zip(c.spread(spare))) {
                *out = a * b + c;
            }
        }
    }
}

#[inline(always)]
fn truth(holds: bool) -> f32 {
    if holds { 1.0 } else { 0.0 }
}

/// `a` where `condition` is not 0, and else `b`.
#[inline(always)]
pub(super) fn select(condition: f32, a: f32, b: f32) -> f32 {
    if condition != 0.0 { a } else { b }
}
