//! The files of two folders, matched by their names.

use crate::encode::sequence::{Sequence, stem};
use std::{
    collections::{BTreeMap, VecDeque},
    path::{Path, PathBuf},
};

pub struct Namesakes<'a> {
    /// In the order of the first folder.
    pub pairs: Vec<[&'a Path; 2]>,
    /// For each folder, the files that the other lacks.
    pub lone: [Vec<&'a Path>; 2],
    /// Whether the folders can be two numberings of one sequence.
    are_sequences: bool,
    /// The first two files that stand in the same place and have different names.
    pub first_unlike: Option<[&'a Path; 2]>,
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
        let mut in_order = first.iter().zip(second).map(|(a, b)| [a.as_path(), b.as_path()]);
        Self {
            pairs,
            lone: [lone, waiting.into_values().flatten().collect()],
            are_sequences: are_sequences(first, second),
            first_unlike: in_order.find(|[a, b]| stem(a) != stem(b)),
        }
    }

    /// Whether it is the names that say which files belong together, and not their order.
    pub fn decide(&self) -> bool {
        !self.pairs.is_empty() && !self.are_sequences
    }

    /// Whether the order is all that there is to go by, and may mean nothing.
    pub fn are_strangers(&self) -> bool {
        self.pairs.is_empty() && !self.are_sequences && self.lone.iter().all(|lone| lone.len() > 1)
    }
}

/// The first frame of the sequence `whole` that `part` lacks, if `part` has no other files.
pub fn lost_frame(whole: &[PathBuf], part: &[PathBuf]) -> Option<usize> {
    Sequence::new(whole.to_vec()).step()?;
    let [lost, others] = Namesakes::new(whole, part).lone;
    let first = lost.first().filter(|_| others.is_empty())?;
    whole.iter().position(|file| file == first)
}

/// Both must count up evenly. By different steps, they must be equally long; and since any two
/// numbers are a step apart, that takes three files, or a step of one.
fn are_sequences(first: &[PathBuf], second: &[PathBuf]) -> bool {
    let step = |files: &[PathBuf]| Sequence::new(files.to_vec()).step();
    step(first).zip(step(second)).is_some_and(|(a, b)| {
        a == b || (first.len() == second.len() && (first.len() > 2 || a.min(b) == 1))
    })
}
