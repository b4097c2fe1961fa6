//! A scene's text beside the definition of its keys: each value that is written, with its key as
//! `--set` spells it, its place, its help and its bounds. Knows nothing of who edits the text.

use super::{
    document::{Data, Node, Place},
    kind::{Bounds, Key, Kind},
    read::Read,
};
use crate::scene::Spec;
use std::ops::Range;

/// A value in a scene's text.
#[derive(Clone, Debug)]
pub struct Item {
    pub key: String,
    /// The first bytes of its key in the text, unless it is an item of a list.
    pub key_start: Option<usize>,
    /// Its key's help. The parts of a value, such as `min`, have the whole value's.
    pub help: &'static str,
    pub number: Option<Number>,
}

#[derive(Clone, Debug)]
pub struct Number {
    pub span: Range<usize>,
    pub value: f64,
    pub bounds: Bounds,
    pub whole: bool,
}

/// Every value, in the order of the tree. Text that does not parse has none.
pub fn outline(text: &str) -> Vec<Item> {
    let mut items = Vec::new();
    if let Ok(root) = Node::parse(text) {
        let top = Item { key: String::new(), key_start: None, help: "", number: None };
        walk(&root, &[&Spec::kind(Bounds::ANY)], &top, &mut items);
    }
    items
}

/// Adds all that is inside `node`, which is one of `kinds`.
fn walk(node: &Node, kinds: &[&Kind], parent: &Item, items: &mut Vec<Item>) {
    let mut add = |name: &str, key_start, help, node: &Node, kinds: &[&Kind]| {
        let key =
            if parent.key.is_empty() { name.into() } else { format!("{}.{name}", parent.key) };
        let kinds: Vec<&Kind> = kinds.iter().flat_map(|kind| forms(kind, node)).collect();
        let item = Item { key, key_start, help, number: number(node, &kinds) };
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
        add(&entry.key, span(entry.at).map(|span| span.start), help, &entry.node, &inner);
    }
    let listed = kinds
        .iter()
        .filter_map(|kind| if let Kind::List { item, .. } = kind { Some(&**item) } else { None });
    let listed: Vec<&Kind> = listed.collect();
    for (index, item) in node.items().iter().enumerate() {
        let name = item.get("name").and_then(Node::text).map_or(index.to_string(), Into::into);
        add(&name, None, parent.help, item, &listed);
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

fn number(node: &Node, kinds: &[&Kind]) -> Option<Number> {
    let known = kinds.iter().find_map(|kind| match **kind {
        Kind::Number(bounds) => Some((bounds, false)),
        Kind::Whole(bounds) => Some((bounds, true)),
        _ => None,
    });
    let (bounds, whole) = known.unwrap_or((Bounds::ANY, false));
    Some(Number { span: span(node.at)?, value: node.number()?, bounds, whole })
}

fn span(place: Place) -> Option<Range<usize>> {
    if let Place::Text { start, end } = place { Some(start..end) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Override, shipped};

    #[test]
    fn numbers_have_their_keys_places_and_bounds() {
        let text = "canvas = [64, 48]\npost.bloom.radius = 8.5 # é\n[[layer]]\nname = 'a'\nspeed = { min = 1, max = 2e1 }";
        let found: Vec<_> =
            outline(text).into_iter().filter_map(|item| Some((item.key, item.number?))).collect();
        let written: Vec<_> =
            found.iter().map(|(key, n)| format!("{key}={}", &text[n.span.clone()])).collect();
        let expected = "canvas.0=64 canvas.1=48 post.bloom.radius=8.5 layer.a.speed.min=1 layer.a.speed.max=2e1";
        assert_eq!(written.join(" "), expected);
        assert!(found[0].1.whole && !found[2].1.whole);
        assert_eq!(found[2].1.bounds, Bounds(1.0, 4096.0));
    }

    #[test]
    fn setting_each_number_of_the_shipped_scenes_to_itself_changes_nothing() {
        for shipped in shipped::SCENES {
            let mut source = shipped.source();
            let before = format!("{:?}", source.check().unwrap().spec);
            for Item { key, number, .. } in outline(shipped.text) {
                let Some(Number { value, bounds, span, .. }) = number else { continue };
                assert!((bounds.0..=bounds.1).contains(&value), "{}: {key}", shipped.name);
                source.overrides.push(Override::new(&key, &shipped.text[span]));
            }
            assert!(!source.overrides.is_empty(), "{}", shipped.name);
            assert!(format!("{:?}", source.check().unwrap().spec) == before, "{}", shipped.name);
        }
    }
}
