//! The files of two folders, matched by their names.

use std::{
    collections::{BTreeMap, VecDeque},
    path::{Path, PathBuf},
};

pub struct Namesakes<'a> {
    /// In the order of the first folder.
    pub pairs: Vec<[&'a Path; 2]>,
    /// For each folder, the files that the other lacks.
    pub lone: [Vec<&'a Path>; 2],
    /// Whether each folder is nothing but a numbered sequence.
    are_sequences: bool,
}

impl<'a> Namesakes<'a> {
    /// Case does not count, since it does not in every file system.
    pub fn new(first: &'a [PathBuf], second: &'a [PathBuf]) -> Self {
        let mut waiting: BTreeMap<String, VecDeque<&Path>> = BTreeMap::new();
        second.iter().for_each(|file| waiting.entry(stem(file)).or_default().push_back(file));
        let (mut pairs, mut lone) = (Vec::new(), Vec::new());
        for file in first.iter().map(PathBuf::as_path) {
            match waiting.get_mut(&stem(file)).and_then(VecDeque::pop_front) {
                Some(other) => pairs.push([file, other]),
                None => lone.push(file),
            }
        }
        let are_sequences = is_sequence(first) && is_sequence(second);
        Self { pairs, lone: [lone, waiting.into_values().flatten().collect()], are_sequences }
    }

    /// Whether it is the names that say which files belong together, and not their order.
    pub fn decide(&self) -> bool {
        let [a, b] = &self.lone;
        let is_renumbered = a.len() > 1 && a.len() == b.len() && is_sequence(a) && is_sequence(b);
        !self.pairs.is_empty() && !self.are_sequences && !is_renumbered
    }

    /// Whether the order is all that there is to go by, and may mean nothing.
    pub fn are_strangers(&self) -> bool {
        self.pairs.is_empty() && !self.are_sequences && self.lone.iter().all(|lone| lone.len() > 1)
    }
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether the names have numbers, and differ in nothing else.
fn is_sequence(files: &[impl AsRef<Path>]) -> bool {
    let mut patterns = files.iter().map(|file| {
        let stem = stem(file.as_ref());
        // A minus may be a number's sign.
        let words = stem.split(|c: char| c.is_ascii_digit()).map(|word| word.trim_end_matches('-'));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).map(String::from).collect();
        stem.contains(|c: char| c.is_ascii_digit()).then_some(words)
    });
    patterns
        .next()
        .flatten()
        .is_some_and(|first| patterns.all(|words| words.as_ref() == Some(&first)))
}
