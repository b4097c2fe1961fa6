//! Three [`Number`]s as a point or a direction, with the arithmetic of [`Vec3`].
//!
//! Most scenes are flat, so a z that is the constant 0 costs no work and stays that constant.
//! The steps are kept out of line, as a number's are.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};

use super::number::{Number, Operand};
use crate::base::math::Vec3;

#[derive(Clone, Copy)]
pub struct Vector<'g> {
    pub x: Number<'g>,
    pub y: Number<'g>,
    pub z: Number<'g>,
}

impl<'g> From<[Number<'g>; 3]> for Vector<'g> {
    fn from([x, y, z]: [Number<'g>; 3]) -> Self {
        Self { x, y, z }
    }
}

impl<'g> Vector<'g> {
    /// A vector in the screen's plane.
    pub fn flat(x: Number<'g>, y: Number<'g>) -> Self {
        Self { x, y, z: x.constant(0.0) }
    }

    /// The unit vector in the screen's plane, `turns` clockwise from the right.
    pub fn heading(turns: Number<'g>) -> Self {
        let (sin, cos) = turns.sin_cos();
        Self::flat(cos, sin)
    }

    /// A constant in the same graph.
    #[inline(never)]
    pub fn constant(self, value: Vec3) -> Self {
        value.to_array().map(|part| self.x.constant(part)).into()
    }

    pub fn parts(self) -> [Number<'g>; 3] {
        [self.x, self.y, self.z]
    }

    pub fn map(self, change: impl Fn(Number<'g>) -> Number<'g>) -> Self {
        self.parts().map(change).into()
    }

    pub fn zip(self, other: Self, join: impl Fn(Number<'g>, Number<'g>) -> Number<'g>) -> Self {
        from_fn(|axis| join(self.parts()[axis], other.parts()[axis])).into()
    }

    /// [`Number::plus`] on each axis.
    #[inline(never)]
    pub fn plus(self, other: Self) -> Self {
        self.zip(other, Number::plus)
    }

    /// [`Number::times`] on each axis.
    #[inline(never)]
    pub fn times(self, factor: Number<'g>) -> Self {
        self.map(|part| part.times(factor))
    }

    #[inline(never)]
    fn scaled(self, factor: Number<'g>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z.times(factor) }
    }

    #[inline(never)]
    pub fn dot(self, other: Self) -> Number<'g> {
        self.x.times(other.x).plus(self.y.times(other.y)).plus(self.z.times(other.z))
    }

    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.parts(), other.parts());
        [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i].times(b[j]).minus(a[j].times(b[i]))).into()
    }

    pub fn length(self) -> Number<'g> {
        self.dot(self).sqrt()
    }

    /// The unit vector this way, or `fallback` if there is no way to tell.
    pub fn unit_or(self, fallback: Vec3) -> Self {
        let length = self.length();
        Self::select(length.above(1e-12), self * (1.0 / length), self.constant(fallback))
    }

    pub fn without_z(self) -> Self {
        Self::flat(self.x, self.y)
    }

    /// A quarter turn clockwise in the screen's plane.
    pub fn perpendicular(self) -> Self {
        Self::flat(-self.y, self.x)
    }

    /// Turned in the screen's plane by the angle of the unit vector `by`.
    #[inline(never)]
    pub fn turned(self, by: Self) -> Self {
        Self { x: self.x * by.x - self.y * by.y, y: self.x * by.y + self.y * by.x, z: self.z }
    }

    /// Leant back about the x axis, so that at 90 degrees what pointed up points into the screen.
    pub fn tilted(self, degrees: Number<'g>) -> Self {
        if degrees.is(0.0) {
            return self;
        }
        let (sin, cos) = degrees.turns().sin_cos();
        Self { x: self.x, y: self.y * cos + self.z * sin, z: self.z * cos - self.y * sin }
    }

    /// `yes` where `condition` is not 0, and else `no`.
    #[inline(never)]
    pub fn select(condition: Number<'g>, yes: Self, no: Self) -> Self {
        yes.zip(no, |yes, no| condition.select(yes, no))
    }
}

impl Add for Vector<'_> {
    type Output = Self;
    #[inline(never)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z.plus(other.z) }
    }
}

impl Sub for Vector<'_> {
    type Output = Self;
    #[inline(never)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z.minus(other.z) }
    }
}

impl<'g, T: Operand<'g>> Mul<T> for Vector<'g> {
    type Output = Self;
    fn mul(self, factor: T) -> Self {
        self.scaled(factor.beside(self.x))
    }
}
