//! Telling whether two paths are one file, so that no output replaces an input.

use crate::{Error, Result};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Component, Path, PathBuf},
};

/// The guard that every output passes: the files that a command reads, or that its scenes name.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    files: BTreeSet<PathBuf>,
    /// Clips that are to stay as they are, by their real paths.
    clips: BTreeMap<PathBuf, PathBuf>,
}

impl Inputs {
    pub fn of(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut inputs = Self::default();
        inputs.add(files);
        inputs
    }

    /// Those that do not exist are passed over, since nothing of them can be lost.
    pub fn add(&mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) {
        files.into_iter().for_each(|file| self.add_one(file.as_ref()));
    }

    fn add_one(&mut self, file: &Path) {
        self.files.extend(file.canonicalize().ok());
    }

    /// A picture, or a folder of `frames`, which one more PNG file would change too.
    pub fn add_clip(&mut self, clip: &Path, frames: &[PathBuf]) {
        self.clips.insert(resolved(clip), clip.into());
        self.add(frames.iter().map(PathBuf::as_path).chain([clip]));
    }

    /// Refuses an output that is one of them, also by way of a folder that is yet to be made.
    pub fn spare(&self, output: &Path) -> Result<()> {
        let is_png = output.extension().is_some_and(|end| end.eq_ignore_ascii_case("png"));
        if is_png
            && !self.clips.is_empty()
            && let Some(clip) = resolved(output).ancestors().take(2).find_map(|p| self.clips.get(p))
        {
            return Err(Error::input(format!(
                "writing {} would change the input {}; choose another output",
                output.display(),
                clip.display()
            )));
        }
        let has_detour = output.components().any(|part| part == Component::ParentDir);
        if (has_detour || output.exists()) && self.files.contains(&resolved(output)) {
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
