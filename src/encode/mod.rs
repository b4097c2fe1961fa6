//! Frames into bytes.
//!
//! Takes a [`Clip`] and [`OutputOptions`], and writes to any writer, or to files that appear whole
//! or not at all. Knows nothing of scenes. To add a format, write its module, which gives a
//! [`Format`], and give it a line in `formats!`.

mod alpha;
mod coverage;
mod fit;
mod folder;
mod footage;
mod format;
mod frame_files;
mod in_memory;
mod in_order;
mod lock;
mod options;
mod output;
mod passes;
mod png;
mod prepare;
mod rect;
mod reorder;
mod resize;
pub mod sequence;
mod sink;
mod still;
mod timeline;

pub use crate::base::palette::read as read_palette;
pub use folder::{FrameFolder, list as png_files};
pub use footage::Footage;
pub use format::{Format, Setting};
pub use lock::{Lock, record_path};
pub use options::OutputOptions;
pub use output::Output;
pub use png::png_bytes;
pub use prepare::Trim;
pub use resize::Resized;
pub use sheet::Animation;

use crate::{
    Error, Result,
    base::{clip::Clip, files::AtomicFile},
};
use format::{Encoder, Paths};
use prepare::Prepared;
use sink::Sink;
use std::{
    env,
    fs::File,
    io::{self, Write},
    path::PathBuf,
};

macro_rules! formats {
    ($($file:ident: $($format:ident),+;)*) => {
        $(mod $file;)*

        const FORMATS: &[Format] = &[$($(Format::$format),+),*];
    };
}

// In the order in which messages list them.
formats! {
    gif: GIF;
    apng: APNG;
    webp: WEBP, WEBP_FRAME;
    sheet: SHEET;
    png_file: PNG;
    exr_file: EXR;
    rgba: RGBA;
    y4m: Y4M;
    video: MP4, WEBM, MOV;
}

/// What encoding a clip made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Written {
    /// The files that now exist.
    pub files: Vec<PathBuf>,
    /// Their total size, or what went to the writer.
    pub bytes: u64,
    /// What the user should know, such as a change of frame rate.
    pub notes: Vec<String>,
    /// The JSON that describes a sprite sheet.
    pub sheet_json: Option<String>,
}

/// Encodes a clip to any writer.
pub fn encode(
    clip: &dyn Clip,
    format: Format,
    options: &OutputOptions,
    out: &mut dyn Write,
) -> Result<Written> {
    options.check(format, format.noun, false)?;
    let (noun, count) = (format.noun, clip.info().frames.len());
    match format.encoder {
        _ if count == 0 => Err(Error::input("there are no frames to encode")),
        Encoder::Still { .. } if count > 1 => Err(Error::input(format!(
            "{noun} holds one frame, and there are {count}; choose one, or another format"
        ))),
        _ => {
            let clip = &Prepared::new(clip, options, format)?;
            Ok(clip.with_notes(stream(clip, Sink::stream(out, "the output"))?))
        }
    }
}

fn stream(clip: &Prepared, mut sink: Sink) -> Result<Written> {
    let written = match clip.format.encoder {
        Encoder::Stream(encode) => encode(clip, &mut sink)?,
        Encoder::Still { coder, .. } => {
            coder(clip.options).play(clip, &mut |_, job| sink.put(&job()?))?;
            Written::default()
        }
        Encoder::File(encode) => through_file(clip, encode, &mut sink)?,
    };
    Ok(Written { bytes: sink.finish()?, ..written })
}

/// For an encoder that needs a file: lets it fill a temporary one, and copies that.
fn through_file(
    clip: &Prepared,
    encode: fn(&Prepared, Paths) -> Result<Written>,
    sink: &mut Sink,
) -> Result<Written> {
    // It is never finished, so it never gets this name, and is removed when it is dropped.
    let file = AtomicFile::create(&env::temp_dir().join("sparkreel-unfinished"))?;
    let written = encode(clip, Paths { temporary: file.temporary_path(), output: sink.name() })?;
    let copied = File::open(file.temporary_path()).and_then(|mut file| io::copy(&mut file, sink));
    copied.map(|_| written).map_err(|cause| sink.failure(&cause))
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
