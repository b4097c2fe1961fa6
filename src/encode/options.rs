//! What the output flags say, and which of them each format can use.

use super::{Format, Trim, format::Setting};
use crate::{
    Error, Result,
    base::{
        limits,
        pass::Pass,
        wording::{either, flag},
    },
    composite::pixel_art::PixelArt,
};
use std::{fmt::Display, ops::RangeInclusive, path::PathBuf};

/// How to encode. Start from `OutputOptions::default()`, and set the fields that you want.
///
/// The default suits every format. An option that can have no effect on the format is an error.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OutputOptions {
    /// From 1 to 100, for GIF, WebP, MP4 and WebM.
    pub quality: Option<u32>,
    /// Gives a GIF one palette of at most this many colours.
    pub colors: Option<u32>,
    /// Spends less time on a GIF or a video, for a larger file.
    pub fast: bool,
    /// How often an animation plays. Endless when absent or 0.
    pub plays: Option<u32>,
    /// Bytes that a GIF, a WebP, an MP4 or a WebM may take. It gets the best quality that fits.
    pub max_size: Option<u64>,
    /// The colour that soft edges are laid over. Only a GIF keeps its clear pixels beside it.
    pub matte: Option<[u8; 3]>,
    /// Crops to the effect's bounds over the whole clip.
    pub trim: bool,
    /// Multiplies colours by their alpha.
    pub premultiplied: bool,
    /// The same, but added light gets no alpha, so that it is right over any backdrop.
    pub additive: bool,
    /// Bits in each channel of a PNG: 8, as when absent, or 16.
    pub bit_depth: Option<u32>,
    /// Writes the frames backward.
    pub reverse: bool,
    /// Writes the frames, and then those between the ends again in the other direction.
    pub ping_pong: bool,
    /// A video or sound file, whose sound a video gets. Its start goes with frame 0.
    pub audio: Option<PathBuf>,

    /// Makes a `.png` file a sprite sheet.
    pub sheet: bool,
    /// Frames in a row of a sheet. When absent, the sheet is as square as it can be.
    pub columns: Option<u32>,
    /// Clear pixels between a sheet's frames.
    pub padding: u32,
    /// How far each frame's edge pixels are repeated outward on a sheet.
    pub extrude: u32,
    /// Rounds each side of a sheet up to a power of two.
    pub power_of_two: bool,
    /// Pixels that a side of a sheet may have.
    pub max_side: Option<u32>,
    /// The point that sprites turn about, in pixels of the untrimmed frame. Its centre when absent.
    pub pivot: Option<[f64; 2]>,

    /// The only colours allowed, up to 256 of them. When empty, any are.
    pub palette: Vec<[u8; 3]>,
    /// Shows what lies between palette colours, or between clear and opaque, as a 4×4 pattern.
    pub dither: bool,
    /// Makes each pixel either clear or opaque.
    pub hard_alpha: bool,
    /// Repeats each pixel this many times each way.
    pub upscale: Option<u32>,

    /// Of frames on standard output, which has no name to tell it.
    pub(crate) stdout_format: Option<Format>,
    /// The pass that the frames are, if one was asked for.
    pub(crate) pass: Option<Pass>,
    /// What `trim` crops to, where another clip decides that.
    pub(crate) trimmed: Option<Trim>,
}

impl OutputOptions {
    pub(crate) fn is_premultiplied(&self) -> bool {
        self.premultiplied || self.additive
    }

    /// Whether the clip will be played more than once.
    pub(crate) fn needs_replay(&self) -> bool {
        self.trim || self.colors.is_some() || self.max_size.is_some()
    }

    pub(crate) fn pixel_art(&self) -> PixelArt {
        PixelArt { palette: self.palette.clone(), dither: self.dither, hard_alpha: self.hard_alpha }
    }

    /// Refuses values out of range, and options that would change nothing in an output of `format`,
    /// which messages call `noun`.
    pub(super) fn check(&self, format: Format, noun: &str, is_stdout: bool) -> Result<()> {
        self.check_ranges()?;
        self.check_exact(format, noun)?;
        let idle = |name: &str, outputs: &str| {
            let name = flag(name);
            Err(Error::input(format!("{name} has no effect on {noun}; it is for {outputs}")))
        };
        if self.stdout_format.is_some() && !is_stdout {
            return idle("--format", either("-o -", "standard output"));
        }
        let settings = [
            (Setting::Quality, "--quality", self.quality.is_some()),
            (Setting::Fast, "--fast", self.fast),
            (Setting::Colors, "--colors", self.colors.is_some()),
            (Setting::MaxSize, "--max-size", self.max_size.is_some()),
            (Setting::Plays, "--plays", self.plays.is_some()),
            (Setting::BitDepth, "--bit-depth", self.bit_depth > Some(8)),
            (Setting::Premultiplied, "--additive", self.additive),
            (Setting::Premultiplied, "--premultiplied", self.premultiplied),
            (Setting::Audio, "--audio", self.audio.is_some()),
        ];
        for (setting, name, is_given) in settings {
            if is_given && !format.takes(setting) {
                let mut outputs = Format::all_that_take(setting);
                if setting == Setting::Colors {
                    outputs += &format!(" (see also {})", flag("--palette"));
                }
                return idle(name, &outputs);
            }
        }
        if let Some(name) = self.first_for_sheets().filter(|_| format != Format::SHEET) {
            let flags = if self.sheet { "-o NAME.png" } else { "-o NAME.png with --sheet" };
            return idle(name, either(flags, "`Format::SHEET`, or NAME.png with `sheet`"));
        }
        self.check_floats(format)?;
        self.conflict().map_or(Ok(()), |conflict| Err(Error::input(conflict)))
    }

    /// Refuses what works on 8 bits, where frames are taken before they are rounded.
    fn check_floats(&self, format: Format) -> Result<()> {
        let needs = if format == Format::EXR {
            "EXR".into()
        } else if self.bit_depth == Some(16) {
            format!("{} 16", flag("--bit-depth"))
        } else if self.additive {
            flag("--additive")
        } else {
            return Ok(());
        };
        let options = [
            ("--pass", self.pass.is_some()),
            ("--palette", !self.palette.is_empty()),
            ("--hard-alpha", self.hard_alpha),
        ];
        first_given(&options).map_or(Ok(()), |name| {
            Err(Error::input(format!(
                "{} works on frames of 8 bits, and {needs} takes them before they are rounded; \
                 leave one out",
                flag(name)
            )))
        })
    }

    fn first_for_sheets(&self) -> Option<&'static str> {
        let options = [
            ("--sheet", self.sheet),
            ("--columns", self.columns.is_some()),
            ("--padding", self.padding > 0),
            ("--extrude", self.extrude > 0),
            ("--power-of-two", self.power_of_two),
            ("--max-side", self.max_side.is_some()),
            ("--pivot", self.pivot.is_some()),
        ];
        first_given(&options)
    }

    fn conflict(&self) -> Option<String> {
        let palette = flag("--palette");
        Some(if self.dither && self.palette.is_empty() && !self.hard_alpha {
            format!("{} needs {palette} or {}", flag("--dither"), flag("--hard-alpha"))
        } else if self.colors.is_some() && !self.palette.is_empty() {
            format!("{} and {palette} both choose the colours; give one of them", flag("--colors"))
        } else if self.is_premultiplied() && self.matte.is_some() {
            let given = flag(if self.additive { "--additive" } else { "--premultiplied" });
            let matte = flag("--matte");
            format!("{given} has no effect beside {matte}, which leaves no alpha")
        } else if self.reorders() && self.pass == Some(Pass::Motion) {
            let (reverse, ping_pong) = (flag("--reverse"), flag("--ping-pong"));
            format!("the `motion` pass points forward in time; leave out {reverse} and {ping_pong}")
        } else if self.palette.len() > 256 {
            format!("{palette} takes at most 256 colours, not {}", self.palette.len())
        } else {
            return None;
        })
    }

    fn check_ranges(&self) -> Result<()> {
        if let Some(bits) = self.bit_depth.filter(|bits| ![8, 16].contains(bits)) {
            return Err(Error::input(format!(
                "{} must be 8 or 16, not {bits}",
                flag("--bit-depth")
            )));
        }
        within("--quality", self.quality, 1..=100)?;
        within("--colors", self.colors, 2..=256)?;
        within("--plays", self.plays, 0..=65_535)?;
        within("--upscale", self.upscale, 1..=limits::SIDE)?;
        within("--columns", self.columns, 1..=limits::SIDE)?;
        within("--padding", Some(self.padding), 0..=limits::SIDE)?;
        within("--extrude", Some(self.extrude), 0..=limits::SIDE)?;
        within("--max-side", self.max_side, 1..=limits::SIDE)?;
        let mut pivot = self.pivot.into_iter().flatten();
        pivot.try_for_each(|value| within("--pivot", Some(value), -1e6..=1e6))
    }
}

/// Of flags, each with whether it is given.
pub(super) fn first_given(options: &[(&'static str, bool)]) -> Option<&'static str> {
    options.iter().find_map(|&(name, is_given)| is_given.then_some(name))
}

fn within<T: PartialOrd + Display>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<()> {
    match value {
        Some(value) if !range.contains(&value) => Err(Error::input(format!(
            "{} must be from {} to {}, not {value}",
            flag(name),
            range.start(),
            range.end()
        ))),
        _ => Ok(()),
    }
}
