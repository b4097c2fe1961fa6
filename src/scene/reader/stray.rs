//! What to say of a key that its table does not take: where it belongs, or what was meant.

use super::{
    document::Node,
    kind::{Key, Kind},
    read::applies,
    suggest::{meant, suggest},
};
use crate::scene::volume::Volume;

/// Keys that most layers have and a volume lacks, each with those that do its work there.
const OF_A_VOLUME: [(&str, &[&str]); 2] =
    [("color", &keys!(Volume: fire, smoke)), ("opacity", &keys!(Volume: density))];

/// For a key that is none of `keys`, which are all that `table` can have.
pub(super) fn unknown(wrong: &str, table: &Node, keys: &[Key]) -> String {
    let own = own_keys(table, keys);
    let hint = match counterparts(wrong, &own) {
        Some(names) => format!("did you mean {names}?"),
        None => {
            let own: Vec<_> = own.iter().map(|key| key.name).collect();
            let all: Vec<_> = keys.iter().map(|key| key.name).collect();
            match (meant(wrong, &own), meant(wrong, &all)) {
                (None, Some(name)) => {
                    format!("did you mean `{name}`? It goes with {}", variants_with(name, keys))
                }
                _ => suggest(wrong, own.into_iter()),
            }
        }
    };
    format!("unknown key `{wrong}`; {hint}")
}

/// For one of `keys` that goes with another type or shape than that of `table`.
pub(super) fn of_another_variant(wrong: &str, table: &Node, keys: &[Key]) -> String {
    let variants = variants_with(wrong, keys);
    let names = counterparts(wrong, &own_keys(table, keys));
    let hint = names.map(|names| format!(". Or did you mean {names}?")).unwrap_or_default();
    format!("`{wrong}` has no effect here; it goes with {variants}{hint}")
}

fn own_keys<'a>(table: &Node, keys: &'a [Key]) -> Vec<&'a Key> {
    keys.iter().filter(|key| applies(key, table, keys)).collect()
}

/// What does the work of `wrong` in a table with these keys, such as `` `draw.color` ``.
fn counterparts(wrong: &str, own: &[&Key]) -> Option<String> {
    let is_own = |name: &&str| own.iter().any(|key| key.name == *name);
    let renamed = OF_A_VOLUME
        .iter()
        .find(|(usual, names)| names.iter().all(is_own) && meant(wrong, &[usual]).is_some());
    let holds = |key: &&&Key| match &key.kind {
        Kind::Table(inner) => inner.iter().any(|key| key.name == wrong),
        _ => false,
    };
    let names: Vec<_> = match renamed {
        Some((_, names)) => names.iter().map(|name| format!("`{name}`")).collect(),
        None => own.iter().filter(holds).map(|home| format!("`{}.{wrong}`", home.name)).collect(),
    };
    (!names.is_empty()).then(|| names.join(" or "))
}

/// The variants that have the key `name`, such as `shape = "square" or "ring"`.
fn variants_with(name: &str, keys: &[Key]) -> String {
    let homes = keys.iter().filter(|key| key.name == name).filter_map(|key| key.only.as_ref());
    let tag = homes.clone().next().map_or("type", |only| only.tag);
    let words = homes.flat_map(|only| &only.words).map(|word| format!("\"{word}\""));
    format!("{tag} = {}", words.collect::<Vec<_>>().join(" or "))
}
