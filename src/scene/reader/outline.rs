//! A scene's text beside the definition of its keys: each value that is written, with its place and
//! its help. Knows nothing of who edits the text.

use super::{
    Source,
    document::{Data, Mistake, Node, Place},
    kind::{Bounds, Key, Kind},
    read::Read,
};
use crate::scene::Spec;

/// A value in a scene's text.
#[derive(Clone, Debug)]
pub struct Item {
    /// The first bytes of its key in the text, unless it is an item of a list.
    pub key_start: Option<usize>,
    /// Its key's help. The parts of a value, such as `min`, have the whole value's.
    pub help: &'static str,
}

impl Source {
    /// What [`check`](Self::check) would refuse, with its place.
    pub fn mistake(&self) -> Option<Mistake> {
        super::Context::new(self).read().err()
    }

    /// The text's tree with the overrides, unless either is wrong.
    pub fn overridden(&self) -> Option<Node> {
        self.document().ok().map(|(root, _)| root)
    }
}

/// All that a scene's top level takes.
pub fn top_level() -> Kind {
    Spec::kind(Bounds::ANY)
}

/// Every value, in the order of the tree. Text that does not parse has none.
pub fn outline(text: &str) -> Vec<Item> {
    let mut items = Vec::new();
    if let Ok(root) = Node::parse(text) {
        let top = Item { key_start: None, help: "" };
        walk(&root, &[&Spec::kind(Bounds::ANY)], &top, &mut items);
    }
    items
}

/// Adds all that is inside `node`, which is one of `kinds`.
fn walk(node: &Node, kinds: &[&Kind], parent: &Item, items: &mut Vec<Item>) {
    let mut add = |key_start, help, node: &Node, kinds: &[&Kind]| {
        let kinds: Vec<&Kind> = kinds.iter().flat_map(|kind| forms(kind, node)).collect();
        let item = Item { key_start, help };
        items.push(item.clone());
        walk(node, &kinds, &item, items);
    };
    for entry in node.entries() {
        let keys = kinds
            .iter()
            .flat_map(|kind| if let Kind::Table(keys) = kind { &keys[..] } else { &[] });
        let keys: Vec<&Key> =
            keys.filter(|key| key.name == entry.key && applies(key, node)).collect();
        let named = kinds
            .iter()
            .filter_map(|kind| if let Kind::Map(item) = kind { Some(&**item) } else { None });
        let inner: Vec<&Kind> = keys.iter().map(|key| &key.kind).chain(named).collect();
        let is_part =
            matches!(entry.key.as_str(), "min" | "max" | "value") && !parent.help.is_empty();
        let help = keys.first().filter(|_| !is_part).map_or(parent.help, |key| key.doc.trim());
        let start = if let Place::Text { start, .. } = entry.at { Some(start) } else { None };
        add(start, help, &entry.node, &inner);
    }
    let listed = kinds
        .iter()
        .filter_map(|kind| if let Kind::List { item, .. } = kind { Some(&**item) } else { None });
    let listed: Vec<&Kind> = listed.collect();
    for item in node.items() {
        add(None, parent.help, item, &listed);
    }
}

/// The plain forms that `kind` can take for `node`.
pub(super) fn forms<'a>(kind: &'a Kind, node: &Node) -> Vec<&'a Kind> {
    match kind {
        Kind::Called(_, inner) => forms(inner, node),
        Kind::Either(kinds) => kinds.iter().flat_map(|kind| forms(kind, node)).collect(),
        // One item may stand for a list of one.
        Kind::List { item, .. } if !matches!(node.data, Data::List(_)) => forms(item, node),
        _ => vec![kind],
    }
}

/// Whether a key belongs to the variant that its table is of.
fn applies(key: &Key, table: &Node) -> bool {
    key.only.as_ref().is_none_or(|only| {
        table.get(only.tag).and_then(Node::text).is_none_or(|word| only.words.contains(&word))
    })
}
