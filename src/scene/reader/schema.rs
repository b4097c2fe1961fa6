//! The scene format as a JSON Schema, for editors' completion and help.
//!
//! A key that takes several forms gets one schema with several types, since each of JSON Schema's
//! keywords binds only its own type. With `anyOf`, a validator would blame the whole value for a slip
//! deep inside it, and taplo, the editors' TOML server, would complete the key without its help.

use super::{
    kind::{Bounds, Key, Kind},
    read::Keys,
};
use crate::scene::Spec;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

/// The strings that are formulas.
const FORMULA: &str = "^=";

pub fn schema() -> Value {
    let mut writer = Writer::default();
    let mut root = writer.schema(&[&Kind::Table(Spec::keys())], "scene", "A particle effect.");
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "sparkreel scene".into();
    root["definitions"] = writer.definitions.into();
    root
}

/// The keys that a scene may have at its top level.
#[cfg(feature = "cli")]
pub fn top_level_keys() -> Vec<&'static str> {
    Spec::keys().iter().map(|key| key.name).collect()
}

/// The plain forms that a value can take, by their JSON types.
#[derive(Default)]
struct Forms<'a> {
    types: IndexSet<&'static str>,
    numbers: Vec<Bounds>,
    /// Each with its meaning.
    words: IndexMap<&'static str, &'static str>,
    takes_any_text: bool,
    takes_formula: bool,
    items: Vec<&'a Kind>,
    /// The least and the most items of each form of list.
    lengths: Vec<(usize, Option<usize>)>,
    tables: Vec<&'a [Key]>,
    /// What the names of a table take, when the user gives them.
    named: Vec<&'a Kind>,
}

impl<'a> Forms<'a> {
    fn add(&mut self, kind: &'a Kind) {
        self.takes_formula |= kind.takes_formula();
        match kind {
            Kind::Number(bounds) => {
                self.types.insert("number");
                self.numbers.push(*bounds);
            }
            Kind::Whole(bounds) => {
                self.types.insert("integer");
                self.numbers.push(*bounds);
            }
            Kind::Bool => {
                self.types.insert("boolean");
            }
            Kind::Text => {
                self.types.insert("string");
                self.takes_any_text = true;
            }
            Kind::Word(words) => {
                self.types.insert("string");
                self.words.extend(words.iter().map(|&(word, meaning)| (word, meaning.trim())));
            }
            Kind::List { item, least, most } => {
                self.types.insert("array");
                self.items.push(item);
                self.lengths.push((*least, *most));
                // One item may stand for a list of one.
                if most.is_none() {
                    self.add(item);
                }
            }
            Kind::Map(item) => {
                self.types.insert("object");
                self.named.push(item);
            }
            Kind::Table(keys) => {
                self.types.insert("object");
                self.tables.push(keys);
            }
            Kind::Either(kinds) => kinds.iter().for_each(|kind| self.add(kind)),
            Kind::Called(_, inner) => self.add(inner),
        }
    }

    fn write_numbers(&self, schema: &mut Value) {
        let widest = |a: Bounds, b: Bounds| Bounds(a.0.min(b.0), a.1.max(b.1));
        if let Some(Bounds(least, most)) = self.numbers.iter().copied().reduce(widest) {
            (schema["minimum"], schema["maximum"]) = (least.into(), most.into());
        }
    }

    fn write_words(&self, schema: &mut Value) {
        if self.takes_any_text {
            return;
        }
        if self.words.is_empty() {
            if self.takes_formula {
                schema["pattern"] = FORMULA.into();
            }
            return;
        }
        let words: Vec<_> = self.words.keys().collect();
        let meanings: Vec<_> = self.words.values().collect();
        // For a null, taplo shows the key's help.
        let given: Vec<_> =
            meanings.iter().map(|meaning| (!meaning.is_empty()).then_some(meaning)).collect();
        let choice = if self.types.len() == 1 {
            schema
        } else {
            schema["if"] = json!({ "type": "string" });
            if self.takes_formula {
                schema["if"]["not"] = json!({ "pattern": FORMULA });
            }
            schema["then"] = json!({ "enum": words });
            offer(schema, "string")
        };
        choice["enum"] = json!(words);
        choice["enumDescriptions"] = json!(meanings);
        choice["x-taplo"] = json!({ "docs": { "enumValues": given } });
    }

    fn write_lengths(&self, schema: &mut Value) {
        let bounded = self.lengths.iter().filter_map(|&(least, most)| Some((least, most?)));
        let Some((least, most)) = bounded.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            return;
        };
        let limited = if self.lengths.iter().all(|(_, most)| most.is_some()) {
            schema
        } else {
            // A vector that stands for a list of one.
            schema["if"] = json!({ "minItems": 1, "items": { "type": "number" } });
            &mut schema["then"]
        };
        (limited["minItems"], limited["maxItems"]) = (least.into(), most.into());
    }
}

/// Adds a form for editors to offer, which binds nothing. taplo looks inside `anyOf`, and not `then`.
fn offer<'a>(schema: &'a mut Value, json_type: &str) -> &'a mut Value {
    schema["anyOf"] = json!([{ "type": json_type, "description": schema["description"] }, true]);
    &mut schema["anyOf"][0]
}

/// Writes each schema that holds a table once, and refers to it from then on.
#[derive(Default)]
struct Writer {
    definitions: Map<String, Value>,
}

impl Writer {
    /// For a value of any of `kinds`, which the key `name` takes.
    fn schema(&mut self, kinds: &[&Kind], name: &str, help: &str) -> Value {
        let mut forms = Forms::default();
        kinds.iter().for_each(|kind| forms.add(kind));
        forms.types.extend(forms.takes_formula.then_some("string"));
        let mut schema = match Vec::from_iter(&forms.types)[..] {
            [only] => json!({ "type": only }),
            ref types => json!({ "type": types }),
        };
        schema["description"] = help.into();
        forms.write_numbers(&mut schema);
        forms.write_words(&mut schema);
        forms.write_lengths(&mut schema);
        if !forms.items.is_empty() {
            let item = self.schema(&forms.items, name, help);
            let holds_tables = item["type"] == "object";
            schema["items"] = self.shared(item, name);
            if holds_tables {
                // taplo completes [[name]] only for what is plainly a list. Inside one, it indexes
                // the list twice, and finds the keys only if an item has items. No table has any.
                offer(&mut schema, "array");
                schema["items"] = json!({ "allOf": [schema["items"]], "items": schema["items"] });
            }
        }
        if !forms.named.is_empty() {
            let named = self.schema(&forms.named, name, help);
            schema["additionalProperties"] = self.shared(named, name);
        } else if !forms.tables.is_empty() {
            self.write_tables(&forms.tables, &mut schema);
        }
        schema
    }

    fn write_tables(&mut self, tables: &[&[Key]], schema: &mut Value) {
        // Forms and variants of a table may each have their own key of one name.
        let mut twins: IndexMap<&str, Vec<&Key>> = IndexMap::new();
        for key in tables.iter().copied().flatten() {
            twins.entry(key.name).or_default().push(key);
        }
        for (name, keys) in &twins {
            schema["properties"][name] = self.property(name, keys);
        }
        let is_required = |name: &&&str| {
            let needs = |key: &Key| key.name == **name && key.required && key.only.is_none();
            tables.iter().all(|keys| keys.iter().any(needs))
        };
        schema["required"] = json!(twins.keys().filter(is_required).collect::<Vec<_>>());
        schema["additionalProperties"] = false.into();
        // A form such as `{ keyframes }` does not mix with the others.
        for keys in tables.iter().filter(|_| tables.len() > 1) {
            if let [only] = keys {
                schema["dependencies"][only.name] = json!({ "maxProperties": 1 });
            }
        }
    }

    fn property(&mut self, name: &str, keys: &[&Key]) -> Value {
        let help: IndexSet<_> = keys.iter().map(|key| key.help()).collect();
        let help = Vec::from_iter(help).join("\n\n");
        let kinds: Vec<_> = keys.iter().map(|key| &key.kind).collect();
        let schema = self.schema(&kinds, name, &help);
        // Some editors read help beside a reference, and others only behind it.
        let mut property = self.shared(schema, name);
        property["description"] = help.into();
        property
    }

    fn shared(&mut self, schema: Value, key: &str) -> Value {
        if schema.get("properties").is_none() {
            return schema;
        }
        let known = self.definitions.iter().find(|(_, known)| **known == schema);
        let name = known.map(|(name, _)| name.clone()).unwrap_or_else(|| {
            let name = format!("{key}_{}", self.definitions.len());
            self.definitions.insert(name.clone(), schema);
            name
        });
        json!({ "$ref": format!("#/definitions/{name}") })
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

    /// Its default, unless that is an empty table.
    pub(super) fn shown_default(&self) -> Option<&str> {
        self.default.filter(|&default| default != "{}")
    }
}
