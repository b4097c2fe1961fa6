//! `like`: a layer that starts from another's keys. It is written out in the tree before any is read.

use super::{
    document::{Checked, Data, Node, Place},
    kind::{Key, Kind},
    read::{Keys, Named, applies},
};
use crate::scene::layer::Layer;

/// What a layer never takes from another.
const OWN: [&str; 3] = keys!(Layer: name, visible, _like as "like");

/// Gives each layer the keys of the one that it is `like`.
pub fn expand(root: &mut Node, names: &Named<()>) -> Checked<()> {
    let layers = root.list_mut("layer");
    let model = |layer: &Node| layer.get("like").map(|like| names.find(like, "layer")).transpose();
    let models: Vec<_> = layers.iter().map(model).collect::<Checked<_>>()?;
    // A layer with no name is refused as it is read, and until then the indices mean nothing.
    if models.iter().all(Option::is_none) || names.0.len() != layers.len() {
        return Ok(());
    }
    let line = |layer| std::iter::successors(Some(layer), |&at: &usize| models[at]);
    let mut order = Vec::new();
    for layer in 0..layers.len() {
        let line: Vec<_> = line(layer).take(layers.len() + 1).collect();
        if let Some(back) = line[1..].iter().position(|&other| other == layer) {
            let name = |&at: &usize| names.0.get_index(at).expect("a layer").0.as_str();
            let cycle = line[..back + 2].iter().map(name).collect::<Vec<_>>().join(" like ");
            let at = layers[layer].nearest("like").at;
            return at.mistake(format!("`like` makes a cycle: {cycle}; take it from one of them"));
        }
        order.extend(models[layer].map(|model| (line.len(), layer, model)));
    }
    order.sort_unstable();
    let keys = Layer::keys();
    for (_, layer, model) in order {
        let mut model = layers[model].clone();
        if let Data::Table(entries) = &mut model.data {
            entries.retain(|entry| !OWN.contains(&entry.key.as_str()));
        }
        point_keys_at(&mut model, layers[layer].nearest("like").at);
        merge(&mut layers[layer], &model, &keys);
    }
    Ok(())
}

/// So that a key which does not suit its heir is blamed on `like`, and not on the layer that it suits.
fn point_keys_at(table: &mut Node, at: Place) {
    let Data::Table(entries) = &mut table.data else { return };
    for entry in entries {
        entry.at = at;
        point_keys_at(&mut entry.node, at);
    }
}

/// Adds to `table` what `model` has and it lacks.
fn merge(table: &mut Node, model: &Node, keys: &[Key]) {
    let retagged: Vec<_> = (keys.iter().filter_map(|key| key.only.as_ref()))
        .filter(|only| table.has(only.tag))
        .collect();
    let written = table.clone();
    let Data::Table(entries) = &mut table.data else { return };
    for entry in model.entries() {
        let mut meanings = keys.iter().filter(|key| key.name == entry.key);
        let key = meanings.find(|key| applies(key, model, keys));
        // Two shapes may each have a key of one name, which then means two things.
        let is_lost = |key: &Key| {
            key.only.as_ref().is_some_and(|only| retagged.contains(&only))
                && !applies(key, &written, keys)
        };
        match (entries.iter_mut().find(|own| own.key == entry.key), key) {
            (_, Some(key)) if is_lost(key) => {}
            (Some(own), Some(Key { kind: Kind::Table(inner), .. })) => {
                merge(&mut own.node, &entry.node, inner);
            }
            (Some(own), Some(Key { kind: Kind::Map(_), .. })) => {
                merge(&mut own.node, &entry.node, &[]);
            }
            (Some(_), _) => {}
            (None, _) => entries.push(entry.clone()),
        }
    }
}
