//! Other tools' effect files into scene text and images. Knows nothing of simulation.
//!
//! `designer` reads Particle Designer's `.pex` and JSON and cocos2d's `.plist`, which share one
//! model, and `pixi` reads PixiJS emitters. Each fills in an [`Effect`], which lacks only a canvas.

mod designer;
mod effect;
mod numbers;
mod pixi;
mod texture;

pub use effect::{Effect, Stage, is_untouched_import};

use crate::{
    Error, Result,
    base::{files, wording::either},
    scene::document::Node,
};
use designer::Settings;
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

/// An effect file that is parsed, and not yet converted.
enum Parsed<'a> {
    Designer(Settings<'a>),
    Pixi { root: Node, text: String },
}

/// The effect in a file, told by its content. `None` is for text that may be a scene.
pub fn read(bytes: &[u8], path: &Path, options: &Options) -> Result<Option<Effect>> {
    let convert = |parsed| match parsed {
        Parsed::Designer(settings) => designer::convert(&settings, options),
        Parsed::Pixi { root, text } => pixi::convert(&root, &text, path, options),
    };
    parse(bytes, path)?.map(convert).transpose()
}

/// Whether this is a plain file, not hidden, with an extension that effects have.
pub fn may_be_effect(path: &Path) -> bool {
    const EXTENSIONS: [&str; 5] = ["pex", "plist", "json", "xml", "lap"];
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
        && path.is_file()
}

/// Whether such a file is meant as an effect, or is too damaged to show that it is not.
pub fn is_effect(bytes: &[u8], path: &Path) -> bool {
    let marks = ["maxParticles", "blendFuncSource", "particleEmitterConfig", "\"lifetime\""];
    let text = files::decode_text(bytes, path).unwrap_or_default();
    let is_json = text.trim_start().starts_with(['{', '/', '[']) && Node::parse_json(&text).is_ok();
    match parse(bytes, path) {
        Ok(Some(_)) => true,
        Ok(None) => !is_json,
        Err(_) => {
            !(is_json || Settings::is_well_formed(bytes, &text))
                || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pex"))
                || marks.iter().any(|mark| text.contains(mark))
        }
    }
}

fn parse<'a>(bytes: &[u8], path: &'a Path) -> Result<Option<Parsed<'a>>> {
    let designer = |settings| Some(Parsed::Designer(settings));
    if bytes.starts_with(b"bplist") {
        return Settings::from_binary(bytes, path).map(designer);
    }
    if let Some((_, kind)) = STRANGERS.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(stranger(path, kind));
    }
    let text =
        files::decode_text(bytes, path).map_err(|error| match image::guess_format(bytes) {
            Ok(_) => stranger(path, either("an image (give a texture with --texture)", "an image")),
            Err(_) => error,
        })?;
    if text.trim_start().starts_with('<') {
        return Settings::from_xml(&text, path).map(designer);
    }
    if text.lines().nth(1).is_some_and(|line| line.trim() == "- Delay -") {
        return Err(stranger(path, "a libGDX particle effect"));
    }
    if !text.trim_start().starts_with(['{', '/', '[']) {
        return Ok(None);
    }
    let Ok(root) = Node::parse_json(&text) else { return Ok(None) };
    if pixi::is_emitter(&root) {
        return Ok(Some(Parsed::Pixi { root, text }));
    }
    if designer::is_effect(&root) {
        return Settings::from_json(&root, &text, path).map(designer);
    }
    let kind = match root.items().first() {
        Some(first) if pixi::is_emitter(first) || designer::is_effect(first) => {
            "a list of emitters (save each to its own file)"
        }
        Some(_) => "a JSON list",
        None if root.has("frames") && root.has("meta") => {
            either("a texture atlas (give it with --texture)", "a texture atlas")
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
        "{}: this is {kind}, not an effect that sparkreel reads: those are Particle Designer .pex \
         and JSON, cocos2d .plist and PixiJS emitter JSON",
        path.display()
    ))
}

/// Text from a file, cut short and made safe to print.
fn excerpt(text: &str) -> String {
    text.chars().take(80).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
