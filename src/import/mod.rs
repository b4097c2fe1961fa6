//! Other tools' effect files into scene text and images. Knows nothing of simulation.
//!
//! `designer` reads Particle Designer's `.pex` and JSON and cocos2d's `.plist`, which share one
//! model, and `pixi` reads PixiJS emitters. Each fills in an [`Effect`], which lacks only a canvas.

mod audit;
mod content;
mod designer;
mod effect;
mod pixi;
mod span;
mod texture;
mod toml;
mod value;

pub use content::{is_effect, may_be_effect, not_an_effect};
pub use effect::{Effect, Framing, is_untouched_import};

use crate::Result;
use content::{Content, Parsed};
use std::path::{Path, PathBuf};

/// What the user says about an effect file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Images or atlases, in place of those that the file names.
    pub textures: Vec<PathBuf>,
    /// Mirrors the motion top to bottom.
    pub flip_y: bool,
    /// Makes warnings errors.
    pub strict: bool,
}

/// The effect in a file, told by its content. `None` is for text that may be a scene.
pub fn read(bytes: &[u8], path: &Path, options: &Options) -> Result<Option<Effect>> {
    let convert = |parsed| match parsed {
        Parsed::Designer(settings) => designer::convert(&settings, options),
        Parsed::Pixi { root, text } => pixi::convert(root, text, path, options),
    };
    Content::of(bytes, path)?.effect(path)?.map(convert).transpose()
}

/// Text from a file, cut short and made safe to print.
fn excerpt(text: &str) -> String {
    text.chars().take(80).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
