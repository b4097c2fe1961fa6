//! The keys of grains.

use crate::{
    base::{
        limits,
        math::{larger, smaller},
    },
    scene::{
        context::Context,
        document::{Checked, Node},
        value::Random,
    },
};

table! {
    /// Hard, round grains.
    pub struct Grains {
        /// A grain's diameter. Its mass goes as the square of that.
        size: Random<f32> [0.1, 10_000] = "6",
        /// How steeply they heap: about the tangent of a heap's slope. It is also the default of
        /// `collide.friction`.
        friction: f32 [0, 100] = "0.6",
        /// The share of their speed into each other that two grains part with.
        restitution: f32 [0, 1] = "0",
    }
    check check
}

impl Grains {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        let ([least, most], limit) = (self.sizes(), limits::GRAIN_SIZES);
        if most > least * limit * 1.0001 {
            return node.nearest("size").at.mistake(format!(
                "the largest grain may be at most {limit} times as wide as the smallest; for a \
                 boulder, move a collider"
            ));
        }
        Ok(self)
    }

    fn sizes(&self) -> [f32; 2] {
        let widen = |[least, most]: [f32; 2], size| [smaller(size, least), larger(size, most)];
        self.size.extremes().fold([f32::MAX, 0.0], widen)
    }

    /// Halfway between the least and the greatest.
    pub fn radius(&self) -> f32 {
        let [least, most] = self.sizes();
        (least + most) / 4.0
    }
}
