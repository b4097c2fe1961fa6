//! A graph's columns as values with operators, so that what builds a graph reads as arithmetic.
//!
//! An operator does just what it does on an `f32`, down to the sign of a zero.
//!
//! The steps are kept out of line. They run only as a graph is built, from hundreds of places, and
//! a copy in each would only lengthen the build.

use std::cell::{RefCell, RefMut};
use std::hash::Hash;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use super::graph::{Graph, Node, Nodes};
use super::op::{Binary, Kernel, Unary};
use super::rowwise;
use crate::base::math;

/// A graph that is being built, whatever its inputs are.
trait Building {
    fn nodes(&self) -> RefMut<'_, Nodes>;
}

impl<I> Building for RefCell<Graph<I>> {
    fn nodes(&self) -> RefMut<'_, Nodes> {
        RefMut::map(self.borrow_mut(), |graph| &mut graph.nodes)
    }
}

/// A number for each row.
#[derive(Clone, Copy)]
pub struct Number<'g> {
    graph: &'g dyn Building,
    pub node: Node,
}

/// A [`Number`], or a constant.
pub trait Operand<'g>: Copy {
    fn beside(self, other: Number<'g>) -> Number<'g>;
}

impl<'g> Operand<'g> for Number<'g> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'g> Operand<'g> for f32 {
    fn beside(self, other: Number<'g>) -> Number<'g> {
        other.constant(self)
    }
}

impl<'g> Number<'g> {
    pub fn of<I: Clone + Eq + Hash>(graph: &'g RefCell<Graph<I>>, node: Node) -> Self {
        Self { graph, node }
    }

    /// A constant in the same graph.
    #[inline(never)]
    pub fn constant(self, value: f32) -> Self {
        Self { node: self.graph.nodes().constant(value), ..self }
    }

    #[inline(never)]
    pub fn as_constant(self) -> Option<f32> {
        self.graph.nodes().as_constant(self.node)
    }

    /// Whether it is the constant `value`.
    pub fn is(self, value: f32) -> bool {
        self.as_constant() == Some(value)
    }

    #[inline(never)]
    fn unary(self, op: Unary) -> Self {
        Self { node: self.graph.nodes().unary(op, self.node), ..self }
    }

    #[inline(never)]
    fn binary(self, op: Binary, other: Self) -> Self {
        match op {
            Binary::Mul | Binary::Div if other.is(1.0) => self,
            Binary::Mul if self.is(1.0) => other,
            _ => Self { node: self.graph.nodes().binary(op, self.node, other.node), ..self },
        }
    }

    /// The sum, with no work for a constant 0. Only the sign of a zero can differ.
    #[inline(never)]
    pub fn plus(self, other: Self) -> Self {
        match (self.is(0.0), other.is(0.0)) {
            (_, true) => self,
            (true, _) => other,
            _ => self + other,
        }
    }

    /// The difference, in the same way.
    #[inline(never)]
    pub fn minus(self, other: Self) -> Self {
        match (self.is(0.0), other.is(0.0)) {
            (_, true) => self,
            (true, _) => -other,
            _ => self - other,
        }
    }

    /// The product of finite numbers, in the same way.
    #[inline(never)]
    pub fn times(self, other: Self) -> Self {
        if self.is(0.0) || other.is(0.0) { self.constant(0.0) } else { self * other }
    }

    pub fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    pub fn floor(self) -> Self {
        self.unary(Unary::Floor)
    }

    pub fn fract(self) -> Self {
        self - self.floor()
    }

    /// The angle of the point (`x`, this), in turns from −½ to ½.
    pub fn turns_from(self, x: Self) -> Self {
        self.binary(Binary::Atan2, x) * (1.0 / std::f32::consts::TAU)
    }

    pub fn min(self, other: impl Operand<'g>) -> Self {
        self.binary(Binary::Min, other.beside(self))
    }

    pub fn max(self, other: impl Operand<'g>) -> Self {
        self.binary(Binary::Max, other.beside(self))
    }

    pub fn clamp(self, least: f32, most: f32) -> Self {
        self.max(least).min(most)
    }

    pub fn lerp(self, to: impl Operand<'g>, share: Self) -> Self {
        self + (to.beside(self) - self) * share
    }

    /// 1 where it is below `other`, and else 0.
    pub fn below(self, other: impl Operand<'g>) -> Self {
        self.binary(Binary::Less, other.beside(self))
    }

    pub fn above(self, other: impl Operand<'g>) -> Self {
        other.beside(self).below(self)
    }

    /// `yes` where this is not 0, and else `no`.
    pub fn select(self, yes: impl Operand<'g>, no: impl Operand<'g>) -> Self {
        self.select_node(yes.beside(self).node, no.beside(self).node)
    }

    #[inline(never)]
    fn select_node(self, yes: Node, no: Node) -> Self {
        Self { node: self.graph.nodes().select(self.node, yes, no), ..self }
    }

    /// For a share from 0 to 1.
    pub fn ease(self, ease: super::Ease) -> Self {
        Self::call::<1>(Arc::new(ease), &[self])[0]
    }

    /// The sine and the cosine of an angle in turns.
    #[inline(never)]
    pub fn sin_cos(self) -> (Self, Self) {
        let [sin, cos] = rowwise::vectorised(
            [self],
            #[inline(always)]
            |[turns]| math::sin_cos(turns).into(),
        );
        (sin, cos)
    }

    /// Degrees as turns.
    pub fn turns(self) -> Self {
        self / 360.0
    }

    /// The results of a kernel, of which there must be at least one argument.
    pub fn call<const M: usize>(kernel: Arc<dyn Kernel>, arguments: &[Self]) -> [Self; M] {
        let results = Self::call_nodes(kernel, arguments, M);
        std::array::from_fn(|result| Self { node: results[result], ..arguments[0] })
    }

    #[inline(never)]
    fn call_nodes(kernel: Arc<dyn Kernel>, arguments: &[Self], results: usize) -> Vec<Node> {
        let nodes: Vec<Node> = arguments.iter().map(|number| number.node).collect();
        arguments[0].graph.nodes().call(kernel, &nodes, results)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<'g, T: Operand<'g>> $trait<T> for Number<'g> {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                self.binary(Binary::$trait, other.beside(self))
            }
        }

        impl<'g> $trait<Number<'g>> for f32 {
            type Output = Number<'g>;
            fn $method(self, other: Number<'g>) -> Number<'g> {
                other.constant(self).binary(Binary::$trait, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Number<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}
