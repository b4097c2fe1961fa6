//! Settings that change nothing in the picture, because of others in the scene. They get a note.
//!
//! A table's own `check` refuses such keys, but a scene that a release has read must keep opening.

use super::{
    Duration, Spec,
    area::AreaShape,
    collider,
    context::Context,
    curve::Curve,
    document::{Data, Node},
    draw::Shape,
    fluid::Fluid,
    force::Force,
    layer::{Content, Layer},
    paint::{Paint, Pigment},
    particles::Particles,
    value::Random,
};
use crate::base::{color::Srgba, math::Vec3};
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// Keys that one note names. It counts the rest.
const MOST_NAMED: usize = 8;

const UNDYED: &str = "unless a jet of that fluid has a `color`";
const UNSEEN: &str = "unless a layer of type = \"dye\" shows the fluid, or it has `buoyancy`";
const UNNAMED: &str = "unless a layer or a fluid names it";

/// The top level's tables of names: each key, the kind of thing in it, and what would use one.
const NAMED: [(&str, &str, &str); 8] = [
    ("fluid", "fluid", UNNAMED),
    ("collider", "collider", UNNAMED),
    ("track", "track", UNNAMED),
    ("keys", "key", UNNAMED),
    ("params", "parameter", "unless a formula or a text names it"),
    ("signal", "signal", "unless a formula names it"),
    ("matter", "matter", "unless a layer names it as its `matter`"),
    ("group", "group", "unless a layer names it as its `group`"),
];

pub fn notes(spec: &Spec, root: &Node, context: &Context) -> Vec<String> {
    let mut notes = Notes::default();
    let top = Written { node: Some(root), path: String::new() };
    for (key, what, why) in NAMED {
        let is_unused = |name: &str| !context.referred.contains(&(what, name.into()));
        notes.add_where(&top.get(key), &is_unused, why);
    }
    let feeds = || spec.particle_layers().filter_map(|(_, layer)| layer.feed.as_ref());
    let is_unfed =
        |name: &str| feeds().all(|feed| spec.gases.0.get_index_of(name) != Some(feed.gas.0));
    notes.add_where(&top.get("gas"), &is_unfed, "unless a layer has a `feed` for it");
    let is_unseen = |name: &str| {
        let index = spec.gases.0.get_index_of(name);
        let shows = |layer: &Layer| match &layer.content {
            Content::Volume(volume) => Some(volume.gas.0) == index,
            _ => false,
        };
        let follows =
            |force: &Force| matches!(force, Force::Gas(flow) if Some(flow.gas.0) == index);
        !is_unfed(name)
            && !spec.layers.iter().any(shows)
            && !spec.particle_layers().flat_map(|(_, layer)| &layer.forces).any(follows)
    };
    notes.add_where(&top.get("gas"), &is_unseen, "unless a layer of type = \"volume\" shows it");
    let list = top.get("layer");
    for (index, (layer, node)) in spec.layers.iter().zip(root.list("layer")).enumerate() {
        let written = list.child(&layer.name, Some(node));
        if let Some(particles) = layer.particles() {
            notes.motion(particles, &written);
            notes.timing(spec, layer, particles, &written);
            notes.look(spec, index, particles, &written.get("draw"));
        }
        notes.scenery(spec, &layer.content, &written);
    }
    let shown: BTreeSet<usize> = (spec.layers.iter())
        .filter_map(|layer| match &layer.content {
            Content::Dye(dye) => Some(dye.fluid.0),
            _ => None,
        })
        .collect();
    let fluids = spec.fluids.0.iter().zip(top.get("fluid").children());
    for (index, ((name, fluid), written)) in fluids.enumerate() {
        if context.referred.contains(&("fluid", name.clone())) {
            notes.fluid(fluid, shown.contains(&index), &written);
        }
    }
    if spec.particle_layers().all(|(_, layer)| layer.push.is(0.0)) {
        for track in top.get("track").children() {
            notes.add(&track, &["first_move", "poll_rate"], "unless a layer has `push`");
        }
    }
    notes.eases(&top);
    notes.sentences()
}

/// A part of the scene's text, if it was written, with its key as `--set` spells it and a dot.
struct Written<'a> {
    node: Option<&'a Node>,
    path: String,
}

impl<'a> Written<'a> {
    fn get(&self, key: &str) -> Self {
        self.child(key, self.node.and_then(|node| node.get(key)))
    }

    #[inline(never)]
    fn child(&self, name: &str, node: Option<&'a Node>) -> Self {
        // Every key below repeats the name, so a huge one is cut.
        Self { node, path: format!("{}{name:.80}.", self.path) }
    }

    fn has(&self, key: &str) -> bool {
        self.node.is_some_and(|node| node.has(key))
    }

    /// A table's values, or a list's items.
    fn children(&self) -> Vec<Self> {
        let Some(node) = self.node else { return Vec::new() };
        let values = node.entries().iter().map(|entry| self.child(&entry.key, Some(&entry.node)));
        let items = node.items().iter().enumerate().map(|(index, item)| {
            let name = item.get("name").and_then(Node::text);
            self.child(&name.map_or(index.to_string(), Into::into), Some(item))
        });
        values.chain(items).collect()
    }

    /// A list's items. One table stands for a list of one.
    fn items(self) -> Vec<Self> {
        match self.node {
            Some(Node { data: Data::Table(_), .. }) => vec![self],
            _ => self.children(),
        }
    }
}

/// What is said of a key, with the keys that it is said of.
#[derive(Default)]
struct Notes(IndexMap<String, Vec<String>>);

impl Notes {
    /// Notes any of `keys` that `table` has; `why` follows "has no effect".
    fn add(&mut self, table: &Written, keys: &[&str], why: &str) {
        self.add_where(table, &|key| keys.contains(&key), why);
    }

    fn add_where(&mut self, table: &Written, is_idle: &dyn Fn(&str) -> bool, why: &str) {
        self.say(table, is_idle, &format!("has no effect {why}"));
    }

    #[inline(never)]
    fn say(&mut self, table: &Written, is_meant: &dyn Fn(&str) -> bool, remark: &str) {
        let entries = table.node.into_iter().flat_map(Node::entries);
        for entry in entries.filter(|entry| is_meant(&entry.key)) {
            self.0.entry(remark.into()).or_default().push(format!("`{}{}`", table.path, entry.key));
        }
    }

    fn sentences(self) -> Vec<String> {
        let sentence = |(remark, keys): (String, Vec<String>)| match &keys[..] {
            [only] => format!("{only} {remark}"),
            all => {
                let (named, rest) = all.split_at(all.len().min(MOST_NAMED));
                let more = (!rest.is_empty()).then(|| format!(" and {} more", rest.len()));
                let (named, more) = (named.join(", "), more.unwrap_or_default());
                format!("each of {named}{more} {remark}")
            }
        };
        self.0.into_iter().map(sentence).collect()
    }

    fn motion(&mut self, layer: &Particles, written: &Written) {
        let is_driven = ["speed", "velocity", "inherit_velocity", "push", "gravity", "matter"]
            .iter()
            .any(|key| written.has(key));
        if !is_driven && layer.forces.is_empty() && !layer.has_central_force() {
            self.add(written, &["drag", "max_speed"], "on particles that have no velocity");
        }
        if layer.matter.is_some() {
            let why = "on how matter acts on itself, so a pool or a heap must not cross that edge";
            self.add(written, &["wrap"], why);
        }
        match &layer.area.shape {
            AreaShape::Point if !written.has("speed") => {
                self.add(&written.get("area"), &["tilt"], "on a point with no `speed`");
            }
            AreaShape::Ring(ring) if ring.thickness.is_none() => {
                self.add(&written.get("area"), &["even_radius"], "on a ring with no `thickness`");
            }
            AreaShape::Image(stencil) if stencil.image.animation().is_some() => {
                let why = "past its first frame, since an area does not play";
                self.add(&written.get("area"), &["image"], why);
            }
            _ => {}
        }
    }

    fn timing(&mut self, spec: &Spec, layer: &Layer, particles: &Particles, written: &Written) {
        for (target, written) in particles.targets.iter().zip(written.get("target").items()) {
            let after = target.after.as_ref().map_or(0.0, |after| after.span().0);
            if after + target.takes.span().0 > particles.life.span().1 + 1e-3 {
                let blamed = if written.has("takes") { "takes" } else { "after" };
                let remark = "is too long, so `life` ends before the target is reached";
                self.say(&written, &|key| key == blamed, remark);
            }
        }
        let first = layer.dataset().and_then(|dataset| dataset.first);
        if let (Some(first), Duration::Seconds(seconds)) = (first, spec.duration)
            && first.seconds() >= spec.prewarm.seconds() + seconds
        {
            self.add(
                written,
                &["file"],
                "unless `prewarm` brings the clip to the time of its first row",
            );
        }
    }

    fn look(&mut self, spec: &Spec, index: usize, layer: &Particles, draw: &Written) {
        match &layer.draw.shape {
            Shape::None => {
                let has_heir = spec.particle_layers().any(|(_, child)| {
                    matches!(child.draw.color, Paint::Inherit)
                        && child.emit.from.as_ref().is_some_and(|from| from.0 == index)
                });
                let is_idle = |key: &str| match key {
                    "shape" => false,
                    "color" => !has_heir,
                    // It sets the life of a particle that shrinks away.
                    "size" => layer.grow.is_none(),
                    _ => true,
                };
                return self.add_where(draw, &is_idle, "on the picture, with shape = \"none\"");
            }
            Shape::Ribbon(ribbon) if ribbon.core == 0.0 => {
                self.add(draw, &["core_color"], "without a `core`");
            }
            Shape::Sprite(sprite)
                if sprite.is_sheet() && sprite.fps.is_none() && !draw.has("first_frame") =>
            {
                self.add(draw, &["loop"], "without `fps`, since the flipbook then plays once");
            }
            _ => {}
        }
        if layer.draw.texture.as_ref().is_some_and(|tiling| tiling.image.animation().is_some()) {
            let why = "past its first frame, since a texture does not play";
            self.add(&draw.get("texture"), &["image"], why);
        }
        if draw.has("white_over_life") && is_always_white(spec, index, layer) {
            let why = "while `color` is white: it whitens that tint, and never a sprite's image";
            self.add(draw, &["white_over_life"], why);
        }
    }

    fn scenery(&mut self, spec: &Spec, content: &Content, written: &Written) {
        match content {
            Content::Dye(dye) if !has_dye(&spec.fluids.0[dye.fluid.0]) => {
                self.add(written, &["fluid"], UNDYED);
            }
            Content::Tiles(tiles) if written.has("legend") => {
                let collider::Shape::Tiles(map) = &tiles.collider.0.shape else { return };
                let mut absent: BTreeSet<char> =
                    tiles.legend.0.keys().flat_map(|key| key.chars()).collect();
                let mut tiles = map.rows.iter().flat_map(|row| row.chars());
                while let Some(tile) = tiles.next().filter(|_| !absent.is_empty()) {
                    absent.remove(&tile);
                }
                let is_absent = |key: &str| key.chars().all(|tile| absent.contains(&tile));
                self.add_where(&written.get("legend"), &is_absent, "unless the map has that tile");
            }
            _ => {}
        }
    }

    fn fluid(&mut self, fluid: &Fluid, is_shown: bool, written: &Written) {
        let dye_is_idle = !is_shown && fluid.buoyancy == Vec3::ZERO;
        if !has_dye(fluid) {
            self.add(written, &["diffusion", "fade", "buoyancy"], UNDYED);
        } else if dye_is_idle {
            self.add(written, &["diffusion", "fade"], UNSEEN);
        }
        for (jet, written) in fluid.jets.iter().zip(written.get("jet").items()) {
            if dye_is_idle {
                self.add(&written, &["color", "dye"], UNSEEN);
            }
            if !jet.moves() {
                self.add(&written, &["stir"], "unless the jet's `position` moves");
            }
        }
    }

    /// CSS puts an ease on the stop that a change starts from, so a first stop often gets it.
    fn eases(&mut self, written: &Written) {
        if let Some([first, second, ..]) = written.node.map(Node::items)
            && first.has("time")
            && !second.has("ease")
        {
            let why = "on a first stop; give it to the stop that the value travels to";
            self.add(&written.child("0", Some(first)), &["ease"], why);
        }
        written.children().iter().for_each(|child| self.eases(child));
    }
}

fn has_dye(fluid: &Fluid) -> bool {
    fluid.jets.iter().any(|jet| jet.color.is_some())
}

/// Whether the colour that `white_over_life` starts from is white at every age.
fn is_always_white(spec: &Spec, index: usize, layer: &Particles) -> bool {
    let line = std::iter::once(index).chain(spec.ancestors(index));
    let is_born_white = line.filter_map(|index| spec.layers[index].particles()).find_map(|layer| {
        match (&layer.area.shape, &layer.draw.color) {
            (area, _) if area.stencil().is_some_and(|stencil| stencil.tint) => Some(false),
            (_, Paint::Own(pigment)) => Some(is_white_pigment(pigment)),
            (_, Paint::Inherit) => None,
        }
    });
    let stays_white = |curve: &Curve<Srgba>| curve.0.stops.iter().all(|stop| is_white(&stop.value));
    is_born_white == Some(true)
        && layer.draw.color_at_death.iter().all(is_white_pigment)
        && layer.draw.color_over_life.iter().all(|curve| curve.given().is_some_and(stays_white))
}

fn is_white_pigment<M>(pigment: &Pigment<M>) -> bool {
    let Pigment::Whole(color) = pigment else { return false };
    let Some(color) = color.given() else { return false };
    color.stops.iter().all(|stop| match &stop.value {
        Random::Constant(color) => is_white(color),
        Random::Range(min, max) => is_white(min) && is_white(max),
        Random::OneOf(choices) => choices.iter().all(is_white),
        Random::Cut(_) => false,
    })
}

fn is_white(color: &Srgba) -> bool {
    color.0[..3] == [1.0; 3]
}
