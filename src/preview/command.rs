//! The `sparkreel render` command that gives what the page shows.

use super::{
    rewrite::toml,
    tree::{self, Step},
};
use crate::{
    base::pass::Pass,
    scene::{Override, Source, document::Node, kind::Kind, outline},
};
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Product {
    Gif,
    Sheet,
    Webp,
}

impl Product {
    fn extension(self) -> &'static str {
        match self {
            Self::Gif => "gif",
            Self::Sheet => "png",
            Self::Webp => "webp",
        }
    }
}

/// All of a command but its output.
pub struct Command {
    /// From `render` on.
    pub words: Vec<String>,
    pub pass: Pass,
}

impl Command {
    /// Its arguments, for writing in `folder`, which ends with a separator unless it is empty.
    pub fn arguments(&self, product: Product, folder: &str) -> Vec<String> {
        let suffix = if self.pass == Pass::Color { "" } else { "_{pass}" };
        // A sheet must not take the name of one of the scene's own images.
        let sheet = (product == Product::Sheet).then_some("--sheet");
        let suffix = [suffix, sheet.map_or("", |_| "_sheet")].concat();
        let out = format!("{folder}{{name}}{suffix}.{}", product.extension());
        let rest = sheet.into_iter().chain(["-o", &out]);
        self.words.iter().cloned().chain(rest.map(String::from)).collect()
    }

    pub fn line(&self, product: Product) -> String {
        format!("sparkreel {}", quoted(&self.arguments(product, "")))
    }
}

/// As a shell needs them.
pub fn quoted(words: &[String]) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "=_./:+-".contains(c);
    let quote = |word: &String| match !word.is_empty() && word.chars().all(is_plain) {
        true => word.clone(),
        false => shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into(),
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

pub fn set_flags(overrides: &[Override]) -> Vec<String> {
    overrides.iter().flat_map(|change| ["--set".into(), change.to_string()]).collect()
}

/// The overrides that give `text` the values of `wanted`, unless no flag can say that.
pub fn overrides(text: &str, wanted: &Value) -> Option<Vec<Override>> {
    let (old, mut wanted) = (tree::parse(text)?, wanted.clone());
    // No flag takes a key from the top level, but its default does as well.
    for name in old.as_object()?.keys() {
        if wanted.get(name).is_none() {
            wanted[name] = default_of(name)?;
        }
    }
    // A name with a dot in it can mislead a dotted key, and then whole tables are given.
    [usize::MAX, 1].into_iter().find_map(|depth| {
        let mut overrides = Vec::new();
        gather(Some(&old), &wanted, &mut Vec::new(), depth, &mut overrides);
        let source = Source { overrides, ..Source::from_text("", text) };
        (tree::of(&source.overridden()?) == wanted).then_some(source.overrides)
    })
}

/// Of a key at the top level. Listing the keys takes longer than loading most scenes.
fn default_of(name: &str) -> Option<Value> {
    let Kind::Table(keys) = outline::top_level() else { return None };
    let key = keys.iter().find(|key| key.name == name)?;
    let empty = match key.kind {
        Kind::Map(_) => Some("{}"),
        Kind::List { .. } => Some("[]"),
        _ => None,
    };
    Some(tree::of(&Node::default_of(key.default.or(empty)?)))
}

fn gather(
    old: Option<&Value>,
    new: &Value,
    path: &mut Vec<Step>,
    depth: usize,
    all: &mut Vec<Override>,
) {
    let key = tree::dotted(path);
    let inner: Vec<_> = match (old, new) {
        _ if old == Some(new) => return,
        // A flag can change a parameter, and cannot add one.
        (Some(Value::Object(old)), Value::Object(new))
            if path.len() < depth
                && old.keys().all(|key| new.contains_key(key))
                && (key != "params" || old.len() == new.len()) =>
        {
            new.iter().map(|(key, value)| (Step::Key(key.clone()), old.get(key), value)).collect()
        }
        (Some(Value::Array(old)), Value::Array(new))
            if path.len() < depth && old.len() == new.len() && new.iter().all(Value::is_object) =>
        {
            let step = |index, old, new| match tree::name_of(old) {
                Some(name) if tree::name_of(new) == Some(name) => Step::Key(name.into()),
                _ => Step::Index(index),
            };
            let pairs = old.iter().zip(new).enumerate();
            pairs.map(|(index, (old, new))| (step(index, old, new), Some(old), new)).collect()
        }
        // A parameter's text is taken as it is written.
        (_, Value::String(text)) if key.starts_with("params.") => {
            return all.push(Override::new(&key, text));
        }
        _ => return all.push(Override::new(&key, toml(new))),
    };
    for (step, old, new) in inner {
        path.push(step);
        gather(old, new, path, depth, all);
        path.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(text: &str, wanted: &str) -> Option<String> {
        overrides(text, &tree::parse(wanted).unwrap()).map(|all| quoted(&set_flags(&all)))
    }

    #[test]
    fn flags_say_the_least_that_turns_one_scene_into_another() {
        let scene =
            "fps = 5\nparams.word = 'a'\n[[layer]]\nname = 'x'\narea = { tilt = 1, size = 2 }";
        for (from, to, expected) in [
            ("tilt = 1", "tilt = 3", "--set layer.x.area.tilt=3"),
            ("tilt = 1,", "", "--set 'layer.x.area={ size = 2 }'"),
            ("fps = 5", "", "--set fps=25"),
            ("'a'", "'b c'", "--set 'params.word=b c'"),
            ("'x'", "'y'", "--set 'layer.0.name=\"y\"'"),
        ] {
            assert_eq!(flags(scene, &scene.replace(from, to)).as_deref(), Some(expected));
        }
        assert_eq!(flags("camera.zoom = 2\nfps = 5", "fps = 5"), None);
    }

    #[test]
    fn every_number_of_the_shipped_scenes_can_be_changed_by_a_flag_of_its_own() {
        fn raise(value: &mut Value) {
            match value {
                Value::Number(number) => *value = (number.as_f64().unwrap() + 0.0625).into(),
                Value::Array(items) => items.iter_mut().for_each(raise),
                Value::Object(table) => table.values_mut().for_each(raise),
                _ => {}
            }
        }
        for scene in crate::scene::shipped::SCENES {
            let mut wanted = tree::parse(scene.text).unwrap();
            raise(&mut wanted);
            let all = overrides(scene.text, &wanted).expect(scene.name);
            assert!(all.len() > 3 && all.iter().all(|it| it.key != "layer"), "{}", scene.name);
        }
    }
}
