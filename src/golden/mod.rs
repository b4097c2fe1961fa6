//! Two sets of frames into a verdict.
//!
//! Takes a [`Subject`] and a [`GoldenFolder`], or any two image files or folders. Gives a
//! [`Verdict`], and reports of it. Knows nothing of the simulation: motion arrives as hashes.

mod check;
mod compare;
mod folder;
mod inputs;
mod manifest;
mod names;
mod pairing;
pub mod report;
mod verdict;

pub use compare::{Allowance, Difference, Levels, Tolerance};
pub use folder::GoldenFolder;
pub use pairing::{Pairing, compare_files};
pub use verdict::{Run, Verdict};

use crate::{Result, base::clip::Clip};

/// A scene, as far as golden testing needs to know it.
pub struct Subject<'a> {
    /// Names its folder of goldens.
    pub name: &'a str,
    pub clip: &'a dyn Clip,
    /// The motion in the given frames.
    pub motion: Box<MotionOf<'a>>,
    pub revision: u32,
    /// What was changed from the scene file.
    pub overrides: Vec<String>,
    /// A hash of the keys of each layer, as `layer.NAME`, and of each other key that shapes the look.
    pub parts: std::collections::BTreeMap<String, String>,
    /// The frames that the scene wants stored as pictures. Empty leaves the choice open.
    pub pictures: Vec<u32>,
    /// The frames that this run asks for: to compare, or to store as pictures.
    pub only: Option<Vec<u32>>,
    /// What the user runs to make or renew the goldens.
    pub update_command: String,
}

type MotionOf<'a> = dyn Fn(&[u32]) -> Result<Motion> + 'a;

/// Where each layer's particles are, as hashes.
pub struct Motion {
    pub layers: Vec<String>,
    /// For each frame that was asked for, one hash a layer.
    pub frames: Vec<Vec<u64>>,
}

impl Motion {
    fn short_hashes(&self, index: usize) -> Vec<u32> {
        self.frames[index].iter().map(|&hash| hash as u32).collect()
    }
}

/// "1 frame", "2 frames".
fn count(number: impl Into<u64>, noun: &str) -> String {
    match number.into() {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}
