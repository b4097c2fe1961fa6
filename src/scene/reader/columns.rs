//! What the columns of a table of variants set in a scene.

use super::{
    Override, Source, kind::Kind, overrides::is_words, params::is_text, read::Keys, suggest::meant,
};
use crate::{Result, scene::Spec};

/// The names that a scene takes as columns.
pub struct ColumnNames {
    /// Each with whether it is a text.
    parameters: Vec<(String, bool)>,
    /// Of the top level, each with whether it takes one plain value.
    keys: Vec<(&'static str, bool)>,
}

/// What one column sets.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub key: String,
    /// Whether a cell is taken as it is written, and not as TOML.
    pub is_text: bool,
}

impl Source {
    pub fn column_names(&self) -> Result<ColumnNames> {
        let (_, defaults) = self.document().map_err(|mistake| self.explain(mistake))?;
        let entries = defaults.iter().flat_map(|params| params.entries());
        // A spreadsheet's own column may well be called `group`, `track` or `version`.
        let keys = Spec::keys().into_iter().filter(|key| key.name != "version");
        Ok(ColumnNames {
            parameters: entries.map(|entry| (entry.key.clone(), is_text(&entry.node))).collect(),
            keys: keys.map(|key| (key.name, is_plain(&key.kind))).collect(),
        })
    }
}

fn is_plain(kind: &Kind) -> bool {
    match kind {
        Kind::Called(_, inner) | Kind::List { item: inner, .. } => is_plain(inner),
        Kind::Either(kinds) => kinds.iter().any(is_plain),
        Kind::Map(_) | Kind::Table(_) => false,
        _ => true,
    }
}

impl ColumnNames {
    /// A parameter, also as `First Name` for `first_name`, or else a key as `--set` spells it.
    pub fn find(&self, name: &str) -> Option<Column> {
        let loose = |name: &str| name.to_lowercase().replace(' ', "_");
        let bare = name.strip_prefix("params.").unwrap_or(name);
        let parameter = (self.parameters.iter().find(|(own, _)| own == bare))
            .or_else(|| self.parameters.iter().find(|(own, _)| loose(own) == loose(bare)));
        if let Some((name, is_text)) = parameter {
            return Some(Column { key: format!("params.{name}"), is_text: *is_text });
        }
        let key = match name.split_once('.') {
            Some((first, _)) => self.keys.iter().any(|key| key.0 == first).then(|| name.into()),
            None => Some(loose(name)).filter(|name| self.keys.contains(&(name, true))),
        };
        key.map(|key| Column { is_text: is_words(&key), key })
    }

    pub fn parameters(&self) -> Vec<&str> {
        self.parameters.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// The parameter that a column which sets nothing was probably meant for.
    pub fn meant(&self, name: &str) -> Option<&str> {
        meant(name, &self.parameters())
    }
}

impl Column {
    pub fn set(&self, cell: &str) -> Override {
        match is_words(&self.key) {
            // Or quotes in the cell would be read as TOML's.
            true => Override::new(&self.key, toml_edit::Value::from(cell)),
            false => Override::new(&self.key, cell),
        }
    }
}
