//! A hash of all that a scene is made from, which is the same in every process and on every machine.
//!
//! It walks the whole document and takes every file that was read, so a new key or kind of asset is
//! in it with no code here. What it leaves out cannot change a frame: comments, layout, the order
//! of a table's keys, the spelling of numbers, and the names of files.

use super::{
    Loaded, Source,
    document::{Data, Entry, Node},
    kind::{Bounds, Kind},
    outline::forms,
    read::Read,
};
use crate::{Result, scene::Spec};
use std::collections::{BTreeMap, BTreeSet};
use xxhash_rust::xxh3::Xxh3;

impl Source {
    /// `loaded` is what [`check`](Self::check) made of this source.
    pub fn identity(&self, loaded: &Loaded) -> Result<u128> {
        let (mut root, _) = self.document().map_err(|mistake| self.explain(mistake))?;
        let mut walk = Walk { hasher: Xxh3::new(), assets: &loaded.assets, met: BTreeSet::new() };
        // Commands write these in even at their defaults. For other keys that can be a change,
        // since some defaults depend on which keys are written. A job has `export` as the options
        // that it comes to.
        if let Data::Table(entries) = &mut root.data {
            entries.retain(|entry| !["seed", "fps", "export"].contains(&entry.key.as_str()));
        }
        walk.word("seed", loaded.spec.seed);
        walk.word("fps", loaded.spec.fps);
        walk.node(&root, &[&Spec::kind(Bounds::ANY)]);
        for (name, hash) in &loaded.assets {
            if !walk.met.contains(name.as_str()) {
                walk.word("text", name);
                walk.word("file", hash);
            }
        }
        self.inputs.iter().for_each(|input| walk.word("input", input.hash));
        self.over
            .iter()
            .for_each(|over| walk.word("over", format!("{:?}", (&over.hashes, over.length))));
        Ok(walk.hasher.digest128())
    }
}

struct Walk<'a> {
    hasher: Xxh3,
    assets: &'a BTreeMap<String, u128>,
    /// The assets that were hashed in place of their names.
    met: BTreeSet<&'a str>,
}

impl Walk<'_> {
    fn word(&mut self, tag: &str, value: impl ToString) {
        let value = value.to_string();
        self.hasher.update(format!("{tag} {} {value}", value.len()).as_bytes());
    }

    /// `node` is one of `kinds`. Where they tell nothing of it, it is hashed as it is written.
    fn node(&mut self, node: &Node, kinds: &[&Kind]) {
        let plain = || kinds.iter().flat_map(|kind| forms(kind, node));
        match &node.data {
            Data::Bool(value) => self.word("bool", value),
            Data::Integer(value) => self.word("number", value),
            Data::Float(value) => self.word("number", value),
            Data::Other(what) => self.word("other", what),
            Data::Text(text) => match self.assets.get_key_value(text) {
                Some((name, hash)) if kinds.iter().any(|kind| is_file(kind)) => {
                    self.met.insert(name);
                    self.word("file", hash);
                }
                _ => self.word("text", text),
            },
            Data::List(items) => {
                let inner = plain().filter_map(|kind| match kind {
                    Kind::List { item, .. } => Some(&**item),
                    _ => None,
                });
                let inner: Vec<_> = inner.collect();
                self.word("list", items.len());
                items.iter().for_each(|item| self.node(item, &inner));
            }
            Data::Table(entries) => self.table(entries, &plain().collect::<Vec<_>>()),
        }
    }

    fn table(&mut self, entries: &[Entry], kinds: &[&Kind]) {
        let (mut keys, mut named) = (Vec::new(), Vec::new());
        for kind in kinds {
            match kind {
                Kind::Table(own) => keys.extend(own),
                Kind::Map(item) => named.push(&**item),
                _ => {}
            }
        }
        let mut entries: Vec<_> = entries.iter().collect();
        // Keys are read in the order of their definition, but names in the order written.
        if named.is_empty() && !keys.is_empty() {
            entries.sort_by_key(|entry| &entry.key);
        }
        self.word("table", entries.len());
        for entry in entries {
            let own = keys.iter().filter(|key| key.name == entry.key).map(|key| &key.kind);
            self.word("key", &entry.key);
            self.node(&entry.node, &own.chain(named.iter().copied()).collect::<Vec<_>>());
        }
    }
}

fn is_file(kind: &Kind) -> bool {
    match kind {
        Kind::Called(name, inner) => name.ends_with(" file") || is_file(inner),
        Kind::Either(kinds) => kinds.iter().any(is_file),
        Kind::List { item, .. } => is_file(item),
        _ => false,
    }
}
