//! The definition of a scene's keys as JSON, from which the page makes its controls.

use super::tree;
use crate::scene::{
    document::Node,
    kind::{Bounds, Key, Kind},
    outline,
};
use indexmap::IndexSet;
use serde_json::{Value, json};

/// A list of kinds, which refer to earlier ones by their indices. The last is the scene's.
pub fn json() -> String {
    let mut kinds = Kinds::default();
    kinds.add(&outline::top_level());
    format!("[{}]", Vec::from_iter(kinds.0).join(","))
}

#[derive(Default)]
struct Kinds(IndexSet<String>);

impl Kinds {
    fn add(&mut self, kind: &Kind) -> usize {
        let number = |Bounds(least, most), whole| json!({ "is": "number", "least": least, "most": most, "whole": whole });
        let described = match kind {
            Kind::Number(bounds) => number(*bounds, false),
            Kind::Whole(bounds) => number(*bounds, true),
            Kind::Bool => json!({ "is": "switch" }),
            Kind::Text => json!({ "is": "text" }),
            Kind::Word(words) => json!({ "is": "word", "words": words }),
            Kind::List { item, least, most } => {
                json!({ "is": "list", "item": self.add(item), "least": least, "most": most })
            }
            Kind::Map(item) => json!({ "is": "map", "item": self.add(item) }),
            Kind::Table(keys) => {
                json!({ "is": "table", "keys": Value::from_iter(keys.iter().map(|key| self.key(key))) })
            }
            Kind::Either(kinds) => {
                json!({ "is": "either", "kinds": Value::from_iter(kinds.iter().map(|it| self.add(it))) })
            }
            Kind::Called(name, inner) => {
                json!({ "is": "called", "name": name, "item": self.add(inner) })
            }
        };
        self.0.insert_full(described.to_string()).0
    }

    fn key(&mut self, key: &Key) -> Value {
        json!({
            "name": key.name,
            "help": key.doc.trim(),
            "kind": self.add(&key.kind),
            "default": key.default.map(|text| tree::of(&Node::default_of(text))),
            "required": key.required,
            "only": key.only.as_ref().map(|only| json!({ "tag": only.tag, "words": only.words })),
        })
    }
}
