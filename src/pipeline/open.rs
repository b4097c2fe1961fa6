//! A path into a scene's source, whether it is a scene, a shipped scene's name, or another tool's
//! effect. Everything that takes a `SCENE` comes through here.

use super::framing;
use crate::{
    Error, Result, files,
    import::{self, Effect, Options, Stage},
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
    let mut opened = match Source::shipped(path)? {
        Some(source) => plain(source, options),
        None => {
            let bytes = files::read(path)?;
            match import::read(&bytes, path, options)? {
                Some(effect) => {
                    let Staged { effect, stage } = Staged::new(effect, options, overrides)?;
                    Opened { source: source_of(&effect, &stage), warnings: effect.warnings }
                }
                None => plain(Source::of_file(path, files::decode_text(&bytes, path)?), options),
            }
        }
    };
    opened.source.overrides.extend_from_slice(overrides);
    Ok(opened)
}

fn plain(mut source: Source, options: &Options) -> Opened {
    if options.flip_y || !options.textures.is_empty() {
        source.notes.push("--texture and --flip-y act on effect files, and this is a scene".into());
    }
    Opened { source, warnings: Vec::new() }
}

/// An effect with its canvas.
pub struct Staged {
    pub effect: Effect,
    pub stage: Stage,
}

impl Staged {
    /// Of `overrides` only the canvas counts here: the effect stays in the middle of it.
    pub fn new(mut effect: Effect, options: &Options, overrides: &[Override]) -> Result<Self> {
        let mut stage = framing::frame(&mut effect)?;
        let canvas = overrides.iter().rfind(|change| change.key == "canvas");
        if let Some(Ok(canvas)) =
            canvas.map(|change| serde_json::from_str::<[u32; 2]>(&change.value))
        {
            let shift =
                |axis: usize| (f64::from(canvas[axis]) - f64::from(stage.canvas[axis])) / 2.0;
            stage.origin = [0, 1].map(|axis| (stage.origin[axis] + shift(axis)).round());
        }
        if options.strict && !effect.warnings.is_empty() {
            let (path, warnings) = (effect.path.display(), effect.warnings.join("\n  "));
            return Err(Error::input(format!(
                "{path}: --strict allows no warnings:\n  {warnings}"
            )));
        }
        Ok(Self { effect, stage })
    }

    pub fn source(&self) -> Source {
        source_of(&self.effect, &self.stage)
    }
}

pub(super) fn source_of(effect: &Effect, stage: &Stage) -> Source {
    let mut source = Source::of_file(&effect.path, effect.scene(stage));
    let images = effect.images.iter().map(|image| (image.name.clone(), image.bytes.clone().into()));
    source.assets.held = images.collect();
    source.assets.origins.clone_from(&effect.files);
    source.notes.clone_from(&effect.notes);
    source
}
