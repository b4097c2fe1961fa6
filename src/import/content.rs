//! What a file is, told by its content and not by its name.

use super::{
    designer::{self, Settings},
    pixi,
};
use crate::{
    Error, Result,
    base::{files, wording::either},
    scene::document::Node,
};
use std::path::Path;

/// How the effects of other tools begin, and what Git leaves in place of any.
const UNREADABLE: [(&[u8], &str); 5] = [
    (b"%YAML", "a Unity asset or other YAML"),
    (b"[gd_", "a Godot resource"),
    (b"EFKE", "an Effekseer effect"),
    (b"SKFE", "an Effekseer effect"),
    (b"version https://git-lfs", "a Git LFS pointer (run `git lfs pull`)"),
];

/// A file's syntax.
pub enum Content<'a> {
    BinaryPlist(&'a [u8]),
    Xml(String),
    Json {
        root: Node,
        text: String,
    },
    /// TOML, damaged JSON, or anything else.
    Text(String),
}

/// An effect file that is parsed, and not yet converted.
pub enum Parsed<'a> {
    Designer(Settings<'a>),
    Pixi { root: &'a Node, text: &'a str },
}

impl<'a> Content<'a> {
    pub fn of(bytes: &'a [u8], path: &Path) -> Result<Self> {
        if bytes.starts_with(b"bplist") {
            return Ok(Self::BinaryPlist(bytes));
        }
        if let Some((_, kind)) = UNREADABLE.iter().find(|(start, _)| bytes.starts_with(start)) {
            return Err(not_an_effect(path, kind));
        }
        let text =
            files::decode_text(bytes, path).map_err(|error| match image::guess_format(bytes) {
                Ok(_) => not_an_effect(
                    path,
                    either("an image (give a texture with --texture)", "an image"),
                ),
                Err(_) => error,
            })?;
        if text.trim_start().starts_with('<') {
            return Ok(Self::Xml(text));
        }
        Ok(match Node::parse_json(&text) {
            Ok(root) => Self::Json { root, text },
            Err(_) => Self::Text(text),
        })
    }

    /// `None` is for text that may be a scene.
    pub fn effect(&'a self, path: &'a Path) -> Result<Option<Parsed<'a>>> {
        let settings = match self {
            Self::BinaryPlist(bytes) => Settings::from_binary(bytes, path),
            Self::Xml(text) => Settings::from_xml(text, path),
            Self::Json { root, text } if pixi::is_emitter(root) => {
                return Ok(Some(Parsed::Pixi { root, text }));
            }
            Self::Json { root, text } if designer::is_effect(root) => {
                Settings::from_json(root, text, path)
            }
            _ => return self.look_alike().map_or(Ok(None), |kind| Err(not_an_effect(path, kind))),
        };
        Ok(Some(Parsed::Designer(settings?)))
    }

    /// What it is, if it is one of the files that are mistaken for an effect that we read.
    fn look_alike(&self) -> Option<&'static str> {
        match self {
            Self::Json { root, .. } => match root.items().first() {
                Some(first) if pixi::is_emitter(first) || designer::is_effect(first) => {
                    Some("a list of emitters (save each to its own file)")
                }
                Some(_) => Some("a JSON list"),
                None => (root.has("frames") && root.has("meta")).then_some(either(
                    "a texture atlas (give it with --texture)",
                    "a texture atlas",
                )),
            },
            Self::Text(text) => (text.lines().nth(1).map(str::trim) == Some("- Delay -"))
                .then_some("a libGDX particle effect"),
            _ => None,
        }
    }

    fn is_well_formed(&self) -> bool {
        match self {
            Self::BinaryPlist(bytes) => Settings::is_binary_plist(bytes),
            Self::Xml(text) => Settings::is_xml(text),
            Self::Json { .. } => true,
            Self::Text(_) => false,
        }
    }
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
    const MARKS: [&str; 4] =
        ["maxParticles", "blendFuncSource", "particleEmitterConfig", "\"lifetime\""];
    let Ok(content) = Content::of(bytes, path) else { return true };
    let is_meant = || {
        let text = files::decode_text(bytes, path).unwrap_or_default();
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pex"))
            || MARKS.iter().any(|mark| text.contains(mark))
    };
    content.effect(path).map_or_else(|_| is_meant(), |effect| effect.is_some())
        || !content.is_well_formed()
}

/// The error for a file that is `kind`, such as "a texture atlas".
pub fn not_an_effect(path: &Path, kind: &str) -> Error {
    Error::input(format!(
        "{}: this is {kind}, not an effect that sparkreel reads: those are Particle Designer .pex \
         and JSON, cocos2d .plist and PixiJS emitter JSON",
        path.display()
    ))
}
