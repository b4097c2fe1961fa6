//! Keeps `docs/scene-keys.md` equal to what the keys' definitions say.

use super::help::{Topic, topics};
use std::fmt::Write;

const OPENING: &str = "# Scene keys

Every key of the scene format. [Scenes](scenes.md) explains the units and how values are written:
*random* marks a key that takes `{ min, max }` or `{ one_of }`, *keyframes* one that takes
`{ keyframes }`, and *track* one that takes `{ track }`. Any number, vector or colour may be a
[formula](formulas.md) of constants; *formula* marks a key whose formula can read more, and says when
it is worked out. Words in brackets after a key are the types or shapes that it goes with; a
layer's key with none, below `type`, is for every type that has particles. A table that
stands in several places, such as a force or a filter, is listed once, under `layer`.
`sparkreel explain KEY` prints the same help.

This page is made from the keys' definitions: `UPDATE_DOCS=1 cargo test --lib reference` rewrites it.
";

fn section(Topic { path, keys, example }: &Topic, page: &mut String) {
    let title = if path.is_empty() { "Top level".into() } else { format!("`{path}`") };
    let example = example.unwrap_or_else(|| panic!("examples.txt has none for `{path}`"));
    write!(page, "\n## {title}\n\n```toml\n{example}\n```\n").unwrap();
    page.push_str("\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n");
    for key in keys {
        let variants = key.variants().map(|words| format!(" ({words})")).unwrap_or_default();
        let default = key.shown_default().map(|default| format!("`{default}`"));
        let default = default.unwrap_or(if key.required { "required" } else { "" }.into());
        let mut meaning = key.doc.trim().to_owned();
        for (word, doc) in key.words() {
            let colon = if doc.is_empty() { "" } else { ": " };
            write!(meaning, "<br>`\"{word}\"`{colon}{doc}").unwrap();
        }
        let (name, takes) = (key.name, key.kind.label());
        writeln!(page, "| `{name}`{variants} | {takes} | {default} | {meaning} |").unwrap();
    }
}

#[test]
fn the_reference_lists_the_keys_as_they_are_defined() {
    let mut page = OPENING.to_owned();
    let topics = topics();
    for topic in &topics {
        let twins = topics.iter().filter(|twin| twin.keys == topic.keys);
        let listed = twins.min_by_key(|twin| !twin.path.starts_with("layer.")).unwrap();
        if listed.path == topic.path {
            section(topic, &mut page);
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scene-keys.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        stored == page,
        "docs/scene-keys.md is stale; run UPDATE_DOCS=1 cargo test --lib reference"
    );
}
