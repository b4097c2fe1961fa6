//! A scene's values with no layout, as the page has them, and the merging of two sets of edits.

use crate::{
    Error, Result,
    scene::document::{Data, Node, Place},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt;

/// A table's key, or a list's item by its index or its `name`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub enum Step {
    Index(usize),
    Key(String),
}

/// serde's own reading of an untagged enum is far more code.
impl TryFrom<Value> for Step {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        if let Value::String(key) = value {
            return Ok(Self::Key(key));
        }
        let index = value.as_u64().and_then(|index| index.try_into().ok());
        index.map(Self::Index).ok_or("a step of a path is a key or an index")
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => index.fmt(f),
            Self::Key(key) => key.fmt(f),
        }
    }
}

/// A new value for one place. With none, what is there is taken away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub path: Vec<Step>,
    pub value: Option<Value>,
}

/// `None` if the text does not parse.
pub fn parse(text: &str) -> Option<Value> {
    Node::parse(text).ok().map(|root| of(&root))
}

pub fn of(node: &Node) -> Value {
    match &node.data {
        Data::Bool(value) => (*value).into(),
        Data::Integer(value) => serde_json::Number::from_i128(*value)
            .map_or_else(|| (*value as f64).into(), Value::Number),
        // JavaScript cannot tell 1.0 from 1.
        Data::Float(value) if value.fract() == 0.0 && value.abs() < 1e15 => (*value as i64).into(),
        Data::Float(value) => (*value).into(),
        Data::Text(text) => text.as_str().into(),
        Data::List(items) => items.iter().map(of).collect(),
        Data::Table(entries) => entries.iter().map(|entry| (&entry.key, of(&entry.node))).collect(),
        Data::Other(_) => Value::Null,
    }
}

pub fn name_of(item: &Value) -> Option<&str> {
    item.get("name")?.as_str()
}

/// The way to the innermost key or value that is written at `place`.
pub fn path_to(node: &Node, place: Place) -> Option<Vec<Step>> {
    let entries = node.entries().iter().map(|it| (Step::Key(it.key.clone()), it.at, &it.node));
    let items = node.items().iter().enumerate().map(|(index, it)| (Step::Index(index), it.at, it));
    let found = entries.chain(items).find_map(|(step, key_at, inner)| {
        let rest = path_to(inner, place).or_else(|| (key_at == place).then(Vec::new))?;
        Some([vec![step], rest].concat())
    });
    let is_here = match (node.at, place) {
        // A mistake in a formula is placed within it.
        (Place::Text { start, end }, Place::Text { start: at, .. }) if node.text().is_some() => {
            (start..end).contains(&at)
        }
        _ => node.at == place && place != Place::Nowhere,
    };
    found.or_else(|| is_here.then(Vec::new))
}

impl Edit {
    /// Tables that are missing on the way are made, and an item past a list's end is added.
    pub fn apply(&self, tree: &mut Value) -> Result<()> {
        let lost = || Error::input(format!("the scene has no place for `{}`", dotted(&self.path)));
        let (last, way) = self.path.split_last().ok_or_else(lost)?;
        let mut parent = tree;
        for step in way {
            parent = match (parent, step) {
                (Value::Object(table), Step::Key(key)) => {
                    table.entry(key).or_insert_with(|| Map::new().into())
                }
                (Value::Array(items), _) => {
                    let index = index_of(items, step);
                    items.get_mut(index).ok_or_else(lost)?
                }
                _ => return Err(lost()),
            };
        }
        match (parent, last, self.value.clone()) {
            (Value::Object(table), Step::Key(key), Some(value)) => {
                drop(table.insert(key.clone(), value))
            }
            (Value::Object(table), Step::Key(key), None) => drop(table.shift_remove(key)),
            (Value::Array(items), _, value) => {
                let index = index_of(items, last).min(items.len());
                items.splice(index..items.len().min(index + 1), value);
            }
            _ => return Err(lost()),
        }
        Ok(())
    }
}

/// Past the end if there is no such item.
fn index_of(items: &[Value], step: &Step) -> usize {
    match step {
        Step::Index(index) => *index,
        Step::Key(name) => {
            items.iter().position(|item| name_of(item) == Some(name)).unwrap_or(items.len())
        }
    }
}

/// As `--set` spells it.
pub fn dotted(path: &[Step]) -> String {
    path.iter().map(Step::to_string).collect::<Vec<_>>().join(".")
}

/// `theirs` with what `mine` has changed since `base`, and those of my edits that clash with theirs.
pub fn merge(base: &Value, mine: &Value, theirs: &Value) -> (Value, Vec<Edit>) {
    let mut merger = Merger::default();
    let merged = merger.value([base, mine, theirs].map(Some));
    (merged.unwrap_or_default(), merger.clashes)
}

#[derive(Default)]
struct Merger {
    path: Vec<Step>,
    clashes: Vec<Edit>,
}

impl Merger {
    fn value(&mut self, [base, mine, theirs]: [Option<&Value>; 3]) -> Option<Value> {
        use Value::{Array, Object};
        match (base, mine, theirs) {
            _ if mine == base => theirs.cloned(),
            _ if theirs == base || theirs == mine => mine.cloned(),
            (Some(Object(base)), Some(Object(mine)), Some(Object(theirs))) => {
                Some(self.table([base, mine, theirs]).into())
            }
            (None, Some(Object(mine)), Some(Object(theirs))) => {
                Some(self.table([&Map::new(), mine, theirs]).into())
            }
            (Some(Array(base)), Some(Array(mine)), Some(Array(theirs)))
                if [base, mine, theirs].iter().all(|items| by_name(items).is_some()) =>
            {
                let tables = [base, mine, theirs].map(|items| by_name(items).unwrap_or_default());
                Some(self.table(tables.each_ref()).into_values().collect())
            }
            (Some(Array(base)), Some(Array(mine)), Some(Array(theirs)))
                if base.len() == mine.len() && base.len() == theirs.len() =>
            {
                let item = |index| {
                    self.inside(Step::Index(index), [base, mine, theirs].map(|all| all.get(index)))
                };
                Some((0..base.len()).filter_map(item).collect())
            }
            _ => {
                self.clashes.push(Edit { path: self.path.clone(), value: mine.cloned() });
                theirs.cloned()
            }
        }
    }

    fn table(&mut self, tables: [&Map<String, Value>; 3]) -> Map<String, Value> {
        let [_, mine, theirs] = tables;
        let mut keys: Vec<&String> = theirs.keys().collect();
        for (index, key) in mine.keys().enumerate().filter(|(_, key)| !theirs.contains_key(*key)) {
            keys.insert(index.min(keys.len()), key);
        }
        let entry = |key: &String| {
            let value = self.inside(Step::Key(key.clone()), tables.map(|table| table.get(key)));
            Some((key.clone(), value?))
        };
        keys.into_iter().filter_map(entry).collect()
    }

    fn inside(&mut self, step: Step, values: [Option<&Value>; 3]) -> Option<Value> {
        self.path.push(step);
        let merged = self.value(values);
        self.path.pop();
        merged
    }
}

/// `None` unless each item has a name of its own.
fn by_name(items: &[Value]) -> Option<Map<String, Value>> {
    let named = items.iter().map(|item| Some((name_of(item)?.into(), item.clone())));
    named.collect::<Option<Map<_, _>>>().filter(|table| table.len() == items.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn edits_follow_a_layer_that_has_moved_and_a_clash_keeps_theirs() {
        let base = json!({ "fps": 10, "layer": [{ "name": "a", "life": 1, "drag": 1 }] });
        let mine = json!({ "fps": 20, "layer": [{ "name": "a", "life": 2 }], "seed": 3 });
        let theirs =
            json!({ "fps": 30, "layer": [{ "name": "b" }, { "name": "a", "life": 1, "drag": 1 }] });
        let (merged, clashes) = merge(&base, &mine, &theirs);
        let layers = json!([{ "name": "b" }, { "name": "a", "life": 2 }]);
        assert_eq!(merged, json!({ "fps": 30, "layer": layers, "seed": 3 }));
        assert_eq!(clashes, [Edit { path: vec![Step::Key("fps".into())], value: Some(20.into()) }]);
    }
}
