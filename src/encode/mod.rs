//! Frames into bytes.
//!
//! Takes a [`Clip`], a path and [`Options`], and writes files that appear whole or not at all.
//! Knows nothing of scenes. To add a format, write its module and give it a [`Kind`].

mod alpha;
mod apng;
mod coverage;
mod folder;
mod frame_files;
mod gif;
mod in_order;
mod options;
mod palette_file;
pub mod png;
mod prepare;
mod rect;
pub mod sequence;
mod sheet;
mod stream;
mod video;

pub use folder::{FrameFolder, list as png_files};
pub use options::{Options, SheetOptions, StreamFormat};
pub use palette_file::read_palette;

use crate::{
    Error, Frame, Result,
    base::{
        clip::{Clip, ClipInfo},
        files::{AtomicFile, paths::Inputs},
    },
};
use frame_files::Numbering;
use prepare::Prepared;
use std::{
    fs::File,
    path::{Path, PathBuf},
};
use video::Container;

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
    Apng,
    Frames(Numbering),
    Still,
    Sheet(SheetOptions),
    Stream(StreamFormat),
    Video(Container),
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
            Kind::Sheet(_) => vec![self.path.clone(), sheet::json_path(&self.path)],
            Kind::Stream(_) => Vec::new(),
            _ => vec![self.path.clone()],
        }
    }

    /// Refuses to make any file that is one of `inputs`.
    pub fn spare(&self, info: &ClipInfo, inputs: &Inputs) -> Result<()> {
        self.files(info).iter().try_for_each(|file| inputs.spare(file))
    }

    /// As the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file of one frame, where each frame has its own.
    pub fn frame_file(&self, info: &ClipInfo, frame: u32) -> Option<PathBuf> {
        match &self.kind {
            Kind::Frames(names) => Some(names.file(info, frame)),
            _ => None,
        }
    }

    /// Whether the name has a field such as `%04d` that is not filled in.
    pub fn has_idle_pattern(&self) -> bool {
        let parts = self.path.iter().count() - usize::from(self.is_pattern());
        self.path.iter().take(parts).any(|part| frame_files::has_field(&part.to_string_lossy()))
    }

    fn is_pattern(&self) -> bool {
        matches!(&self.kind, Kind::Frames(names) if *names != Numbering::folder(&self.path))
    }

    /// Whether the frames go to standard output.
    pub fn is_stdout(&self) -> bool {
        matches!(self.kind, Kind::Stream(_))
    }

    /// Encodes the clip. An output that cannot be written, or is one of `inputs`, is found before
    /// any frame is drawn.
    pub fn write(&self, clip: &dyn Clip, inputs: &Inputs) -> Result<Written> {
        let (path, options) = (&self.path, &self.options);
        self.spare(clip.info(), inputs)?;
        if clip.info().frames.is_empty() {
            return match &self.kind {
                // This writes nothing, and points out what an earlier clip left.
                Kind::Frames(names) => frame_files::write_all(clip, names),
                Kind::Stream(_) => Ok(Written::default()),
                _ => Err(Error::input(format!("{}: there are no frames", path.display()))),
            };
        }
        self.check_destination(clip.info())?;
        let clip = &Prepared::new(clip, options, &self.kind)?;
        let mut written = match &self.kind {
            Kind::Gif => gif::write(clip, path, options),
            Kind::Apng => apng::write(clip, path, options),
            Kind::Frames(names) => frame_files::write_all(clip, names),
            Kind::Still => frame_files::write_one(clip, path),
            Kind::Sheet(sheet) => sheet::write(clip, path, sheet, options),
            Kind::Stream(format) => stream::write(clip, *format),
            Kind::Video(container) => video::write(clip, path, *container, options),
        }?;
        written.notes.splice(0..0, clip.notes());
        Ok(written)
    }

    /// Finds now what would stop the writing later, since `--trim` draws the clip once beforehand.
    fn check_destination(&self, info: &ClipInfo) -> Result<()> {
        let files = match &self.kind {
            Kind::Frames(names) => vec![names.file(info, info.frames[0])],
            Kind::Stream(_) => return stream::check_destination(),
            Kind::Still if info.frames.len() > 1 => {
                return Err(Error::input(format!(
                    "{} holds one frame, and there are {}; render one with --frame N, add --sheet, \
                     or write to a folder (frames/), a pattern (x_%04d.png) or an animation (x.apng)",
                    self.path.display(),
                    info.frames.len()
                )));
            }
            _ => self.files(info),
        };
        files.iter().try_for_each(|file| AtomicFile::create(file).map(drop))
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
            "apng" => Ok(Self::Apng),
            "mp4" => Ok(Self::Video(Container::Mp4)),
            "webm" => Ok(Self::Video(Container::WebM)),
            "png" => Ok(match Numbering::pattern(out)? {
                Some(names) => Self::Frames(names),
                None => options.sheet.map_or(Self::Still, Self::Sheet),
            }),
            _ if out.is_dir() => Ok(Self::Frames(Numbering::folder(out))),
            _ => Err(Error::input(format!(
                "cannot tell the format of `{}`; end the name with .gif, .apng, .png, .mp4 or \
                 .webm, or with / for a folder of frames, or use - for standard output",
                out.display()
            ))),
        }
    }

    /// About how much memory its encoder takes for large frames, once it has the first.
    fn working_bytes(&self, info: &ClipInfo) -> usize {
        let moves = u64::from(info.frames.len() > 1);
        let each = match self {
            Self::Gif => 16 + moves * 4 * (1 + gif::lookahead(info) as u64),
            Self::Apng => 4 + moves * 8,
            Self::Stream(StreamFormat::Y4m) | Self::Video(_) => 3 + moves * 4,
            Self::Sheet(_) => 1,
            Self::Frames(_) | Self::Still | Self::Stream(StreamFormat::Rgba) => 0,
        };
        (each * info.pixels()) as usize
    }

    /// As it is called in messages.
    fn name(&self) -> &'static str {
        match self {
            Self::Gif => "a GIF",
            Self::Apng => "an APNG",
            Self::Frames(_) => "PNG frames",
            Self::Still => "a single PNG",
            Self::Sheet(_) => "a sprite sheet",
            Self::Stream(StreamFormat::Rgba) => "raw frames",
            Self::Stream(StreamFormat::Y4m) => "y4m",
            Self::Video(Container::Mp4) => "an MP4",
            Self::Video(Container::WebM) => "a WebM",
        }
    }
}

/// One frame as a small PNG file.
pub fn png_bytes(frame: &Frame) -> Vec<u8> {
    png::still(frame)
}

/// A file with no name, beside `output`, which is a place known to be writable.
fn scratch_file(output: &Path) -> Result<File> {
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    tempfile::tempfile_in(folder.unwrap_or(".".as_ref()))
        .map_err(|cause| Error::io("write", output, &cause))
}

/// `value` as the simplest fraction that equals it, or else the closest with terms up to `most`.
fn fraction(value: f64, most: u32) -> [u32; 2] {
    let (mut before, mut best, mut rest) = ([0.0, 1.0], [1.0, 0.0], value);
    loop {
        let next = [0, 1].map(|i| rest.floor() * best[i] + before[i]);
        if next.iter().any(|&term| term > f64::from(most)) {
            break;
        }
        (before, best, rest) = (best, next, 1.0 / rest.fract());
        if (best[0] / best[1] - value).abs() <= value * 1e-12 {
            break;
        }
    }
    match best.map(|term| term as u32) {
        [_, 0] => [most, 1],
        [0, _] => [1, most],
        terms => terms,
    }
}

#[cfg(test)]
mod tests {
    use super::fraction;

    #[test]
    fn usual_rates_become_exact_fractions_and_wild_ones_stay_in_range() {
        assert_eq!(fraction(1.0 / 60.0, 65_535), [1, 60]);
        assert_eq!(fraction(1.0 / 29.97, 65_535), [100, 2997]);
        assert_eq!(fraction(30_000.0 / 1001.0, 65_535), [30_000, 1001]);
        assert_eq!(fraction(12.5, 65_535), [25, 2]);
        assert_eq!(fraction(std::f64::consts::PI, 1000), [355, 113]);
        assert_eq!(fraction(1e300, 100), [100, 1]);
        assert_eq!(fraction(1e-300, 100), [1, 100]);
    }
}
