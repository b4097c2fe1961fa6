//! The lock on a set of frame files, and on the hidden record of which job made them. The system
//! drops it when its holder ends, however that comes about.
//!
//! The shards of a job share it, and a record changes hands only when nobody else has it. Where
//! the file system has no locks, everyone seems to be alone.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

/// Several patterns and formats can share a folder, so a record is named after its frame 0. As in
/// release 1, `.png` is left out.
pub fn record_path(first: &Path) -> PathBuf {
    let is_png = first.extension().is_some_and(|end| end.eq_ignore_ascii_case("png"));
    let name = if is_png { first.file_stem() } else { first.file_name() };
    first.with_file_name(format!(".{}.resume", name.unwrap_or_default().display()))
}

pub struct Lock(Option<File>);

impl Lock {
    /// The lock has an empty file of its own, since the record is replaced when it is written. That
    /// file is never removed, or two runs could lock two files of one name.
    pub fn of(record: &Path) -> Self {
        let path = record.with_extension("lock.resume");
        // A folder that cannot be written is reported when the record is.
        path.parent().map(fs::create_dir_all);
        let opened =
            File::options().read(true).write(true).create(true).truncate(false).open(&path);
        // Another user's file can be locked all the same.
        Self(opened.or_else(|_| File::open(&path)).ok())
    }

    /// Takes the lock whole, unless someone has it.
    pub fn take_alone(&self) -> bool {
        !matches!(self.0.as_ref().map(File::try_lock), Some(Err(TryLockError::WouldBlock)))
    }

    /// Waits for someone who has it whole.
    pub fn share(&self) {
        self.release();
        self.0.as_ref().map(File::lock_shared);
    }

    pub fn release(&self) {
        self.0.as_ref().map(File::unlock);
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    #[test]
    fn frames_of_two_formats_have_two_records() {
        let records = ["a/x_0.png", "a/x_0.exr"].map(|first| super::record_path(first.as_ref()));
        assert_eq!(records, ["a/.x_0.resume", "a/.x_0.exr.resume"].map(PathBuf::from));
    }
}
