//! The tables of keys as a person looks them up, for `explain` and for the key reference.

use super::{
    kind::{Key, Kind},
    read::Keys,
    suggest::{meant, suggest},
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
            Kind::List { item, .. } => std::slice::from_ref(&**item),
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

/// A key, at one of the paths that lead to it.
struct Listed<'a> {
    topic: &'a Topic,
    key: &'a Key,
    /// The path, with [`NAME`] wherever a user's own name may stand.
    pattern: Vec<&'a str>,
}

impl<'a> Listed<'a> {
    fn new(topic: &'a Topic, key: &'a Key) -> Self {
        let steps = topic.path.split('.').filter(|step| !step.is_empty());
        let mut pattern = Vec::from_iter(steps.chain([key.name]));
        if pattern[0] == "layer" {
            pattern.insert(1, NAME);
        }
        pattern.extend(matches!(key.kind, Kind::Map(_)).then_some(NAME));
        Self { topic, key, pattern }
    }

    /// The path without those names.
    fn steps(&self) -> Vec<&str> {
        self.pattern.iter().copied().filter(|&step| step != NAME).collect()
    }
}

/// Whether a path is `pattern`, with each of its names given or left out.
fn fits(pattern: &[&str], path: &[&str]) -> bool {
    match (pattern, path) {
        ([NAME, rest @ ..], _) if fits(rest, path) => true,
        ([step, rest @ ..], [first, others @ ..]) => {
            (*step == NAME || step == first) && fits(rest, others)
        }
        _ => pattern.is_empty() && path.is_empty(),
    }
}

/// The keys that `path` stands for: as a whole, or else with names in it, or else as an ending.
fn look_up<'a>(all: &'a [Listed<'a>], path: &[&str]) -> Vec<&'a Listed<'a>> {
    // `layer.color` is a key in the wrong table, and not a layer of that name.
    let is_misplaced = matches!(path, [table, last]
        if all.iter().any(|it| it.pattern[0] == *table && it.key.name == *last));
    let tests: [&dyn Fn(&Listed) -> bool; 3] =
        [&|it| it.steps() == path, &|it| !is_misplaced && fits(&it.pattern, path), &|it| {
            !path.is_empty() && it.steps().ends_with(path)
        }];
    let mut found = tests.iter().map(|test| Vec::from_iter(all.iter().filter(|it| test(it))));
    found.find(|keys| !keys.is_empty()).unwrap_or_default()
}

/// Whether a value can be written as a table with the key `name`, as a range has `min`.
fn has_part(kind: &Kind, name: &str) -> bool {
    match kind {
        Kind::Table(keys) => keys.iter().any(|key| key.name == name),
        Kind::Called(_, inner) | Kind::List { item: inner, .. } => has_part(inner, name),
        Kind::Either(kinds) => kinds.iter().any(|kind| has_part(kind, name)),
        _ => false,
    }
}

/// The keys that `path` goes on into a value of, as `life.min` does.
fn holders<'a>(all: &'a [Listed<'a>], path: &[&str]) -> Vec<&'a Listed<'a>> {
    let mut found = (1..path.len()).rev().map(|end| {
        let mut keys = look_up(all, &path[..end]);
        keys.retain(|it| inner_table(&it.key.kind).is_none() && has_part(&it.key.kind, path[end]));
        keys
    });
    found.find(|keys| !keys.is_empty()).unwrap_or_default()
}

/// The keys that take the last step of `path` as a word, as a force's `type` takes "noise".
fn choosers<'a>(all: &'a [Listed<'a>], path: &[&str]) -> Vec<&'a Listed<'a>> {
    let Some((last, table)) = path.split_last() else { return Vec::new() };
    let chooses = |it: &&Listed| {
        let steps = it.steps();
        it.key.words().any(|(word, _)| word == *last) && steps[..steps.len() - 1].ends_with(table)
    };
    all.iter().filter(chooses).collect()
}

/// What to try, after a path that leads nowhere from `table` to `last`.
fn hint<'a>(all: &'a [Listed<'a>], table: &[&str], last: &str) -> String {
    let names = Vec::from_iter(all.iter().map(|it| it.key.name));
    if names.contains(&last) {
        return format!("`{last}` alone shows where it stands");
    }
    let holders = if table.is_empty() { Vec::new() } else { look_up(all, table) };
    let inner = holders.iter().find_map(|it| inner_table(&it.key.kind));
    let keys = inner.map_or(&all[0].topic.keys[..], |(_, keys)| keys);
    match meant(last, &names) {
        Some(name) => format!("did you mean `{name}`?"),
        None => suggest(last, keys.iter().map(|key| key.name)),
    }
}

/// The help of each key whose path ends as `query` does, which may be spelt as `--set` takes it. The
/// error says what may have been meant.
pub fn explain(query: &str) -> Result<String, String> {
    let topics = topics();
    if query.is_empty() {
        return Ok(topics[0].summary());
    }
    let all = topics.iter().flat_map(|topic| topic.keys.iter().map(|key| Listed::new(topic, key)));
    let all = Vec::from_iter(all);
    // Any step may be an index into a list.
    let path = Vec::from_iter(query.split('.').filter(|step| step.parse::<usize>().is_err()));
    let mut ways = [look_up, holders, choosers].into_iter().map(|find| find(&all, &path));
    let Some(found) = ways.find(|keys| !keys.is_empty()) else {
        let (last, table) = path.split_last().unwrap_or((&query, &[]));
        let hint = hint(&all, table, last);
        return Err(format!("there is no key `{query}`; {hint}"));
    };
    let (mut shown, mut texts) = (Vec::new(), Vec::new());
    for first in &found {
        // Of a table that stands in several places, a layer's is the one that people mean.
        let in_layer = found.iter().find(|it| it.pattern[0] == "layer" && it.key == first.key);
        let Listed { topic, key, .. } = **in_layer.unwrap_or(first);
        if shown.contains(&key) {
            continue;
        }
        shown.push(key);
        texts.push(key.explained(&topic.path));
        let inner =
            inner_table(&key.kind).and_then(|(_, keys)| topics.iter().find(|it| it.keys == keys));
        texts.extend(inner.map(Topic::summary));
    }
    Ok(texts.join("\n\n"))
}
