//! What makes two renders one job.

use crate::{Result, Scene, encode::OutputOptions, render::RENDERER_REVISION};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// A hash of all that decides a frame's bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn of(scene: &Scene, scale: f64, options: &OutputOptions) -> Result<Self> {
        Ok(Self::hash((release(), scene.identity()?, scale, look_of(options))))
    }

    /// Of a job that also depends on `more`.
    pub fn and(self, more: impl Serialize) -> Self {
        Self::hash((self, more))
    }

    fn hash(all: impl Serialize) -> Self {
        let text = serde_json::to_vec(&all).expect("these are plain data");
        Self(format!("{:032x}", xxh3_128(&text)))
    }
}

/// The options that decide a frame's pixels and their coding.
pub fn look_of(options: &OutputOptions) -> String {
    let keys = OutputOptions {
        audio: None,
        stdout_format: None,
        pass: None,
        trimmed: None,
        ..options.clone()
    };
    format!("{keys:?}")
}

/// Tells this program from those that may draw other pixels.
pub fn release() -> String {
    format!("{}+{RENDERER_REVISION}", env!("CARGO_PKG_VERSION"))
}
