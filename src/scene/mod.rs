//! Text, overrides and images into a checked [`Spec`], with no defaults or references left.
//! Knows nothing of behaviour.
//!
//! `document` parses the text into a tree, `overrides` edits it, and `read` turns it into the
//! types that the other files define. Each key is defined once, with the macros of `macros`; its
//! doc comment is the help that `schema` and `reference` show.

#[macro_use]
mod macros;

pub mod area;
pub mod bolt;
mod check;
pub mod collider;
#[allow(dead_code)]
pub mod computed;
pub mod context;
pub mod curve;
pub mod document;
pub mod draw;
pub mod emit;
pub mod family;
pub mod fluid;
pub mod force;
mod identity;
mod idle;
mod instant;
pub mod kind;
mod known;
pub mod layer;
mod leaves;
mod mentions;
#[allow(dead_code)]
pub mod moment;
pub mod outline;
mod overrides;
pub mod paint;
mod params;
pub mod particles;
pub mod path;
pub mod property;
mod read;
mod recording;
#[cfg(test)]
mod reference;
pub mod schema;
mod scope;
pub mod setting;
pub mod shipped;
mod source;
pub mod spec;
mod suggest;
#[cfg(test)]
mod tests;
pub mod track;
pub mod value;

#[allow(unused_imports)]
pub use {
    computed::{Computable, Computed, KeyFormula},
    moment::{AtBirth, AtPicture, AtTick, Draw, Moment, Name, ParentName, ScenePicture, SceneTick},
};

pub use instant::SceneNames;
pub use overrides::Override;
pub use source::{Input, Source};
pub use spec::{Duration, Spec};
pub use suggest::suggest;

use crate::{Result, base::limits};
use context::Context;
use document::{Checked, Data, Entry, Node, Place};
use particles::Particles;
use read::{Named, Table};
use std::{collections::BTreeMap, path::PathBuf};

/// A checked scene, and the files on disk that it names.
pub struct Loaded {
    pub spec: Spec,
    pub files: Vec<PathBuf>,
    /// A hash of each file that was read, on disk or not, by its name in the scene.
    pub assets: BTreeMap<String, u128>,
    /// Notes on the settings, and the frames of animations, that have no effect.
    pub idle: Vec<String>,
}

impl Source {
    pub fn check(&self) -> Result<Loaded> {
        self.read().map_err(|mistake| self.explain(mistake))
    }

    /// The text's tree with the overrides, and its `params` as they were without.
    fn document(&self) -> Checked<(Node, Option<Node>)> {
        // Whatever should have written it has failed, and a black clip would hide that.
        if self.text.trim().is_empty() {
            return Place::Nowhere.mistake("this is empty; `sparkreel new NAME` starts a scene");
        }
        let mut root = Node::parse(&self.text)?;
        let defaults = root.get("params").cloned();
        for (index, change) in self.overrides.iter().enumerate() {
            change.apply(&mut root, defaults.as_ref(), Place::Override(index))?;
        }
        Ok((root, defaults))
    }

    fn read(&self) -> Checked<Loaded> {
        let (mut root, defaults) = self.document()?;
        // Before any key is refused, since a newer format has keys that this one lacks.
        if let Some(node) = root.get("version")
            && let Some(version) = node.number().filter(|&version| version > spec::VERSION.into())
        {
            return node.at.mistake(format!(
                "this scene has format version {version}, and this sparkreel reads up to version {}; upgrade sparkreel",
                spec::VERSION
            ));
        }
        let mut context = Context::new(self);
        context.declare(&mut root, defaults.as_ref())?;
        give_bolts_their_look(&mut root);
        context.layers = layer_names(&root)?;
        context.layer_seeds = check::layer_nodes(&root).iter().map(layer_seed).collect();
        let fluids = root.get("fluid").into_iter().flat_map(Node::entries);
        context.fluids = Named(fluids.map(|entry| (entry.key.clone(), ())).collect());
        let spec = Table::read(&root, &mut context)?;
        check::check(&spec, &root)?;
        let idle = [idle::notes(&spec, &root, &context), context.stills].concat();
        Ok(Loaded { spec, files: context.files, assets: context.assets, idle })
    }
}

fn layer_names(root: &Node) -> Checked<Named<()>> {
    let layers = check::layer_nodes(root);
    if let Some(extra) = layers.get(limits::LAYERS) {
        return extra.at.mistake(format!("this passes the limit of {} layers", limits::LAYERS));
    }
    let mut names = Named::default();
    for node in layers.iter().map(|layer| layer.nearest("name")) {
        if node.text() == Some("") {
            return node.at.mistake("a layer's name cannot be empty");
        }
        let name = node.text().unwrap_or_default();
        if names.0.insert(name.to_owned(), ()).is_some() && !name.is_empty() {
            return node.at.mistake(format!("two layers are named `{name}`; rename one"));
        }
    }
    Ok(names)
}

/// A layer's `seed` as text, or else its name.
fn layer_seed(layer: &Node) -> String {
    let seed = layer.get("seed").unwrap_or(layer.nearest("name"));
    seed.number().map_or_else(|| seed.text().unwrap_or_default().into(), |seed| seed.to_string())
}

/// A bolt's `draw` has other defaults than a particle's: a white core in a soft halo.
fn give_bolts_their_look(root: &mut Node) {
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

impl Spec {
    /// The layers that hold particles or bolts, with their indices.
    pub fn particle_layers(&self) -> impl Iterator<Item = (usize, &Particles)> {
        self.layers
            .iter()
            .enumerate()
            .filter_map(|(index, layer)| Some((index, layer.particles()?)))
    }
}
