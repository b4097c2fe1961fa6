//! What the page has recorded of the pointer and the keys.

use super::tree;
use crate::{Result, base::time::Time, scene::Input};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Performance {
    pointer: Vec<Move>,
    keys: Vec<Stroke>,
    /// Whether it is still being recorded.
    pub live: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Move {
    time: f64,
    x: f64,
    y: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stroke {
    time: f64,
    key: String,
    down: bool,
}

/// One device's part, as a file that `--input` reads.
pub struct Take {
    /// "pointer" or "keys".
    pub device: &'static str,
    pub csv: Vec<u8>,
}

/// What a scene can be performed with.
#[derive(Default, Serialize)]
pub struct Controls {
    pointer: bool,
    keys: Vec<String>,
}

impl Controls {
    pub fn of(text: &str) -> Self {
        let root = tree::parse(text).unwrap_or_default();
        let names =
            |table| root.get(table).and_then(Value::as_object).into_iter().flat_map(|it| it.keys());
        Self {
            pointer: names("track").count() == 1 || names("track").any(|name| name == "pointer"),
            keys: names("keys").cloned().collect(),
        }
    }
}

impl Performance {
    pub fn is_empty(&self) -> bool {
        self.pointer.is_empty() && self.keys.is_empty()
    }

    pub fn takes(&self) -> Vec<Take> {
        let moves = self.pointer.iter().map(|Move { time, x, y }| [time, x, y].map(number));
        let strokes = (self.keys.iter())
            .map(|Stroke { time, key, down }| [number(time), key.clone(), down.to_string()]);
        let takes = [
            Take { device: "pointer", csv: csv(["time", "x", "y"], moves.collect()) },
            Take { device: "keys", csv: csv(["time", "key", "down"], strokes.collect()) },
        ];
        takes.into_iter().filter(|take| !take.csv.is_empty()).collect()
    }

    /// Those of its takes that a scene has a use for.
    pub fn inputs(&self, controls: &Controls) -> Result<Vec<Input>> {
        let has_use = |take: &Take| match take.device {
            "pointer" => controls.pointer,
            _ => !controls.keys.is_empty(),
        };
        let takes = self.takes().into_iter().filter(has_use);
        takes.map(|take| Input::parse(&take.csv, Path::new("the performance"))).collect()
    }

    /// The time before which it plays just as `earlier` does, if it only adds to that.
    pub fn goes_on_from(&self, earlier: &Self) -> Option<Time> {
        // A device's first row puts an end to the scene's own recording.
        let extends = self.pointer.starts_with(&earlier.pointer)
            && self.keys.starts_with(&earlier.keys)
            && self.pointer.is_empty() == earlier.pointer.is_empty()
            && self.keys.is_empty() == earlier.keys.is_empty();
        let pressed = self.keys.get(earlier.keys.len()).map(|stroke| stroke.time);
        // The pointer sets out for its next place from its last.
        let last = earlier.pointer.last().filter(|_| self.pointer.len() > earlier.pointer.len());
        let rests = |last: &Move| {
            let same = self.pointer[earlier.pointer.len()..].iter();
            same.take_while(|row| (row.x, row.y) == (last.x, last.y))
                .last()
                .map_or(last.time, |row| row.time)
        };
        let first = pressed.into_iter().chain(last.map(rests)).map(Time::from_seconds).min();
        extends.then_some(first.unwrap_or(Time::NEVER))
    }
}

fn number(value: &f64) -> String {
    format!("{value:?}")
}

/// The header and the rows, or nothing if there are none.
fn csv(header: [&str; 3], rows: Vec<[String; 3]>) -> Vec<u8> {
    let header = (!rows.is_empty()).then(|| header.map(String::from));
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in header.into_iter().chain(rows) {
        writer.write_record(row).expect("memory takes any write");
    }
    writer.into_inner().expect("memory takes any write")
}
