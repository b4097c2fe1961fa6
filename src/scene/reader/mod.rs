//! How a scene is read, whatever its keys are.
//!
//! `document` parses the text into a tree, `overrides` and `params` edit it, and `read` turns it
//! into the vocabulary's types. Each key is defined once, with the macros of `macros`; its doc
//! comment is the help that `schema` and `reference` show.

#[macro_use]
mod macros;

mod columns;
pub mod context;
mod digest;
pub mod document;
mod formula_error;
#[cfg(any(feature = "cli", test))]
pub mod help;
mod identity;
mod image;
pub mod kind;
mod leaves;
mod like;
mod mentions;
pub mod outline;
mod over;
mod overrides;
pub(super) mod params;
pub(super) mod prefab;
pub mod read;
#[cfg(test)]
mod reference;
pub mod schema;
pub(super) mod scope;
pub(super) mod source;
mod stray;
mod suggest;
#[cfg(test)]
mod tests;

pub use columns::{Column, ColumnNames};
pub use over::Over;
pub use overrides::Override;
pub use source::{Input, Source};
pub use suggest::suggest;

use super::{Spec, bolt, check, group, idle, spec};
use crate::{Result, base::limits};
use context::Context;
use document::{Checked, Node, Place};
use indexmap::IndexMap;
use params::ParameterType;
use read::{Named, Read, Table};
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
        let finish =
            |loaded| self.over.iter().try_fold(loaded, |loaded, over| over.put_behind(loaded));
        Context::new(self).read().and_then(finish).map_err(|mistake| self.explain(mistake))
    }

    /// The text's tree with the overrides, and its `params` as they were without.
    fn document(&self) -> Checked<(Node, Option<Node>)> {
        // Whatever should have written it has failed, and a black clip would hide that.
        if self.text.trim().is_empty() {
            return Place::Nowhere.mistake("this is empty; `sparkreel new NAME` starts a scene");
        }
        let mut root = Node::parse(&self.text)?;
        let defaults = root.get("params").cloned();
        self.over.iter().try_for_each(|over| over.frame(&mut root))?;
        for (index, change) in self.overrides.iter().enumerate() {
            change.apply(&mut root, defaults.as_ref(), Place::Override(index))?;
        }
        self.over.iter().try_for_each(|over| over.time(&mut root, &self.overrides))?;
        Ok((root, defaults))
    }

    /// The type of each parameter, whatever else is wrong with the scene.
    fn parameters(&self) -> Checked<IndexMap<String, ParameterType>> {
        let (mut root, defaults) = self.document()?;
        let mut context = Context::new(self);
        context.declare(&mut root, defaults.as_ref())?;
        Ok(context
            .params
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?.kind())))
            .collect())
    }
}

impl Context<'_> {
    fn read(&mut self) -> Checked<Loaded> {
        let (mut root, defaults) = self.source.document()?;
        // Before any key is refused, since a newer format has keys that this one lacks.
        if let Some(node) = root.get("version")
            && let Some(version) = node.number().filter(|&version| version > spec::VERSION.into())
        {
            return node.at.mistake(format!(
                "this scene has format version {version}, and this sparkreel reads up to version {}; upgrade sparkreel",
                spec::VERSION
            ));
        }
        self.declare(&mut root, defaults.as_ref())?;
        self.layers = layer_names(&root)?;
        like::expand(&mut root, &self.layers)?;
        bolt::give_default_look(&mut root);
        self.groups = group::names(&root, &self.layers)?;
        self.layer_seeds = root.list("layer").iter().map(layer_seed).collect();
        [self.fluids, self.gases] = ["fluid", "gas"].map(|key| {
            let entries = root.get(key).into_iter().flat_map(Node::entries);
            Named(entries.map(|entry| (entry.key.clone(), ())).collect())
        });
        if let Some(node) = root.get("blend_space") {
            self.blend_space =
                Read::read(node, kind::Bounds::ANY, self).unwrap_or(self.blend_space);
        }
        let spec = Table::read(&root, self)?;
        check::check(&spec, &root)?;
        let idle = [idle::notes(&spec, &root, self), std::mem::take(&mut self.stills)].concat();
        let (files, assets) = (std::mem::take(&mut self.files), std::mem::take(&mut self.assets));
        Ok(Loaded { spec, files, assets, idle })
    }
}

fn layer_names(root: &Node) -> Checked<Named<()>> {
    let layers = root.list("layer");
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
