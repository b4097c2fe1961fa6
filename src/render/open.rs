//! A path into a scene's source, whether it is a scene, a shipped scene's name, or another tool's
//! effect. Everything that takes a `SCENE` comes through here.

use super::framing;
use crate::{
    Error, Result,
    base::files,
    import::{self, Effect, Framing, Options},
    scene::{Override, Source},
};
use std::path::Path;

pub struct Opened {
    pub source: Source,
    /// What could not be carried over from an effect file.
    pub warnings: Vec<String>,
}

/// The source at `path`, with `overrides` as its own.
pub fn open(path: &Path, options: &Options, overrides: &[Override]) -> Result<Opened> {
    match Source::shipped(path)? {
        Some(source) => Ok(plain(source, options, overrides)),
        None => open_bytes(&files::read(path)?, path, options, overrides),
    }
}

/// The same for a file that has been read.
pub fn open_bytes(
    bytes: &[u8],
    path: &Path,
    options: &Options,
    overrides: &[Override],
) -> Result<Opened> {
    let Some(effect) = import::read(bytes, path, options)? else {
        let source = Source::of_file(path, files::decode_text(bytes, path)?);
        return Ok(plain(source, options, overrides));
    };
    let framed = Framed::new(effect, options, overrides)?;
    let source = Source { overrides: overrides.into(), ..framed.source() };
    Ok(Opened { source, warnings: framed.effect.warnings })
}

/// The scene or effect at `path`, as the start of a new scene that is to be written in `folder`.
pub fn open_for(path: &Path, folder: &Path) -> Result<Source> {
    if let Some(source) = Source::shipped(path)? {
        return Ok(source);
    }
    let (bytes, options) = (files::read(path)?, Options::default());
    let Some(effect) = import::read(&bytes, path, &options)? else {
        return Ok(Source::of_file(path, files::decode_text(&bytes, path)?));
    };
    let mut framed = Framed::new(effect, &options, &[])?;
    framed.effect.name_images(folder);
    let mut source = framed.source();
    source.notes.extend(framed.effect.warnings);
    Ok(source)
}

fn plain(mut source: Source, options: &Options, overrides: &[Override]) -> Opened {
    source.overrides.extend_from_slice(overrides);
    if options.flip_y || !options.textures.is_empty() {
        source.notes.push("--texture and --flip-y act on effect files, and this is a scene".into());
    }
    Opened { source, warnings: Vec::new() }
}

/// An effect with its canvas.
pub struct Framed {
    pub effect: Effect,
    pub framing: Framing,
}

impl Framed {
    /// `overrides` count for the framing and the warnings, and are not yet applied.
    pub fn new(mut effect: Effect, options: &Options, overrides: &[Override]) -> Result<Self> {
        let framing = framing::frame(&mut effect, overrides)?;
        if options.strict && !effect.warnings.is_empty() {
            let (path, warnings) = (effect.path.display(), effect.warnings.join("\n  "));
            return Err(Error::input(format!(
                "{path}: --strict allows no warnings:\n  {warnings}"
            )));
        }
        Ok(Self { effect, framing })
    }

    pub fn source(&self) -> Source {
        source_of(&self.effect, &self.framing)
    }
}

pub(super) fn source_of(effect: &Effect, framing: &Framing) -> Source {
    let mut source = Source::of_file(&effect.path, effect.scene(framing));
    let images = effect.images.iter().map(|image| (image.name.clone(), image.bytes.clone().into()));
    source.assets.held = images.collect();
    source.assets.origins.clone_from(&effect.files);
    source.notes.clone_from(&effect.notes);
    source
}
