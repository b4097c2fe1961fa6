//! What the output flags say, and which of them each kind of output can use.

use super::Kind;
use crate::{Error, Result, base::limits, composite::pixel_art::PixelArt};
use serde::Serialize;
use std::{fmt::Display, ops::RangeInclusive};

/// How to encode. The default suits every output.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Options {
    /// The layout of frames on standard output.
    pub format: Option<StreamFormat>,
    /// From 1 to 100, for GIF and video.
    pub quality: Option<u32>,
    /// Gives a GIF one palette of at most this many colours.
    pub colors: Option<u32>,
    /// Spends less time on a GIF or a video, for a larger file.
    pub fast: bool,
    /// How often an animation plays. Endless when absent or 0.
    pub plays: Option<u32>,
    /// Bytes that a GIF may take. It gets the best quality that fits.
    pub max_size: Option<u64>,
    /// The colour that soft edges are laid over. Only a GIF keeps its clear pixels beside it.
    pub matte: Option<[u8; 3]>,
    /// Makes a `.png` a sprite sheet.
    pub sheet: Option<SheetOptions>,
    /// Crops to the effect's bounds over the whole clip.
    pub trim: bool,
    /// Multiplies colours by their alpha.
    pub premultiplied: bool,
    /// Fixed colours and hard alpha.
    pub pixel_art: PixelArt,
    /// Repeats each pixel this many times each way.
    pub upscale: Option<u32>,
}

/// The layout of frames on standard output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum StreamFormat {
    /// Four bytes a pixel, with no header.
    #[default]
    Rgba,
    /// YUV4MPEG2, which video encoders read.
    Y4m,
}

/// How frames are laid out on a sprite sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct SheetOptions {
    /// Frames in a row. When absent, the sheet is as square as it can be.
    pub columns: Option<u32>,
    /// Clear pixels between frames.
    pub padding: u32,
    /// How far each frame's edge pixels are repeated outward.
    pub extrude: u32,
    /// Rounds each side up to a power of two.
    pub power_of_two: bool,
    /// Pixels that a side may have.
    pub max_side: Option<u32>,
    /// The point that sprites turn about, in pixels of the untrimmed frame. Its centre when absent.
    pub pivot: Option<[f64; 2]>,
}

impl Options {
    /// Refuses values out of range, and flags that would change nothing in `kind`.
    pub(super) fn check(&self, kind: &Kind) -> Result<()> {
        self.check_ranges()?;
        let fits = |flag: &str, given: bool, fits: bool, outputs: &str| {
            if given && !fits {
                let kind = kind.name();
                return Err(Error::input(format!(
                    "{flag} has no effect on {kind}; it is for {outputs}"
                )));
            }
            Ok(())
        };
        let gif = *kind == Kind::Gif;
        let lossy = gif || matches!(kind, Kind::Video(_));
        let for_engines = matches!(
            kind,
            Kind::Frames(_) | Kind::Still | Kind::Sheet(_) | Kind::Stream(StreamFormat::Rgba)
        );
        fits("--format", self.format.is_some(), matches!(kind, Kind::Stream(_)), "-o -")?;
        fits("--quality", self.quality.is_some(), lossy, "GIF, MP4 and WebM")?;
        fits("--fast", self.fast, lossy, "GIF, MP4 and WebM")?;
        fits("--colors", self.colors.is_some(), gif, "GIF (see also --palette)")?;
        fits("--max-size", self.max_size.is_some(), gif, "GIF")?;
        fits("--plays", self.plays.is_some(), gif || *kind == Kind::Apng, "GIF and APNG")?;
        fits("--sheet", self.sheet.is_some(), matches!(kind, Kind::Sheet(_)), "-o NAME.png")?;
        fits("--premultiplied", self.premultiplied, for_engines, "sheets, PNG and raw frames")?;

        let art = &self.pixel_art;
        let conflict = if art.dither && art.palette.is_empty() && !art.hard_alpha {
            "--dither needs --palette or --hard-alpha"
        } else if self.colors.is_some() && !art.palette.is_empty() {
            "--colors and --palette both choose the colours; give one of them"
        } else if self.premultiplied && self.matte.is_some() {
            "--premultiplied has no effect beside --matte, which leaves no alpha"
        } else {
            return Ok(());
        };
        Err(Error::input(conflict))
    }

    fn check_ranges(&self) -> Result<()> {
        within("--quality", self.quality, 1..=100)?;
        within("--colors", self.colors, 2..=256)?;
        within("--plays", self.plays, 0..=65_535)?;
        within("--upscale", self.upscale, 1..=limits::SIDE)?;
        let Some(sheet) = self.sheet else { return Ok(()) };
        within("--columns", sheet.columns, 1..=limits::SIDE)?;
        within("--padding", Some(sheet.padding), 0..=limits::SIDE)?;
        within("--extrude", Some(sheet.extrude), 0..=limits::SIDE)?;
        within("--max-side", sheet.max_side, 1..=limits::SIDE)?;
        let mut pivot = sheet.pivot.into_iter().flatten();
        pivot.try_for_each(|value| within("--pivot", Some(value), -1e6..=1e6))
    }
}

fn within<T: PartialOrd + Display>(
    flag: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<()> {
    match value {
        Some(value) if !range.contains(&value) => Err(Error::input(format!(
            "{flag} must be from {} to {}, not {value}",
            range.start(),
            range.end()
        ))),
        _ => Ok(()),
    }
}
