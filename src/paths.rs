//! Telling whether two paths are one file, so that no output replaces an input.

use crate::{Error, Result};
use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
};

/// The guard that every output passes: the files that a command reads, or that its scenes name.
#[derive(Clone, Debug, Default)]
pub struct Inputs(BTreeSet<PathBuf>);

impl Inputs {
    pub fn of(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut inputs = Self::default();
        inputs.add(files);
        inputs
    }

    /// Those that do not exist are passed over, since nothing of them can be lost.
    pub fn add(&mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.0.extend(files.into_iter().filter_map(|file| file.as_ref().canonicalize().ok()));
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
