//! `--set KEY=VALUE`: edits to the tree before it is read, so that they pass the same checks.

use super::{
    context::Context,
    document::{Checked, Data, Entry, Node, Place},
    kind::{Bounds, Kind},
    params,
    read::{Keys, Read},
    suggest,
};
use crate::scene::{Spec, layer::Layer};
use std::{fmt, str::FromStr};

/// A dotted key, and its new value as TOML or else as a string.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Override {
    pub key: String,
    pub value: String,
}

impl Override {
    pub fn new(key: &str, value: impl ToString) -> Self {
        Self { key: key.trim().into(), value: value.to_string() }
    }

    /// `defaults` is the scene's own `params`, which say what type each parameter has.
    pub(crate) fn apply(&self, root: &mut Node, defaults: Option<&Node>, at: Place) -> Checked<()> {
        if let Some(path) = self.key.strip_prefix("params.") {
            return self.set_parameter(path, find(root, "params", at)?, defaults, at);
        }
        let is_scene_key = || Spec::keys().iter().any(|key| key.name == self.key);
        if defaults.is_some_and(|params| params.has(&self.key)) && !is_scene_key() {
            return at.mistake(format!("unknown key `{0}`; did you mean `params.{0}`?", self.key));
        }
        if self.key.split('.').count() > 16 {
            return at.mistake("this key has more parts than any in a scene");
        }
        let key = self.in_lone_layer(root).unwrap_or_else(|| self.key.clone());
        let value = Node::parse_value(&self.value, at);
        // What a text says is taken as it is written, such as +100, unless it is in quotes.
        *find(root, &key, at)? = match is_words(&self.key) && value.text().is_none() {
            true => Node { data: Data::Text(self.value.clone()), at },
            false => value,
        };
        Ok(())
    }

    fn set_parameter(
        &self,
        path: &str,
        params: &mut Node,
        defaults: Option<&Node>,
        at: Place,
    ) -> Checked<()> {
        // What follows the name may pick a part of a vector.
        let (name, rest) =
            path.rsplit_once('.').filter(|_| !params.has(path)).unwrap_or((path, ""));
        let Data::Table(entries) = &mut params.data else { return Ok(()) };
        let Some(Entry { node, .. }) = entries.iter_mut().find(|entry| entry.key == name) else {
            let hint = suggest(name, entries.iter().map(|entry| entry.key.as_str()));
            return at.mistake(format!("there is no parameter `{name}`; {hint}"));
        };
        let is_text = params::is_text(defaults.and_then(|all| all.get(name)).unwrap_or(node));
        *find(node, rest, at)? = match is_text {
            true => Node { data: Data::Text(self.value.clone()), at },
            false => Node::parse_value(&self.value, at),
        };
        Ok(())
    }

    /// The key without the layer's name, if the scene has one table in place of a list of layers.
    fn in_lone_layer(&self, root: &Node) -> Option<String> {
        let name = root.get("layer")?.get("name")?.text()?;
        let rest = self.key.strip_prefix("layer.")?.strip_prefix(name)?.strip_prefix('.')?;
        Layer::keys().iter().all(|key| key.name != name).then(|| format!("layer.{rest}"))
    }
}

/// Whether a dotted key is what a text says.
pub(super) fn is_words(key: &str) -> bool {
    matches!(
        Vec::from_iter(key.split('.'))[..],
        ["layer", .., "draw" | "area", "text"] | ["collider", _, "text"]
    )
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=') {
            Some((key, value)) if !key.trim().is_empty() => Ok(Self::new(key, value)),
            _ => Err("write it as KEY=VALUE, such as layer.spark.drag=2".into()),
        }
    }
}

impl Read for Override {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        String::read(node, bounds, context)?.parse().or_else(|why: String| node.at.mistake(why))
    }

    fn kind(bounds: Bounds) -> Kind {
        String::kind(bounds)
    }
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

/// The node at `path`, made if need be. An item of a list goes by its `name`, or its index from 0.
fn find<'a>(node: &'a mut Node, path: &str, at: Place) -> Checked<&'a mut Node> {
    if path.is_empty() {
        return Ok(node);
    }
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let empty = || Node { data: Data::Table(Vec::new()), at };
    match node.data {
        Data::List(_) | Data::Table(_) => {}
        _ => *node = empty(),
    }
    match &mut node.data {
        Data::List(items) => {
            let (index, rest) = find_item(items, path, at)?;
            find(&mut items[index], rest, at)
        }
        Data::Table(entries) => {
            let index = entries.iter().position(|entry| entry.key == first).unwrap_or_else(|| {
                entries.push(Entry { key: first.into(), at, node: empty() });
                entries.len() - 1
            });
            find(&mut entries[index].node, rest, at)
        }
        _ => unreachable!("it was made a table above"),
    }
}

/// The index of the item that `path` begins with, and the rest of the path.
fn find_item<'a>(items: &[Node], path: &'a str, at: Place) -> Checked<(usize, &'a str)> {
    let names =
        || items.iter().enumerate().filter_map(|(i, item)| Some((i, item.get("name")?.text()?)));
    // A name may hold dots, so the longest one that fits wins.
    let named = names().filter_map(|(index, name)| match path.strip_prefix(name)? {
        "" => Some((index, "")),
        rest => Some((index, rest.strip_prefix('.')?)),
    });
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let numbered = first.parse().ok().filter(|&index| index < items.len()).map(|i| (i, rest));
    match named.min_by_key(|(_, rest)| rest.len()).or(numbered) {
        Some(found) => Ok(found),
        None if names().next().is_some() => at.mistake(format!(
            "there is no layer `{first}`; {}",
            suggest(first, names().map(|(_, name)| name))
        )),
        None => at.mistake(format!(
            "`{first}` is not an item of this list of {}; give an index from 0, or set the whole list",
            items.len()
        )),
    }
}
