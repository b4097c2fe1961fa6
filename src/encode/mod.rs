//! Frames into bytes.
//!
//! Takes a [`Clip`], a path and [`Options`], and writes files that appear whole or not at all.
//! Knows nothing of scenes. To add a format, write its module and give it a [`Kind`].

mod folder;
mod frame_files;
mod gif;
mod in_order;
mod options;
mod png;
mod stream;

pub use folder::FrameFolder;
pub use options::{Options, StreamFormat};

use crate::{
    Error, Frame, Result,
    clip::{Clip, ClipInfo},
};
use frame_files::Numbering;
use std::path::{Path, PathBuf};

/// Where frames go, and in what form.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    kind: Kind,
    options: Options,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Gif,
    Frames(Numbering),
    Still,
    Stream(StreamFormat),
}

/// What [`Output::write`] did.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The files that now exist.
    pub files: Vec<PathBuf>,
    /// Their total size, or what went to standard output.
    pub bytes: u64,
    /// What the user should know, such as a change of frame rate.
    pub notes: Vec<String>,
}

impl Written {
    fn file(path: &Path, bytes: u64) -> Self {
        Self { files: vec![path.to_owned()], bytes, notes: Vec::new() }
    }
}

impl Output {
    /// Tells the format from the name, and refuses options that can have no effect on it.
    pub fn new(out: &Path, options: &Options) -> Result<Self> {
        let kind = Kind::of(out, options)?;
        options.check(&kind)?;
        Ok(Self { path: out.to_owned(), kind, options: options.clone() })
    }

    /// Every file that [`write`](Self::write) would make.
    pub fn files(&self, info: &ClipInfo) -> Vec<PathBuf> {
        match &self.kind {
            Kind::Frames(names) => info.frames.iter().map(|&n| names.file(info, n)).collect(),
            Kind::Stream(_) => Vec::new(),
            _ => vec![self.path.clone()],
        }
    }

    /// The file of one frame, where each frame has its own.
    pub fn frame_file(&self, info: &ClipInfo, frame: u32) -> Option<PathBuf> {
        match &self.kind {
            Kind::Frames(names) => Some(names.file(info, frame)),
            _ => None,
        }
    }

    /// Whether the frames go to standard output.
    pub fn is_stdout(&self) -> bool {
        matches!(self.kind, Kind::Stream(_))
    }

    /// Encodes the clip. An output that cannot be written is found before any frame is drawn.
    pub fn write(&self, clip: &dyn Clip) -> Result<Written> {
        if clip.info().frames.is_empty() {
            return match self.kind {
                Kind::Frames(_) | Kind::Stream(_) => Ok(Written::default()),
                _ => Err(Error::input(format!("{}: there are no frames", self.path.display()))),
            };
        }
        match &self.kind {
            Kind::Gif => gif::write(clip, &self.path, &self.options),
            Kind::Frames(names) => frame_files::write_all(clip, names),
            Kind::Still => frame_files::write_one(clip, &self.path),
            Kind::Stream(format) => stream::write(clip, *format),
        }
    }
}

impl Kind {
    fn of(out: &Path, options: &Options) -> Result<Self> {
        if out.as_os_str() == "-" {
            return Ok(Self::Stream(options.format.unwrap_or_default()));
        }
        if out.to_string_lossy().ends_with(std::path::is_separator) {
            return Ok(Self::Frames(Numbering::folder(out)));
        }
        let extension = out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "gif" => Ok(Self::Gif),
            "png" => Ok(Numbering::pattern(out)?.map_or(Self::Still, Self::Frames)),
            _ if out.is_dir() => Ok(Self::Frames(Numbering::folder(out))),
            _ => Err(Error::input(format!(
                "cannot tell the format of `{}`; end the name with .gif, .apng, .png, .mp4 or \
                 .webm, or with / for a folder of frames, or use - for standard output",
                out.display()
            ))),
        }
    }
}

/// One frame as a small PNG file.
pub fn png_bytes(frame: &Frame) -> Vec<u8> {
    png::still(frame)
}
