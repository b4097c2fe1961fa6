//! Keeps `docs/scene-keys.md` equal to what the keys' definitions say.

use super::{
    kind::{Key, Kind},
    read::Keys,
};
use crate::scene::Spec;
use std::fmt::Write;

const OPENING: &str = "# Scene keys

Every key of the scene format. [Scenes](scenes.md) explains the units and how values are written:
*random* marks a key that takes `{ min, max }` or `{ one_of }`, *keyframes* one that takes
`{ keyframes }`, and *track* one that takes `{ track }`. Any number, vector or colour may be a
[formula](formulas.md) of constants; *formula* marks a key whose formula can read more, and says when
it is worked out. Words in brackets after a key are the types or shapes that it goes with; a
layer's key with none, below `type`, is for particles and bolts.

This page is made from the keys' definitions: `UPDATE_DOCS=1 cargo test --lib reference` rewrites it.
";

/// The table that a key leads to, with what stands between the two in a path.
fn inner_table(kind: &Kind) -> Option<(&'static str, &[Key])> {
    match kind {
        Kind::Table(keys) => Some(("", keys)),
        Kind::List { item, .. } => inner_table(item),
        Kind::Map(item) => inner_table(item).map(|(_, keys)| (".NAME", keys)),
        Kind::Either(kinds) => kinds.iter().find_map(inner_table),
        _ => None,
    }
}

fn meaning(key: &Key) -> String {
    let mut text = key.doc.trim().to_owned();
    let kinds = if let Kind::Either(kinds) = &key.kind {
        &kinds[..]
    } else {
        std::slice::from_ref(&key.kind)
    };
    for kind in kinds {
        let Kind::Word(words) = kind else { continue };
        for (word, doc) in words.iter().filter(|_| words.len() > 1) {
            let colon = if doc.is_empty() { "" } else { ": " };
            write!(text, "<br>`\"{word}\"`{colon}{}", doc.trim_start()).unwrap();
        }
    }
    text
}

fn section(path: &str, keys: &[Key], written: &mut Vec<Vec<Key>>, page: &mut String) {
    if written.iter().any(|known| known == keys) {
        return;
    }
    written.push(keys.to_vec());
    let title = if path.is_empty() { "Top level".into() } else { format!("`{path}`") };
    write!(page, "\n## {title}\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n")
        .unwrap();
    for key in keys {
        let only = key
            .only
            .as_ref()
            .filter(|only| only.words != ["particles", "bolt"])
            .map_or(String::new(), |only| format!(" ({})", only.words.join(", ")));
        let default = key.shown_default().map(|default| format!("`{default}`"));
        let default = default.unwrap_or(if key.required { "required" } else { "" }.into());
        writeln!(
            page,
            "| `{}`{only} | {} | {default} | {} |",
            key.name,
            key.kind.label(),
            meaning(key)
        )
        .unwrap();
    }
    for key in keys {
        if let Some((name, inner)) = inner_table(&key.kind) {
            section(
                format!("{path}.{}{name}", key.name).trim_start_matches('.'),
                inner,
                written,
                page,
            );
        }
    }
}

#[test]
fn the_reference_lists_the_keys_as_they_are_defined() {
    let mut page = OPENING.to_owned();
    section("", &Spec::keys(), &mut Vec::new(), &mut page);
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
