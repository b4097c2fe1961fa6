//! What makes two renders one job.

use crate::{Result, Scene, encode::OutputOptions, render::RENDERER_REVISION};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// A hash of all that decides a frame's bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn of(scene: &Scene, scale: f64, options: &OutputOptions) -> Result<Self> {
        let all = (release(), scene.identity()?, scale, options);
        let text = serde_json::to_vec(&all).expect("these are plain data");
        Ok(Self(format!("{:032x}", xxh3_128(&text))))
    }
}

/// Tells this program from those that may draw other pixels.
pub fn release() -> String {
    format!("{}+{RENDERER_REVISION}", env!("CARGO_PKG_VERSION"))
}
