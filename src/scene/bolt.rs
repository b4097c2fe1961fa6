//! The rules by which a bolt grows.

use super::document::{Data, Entry, Node};
use super::value::Random;
use crate::base::math::Vec3;

table! {
    /// How a bolt grows.
    pub struct BoltRules {
        /// The way from its start to the ground, which lies across the end of this vector. The
        /// default goes straight down to the bottom of the canvas.
        reach: Option<Random<Vec3>>,
        /// Bends the trunk so that it ends exactly at the end of `reach`, as an arc does.
        pinned: bool = "false",
        /// The share of the way that remains which each point advances.
        step: Random<f32> [0.001, 1] = "{ min = 0.01, max = 0.02 }",
        /// Added to that share for every point so far.
        step_growth: f32 [0, 1] = "0.0002",
        /// The share of the way that is left when the bolt steps onto the ground.
        finish: f32 [0.00001, 1] = "0.001",
        /// Each point moves sideways by a draw between minus and plus this.
        sway: f32 [0, 100] = "0.8",
        /// The unit of that draw, in lengths of the point's step.
        jaggedness: f32 [0, 100] = "2",
        /// Shifts both bounds of the draw after each point, one way for the whole bolt.
        lean: f32 [0, 1] = "0.001",
        /// The chance that a point starts a branch, at first.
        branch_chance: f32 [0, 1] = "0.01",
        /// Multiplies that chance after each branch.
        branch_decay: f32 [0, 1] = "0.5",
        /// Is then taken from the chance.
        branch_drop: f32 [0, 1] = "0.0005",
        /// Shifts a branch's bounds away from its parent's lean.
        branch_lean: f32 [0, 100] = "0.2",
        /// How many levels of branches there can be.
        branch_depth: u32 [0, 8] = "3",
        /// The share of the way that remains which a branch covers.
        branch_reach: Random<f32> [0.001, 1] = "1",
        /// A branch's width, as a share of its parent's.
        branch_size: f32 [0, 1] = "0.6",
        /// A branch's opacity, as a share of its parent's.
        branch_opacity: f32 [0, 1] = "0.6",
        /// With any shape but a ribbon, each segment is drawn as one, this many times its length.
        segment_scale: f32 [0, 100] = "3.45",
    }
}

/// A bolt's `draw` has other defaults than a particle's: a white core in a soft halo.
pub(super) fn give_default_look(root: &mut Node) {
    const LOOK: &str = r##"{ shape = "ribbon", soft = true, core = 0.1, taper = 0.4, fade = 0, size = 24, color = "#7aa2ff", blend = "add" }"##;
    let Data::Table(top) = &mut root.data else { return };
    let layers = top.iter_mut().filter(|entry| entry.key == "layer").flat_map(|entry| {
        match &mut entry.node {
            Node { data: Data::List(layers), .. } => layers.iter_mut(),
            layer => std::slice::from_mut(layer).iter_mut(),
        }
    });
    for layer in layers.filter(|layer| layer.get("type").and_then(Node::text) == Some("bolt")) {
        if layer.nearest("draw.shape").text().is_some_and(|shape| shape != "ribbon") {
            continue;
        }
        let (look, at) = (Node::parse_value(LOOK, layer.at), layer.at);
        let Data::Table(keys) = &mut layer.data else { continue };
        match keys.iter_mut().find(|entry| entry.key == "draw").map(|entry| &mut entry.node.data) {
            None => keys.push(Entry { key: "draw".into(), at, node: look }),
            Some(Data::Table(draw)) => {
                for default in look.entries() {
                    if draw.iter().all(|entry| entry.key != default.key) {
                        draw.push(default.clone());
                    }
                }
            }
            Some(_) => {}
        }
    }
}
