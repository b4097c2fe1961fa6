//! The part of a look that is worked out for each pixel.
//!
//! The look is built once more with `u` and `v` as inputs. What does not follow them is cut off, and
//! joins the layer's picture as its [`Quantity::Value`]s, so a pixel pays only for the rest.

use super::{
    builder::{Builder, LifePoint},
    input::{Input, Quantity},
    slots,
};
use crate::{
    formula::{Graph, Node, Number},
    scene::{
        Name,
        draw::Shape,
        surface::{Erode, Tiling},
    },
};
use std::array::from_fn;

/// How far apart the particles' noises may lie, in bumps.
const NOISE_DEPTH: f32 = 512.0;

/// Each node is of a graph of its own, and is had through [`Shading::copy_to`].
pub struct Shading {
    graph: Graph<Input>,
    uv: [Node; 2],
    values: Vec<Node>,
    /// Multiplies the primitive's colour and alpha.
    pub light: [Node; 4],
    /// An arc's sweep in turns, its taper and its peak.
    pub arc: Option<[Node; 3]>,
    pub erosion: Option<Erosion>,
    /// How far the texture has moved, in its own widths and heights.
    pub scrolled: Option<[Node; 2]>,
}

#[derive(Clone, Copy)]
pub struct Erosion {
    pub amount: Node,
    /// Where in the noise the particle lies.
    pub depth: Node,
    /// The light of the hot edge, with straight alpha.
    pub hot: Option<[Node; 4]>,
}

impl Shading {
    /// How many [`Quantity::Value`]s each particle has.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Repeats a node's work in a graph that has those values, and `uv` if the node reads them.
    pub fn copy_to<I>(
        &self,
        onto: &mut Graph<I>,
        node: Node,
        values: &[Node],
        uv: &[Node],
    ) -> Node {
        let pairs = self.values.iter().zip(values).chain(self.uv.iter().zip(uv));
        let leaves: Vec<_> = pairs.map(|(&here, &there)| (here, there)).collect();
        self.graph.copy_to(onto, node, &leaves)
    }
}

impl<'g> Builder<'g> {
    /// For a layer that is shaded. It adds to `picture` what the shading needs of each particle.
    pub fn shading(&self, at: LifePoint<'g>, picture: &mut Vec<(Quantity, Node)>) -> Shading {
        let draw = &self.layer.draw;
        let uv = [0, 1].map(|axis| self.input(Input::Uv(axis)));
        let (at, one) = (LifePoint { uv: Some(uv), ..at }, self.constant(1.0).node);
        let (look, uv) = (self.look(at), uv.map(|axis| axis.node));
        // Each channel is either the primitive's or the pixel's, and the other is 1.
        let light = [0, 1, 2, 3].map(Quantity::Light).map(|channel| {
            let node = self.quantity(channel, &look, at).node;
            let reads = self.graph.borrow().reads(&[node]);
            let varies = reads.iter().any(|input| matches!(input, Input::Uv(_)));
            picture.retain(|&(quantity, _)| quantity != channel);
            picture.push((channel, if varies { one } else { node }));
            if varies { node } else { one }
        });
        let arc = if let Shape::Arc(arc) = &draw.shape {
            let [sweep, taper, peak] =
                [&arc.sweep, &arc.taper, &arc.peak].map(|key| self.number(key, at));
            Some([sweep.turns().node, taper.node, peak.node])
        } else {
            None
        };
        let erosion = draw.erode.as_ref().map(|erode| self.erosion(erode, at));
        let scrolled = draw.texture.as_ref().map(|tiling| self.scrolled(tiling, at));

        let mut outputs = light.to_vec();
        outputs.extend(arc.into_iter().flatten().chain(scrolled.into_iter().flatten()));
        if let Some(Erosion { amount, depth, hot }) = erosion {
            outputs.extend([amount, depth].into_iter().chain(hot.into_iter().flatten()));
        }
        let graph = self.graph.borrow().clone();
        let values = graph.frontier(&outputs, &uv);
        picture.extend((0..).map(Quantity::Value).zip(values.iter().copied()));
        Shading { graph, uv, values, light, arc, erosion, scrolled }
    }

    /// The width of the shape's line, or more than any shape's if it is filled.
    pub fn stroke(&self, at: LifePoint<'g>) -> Number<'g> {
        match (&self.layer.draw.shape, self.layer.draw.shape.band()) {
            (_, Some(ring)) => {
                let stroke = self.number(&ring.stroke, at);
                ring.stroke_over_life
                    .as_ref()
                    .map_or(stroke, |curve| stroke * self.curve(curve, at)[0])
            }
            (Shape::Square(square), _) => self.constant(square.stroke.unwrap_or(f32::MAX)),
            _ => self.constant(f32::MAX),
        }
    }

    fn erosion(&self, erode: &Erode, at: LifePoint<'g>) -> Erosion {
        let amount = match (&erode.amount, &erode.amount_over_life) {
            (Some(amount), _) => self.number(amount, at),
            (_, Some(curve)) => self.curve(curve, at)[0],
            _ => self.name(Name::Progress, at),
        };
        let depth = self.keep("draw.erode", self.draw(slots::of("draw.erode")) * NOISE_DEPTH);
        let hot = erode.color.as_ref().map(|color| {
            let ([r, g, b, a], intensity) =
                (self.value(color, at), self.number(&erode.intensity, at));
            let [r, g, b] = [r, g, b].map(|coded| self.in_blend_space(coded) * intensity);
            [r.node, g.node, b.node, a.node]
        });
        Erosion { amount: amount.node, depth: depth.node, hot }
    }

    fn scrolled(&self, tiling: &Tiling, at: LifePoint<'g>) -> [Node; 2] {
        let (offset, age) = (self.vector(&tiling.offset, at).parts(), self.name(Name::Age, at));
        let longest = self.layer.life.span().1;
        let spans_loop = self.clock.period.is_some_and(|period| longest >= period.seconds() - 1e-6);
        from_fn(|axis| {
            let rate = tiling.scroll[axis];
            let rate = if spans_loop { self.clock.fit(rate.into()) as f32 } else { rate };
            offset[axis].plus(age.times(self.constant(rate))).fract().node
        })
    }
}
