//! The tables of keys as a person looks them up, for `explain` and for the key reference.

use super::{
    kind::{Key, Kind},
    read::Keys,
    suggest,
};
use crate::scene::Spec;

/// What stands in a path for a name that the user chooses.
const NAME: &str = "NAME";

/// A table, and one path that leads to it.
pub struct Topic {
    /// Empty for the top level.
    pub path: String,
    pub keys: Vec<Key>,
    /// A whole scene.
    pub example: Option<&'static str>,
}

/// The table that a key leads to, with what stands between the two in a path.
fn inner_table(kind: &Kind) -> Option<(Option<&'static str>, &[Key])> {
    match kind {
        Kind::Table(keys) => Some((None, keys)),
        Kind::List { item, .. } => inner_table(item),
        Kind::Map(item) => inner_table(item).map(|(_, keys)| (Some(NAME), keys)),
        Kind::Either(kinds) => kinds.iter().find_map(inner_table),
        _ => None,
    }
}

fn example(path: &str) -> Option<&'static str> {
    let mut all = include_str!("examples.txt").split("\n==").filter_map(|it| it.split_once('\n'));
    all.find(|(title, _)| title.trim() == path).map(|(_, scene)| scene.trim())
}

fn joined(path: &str, step: &str) -> String {
    if path.is_empty() { step.into() } else { format!("{path}.{step}") }
}

/// Every path to every table, each before those within it.
pub fn topics() -> Vec<Topic> {
    fn add(path: String, keys: &[Key], all: &mut Vec<Topic>) {
        let twin = all.iter().find(|topic| topic.keys == keys);
        let example = twin.map_or_else(|| example(&path), |twin| twin.example);
        all.push(Topic { path: path.clone(), keys: keys.into(), example });
        for key in keys {
            if let Some((between, inner)) = inner_table(&key.kind) {
                let path = joined(&path, key.name);
                add(between.map_or(path.clone(), |name| joined(&path, name)), inner, all);
            }
        }
    }
    let mut all = Vec::new();
    add(String::new(), &Spec::keys(), &mut all);
    all
}

impl Key {
    /// The types or shapes that it goes with, unless it is for all, or for all layers of particles.
    pub fn variants(&self) -> Option<String> {
        let only = self.only.as_ref().filter(|only| !only.words.contains(&"particles"));
        only.map(|only| only.words.join(", "))
    }

    /// The words that it takes and what each means, if there is a choice.
    pub fn words(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let kinds = match &self.kind {
            Kind::Either(kinds) => &kinds[..],
            only => std::slice::from_ref(only),
        };
        let words = kinds.iter().flat_map(|kind| match kind {
            Kind::Word(words) if words.len() > 1 => &words[..],
            _ => &[],
        });
        words.map(|&(word, doc)| (word, doc.trim()))
    }

    fn explained(&self, path: &str) -> String {
        let variants = self.variants().map(|words| format!(" ({words})")).unwrap_or_default();
        let default = self.shown_default().or(self.required.then_some("none; it is required"));
        let mut lines = vec![format!("{}{variants}", joined(path, self.name))];
        lines.push(self.doc.trim().into());
        lines.push(format!("Takes: {}", self.kind.label()));
        lines.extend(
            self.words().map(|(word, doc)| format!("  {:14} {doc}", format!("\"{word}\""))),
        );
        lines.extend(default.map(|default| format!("Default: {default}")));
        lines.join("\n  ")
    }
}

impl Topic {
    fn summary(&self) -> String {
        let names = indexmap::IndexSet::<_>::from_iter(self.keys.iter().map(|key| key.name));
        let names = Vec::from_iter(names).join(", ");
        let example = self.example.map(|scene| format!("\n\nFor example:\n\n{scene}"));
        format!("Keys: {names}{}", example.unwrap_or_default())
    }
}

/// The help of each key whose path ends as `query` does, which may be spelt as `--set` takes it. The
/// error says what may have been meant.
pub fn explain(query: &str) -> Result<String, String> {
    let topics = topics();
    if query.is_empty() {
        return Ok(topics[0].summary());
    }
    let steps = |topic: &'_ Topic, key: &Key| {
        let steps = topic.path.split('.').filter(|step| !["", NAME].contains(step));
        Vec::from_iter(steps.chain([key.name]).map(String::from))
    };
    let all = topics.iter().flat_map(|topic| topic.keys.iter().map(move |key| (topic, key)));
    let all: Vec<_> = all.map(|(topic, key)| (steps(topic, key), topic, key)).collect();
    // The second step may be the user's own name for a layer or the like, and any may be an index.
    let written = query.split('.').filter(|step| step.parse::<usize>().is_err());
    let written = Vec::from_iter(written.map(String::from));
    let unnamed = [&written[..written.len().min(1)], written.get(2..).unwrap_or_default()].concat();
    type Test<'a> = &'a dyn Fn(&[String]) -> bool;
    let tests: [Test; 3] = [
        &|path| path == written,
        &|path| {
            path == unnamed
                && (written.len() > 2 || all.iter().all(|it| it.0.last() != written.last()))
        },
        &|path| !written.is_empty() && path.ends_with(&written),
    ];
    let Some(test) = tests.iter().find(|test| all.iter().any(|(path, ..)| test(path))) else {
        let names = indexmap::IndexSet::<_>::from_iter(all.iter().map(|(.., key)| key.name));
        let last = written.last().map_or(query, String::as_str);
        let hint = match super::suggest::meant(last, &Vec::from_iter(names.iter().copied())) {
            _ if names.contains(last) => format!("`{last}` alone shows where it stands"),
            Some(name) => format!("did you mean `{name}`?"),
            None => suggest(last, topics[0].keys.iter().map(|key| key.name)),
        };
        return Err(format!("there is no key `{query}`; {hint}"));
    };
    let (mut shown, mut texts) = (Vec::new(), Vec::new());
    for (_, topic, key) in all.iter().filter(|(path, ..)| test(path)) {
        if shown.contains(key) {
            continue;
        }
        shown.push(*key);
        texts.push(key.explained(&topic.path));
        let inner =
            inner_table(&key.kind).and_then(|(_, keys)| topics.iter().find(|it| it.keys == keys));
        texts.extend(inner.map(Topic::summary));
    }
    Ok(texts.join("\n\n"))
}
