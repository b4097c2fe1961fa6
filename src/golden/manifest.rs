//! The record of one scene's goldens: `manifest.json`.
//!
//! This is a stored format, which every later release must read. Keys may be added, and unknown
//! ones are skipped; a change of meaning needs a new version. Each frame has one line, so that a
//! version-control diff shows which frames and layers changed.

use crate::{
    Error, Result,
    base::{files, wording::either},
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::Path};

pub const FORMAT: &str = "sparkreel golden";
pub const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: String,
    pub version: u64,
    pub renderer_revision: u32,
    pub seed: u64,
    /// What was changed from the scene file.
    pub overrides: Vec<String>,
    pub width: u32,
    pub height: u32,
    pub fps: f64,
    pub frames: u32,
    /// The frames that are stored as pictures.
    pub pictures: Vec<u32>,
    /// Names the motion hashes of each frame.
    pub layers: Vec<String>,
    /// A hash of the keys of each layer and the like, by which a change of look is traced.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, String>,
    pub hashes: Vec<Hashes>,
}

/// One frame, written as `"FRAME: PIXELS MOTION MOTION …"` with the hashes in hexadecimal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hashes {
    pub frame: u32,
    pub pixels: u64,
    /// These only explain a failure, so 32 bits are plenty.
    pub motion: Vec<u32>,
}

impl From<Hashes> for String {
    fn from(Hashes { frame, pixels, motion }: Hashes) -> Self {
        motion
            .iter()
            .fold(format!("{frame}: {pixels:016x}"), |line, hash| format!("{line} {hash:08x}"))
    }
}

impl TryFrom<String> for Hashes {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        let read = || {
            let (frame, hashes) = line.split_once(':')?;
            let mut words = hashes.split_whitespace();
            let pixels = u64::from_str_radix(words.next()?, 16).ok()?;
            let motion =
                words.map(|word| u32::from_str_radix(word, 16).ok()).collect::<Option<_>>()?;
            Some(Self { frame: frame.parse().ok()?, pixels, motion })
        };
        read().ok_or("expected a frame number and hashes")
    }
}

/// What stands where a manifest should.
pub enum Found {
    Nothing,
    Whole(Manifest),
    /// An update may replace it.
    Damaged(Error),
}

impl Manifest {
    /// Fails on a file that an update must not replace: another program's, or a newer release's.
    pub fn find(path: &Path) -> Result<Found> {
        if !path.try_exists().map_err(|cause| Error::io("read", path, &cause))? {
            return Ok(Found::Nothing);
        }
        let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        Self::parse(&bytes, path)
    }

    fn parse(bytes: &[u8], path: &Path) -> Result<Found> {
        let error = |why: &str| Error::input(format!("{}: {why}", path.display()));
        let damaged = |why: &dyn std::fmt::Display| {
            let update = either("`sparkreel test --update`", "SPARKREEL_UPDATE=1");
            let fix = format!("restore it, or make it again with {update}");
            Ok(Found::Damaged(error(&format!("the manifest is corrupt ({why}); {fix}"))))
        };
        let Ok(text) = files::decode_text(bytes, path) else { return damaged(&"it is not text") };
        if text.starts_with("version https://git-lfs") {
            let why = "this is a Git LFS pointer, not a manifest; run `git lfs pull`";
            return Ok(Found::Damaged(error(why)));
        }
        let head: serde_json::Value = match serde_json::from_str(&text) {
            Ok(head) => head,
            Err(_) if text.contains("\n<<<<<<< ") => return damaged(&"it has a merge conflict"),
            Err(cause) => return damaged(&cause),
        };
        if head["format"] != FORMAT {
            return Err(error(&format!(
                "this is not a sparkreel manifest; move it, or choose another {} folder",
                either("--golden", "golden")
            )));
        }
        if let Some(version) = head["version"].as_u64().filter(|&version| version > VERSION) {
            return Err(error(&format!(
                "these goldens have format version {version}, and this sparkreel reads up to \
                 version {VERSION}; upgrade sparkreel"
            )));
        }
        match serde_json::from_str::<Self>(&text) {
            Ok(manifest) if manifest.is_consistent() => Ok(Found::Whole(manifest)),
            Ok(_) => damaged(&"its hashes and pictures do not fit its frames and layers"),
            Err(cause) => damaged(&cause),
        }
    }

    fn is_consistent(&self) -> bool {
        self.hashes.iter().map(|line| line.frame).eq(0..self.frames)
            && self.hashes.iter().all(|line| line.motion.len() == self.layers.len())
            && self.pictures.is_sorted_by(|a, b| a < b)
            && self.pictures.iter().all(|&frame| frame < self.frames)
    }

    pub fn has_picture(&self, frame: u32) -> bool {
        self.pictures.binary_search(&frame).is_ok()
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("it holds only strings and numbers") + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Never edit this: it stands for the manifests that users hold.
    const VERSION_1: &str = r#"{
      "format": "sparkreel golden", "version": 1, "renderer_revision": 1,
      "seed": 18446744073709551615, "overrides": ["fps=2"], "width": 8, "height": 6, "fps": 2.0,
      "frames": 2, "pictures": [1], "layers": ["a b"], "a_later_key": true,
      "hashes": ["0: 00000000000000ff 00000010", "1: ffffffffffffffff 0000000a"]
    }"#;

    fn parse(text: &str) -> Result<Found> {
        Manifest::parse(text.as_bytes(), "m.json".as_ref())
    }

    #[test]
    fn version_1_opens_with_any_line_ending_and_survives_a_round_trip() {
        let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
        let Ok(Found::Whole(manifest)) = parse(&windows) else { panic!("it did not open") };
        assert_eq!(manifest.seed, u64::MAX);
        assert_eq!(manifest.hashes[0], Hashes { frame: 0, pixels: 255, motion: vec![16] });
        assert!(matches!(parse(&manifest.text()), Ok(Found::Whole(again)) if again == manifest));
    }

    #[test]
    fn a_cut_or_inconsistent_manifest_is_damaged() {
        let cuts = (0..VERSION_1.len()).map(|length| VERSION_1[..length].to_owned());
        let edits = [
            ("[1]", "[2]"),
            ("\"1: ", "\"3: "),
            (" 0000000a", ""),
            ("\"frames\": 2", "\"frames\": 3"),
        ];
        for text in cuts.chain(edits.map(|(from, to)| VERSION_1.replace(from, to))) {
            assert!(matches!(parse(&text), Ok(Found::Damaged(_))), "{text}");
        }
    }

    #[test]
    fn a_newer_or_foreign_manifest_is_refused_by_name() {
        let refusal = |text: &str| parse(text).err().unwrap().to_string();
        assert!(
            refusal(&VERSION_1.replace("\"version\": 1", "\"version\": 2")).contains("version 2")
        );
        assert!(refusal("{\"name\": \"app\"}").contains("not a sparkreel manifest"));
    }
}
