//! Hashes of parts of a scene, which tell what an edit has touched.
//!
//! A part's hash takes in the parameters and the files that it names.

use super::{
    Loaded, Source,
    document::{Data, Node},
};
use std::collections::{BTreeMap, BTreeSet};
use xxhash_rust::xxh3::Xxh3;

/// The keys that only drawing reads. One that is missing here just costs a preview some time.
const SCENE_LOOK: [&str; 5] = ["background", "camera", "export", "group", "post"];
const LAYER_LOOK: [&str; 6] = ["draw", "filter", "group", "mask", "visible", "blend"];
/// Layers that show a simulation, and take no part in it.
const VIEWS: [&str; 3] = ["dye", "tiles", "volume"];

impl Source {
    /// Two scenes with the same digest and the same recordings differ only in their look.
    pub fn motion_digest(&self, loaded: &Loaded) -> Option<u64> {
        let (root, _) = self.document().ok()?;
        let mut digest = Digest::new(&root, loaded);
        for entry in root.entries() {
            match entry.key.as_str() {
                "layer" => {
                    let all = entry.node.as_list();
                    let may_inherit = all.iter().any(has_moving_shape);
                    for layer in all {
                        let inherits = may_inherit && layer.has("like");
                        digest.motion_of(layer, inherits || has_moving_shape(layer));
                    }
                }
                key if key == "params" || SCENE_LOOK.contains(&key) => {}
                key => digest.entry(key, &entry.node),
            }
        }
        // A file that is read for another file is named by no key.
        let names = texts(&root);
        for (name, hash) in loaded.assets.iter().filter(|(name, _)| !names.contains(name.as_str()))
        {
            digest.word(format_args!("{name} {hash}"));
        }
        Some(digest.hasher.digest())
    }

    /// Of each layer, as `layer.NAME`, and of each other key that shapes the look.
    pub fn part_digests(&self, loaded: &Loaded) -> BTreeMap<String, u64> {
        let Ok((root, _)) = self.document() else { return BTreeMap::new() };
        let named = |layer| {
            let name = Node::get(layer, "name")?.text()?;
            Some((format!("layer.{name}"), layer))
        };
        let others = SCENE_LOOK
            .iter()
            .filter(|&&key| key != "export")
            .filter_map(|&key| Some((key.into(), root.get(key)?)));
        let parts = root.list("layer").iter().filter_map(named).chain(others);
        let hashed = parts.map(|(name, node)| {
            let mut digest = Digest::new(&root, loaded);
            digest.node(node);
            (name, digest.hasher.digest())
        });
        hashed.collect()
    }
}

/// The pieces of a text are born in their places, and a nested scene is a simulation of its own.
fn has_moving_shape(layer: &Node) -> bool {
    layer.get("draw").is_some_and(|draw| draw.has("split") || draw.has("scene"))
}

struct Digest<'a> {
    hasher: Xxh3,
    params: Option<&'a Node>,
    assets: &'a BTreeMap<String, u128>,
    /// The parameters that are in the hash already.
    met: BTreeSet<&'a str>,
}

impl<'a> Digest<'a> {
    fn new(root: &'a Node, loaded: &'a Loaded) -> Self {
        let (params, assets) = (root.get("params"), &loaded.assets);
        Self { hasher: Xxh3::new(), params, assets, met: BTreeSet::new() }
    }

    fn word(&mut self, word: impl ToString) {
        let word = word.to_string();
        self.hasher.update(format!("{} {word}", word.len()).as_bytes());
    }

    fn motion_of(&mut self, layer: &Node, has_moving_shape: bool) {
        self.word("layer");
        if layer.get("type").and_then(Node::text).is_some_and(|kind| VIEWS.contains(&kind)) {
            return;
        }
        for entry in layer.entries() {
            if !LAYER_LOOK.contains(&entry.key.as_str())
                || (has_moving_shape && entry.key == "draw")
            {
                self.entry(&entry.key, &entry.node);
            }
        }
    }

    fn entry(&mut self, key: &str, node: &Node) {
        self.word(key);
        self.node(node);
    }

    fn node(&mut self, node: &Node) {
        match &node.data {
            Data::Bool(value) => self.word(value),
            Data::Integer(value) => self.word(value),
            Data::Float(value) => self.word(value),
            Data::Other(what) => self.word(what),
            Data::Text(text) => self.text(text),
            Data::List(items) => {
                self.word(format_args!("[{}", items.len()));
                items.iter().for_each(|item| self.node(item));
            }
            Data::Table(entries) => {
                self.word(format_args!("{{{}", entries.len()));
                entries.iter().for_each(|entry| self.entry(&entry.key, &entry.node));
            }
        }
    }

    fn text(&mut self, text: &str) {
        self.word(format_args!("'{text}"));
        if let Some(hash) = self.assets.get(text) {
            self.word(hash);
        }
        // A text that is one name refers to a gas or a layer, even if a parameter has that name too.
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let words: BTreeSet<&str> = words.filter(|&word| word != text).collect();
        for param in self.params.into_iter().flat_map(Node::entries) {
            let name = param.key.as_str();
            if (words.contains(name) || text.contains(&format!("{{{name}}}")))
                && self.met.insert(name)
            {
                self.entry(name, &param.node);
            }
        }
    }
}

fn texts(node: &Node) -> BTreeSet<&str> {
    let inner = node.entries().iter().map(|entry| &entry.node).chain(node.items());
    inner.flat_map(texts).chain(node.text()).collect()
}
