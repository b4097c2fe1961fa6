//! The rules by which a bolt grows.

use super::{
    document::{Data, Entry, Node},
    draw::{Draw, Ribbon},
    value::Random,
};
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

/// The keys of `draw` whose defaults a bolt has of its own: a white core in a soft halo.
fn default_look() -> [(&'static str, Data); 8] {
    let [size, color, blend] = keys!(Draw: size, color, blend);
    let [soft, core, taper, fade] = keys!(Ribbon: soft, core, taper, fade);
    [
        ("shape", Data::Text("ribbon".into())),
        (soft, Data::Bool(true)),
        (core, Data::Float(0.1)),
        (taper, Data::Float(0.4)),
        (fade, Data::Integer(0)),
        (size, Data::Integer(24)),
        (color, Data::Text("#7aa2ff".into())),
        (blend, Data::Text("add".into())),
    ]
}

/// Writes that look into the tree, for each bolt that is not drawn with another shape.
pub(super) fn give_default_look(root: &mut Node) {
    for layer in root.list_mut("layer") {
        let is_ribbon = layer.nearest("draw.shape").text().is_none_or(|shape| shape == "ribbon");
        if layer.get("type").and_then(Node::text) != Some("bolt") || !is_ribbon {
            continue;
        }
        let at = layer.at;
        let add = |table: &mut Node, key: &str, data| {
            if let (false, Data::Table(entries)) = (table.has(key), &mut table.data) {
                entries.push(Entry { key: key.into(), at, node: Node { data, at } });
            }
        };
        add(layer, "draw", Data::Table(Vec::new()));
        let Some(draw) = layer.get_mut("draw") else { continue };
        for (key, data) in default_look() {
            add(draw, key, data);
        }
    }
}
