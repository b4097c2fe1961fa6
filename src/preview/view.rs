//! How the page looks at the scene. None of it is saved, and all of it is exported.

use super::tree::{Edit, Step, name_of};
use crate::{Error, Result, base::pass::Pass};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// The keys of `[export]` that change a frame's colours.
const PIXEL_ART: [&str; 3] = ["palette", "dither", "hard_alpha"];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct View {
    /// The layers that are hidden, or shown alone, by name.
    visible: BTreeMap<String, bool>,
    pass: Option<String>,
    /// Whether the scene's palette is left out.
    full_color: bool,
}

impl View {
    pub fn pass(&self) -> Result<Pass> {
        let name = self.pass.as_deref().unwrap_or(Pass::Color.name());
        let pass = Pass::ALL.into_iter().find(|pass| pass.name() == name);
        pass.ok_or_else(|| Error::input(format!("there is no pass `{name}`")))
    }

    /// The scene that looks as this shows it.
    pub fn apply(&self, tree: &Value) -> Value {
        let mut seen = tree.clone();
        let layers = match seen.get_mut("layer") {
            Some(Value::Array(layers)) => layers.iter_mut().collect(),
            lone => Vec::from_iter(lone),
        };
        for layer in layers {
            if let Some(&visible) = name_of(layer).and_then(|name| self.visible.get(name))
                && layer.get("visible").unwrap_or(&true.into()) != visible
            {
                layer["visible"] = visible.into();
            }
        }
        if self.full_color && tree.get("export").is_some() {
            for key in PIXEL_ART {
                let path = ["export", key].map(|key| Step::Key(key.into())).into();
                Edit { path, value: None }.apply(&mut seen).ok();
            }
        }
        seen
    }
}
