//! Layers: particles, bolts, dye, volumes and tile maps.

use super::{
    bolt::BoltRules,
    collider,
    context::{ColliderRef, Context, FluidRef, Image, LayerRef},
    dataset::{DataLayer, Dataset},
    document::{Checked, Node},
    draw::{Blend, Draw, Ribbon, Shape},
    group::Grouping,
    particles::{Particles, TURNING},
    read::Named,
    volume::Volume,
};
use crate::base::color::Srgba;
use std::sync::Arc;

table! {
    /// One thing that is drawn.
    pub struct Layer {
        /// Names the layer in `--set`, `from` and `trace`. Unique.
        name: String,
        /// Starts from that layer's keys, but for `name` and `visible`. Tables merge, lists replace,
        /// and another `shape` drops the old one's keys.
        _like as "like": Option<LayerRef>,
        /// Turned off, the layer is simulated and traced, and not drawn.
        visible: bool = "true",
        ..grouping: Grouping,
        ..content: Content,
    }
}

variants! {
    /// What the layer holds.
    pub enum Content by "type" = "particles" {
        /// Particles.
        Particles(Box<Particles>) = "particles",
        /// One particle, whose keys, keyframes and tracks are worked out for each picture. It lives
        /// from `emit.start` for `life`, or without that to the clip's end, which it does not prolong.
        Single(Box<Particles>) = "single",
        /// Branching bolts. Each is born, lives and fades as one particle.
        Bolt(Box<Bolts>) = "bolt",
        /// Particles from a CSV file with the columns of `trace`, of which it needs only `time`, `x` and
        /// `y`. It shows the latest rows at or before each moment, and formulas read `data.COLUMN`.
        Data(Box<DataLayer>) = "data",
        /// A fluid's dye.
        Dye(Dye) = "dye",
        /// A gas, as fire and lit smoke.
        Volume(Box<Volume>) = "volume",
        /// A tile map.
        Tiles(Tiles) = "tiles",
    }
}

impl Layer {
    pub fn particles(&self) -> Option<&Particles> {
        match &self.content {
            Content::Particles(particles) | Content::Single(particles) => Some(particles),
            Content::Bolt(bolts) => Some(&bolts.particles),
            Content::Data(data) => Some(&data.particles),
            Content::Dye(_) | Content::Volume(_) | Content::Tiles(_) => None,
        }
    }

    pub fn is_drawn(&self) -> bool {
        self.visible && !self.particles().is_some_and(|all| matches!(all.draw.shape, Shape::None))
    }

    pub fn blend(&self) -> Option<Blend> {
        match &self.content {
            Content::Dye(dye) => Some(dye.blend),
            _ => self.particles().map(|particles| particles.draw.blend),
        }
    }

    pub fn dataset(&self) -> Option<&Arc<Dataset>> {
        if let Content::Data(data) = &self.content { Some(&data.dataset) } else { None }
    }

    pub fn bolt(&self) -> Option<&BoltRules> {
        if let Content::Bolt(bolts) = &self.content { Some(&bolts.rules) } else { None }
    }
}

table! {
    /// A layer of bolts.
    pub struct Bolts {
        /// How a bolt grows.
        rules as "bolt": BoltRules = "{}",
        ..particles: Particles,
    }
    check check
}

impl Bolts {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        node.forbid(&[&TURNING[..], &keys!(Particles: wrap)].concat(), "on a bolt")?;
        let draw = node.nearest("draw");
        draw.forbid(&keys!(Ribbon: duration), "on a bolt")?;
        let shaping =
            keys!(Draw: align, stretch, properties.tumble.tumble, anchor, tilt, newest_behind);
        draw.forbid(&shaping, "on a bolt")?;
        if let Shape::Links(_) = self.particles.draw.shape {
            return draw
                .nearest("shape")
                .at
                .mistake("a bolt cannot be drawn as links; try \"ribbon\"");
        }
        if let Shape::Text(_) = self.particles.draw.shape {
            return draw.nearest("shape").at.mistake("a bolt cannot be drawn with a text");
        }
        if let Shape::Scene(_) = self.particles.draw.shape {
            return draw.nearest("shape").at.mistake("a bolt cannot be drawn with a scene");
        }
        if let Shape::Ribbon(_) = self.particles.draw.shape {
            node.nearest("bolt")
                .forbid(&keys!(BoltRules: segment_scale), "on a ribbon, which has no segments")?;
        }
        Ok(self)
    }
}

table! {
    /// A fluid's dye, drawn over its box.
    pub struct Dye {
        /// The fluid whose dye is drawn.
        fluid: FluidRef,
        /// Multiplies the dye's density.
        opacity: f32 [0, 1000] = "1",
        /// How the dye meets what is behind it.
        blend: Blend = "\"normal\"",
    }
}

table! {
    /// A tile map, drawn.
    pub struct Tiles {
        /// The collider of shape "tiles" that is drawn.
        collider: ColliderRef,
        /// The look of each character of the map. One that is left out is a grey square if it is
        /// solid.
        legend: Named<Tile>,
    }
    check check
}

impl Tiles {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        if !matches!(self.collider.0.shape, collider::Shape::Tiles(_)) {
            return node.nearest("collider").at.mistake("this collider is not of shape \"tiles\"");
        }
        if !self.collider.0.is_upright() {
            let at = node.nearest("collider").at;
            return at.mistake("a tile map is drawn upright; remove this collider's `rotation`");
        }
        let mut legend = node.get("legend").into_iter().flat_map(Node::entries);
        match legend.find(|entry| entry.key.chars().count() != 1) {
            Some(entry) => entry.at.mistake("a legend's key is one character of the map"),
            None => Ok(self),
        }
    }
}

table! {
    /// The look of one kind of tile.
    pub struct Tile {
        /// Its colour, or the tint of its image.
        color: Srgba = "\"white\"",
        /// Stretched over the tile, with no filtering.
        image: Option<Image>,
    }
}
