//! The files that a scene may name, found without checking it, since a scene with a mistake in it
//! still owns its images.

use super::{
    Source,
    context::Context,
    document::{Node, Place},
};
use crate::base::picture::sheet;
use std::{collections::BTreeSet, path::PathBuf};

/// What may stand around a name: either kind of quote, XML's tags, or nothing but other syntax.
const ENCLOSERS: [&[char]; 4] =
    [&['"'], &['\''], &['<', '>'], &[' ', '\t', '=', ':', ',', '"', '\'', '{', '}', '[', ']']];

impl Source {
    /// Every file whose name is among the scene's texts, whatever key it stands under.
    pub fn mentioned_files(&self) -> Vec<PathBuf> {
        let mut texts = BTreeSet::new();
        match Node::parse(&self.text) {
            Ok(mut root) => {
                let defaults = root.get("params").cloned();
                for change in &self.overrides {
                    change.apply(&mut root, defaults.as_ref(), Place::Nowhere).ok();
                }
                Context::new(self).declare(&mut root, defaults.as_ref()).ok();
                gather(&root, &mut texts);
            }
            Err(_) => texts.extend(fragments(&self.text).map(String::from)),
        }
        // An override whose key is wrong is in no tree.
        for change in &self.overrides {
            gather(&Node::parse_value(&change.value, Place::Nowhere), &mut texts);
        }
        let names = texts.iter().filter(|text| text.contains('.'));
        let names = names.map(|name| sheet::split_name(name).map_or(&**name, |(file, _)| file));
        names.map(|name| self.asset_path(name)).filter(|path| path.is_file()).collect()
    }
}

fn gather(node: &Node, texts: &mut BTreeSet<String>) {
    texts.extend(node.text().map(String::from));
    let inner = node.entries().iter().map(|entry| &entry.node).chain(node.items());
    inner.for_each(|node| gather(node, texts));
}

/// What could be a name in text that does not parse. It may be another tool's effect, whose
/// textures are also looked for without their folders.
fn fragments(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let pieces = lines.flat_map(|line| ENCLOSERS.iter().flat_map(|&around| line.split(around)));
    pieces.flat_map(|piece| [piece, piece.rsplit(['/', '\\']).next().unwrap_or(piece)])
}
