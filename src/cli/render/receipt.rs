//! Which job made a row's file, so that `--each --resume` goes on with the rows that are left.
//!
//! A receipt holds the hashes of the files too, so one that is out of date only costs a render.

use super::fingerprint::Fingerprint;
use crate::{Result, base::files};
use std::{fs, path::PathBuf};

pub struct Receipt {
    job: Fingerprint,
    /// Never empty.
    files: Vec<PathBuf>,
}

impl Receipt {
    pub fn new(job: Fingerprint, files: Vec<PathBuf>) -> Self {
        Self { job, files }
    }

    /// Whether this job made the files, and they are as it left them.
    pub fn holds(&self) -> bool {
        // Reading a pipe of such a name would never end.
        self.files.iter().chain([&self.path()]).all(|file| file.is_file())
            && self.text().is_ok_and(|text| fs::read(self.path()).is_ok_and(|old| old == text))
    }

    pub fn write(&self) -> Result<()> {
        files::write(&self.path(), &self.text()?).map(drop)
    }

    fn text(&self) -> Result<Vec<u8>> {
        let hashes = self.files.iter().map(|file| files::hash(file).map(|hash| hash.to_string()));
        let all = self.job.clone().and(hashes.collect::<Result<Vec<_>>>()?);
        Ok(serde_json::to_vec(&all).expect("a fingerprint is plain data"))
    }

    fn path(&self) -> PathBuf {
        let name = self.files[0].file_name().unwrap_or_default();
        self.files[0].with_file_name(format!(".{}.receipt", name.display()))
    }
}
