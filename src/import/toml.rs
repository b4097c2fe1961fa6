//! A scene's tree as TOML, laid out as a person would write it.

use crate::scene::document::{Data, Entry, Node};
use std::fmt::Write;

/// A value that would make a longer line is spread over several.
const WIDTH: usize = 100;
/// Plain items on each line of a long list.
const ITEMS_A_LINE: usize = 8;

/// The scene's own keys, and then a section for each layer and for its `draw`.
pub fn scene(root: &Node) -> String {
    let mut text = String::new();
    let layers = root.get("layer").map_or(&[][..], Node::items);
    section(&mut text, root, (!layers.is_empty()).then_some("layer"));
    for layer in layers {
        let draw = layer.get("draw").filter(|draw| matches!(draw.data, Data::Table(_)));
        text += "\n[[layer]]\n";
        section(&mut text, layer, draw.map(|_| "draw"));
        if let Some(draw) = draw {
            text += "\n[layer.draw]\n";
            section(&mut text, draw, None);
        }
    }
    text
}

fn section(text: &mut String, table: &Node, except: Option<&str>) {
    for entry in table.entries().iter().filter(|entry| Some(&*entry.key) != except) {
        lines(text, &key(entry), &entry.node);
    }
}

fn lines(text: &mut String, path: &str, node: &Node) {
    let line = format!("{path} = {}\n", inline(node));
    let is_long = line.trim_end().len() > WIDTH;
    match &node.data {
        Data::Table(entries) if is_long && !entries.is_empty() => {
            for entry in entries {
                lines(text, &format!("{path}.{}", key(entry)), &entry.node);
            }
        }
        Data::List(items) if is_long => {
            let has_tables = items.iter().any(|item| matches!(item.data, Data::Table(_)));
            writeln!(text, "{path} = [").ok();
            for line in items.chunks(if has_tables { 1 } else { ITEMS_A_LINE }) {
                writeln!(text, "  {},", joined(line)).ok();
            }
            *text += "]\n";
        }
        _ => *text += &line,
    }
}

/// A value on one line.
pub fn inline(node: &Node) -> String {
    let quoted = |text: &str| toml_edit::Value::from(text).to_string();
    match &node.data {
        Data::Bool(flag) => flag.to_string(),
        // Seeds use all 64 bits, which is one more than TOML has.
        Data::Integer(whole) if i64::try_from(*whole).is_err() => quoted(&whole.to_string()),
        Data::Integer(whole) => whole.to_string(),
        Data::Float(number) if number.abs() < 1e15 => number.to_string(),
        Data::Float(number) => toml_edit::Value::from(*number).to_string(),
        Data::Text(text) => quoted(text),
        Data::Other(what) => quoted(what),
        Data::List(items) => format!("[{}]", joined(items)),
        Data::Table(entries) => {
            let pair = |entry| format!("{} = {}", key(entry), inline(&entry.node));
            format!("{{ {} }}", entries.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
    }
}

fn key(entry: &Entry) -> String {
    toml_edit::Key::new(&entry.key).to_string()
}

fn joined(items: &[Node]) -> String {
    items.iter().map(inline).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_scene_in_this_layout_is_written_as_it_was_read() {
    let text = r#"canvas = [64, 48]
params = { "two words" = 1e-7, note = 'a "b" \ [[layer]]' }

[[layer]]
life = 0.123456789012
area.shape = "path"
area.points = [
  [100, 100], [101, 101], [102, 102], [103, 103], [104, 104], [105, 105], [106, 106], [107, 107],
  [108, 108],
]

[layer.draw]
size = [
  { time = 0, value = 1000.5, ease = "step" },
  { time = 0.5, value = 2000.5, ease = "step" },
  { time = 1, value = 0 },
]

[[layer]]
name = "other"
"#;
    assert_eq!(scene(&Node::parse(text).unwrap()), text.replace("1e-7", "0.0000001"));
}
