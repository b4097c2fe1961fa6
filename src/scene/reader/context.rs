//! What reading one key may need to know of the others: the names that it can refer to, and files.

pub use super::image::Image;

use super::{
    document::{Checked, Node},
    kind::{Bounds, Kind},
    params::{Parameter, Unsettled},
    prefab::{Nesting, Prefabs},
    read::{Named, Read},
    source::{Asset, Source},
};
use crate::{
    base::{color::BlendSpace, files, limits, math::Vec3, table::Origin, text::Font},
    scene::{
        KeyFormula,
        collider::Collider,
        dataset,
        matter::Matter,
        recording::Recording,
        signal,
        spec::Duration,
        track::{Presses, Track},
    },
};
use indexmap::IndexMap;
use std::{
    collections::{BTreeSet, HashMap},
    fmt::{Display, Write},
    path::PathBuf,
    sync::Arc,
};

pub struct Context<'a> {
    pub source: &'a Source,
    /// The bounds of the value whose inner table is being read.
    pub bounds: Bounds,
    /// The dotted path of the key that is being read, with a dot before it.
    path: String,
    /// The canvas's far corner, or 0 until it is read.
    pub canvas: Vec3,
    pub duration: Option<Duration>,
    pub seed: Option<u64>,
    /// Whether a formula has made noise, or a draw that is no particle's.
    pub(super) follows_seed: bool,
    pub(super) blend_space: BlendSpace,
    /// Whether the formula that is being read is known to be constant, whatever it names.
    pub is_constant: bool,
    /// Each has its value once it is worked out.
    pub params: IndexMap<String, Option<Parameter>>,
    pub unsettled: Unsettled,
    /// The texts that begin with `=` and had a `{NAME}` filled in. They are no formulas.
    pub filled: BTreeSet<String>,
    pub layer_seeds: Vec<String>,
    /// Those of the particles of the layer that is being read, each with its key's path.
    pub formulas: Vec<(String, KeyFormula)>,
    pub layers: Named<()>,
    pub groups: Named<()>,
    pub fluids: Named<()>,
    pub gases: Named<()>,
    pub matters: Named<Matter>,
    pub tracks: Named<Track>,
    pub signals: Option<signal::Cache>,
    /// In a layer of particles from a table.
    pub data: Option<dataset::UsedColumns>,
    pub keys: Named<Presses>,
    pub colliders: Named<Arc<Collider>>,
    /// The kind and the name of each of those that a key refers to.
    pub referred: BTreeSet<(&'static str, String)>,
    /// Each image once, by its name in the scene.
    pub(super) images: HashMap<String, Image>,
    /// The same by a hash of the file, which has many names.
    pub(super) decoded: HashMap<u128, Image>,
    /// Each font file once, by its name in the scene.
    pub fonts: HashMap<String, Font>,
    pub(super) tables: HashMap<String, Origin>,
    pub(super) scenes: Prefabs,
    pub(super) nesting: Nesting,
    /// A note on each animation that cannot be played, and each SVG that cannot be drawn in full.
    pub stills: Vec<String>,
    /// Every file on disk that was read.
    pub files: Vec<PathBuf>,
    /// A hash of each file that was read, on disk or not, by its name in the scene.
    pub assets: std::collections::BTreeMap<String, u128>,
}

impl<'a> Context<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            source,
            bounds: Bounds::ANY,
            path: String::new(),
            canvas: Vec3::ZERO,
            duration: None,
            seed: None,
            follows_seed: false,
            blend_space: BlendSpace::Linear,
            is_constant: false,
            params: IndexMap::new(),
            unsettled: Unsettled::default(),
            filled: BTreeSet::new(),
            layer_seeds: Vec::new(),
            formulas: Vec::new(),
            layers: Named::default(),
            groups: Named::default(),
            fluids: Named::default(),
            gases: Named::default(),
            matters: Named::default(),
            tracks: Named::default(),
            signals: None,
            data: None,
            keys: Named::default(),
            colliders: Named::default(),
            referred: BTreeSet::new(),
            images: HashMap::new(),
            decoded: HashMap::new(),
            fonts: HashMap::new(),
            tables: HashMap::new(),
            scenes: Prefabs::new(),
            nesting: Nesting::default(),
            stills: Vec::new(),
            files: Vec::new(),
            assets: Default::default(),
        }
    }

    /// Adds a step, a key or an index, to the path. It gives what [`leave`](Self::leave) takes.
    #[inline(never)]
    pub(super) fn enter(&mut self, step: &dyn Display) -> usize {
        let outside = self.path.len();
        write!(self.path, ".{step}").expect("a string takes any text");
        outside
    }

    #[inline(never)]
    pub(super) fn leave(&mut self, outside: usize) {
        self.path.truncate(outside);
    }

    /// Runs `read` with one more step on the path.
    pub fn inside<T>(&mut self, step: &dyn Display, read: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.enter(step);
        let value = read(self);
        self.leave(outside);
        value
    }

    /// Reads `node`, which stands one step further along the path.
    pub fn read_at<T: Read>(
        &mut self,
        step: &dyn Display,
        node: &Node,
        bounds: Bounds,
    ) -> Checked<T> {
        self.inside(step, |context| T::read(node, bounds, context))
    }

    /// The index of the layer that is being read, and the path within it.
    pub(super) fn in_layer(&self) -> Option<(usize, &str)> {
        let (index, path) = self.path.strip_prefix(".layer.")?.split_once('.')?;
        Some((index.parse().ok()?, path))
    }

    /// The dotted path of the key that is being read, written or not, such as `force.0.strength`.
    /// It starts within the layer, if there is one. A lone item counts as a list's item 0.
    pub fn key_path(&self) -> &str {
        self.in_layer().map_or(self.path.trim_start_matches('.'), |(_, path)| path)
    }

    /// Of the layer that is being read. Outside the layers it is empty.
    pub fn layer_seed(&self) -> &str {
        self.in_layer().map_or("", |(index, _)| &self.layer_seeds[index])
    }

    /// Notes that a key refers to the thing of this kind and name.
    #[inline(never)]
    pub fn refer(&mut self, what: &'static str, name: &str) {
        self.referred.insert((what, name.into()));
    }

    /// The table that `node` names, which may be too long to hold.
    pub fn table(&mut self, node: &Node) -> Checked<Origin> {
        let Some(name) = node.text() else { return node.is_not("a file's path") };
        if let Some(known) = self.tables.get(name) {
            return Ok(known.clone());
        }
        let origin = match self.source.streamed_asset(name) {
            Some(path) => {
                let opened = files::hash(&path).and_then(|hash| Ok((hash, Origin::file(&path)?)));
                let (hash, origin) = opened.map_err(|error| node.at.blame(&error))?;
                self.assets.insert(name.into(), hash);
                self.files.push(path);
                origin
            }
            None => self.load(node, |bytes, path| Origin::memory(bytes, path))?,
        };
        Ok(self.tables.entry(name.into()).or_insert(origin).clone())
    }

    /// Where the file is that `node` names, for another program to read.
    pub fn locate(&mut self, node: &Node) -> Checked<PathBuf> {
        let Some(name) = node.text() else { return node.is_not("a file's path") };
        let path = self.source.asset_file(name).map_err(|error| node.at.blame(&error))?;
        self.files.push(path.clone());
        Ok(path)
    }

    /// Reads the file that `node` names, and makes something of its bytes and path.
    pub(super) fn load<T>(
        &mut self,
        node: &Node,
        decode: impl FnOnce(&[u8], &std::path::Path) -> crate::Result<T>,
    ) -> Checked<T> {
        self.load_within(node, limits::TEXT_BYTES, decode)
    }

    /// The same for a kind of file that has a limit of its own.
    pub fn load_within<T>(
        &mut self,
        node: &Node,
        most_bytes: u64,
        decode: impl FnOnce(&[u8], &std::path::Path) -> crate::Result<T>,
    ) -> Checked<T> {
        let asset = self.fetch(node, most_bytes)?;
        decode(&asset.bytes, &asset.path).map_err(|error| node.at.blame(&error))
    }

    fn fetch(&mut self, node: &Node, most_bytes: u64) -> Checked<Asset<'a>> {
        let Some(name) = node.text() else { return node.is_not("a file's path") };
        let asset = self.source.asset(name, most_bytes).map_err(|error| node.at.blame(&error))?;
        self.files.extend(asset.on_disk.then(|| asset.path.clone()));
        self.assets.insert(name.into(), xxhash_rust::xxh3::xxh3_128(&asset.bytes));
        Ok(asset)
    }
}

impl Read for Recording {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        context.load(node, Self::parse)
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text.called("recording file")
    }
}

/// Defines a reference by name, which reading resolves.
macro_rules! references {
    ($($(#[$doc:meta])* $name:ident($type:ty), $what:literal, |$node:ident, $context:ident| $find:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name(pub $type);

        impl Read for $name {
            fn read($node: &Node, _: Bounds, $context: &mut Context) -> Checked<Self> {
                $context.refer($what, $node.text().unwrap_or_default());
                Ok(Self($find))
            }

            fn kind(_: Bounds) -> Kind {
                Kind::Text.called(concat!("name of a ", $what))
            }
        }
    )*};
}

references! {
    /// An index into the scene's layers.
    LayerRef(usize), "layer", |node, context| context.layers.find(node, "layer")?;
    /// An index into the scene's groups.
    GroupRef(usize), "group", |node, context| crate::scene::group::find(node, &context.groups)?;
    /// An index into the scene's fluids.
    FluidRef(usize), "fluid", |node, context| context.fluids.find(node, "fluid")?;
    /// An index into the scene's gases.
    GasRef(usize), "gas", |node, context| context.gases.find(node, "gas")?;
    /// An index into the scene's matters.
    MatterRef(usize), "matter", |node, context| context.matters.find(node, "matter")?;
    ColliderRef(Arc<Collider>), "collider", |node, context| context.colliders.get(node, "collider")?.clone();
    TrackRef(Track), "track", |node, context| context.tracks.get(node, "track")?.clone();
    KeyRef(Presses), "key", |node, context| context.keys.get(node, "[keys] entry")?.clone();
}
