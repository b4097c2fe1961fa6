//! Several clips into one sheet, with an animation for each.

use super::{Part, write_parts};
use crate::{
    Result,
    base::{
        clip::Clip,
        files::{AtomicFile, paths::Inputs},
    },
    encode::{Format, Output, OutputOptions, Sink, Written, prepare::Prepared},
};
use indexmap::IndexMap;

/// One clip of an atlas.
pub struct Animation<'a> {
    pub name: &'a str,
    pub clip: &'a dyn Clip,
    /// Its trim, pivot and pixel art are its own. The layout is the first animation's.
    pub options: OutputOptions,
}

impl OutputOptions {
    /// These options, with what all the frames of a sheet must share taken from `sheet`.
    pub(crate) fn on_sheet(self, sheet: &Self) -> Self {
        Self { premultiplied: sheet.premultiplied, additive: sheet.additive, ..self }
    }
}

impl Output {
    /// For an output that is a sheet, and at least one animation.
    pub fn write_atlas(&self, animations: &[Animation], inputs: &Inputs) -> Result<Written> {
        let first = animations[0].clip;
        self.spare(first, inputs)?;
        self.check_destination(first.info())?;
        let clips = animations.iter().map(|it| Prepared::new(it.clip, &it.options, Format::SHEET));
        let clips = clips.collect::<Result<Vec<_>>>()?;
        let parts = animations.iter().zip(&clips).map(|(it, clip)| Part { name: it.name, clip });
        let (parts, mut file) = (Vec::from_iter(parts), AtomicFile::create(self.path())?);
        let mut written = write_parts(&parts, &mut Sink::file(&mut file, self.path()))?;
        written.notes.splice(0..0, notes(&parts));
        self.finish_file(file, written, first.info())
    }
}

/// Each note once, after the names of the animations that it is about.
fn notes(parts: &[Part]) -> Vec<String> {
    const MOST_NAMED: usize = 3;
    let mut names: IndexMap<String, Vec<&str>> = IndexMap::new();
    for part in parts {
        for note in part.clip.with_notes(Written::default()).notes {
            names.entry(note).or_default().push(part.name);
        }
    }
    let line = |(note, names): (String, Vec<&str>)| match names.len() {
        count if count <= MOST_NAMED => format!("{}: {note}", names.join(", ")),
        count => format!("{} and {} more: {note}", names[0], count - 1),
    };
    names.into_iter().map(line).collect()
}
