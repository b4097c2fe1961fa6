//! Other tools' effect files into scene text and images. Knows nothing of simulation.
//!
//! `designer` reads Particle Designer's `.pex` and cocos2d's `.plist`, which share one model, and
//! `pixi` reads PixiJS emitters. Each fills in an [`Effect`], which lacks only a canvas.

mod designer;
mod effect;
mod numbers;
mod pixi;
mod texture;

pub use effect::{Effect, Stage, is_untouched_import};

use crate::{Error, Result, files, scene::document::Node};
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

/// How files of other kinds begin.
const STRANGERS: [(&[u8], &str); 9] = [
    (b"PK\x03\x04", "a ZIP archive"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"%PDF", "a PDF document"),
    (b"%YAML", "a Unity asset or other YAML"),
    (b"[gd_", "a Godot resource"),
    (b"EFKE", "an Effekseer effect"),
    (b"SKFE", "an Effekseer effect"),
    (b"glTF", "a glTF model"),
    (b"version https://git-lfs", "a Git LFS pointer (run `git lfs pull`)"),
];

/// The effect in a file, told by its content. `None` is for text that may be a scene.
pub fn read(bytes: &[u8], path: &Path, options: &Options) -> Result<Option<Effect>> {
    if bytes.starts_with(b"bplist") {
        return designer::from_binary(bytes, path, options).map(Some);
    }
    if let Some((_, kind)) = STRANGERS.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(stranger(path, kind));
    }
    let text =
        files::decode_text(bytes, path).map_err(|error| match image::guess_format(bytes) {
            Ok(_) => stranger(path, "an image (give a texture with --texture)"),
            Err(_) => error,
        })?;
    if text.trim_start().starts_with('<') {
        return designer::from_xml(&text, path, options).map(Some);
    }
    if text.lines().nth(1).is_some_and(|line| line.trim() == "- Delay -") {
        return Err(stranger(path, "a libGDX particle effect"));
    }
    if !text.trim_start().starts_with(['{', '/', '[']) {
        return Ok(None);
    }
    let Ok(root) = Node::parse_json(&text) else { return Ok(None) };
    if pixi::is_emitter(&root) {
        return pixi::convert(&root, &text, path, options).map(Some);
    }
    let kind = match root.items().first() {
        Some(first) if pixi::is_emitter(first) => "a list of emitters (save each to its own file)",
        Some(_) => "a JSON list",
        None if root.has("frames") && root.has("meta") => {
            "a texture atlas (give it with --texture)"
        }
        None if root.has("layers") && root.has("fr") => "a Lottie animation",
        None if root.has("asset") => "a glTF model",
        None => return Ok(None),
    };
    Err(stranger(path, kind))
}

/// The error for a file that is `kind`, such as "a ZIP archive".
pub fn stranger(path: &Path, kind: &str) -> Error {
    Error::input(format!(
        "{}: this is {kind}, not an effect that sparkreel reads: those are Particle Designer .pex, \
         cocos2d .plist and PixiJS emitter JSON",
        path.display()
    ))
}

/// Text from a file, cut short and made safe to print.
fn excerpt(text: &str) -> String {
    text.chars().take(80).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
