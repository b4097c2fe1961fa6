//! What the page has changed and not saved: numbers, and a performance with pointer or keys.
//!
//! A number is changed in the scene's text, where it stands. So the picture shows the very text
//! that a save writes, and comments and layout are never touched.

use crate::{
    Error, Result,
    scene::{
        Input, Source,
        document::Node,
        outline::{Number, outline},
    },
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::Path};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draft {
    /// New values by key. They are text, since a seed has more digits than JavaScript's numbers.
    pub numbers: BTreeMap<String, String>,
    pub pointer: Vec<Move>,
    pub keys: Vec<Stroke>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    time: f64,
    x: f64,
    y: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stroke {
    time: f64,
    key: String,
    down: bool,
}

/// A performance as a file that `--input` reads.
pub struct Take {
    /// "pointer" or "keys".
    pub device: &'static str,
    pub csv: Vec<u8>,
}

/// A number that is written in the scene.
#[derive(Serialize)]
pub struct Slider {
    key: String,
    help: &'static str,
    /// As it is in the file.
    text: String,
    value: f64,
    least: f64,
    most: f64,
    whole: bool,
    /// A flag overrides it, so that changing it would show nothing.
    overridden: bool,
}

pub fn sliders(source: &Source) -> Vec<Slider> {
    let is_overridden = |key: &str| {
        let rests = source.overrides.iter().filter_map(|change| key.strip_prefix(&change.key));
        rests.into_iter().any(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let sliders = outline(&source.text).into_iter().filter_map(|item| {
        let Number { span, value, bounds, whole } = item.number?;
        Some(Slider {
            overridden: is_overridden(&item.key),
            key: item.key,
            help: item.help,
            text: source.text[span].into(),
            value,
            least: bounds.0,
            most: bounds.1,
            whole,
        })
    });
    sliders.collect()
}

/// What a scene can be performed with.
#[derive(Default, Serialize)]
pub struct Controls {
    pointer: bool,
    keys: Vec<String>,
}

impl Controls {
    pub fn of(source: &Source) -> Self {
        let Ok(root) = Node::parse(&source.text) else { return Self::default() };
        let names =
            |table| root.get(table).into_iter().flat_map(Node::entries).map(|e| e.key.clone());
        Self {
            pointer: names("track").count() == 1 || names("track").any(|name| name == "pointer"),
            keys: names("keys").collect(),
        }
    }
}

impl Draft {
    /// Refuses what the page would never send, and above all text that is no number.
    pub fn check(&self, source: &Source) -> Result<()> {
        let (written, controls) = (numbers(&source.text), Controls::of(source));
        for (key, value) in &self.numbers {
            // JSON's numbers are TOML's too.
            if value.trim() != value || serde_json::from_str::<f64>(value).is_err() {
                return Err(Error::input(format!("{key}: `{value}` is not a number")));
            }
            if !written.contains_key(key) {
                return Err(Error::input(format!("the scene has no number `{key}`")));
            }
        }
        match self.keys.iter().find(|stroke| !controls.keys.contains(&stroke.key)) {
            Some(stroke) => Err(Error::input(format!("the scene has no key `{}`", stroke.key))),
            None => Ok(()),
        }
    }

    /// Forgets what an editor has since changed or removed: the file has the last word.
    pub fn follow(&mut self, before: &Source, after: &Source) {
        let (old, new) = (numbers(&before.text), numbers(&after.text));
        let value = |of: &BTreeMap<String, Number>, key: &str| of.get(key).map(|n| n.value);
        self.numbers.retain(|key, _| new.contains_key(key) && value(&old, key) == value(&new, key));
        let controls = Controls::of(after);
        self.pointer.retain(|_| controls.pointer);
        self.keys.retain(|stroke| controls.keys.contains(&stroke.key));
    }

    /// `text` with the new numbers in it.
    pub fn edit(&self, text: &str) -> String {
        let written = numbers(text);
        let edits = self.numbers.iter().filter_map(|(key, value)| Some((written.get(key)?, value)));
        let mut edits: Vec<_> = edits.collect();
        edits.sort_by_key(|(number, _)| number.span.start);
        let mut text = text.to_owned();
        for (number, value) in edits.into_iter().rev() {
            text.replace_range(number.span.clone(), value);
        }
        text
    }

    pub fn takes(&self) -> Vec<Take> {
        let takes = [
            Take { device: "pointer", csv: csv(&self.pointer) },
            Take { device: "keys", csv: csv(&self.keys) },
        ];
        takes.into_iter().filter(|take| !take.csv.is_empty()).collect()
    }

    pub fn apply(&self, source: &Source) -> Result<Source> {
        let mut source = Source { text: self.edit(&source.text), ..source.clone() };
        for take in self.takes() {
            source.inputs.push(Input::parse(&take.csv, Path::new("the performance"))?);
        }
        Ok(source)
    }
}

fn numbers(text: &str) -> BTreeMap<String, Number> {
    outline(text).into_iter().filter_map(|item| Some((item.key, item.number?))).collect()
}

/// A header and the rows, or nothing if there are none.
fn csv(rows: &[impl Serialize]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().for_each(|row| writer.serialize(row).expect("a row is flat"));
    writer.into_inner().expect("memory takes any write")
}
