//! A scene that another nests. It is read once with its host, and again for each copy that differs in
//! more than its particles' draws.

use super::{
    Override, Source,
    context::{Context, Image},
    document::{Checked, Entry, Node},
    params::ParameterType,
    source::with_slashes,
    suggest,
};
use crate::{
    Error, Result,
    base::{files, limits, table::Origin, text::Font},
    scene::{Duration, Spec, force::Force, layer::Content, shipped, signal},
};
use indexmap::IndexMap;
use std::{collections::HashMap, panic::AssertUnwindSafe, path::PathBuf, sync::Arc};

/// Where a scene stands among those that nest it.
#[derive(Clone, Debug, Default)]
pub struct Nesting {
    /// What tells each host from any other file, and its label, from the outermost on.
    hosts: Vec<(PathBuf, String)>,
    /// The scenes that have been read for the outermost so far.
    pub count: usize,
}

#[derive(Debug)]
pub struct Prefab {
    /// With its own seed, and the defaults of the parameters that differ between copies.
    pub spec: Arc<Spec>,
    /// Whether its seed does more than choose its layers' draws.
    pub follows_seed: bool,
    source: Source,
    known: Known,
    files: Vec<PathBuf>,
}

/// What the first reading made of the scene's files, so that a copy need not read them again.
#[derive(Debug)]
struct Known {
    images: HashMap<String, Image>,
    /// What a font works out as it is used is the same whoever asks, so a panic leaves it sound.
    fonts: AssertUnwindSafe<HashMap<String, Font>>,
    tables: HashMap<String, Origin>,
    scenes: Prefabs,
    signals: Option<signal::Cache>,
}

/// By the name in the scene, and the values that all copies share.
pub type Prefabs = HashMap<(String, Vec<Override>), Arc<Prefab>>;

/// A nested scene whose parameters are known, and are yet to be given their values.
pub struct Unbound<'a> {
    node: &'a Node,
    source: Source,
    parameters: IndexMap<String, ParameterType>,
}

fn within<T>(node: &Node, outcome: Result<T>) -> Checked<T> {
    outcome.or_else(|error| node.at.mistake(format!("in the nested scene {error}")))
}

impl Source {
    /// The scene that this one calls `name`.
    pub(super) fn nested(&self, name: &str) -> Result<Self> {
        let shipped = shipped::SCENES.iter().find(|scene| scene.name == name);
        let asset = match (self.asset(name, limits::TEXT_BYTES), shipped) {
            (Err(_), Some(scene)) => return Ok(scene.source()),
            (Err(_), None) if !name.contains(['.', '/', '\\']) => {
                let hint = suggest(name, shipped::SCENES.iter().map(|scene| scene.name));
                return Err(Error::input(format!(
                    "there is no file or shipped scene `{name}`; {hint}"
                )));
            }
            (asset, _) => asset?,
        };
        let mut source = Self::of_file(&asset.path, files::decode_text(&asset.bytes, &asset.path)?);
        if !asset.on_disk {
            source.path = None;
            source.assets.folder = self.assets.folder.join(&source.assets.folder);
        }
        let name = with_slashes(name);
        let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
        let held = self.assets.held.iter();
        source.assets.held = held
            .filter_map(|(name, bytes)| Some((name.strip_prefix(folder)?.into(), bytes.clone())))
            .collect();
        Ok(source)
    }

    /// The same for every name of one file.
    fn location(&self) -> PathBuf {
        let on_disk = self.path.as_ref().and_then(|path| path.canonicalize().ok());
        on_disk.unwrap_or_else(|| self.assets.folder.join(&self.label))
    }
}

impl<'a> Unbound<'a> {
    /// The scene that `node` names.
    pub fn open(node: &'a Node, context: &Context) -> Checked<Self> {
        let name = node.text().unwrap_or_default();
        let mut known = context.scenes.iter().filter(|((known, _), _)| known == name);
        let source = match known.next() {
            Some((_, prefab)) => Source { overrides: Vec::new(), ..prefab.source.clone() },
            None => context.source.nested(name).map_err(|error| node.at.blame(&error))?,
        };
        let parameters = source.parameters().map_err(|mistake| source.explain(mistake));
        Ok(Self { node, parameters: within(node, parameters)?, source })
    }

    /// Of the parameter that `entry` gives a value for.
    pub fn parameter(&self, Entry { key, at, .. }: &Entry) -> Checked<ParameterType> {
        self.parameters.get(key).copied().map_or_else(
            || {
                let hint = suggest(key, self.parameters.keys().map(String::as_str));
                at.mistake(format!("{} has no parameter `{key}`; {hint}", self.source.label))
            },
            Ok,
        )
    }

    /// Reads it with the values that all copies share.
    pub fn finish(self, mut shared: Vec<Override>, context: &mut Context) -> Checked<Arc<Prefab>> {
        let Self { node, source, .. } = self;
        let name = node.text().unwrap_or_default();
        shared.push(Override::new("blend_space", context.blend_space.word()));
        let key = (name.to_owned(), shared.clone());
        if let Some(known) = context.scenes.get(&key) {
            return Ok(known.clone());
        }
        let source = Source { overrides: shared, ..source };
        let mut inner = Context::new(&source);
        inner.nesting =
            context.nesting.within(context.source, &source).or_else(|why| node.at.mistake(why))?;
        inner.decoded.clone_from(&context.decoded);
        let loaded = within(node, inner.read().map_err(|mistake| source.explain(mistake)))?;
        if let Some(map) =
            loaded.spec.layers.iter().find(|it| matches!(it.content, Content::Tiles(_)))
        {
            let (label, layer) = (&source.label, &map.name);
            return node.at.mistake(format!(
                "{label} draws a tile map in layer `{layer}`, which a nested scene cannot; draw it here"
            ));
        }
        context.nesting.count = inner.nesting.count;
        context.decoded.clone_from(&inner.decoded);
        context.files.extend(source.path.iter().chain(&loaded.files).cloned());
        // One file may be nested with several sets of values, and read other files for each.
        let hash = context.assets.entry(name.into()).or_default();
        *hash = hash.rotate_left(1) ^ within(node, source.identity(&loaded))?;
        let follows_seed = inner.follows_seed || loaded.spec.has_noise();
        let Context { images, fonts, tables, scenes, signals, .. } = inner;
        let (known, files) = (
            Known { images, fonts: AssertUnwindSafe(fonts), tables, scenes, signals },
            loaded.files,
        );
        let prefab =
            Arc::new(Prefab { spec: timed(loaded.spec), follows_seed, source, known, files });
        context.scenes.insert(key, prefab.clone());
        Ok(prefab)
    }
}

impl Nesting {
    /// For `guest`, which `host` nests.
    fn within(&self, host: &Source, guest: &Source) -> std::result::Result<Self, String> {
        let hosts = [&self.hosts[..], &[(host.location(), host.label.clone())]].concat();
        let location = guest.location();
        if let Some(first) = hosts.iter().position(|(other, _)| *other == location) {
            let labels = hosts[first..].iter().map(|(_, label)| label).chain([&guest.label]);
            let cycle = Vec::from_iter(labels.map(String::as_str)).join(" nests ");
            return Err(format!("`scene` makes a cycle: {cycle}; take it from one of them"));
        }
        if hosts.len() > limits::NESTING {
            return Err(format!(
                "scenes are nested deeper here than the limit of {}",
                limits::NESTING
            ));
        }
        if self.count == limits::NESTED_SCENES {
            return Err(format!(
                "this passes the limit of {} nested scenes",
                limits::NESTED_SCENES
            ));
        }
        Ok(Self { hosts, count: self.count + 1 })
    }
}

impl Prefab {
    /// The scene of one copy.
    pub fn variant(&self, overrides: Vec<Override>) -> Result<Arc<Spec>> {
        let mut source = self.source.clone();
        source.overrides.extend(overrides);
        let mut context = Context::new(&source);
        let Known { images, fonts, tables, scenes, signals } = &self.known;
        (context.images, context.fonts) = (images.clone(), fonts.0.clone());
        (context.tables, context.scenes) = (tables.clone(), scenes.clone());
        context.signals.clone_from(signals);
        let loaded = context.read().map_err(|mistake| source.explain(mistake))?;
        match loaded.files.iter().find(|file| !self.files.contains(file)) {
            None => Ok(timed(loaded.spec)),
            Some(file) => Err(Error::input(format!(
                "{}: a parameter that differs between copies cannot choose a file, as it does {}; \
                 use a layer for each file",
                source.label,
                file.display()
            ))),
        }
    }
}

/// With an end for its lasting particles, if its duration is "auto".
fn timed(mut spec: Spec) -> Arc<Spec> {
    if let (Duration::Auto, Some(seconds)) = (spec.duration, spec.longest_run()) {
        spec.end_singles(spec.prewarm.seconds() + seconds);
    }
    Arc::new(spec)
}

impl Spec {
    /// Whether something other than a formula may make noise from the seed.
    fn has_noise(&self) -> bool {
        let groupings = self.layers.iter().map(|layer| &layer.grouping);
        let mut groupings = groupings.chain(self.groups.0.values().map(|group| &group.grouping));
        !self.gases.0.is_empty()
            || groupings.any(|grouping| !grouping.filters.0.is_empty())
            || self.particle_layers().any(|(_, layer)| {
                layer.draw.erode.is_some()
                    || layer.forces.iter().any(|it| matches!(it, Force::Noise(_)))
            })
    }
}
