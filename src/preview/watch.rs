//! Notices that files were saved.
//!
//! A scene has a handful of files, so looking at each by name is cheap, and unlike change events
//! it works after a save by rename, through links and on network drives.

use std::{fs::Metadata, path::PathBuf, time::SystemTime};

/// Enough of a file's metadata that a save changes it.
#[derive(PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    bytes: u64,
    /// A file that is renamed into place can have the old one's size and time.
    inode: u64,
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Self { modified: metadata.modified().ok(), bytes: metadata.len(), inode }
    }
}

#[derive(Default)]
pub struct Watch {
    files: Vec<(PathBuf, Option<Stamp>)>,
}

impl Watch {
    /// Starts to watch the files that are not watched yet.
    pub fn add<'a>(&mut self, files: impl Iterator<Item = &'a PathBuf>) {
        for file in files {
            if self.files.iter().all(|(known, _)| known != file) {
                self.files.push((file.clone(), file.metadata().ok().map(Stamp::from)));
            }
        }
    }

    /// Those that have changed, come or gone since the last call.
    pub fn changed(&mut self) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for (file, stamp) in &mut self.files {
            let now = file.metadata().ok().map(Stamp::from);
            changed.extend((*stamp != now).then(|| file.clone()));
            *stamp = now;
        }
        changed
    }
}
