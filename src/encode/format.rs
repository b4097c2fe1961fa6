//! What the rest of `encode` knows of a format. Each format's own file gives its [`Format`].

use super::{FORMATS, OutputOptions, Sink, Written, prepare::Prepared, still::Coder};
use crate::{Result, base::clip::ClipInfo};
use std::{fmt, fs::File, path::Path};

/// A way to turn frames into bytes, such as [`Format::GIF`].
#[derive(Clone, Copy)]
pub struct Format {
    /// As a list of formats has it: "GIF".
    pub(super) name: &'static str,
    /// As a sentence has it: "a GIF".
    pub(super) noun: &'static str,
    /// The end of a file's name that chooses it.
    pub(super) extension: Option<&'static str>,
    pub(super) takes: &'static [Setting],
    pub(super) alpha: Alpha,
    /// About how many bytes it needs for each pixel of a frame, once it has the first.
    pub(super) working_bytes: fn(&ClipInfo) -> u64,
    pub(super) encoder: Encoder,
}

/// The options that only some formats have a use for.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Quality,
    Fast,
    Colors,
    MaxSize,
    Plays,
    Premultiplied,
    BitDepth,
    Audio,
}

#[derive(Clone, Copy)]
pub(super) enum Alpha {
    /// Frames are laid over a matte only if one is given.
    Full,
    /// Frames are laid over the matte, or else over black.
    None,
    /// The encoder gets all the alpha, and applies the matte itself.
    OwnMatte,
}

/// An encoder gives its notes in [`Written`], and its caller adds the files and their size.
#[derive(Clone, Copy)]
pub(super) enum Encoder {
    /// One frame. A name with a `%04d` makes a file of each.
    Still {
        coder: fn(&OutputOptions) -> Coder,
        /// Tells one frame's file from another's, so that a job can resume. `None` for a file that
        /// was cut short, as by a power cut or a broken copy.
        checksum: fn(File) -> Option<u64>,
    },
    /// The whole clip, to any writer.
    Stream(fn(&Prepared, &mut Sink) -> Result<Written>),
    /// The whole clip by way of another program, which is to fill a temporary file.
    File(fn(&Prepared, Paths) -> Result<Written>),
}

#[derive(Clone, Copy)]
pub(super) struct Paths<'a> {
    pub temporary: &'a Path,
    /// The name that it will get.
    pub output: &'a Path,
}

impl Format {
    pub(crate) fn takes(self, setting: Setting) -> bool {
        self.takes.contains(&setting)
    }

    pub(super) fn of_extension(extension: &str) -> Option<Self> {
        FORMATS.iter().copied().find(|format| format.extension == Some(extension))
    }

    /// The format that a name with this ending and a `%04d` chooses.
    pub(crate) fn of_frame_files(extension: &str) -> Option<Self> {
        let mut stills = FORMATS.iter().copied().filter(|format| format.is_still());
        stills.find(|format| format.extension == Some(extension))
    }

    pub(crate) fn is_still(self) -> bool {
        matches!(self.encoder, Encoder::Still { .. })
    }

    /// Whether each frame can have a time of its own.
    pub(crate) fn has_delays(self) -> bool {
        self.takes(Setting::Plays) || self == Self::SHEET
    }

    /// Of a frame's file. `None` if it is missing or not whole.
    pub(crate) fn checksum(self, file: &Path) -> Option<u64> {
        let Encoder::Still { checksum, .. } = self.encoder else { return None };
        // Opening a pipe of that name would never end.
        checksum(file.is_file().then(|| File::open(file))?.ok()?)
    }

    /// ".gif, .apng or .png"
    pub(super) fn extensions() -> String {
        list(FORMATS.iter().filter_map(|format| Some(format!(".{}", format.extension?))), "or")
    }

    /// "GIF, MP4 and WebM"
    pub(crate) fn all_that_take(setting: Setting) -> String {
        let formats = FORMATS.iter().filter(|format| format.takes(setting));
        list(formats.map(|format| format.name.into()), "and")
    }
}

fn list(items: impl Iterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<_> = items.collect();
    items.dedup();
    match &items[..] {
        [rest @ .., last] if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        few => few.concat(),
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Format({})", self.name)
    }
}
