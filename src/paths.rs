//! Telling whether two paths are one file, so that no output replaces an input.

use crate::{Error, Result};
use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
};

/// The files that no output may replace.
#[derive(Default)]
pub struct Inputs(BTreeSet<PathBuf>);

impl Inputs {
    pub fn add<'a>(&mut self, files: impl Iterator<Item = &'a PathBuf>) {
        self.0.extend(files.filter_map(|file| file.canonicalize().ok()));
    }

    /// Refuses an output that is one of them, also by way of a folder that is yet to be made.
    pub fn spare(&self, output: &Path) -> Result<()> {
        let has_detour = output.components().any(|part| part == Component::ParentDir);
        if (has_detour || output.exists()) && self.0.contains(&resolved(output)) {
            return Err(Error::input(format!(
                "{} is an input, and writing would destroy it; choose another output",
                output.display()
            )));
        }
        Ok(())
    }
}

/// A path with links and `..` resolved, whether or not it exists yet.
pub fn resolved(path: &Path) -> PathBuf {
    let mut real = Path::new(".").canonicalize().unwrap_or_default();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        if !matches!(part, Component::Prefix(_)) {
            real = real.canonicalize().unwrap_or(real);
        }
    }
    real
}
