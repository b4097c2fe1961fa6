//! The files behind a `SCENE` that is not loaded, or does not load.

use crate::{
    base::files,
    import::{self, Options},
    scene::{Override, Source},
};
use std::path::{Path, PathBuf};

/// The files that the scene or effect at `path` names, as far as its mistakes let them be known.
pub fn files_named_by(path: &Path, options: &Options, overrides: &[Override]) -> Vec<PathBuf> {
    // A pipe gives its bytes only once.
    let bytes = if path.is_file() { files::read(path).unwrap_or_default() } else { Vec::new() };
    let (mut named, text) = match import::read(&bytes, path, options) {
        Ok(Some(effect)) => (effect.files, String::new()),
        _ => (Vec::new(), files::decode_lossy(&bytes).0.into_owned()),
    };
    let source = Source { overrides: overrides.to_vec(), ..Source::of_file(path, text) };
    named.extend(source.mentioned_files());
    named
}
