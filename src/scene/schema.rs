//! The scene format as a JSON Schema, for editors' completion and help.

use super::{
    Spec,
    kind::{Key, Kind},
    read::Keys,
};
use serde_json::{Map, Value, json};

pub fn schema() -> Value {
    let mut writer = Writer::default();
    let mut root = writer.table(&Spec::keys());
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "sparkreel scene".into();
    root["definitions"] = writer.definitions.into();
    root
}

/// Writes each table and named form once, and refers to it from then on.
#[derive(Default)]
struct Writer {
    written: Vec<(Kind, String)>,
    definitions: Map<String, Value>,
}

impl Writer {
    /// `key` is the name of the key that takes this kind.
    fn kind(&mut self, kind: &Kind, key: &str) -> Value {
        match kind {
            Kind::Number(bounds) => {
                json!({ "type": "number", "minimum": bounds.0, "maximum": bounds.1 })
            }
            Kind::Whole(bounds) => {
                json!({ "type": "integer", "minimum": bounds.0, "maximum": bounds.1 })
            }
            Kind::Bool => json!({ "type": "boolean" }),
            Kind::Text => json!({ "type": "string" }),
            Kind::Word(words) => {
                let (words, meanings): (Vec<_>, Vec<_>) =
                    words.iter().map(|&(word, doc)| (word, doc.trim())).unzip();
                json!({ "enum": words, "enumDescriptions": meanings })
            }
            Kind::List { item, least, most: Some(most) } => {
                json!({ "type": "array", "items": self.kind(item, key), "minItems": least, "maxItems": most })
            }
            // One item may stand for a list of one.
            Kind::List { item, .. } => {
                let item = self.kind(item, key);
                json!({ "anyOf": [{ "type": "array", "items": item }, item] })
            }
            Kind::Map(item) => {
                json!({ "type": "object", "additionalProperties": self.kind(item, key) })
            }
            Kind::Either(kinds) => {
                json!({ "anyOf": kinds.iter().map(|kind| self.kind(kind, key)).collect::<Vec<_>>() })
            }
            Kind::Table(keys) => self.shared(kind, key, |writer| writer.table(keys)),
            Kind::Called(_, inner) => self.shared(kind, key, |writer| writer.kind(inner, key)),
        }
    }

    fn shared(&mut self, kind: &Kind, key: &str, write: impl FnOnce(&mut Self) -> Value) -> Value {
        let name =
            self.written.iter().find(|(known, _)| known == kind).map(|(_, name)| name.clone());
        let name = name.unwrap_or_else(|| {
            let (definition, name) = (write(self), format!("{key}_{}", self.written.len()));
            self.definitions.insert(name.clone(), definition);
            self.written.push((kind.clone(), name.clone()));
            name
        });
        json!({ "$ref": format!("#/definitions/{name}") })
    }

    fn table(&mut self, keys: &[Key]) -> Value {
        let mut properties = Map::new();
        for key in keys {
            // Variants of a table may each have their own key of one name.
            let twins = || keys.iter().filter(|twin| twin.name == key.name);
            let kinds: Vec<_> = twins().map(|twin| self.kind(&twin.kind, key.name)).collect();
            let help: Vec<_> = twins().map(Key::help).collect();
            properties.insert(
                key.name.into(),
                json!({ "description": help.join("\n\n"), "anyOf": kinds }),
            );
        }
        let required: Vec<_> = keys
            .iter()
            .filter(|key| key.required && key.only.is_none())
            .map(|key| key.name)
            .collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    }
}

impl Key {
    fn help(&self) -> String {
        let only = self
            .only
            .as_ref()
            .map(|only| format!("With {} = {}: ", only.tag, only.words.join(", ")));
        let default = self.shown_default().map(|default| format!(" Default: {default}"));
        format!("{}{}{}", only.unwrap_or_default(), self.doc.trim(), default.unwrap_or_default())
    }

    /// Its default, unless that is an empty table or a stand-in for one that the help describes.
    pub(super) fn shown_default(&self) -> Option<&str> {
        self.default.filter(|&default| {
            default != "{}"
                && !self.doc.contains("he default is")
                && !self.doc.contains("he default has")
        })
    }
}
