//! The flags that say how to encode, shared by every command that writes frames.

use crate::{
    Result, Scene,
    base::color::Srgba,
    encode::{self, Format, OutputOptions, Setting},
    scene::{
        Over,
        export::{Export, SoundFile},
    },
};
use std::path::PathBuf;

const OUTPUT: &str = "Output";
const SHEET: &str = "Sprite sheets";
const PIXEL_ART: &str = "Pixel art";

#[derive(clap::Args, Clone, Debug, Default)]
pub struct OutputArgs {
    #[arg(help = format!("From 1 to 100, for {} [default: 80; for WebP 100, which is lossless]", Format::all_that_take(Setting::Quality)))]
    #[arg(long, value_name = "N", help_heading = OUTPUT)]
    quality: Option<u32>,
    /// Give a GIF one palette of at most N colours, from 2 to 256
    #[arg(long, value_name = "N", alias = "colours", help_heading = OUTPUT)]
    colors: Option<u32>,
    /// Encode a GIF or a video sooner, into a larger file
    #[arg(long, help_heading = OUTPUT)]
    fast: bool,
    #[arg(help = format!("The best quality that fits in SIZE, such as 5MB or 800kB, for {}", Format::all_that_take(Setting::MaxSize)))]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = OUTPUT)]
    max_size: Option<u64>,
    /// Play an animation N times in all, or 0 for ever [default: 0]
    #[arg(long, value_name = "N", help_heading = OUTPUT)]
    plays: Option<u32>,
    /// Lay soft edges over this colour. A GIF keeps its clear pixels; other outputs become opaque
    #[arg(long, value_name = "COLOR", value_parser = matte, help_heading = OUTPUT)]
    matte: Option<[u8; 3]>,
    /// Crop to the effect's bounds over the whole clip
    #[arg(long, help_heading = OUTPUT)]
    trim: bool,
    /// Multiply colours by their alpha, in sheets, PNG frames, ProRes and raw frames. A glow is
    /// then right only over black; see --additive
    #[arg(long, help_heading = OUTPUT)]
    premultiplied: bool,
    /// Like --premultiplied, but added light gets no alpha, so a glow is right over any backdrop
    #[arg(long, help_heading = OUTPUT)]
    additive: bool,
    /// Bits in each channel of PNG frames: 8 or 16 [default: 8]
    #[arg(long, value_name = "N", help_heading = OUTPUT)]
    bit_depth: Option<u32>,
    /// Write the frames backward
    #[arg(long, help_heading = OUTPUT)]
    reverse: bool,
    /// Write the frames forward and then backward, with neither end twice
    #[arg(long, help_heading = OUTPUT)]
    ping_pong: bool,
    /// Give a video the sound of this video or sound file, cut to the frames that are written
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    audio: Option<PathBuf>,
    /// The layout of frames on standard output [default: rgba]
    #[arg(long, value_enum, ignore_case = true, help_heading = OUTPUT)]
    format: Option<StdoutFormat>,

    /// Write all frames to one NAME.png, described by NAME.sheet.json
    #[arg(long, help_heading = SHEET)]
    sheet: bool,
    /// Frames in a row [default: what makes the sheet most square]
    #[arg(long, value_name = "N", help_heading = SHEET)]
    columns: Option<u32>,
    /// Clear pixels between frames [default: 0]
    #[arg(long, value_name = "PX", help_heading = SHEET)]
    padding: Option<u32>,
    /// Repeat each frame's edge pixels this far outward [default: 0]
    #[arg(long, value_name = "PX", help_heading = SHEET)]
    extrude: Option<u32>,
    /// Round each side of the sheet up to a power of two
    #[arg(long, help_heading = SHEET)]
    power_of_two: bool,
    /// Fail if a side of the sheet would be longer than this
    #[arg(long, value_name = "PX", help_heading = SHEET)]
    max_side: Option<u32>,
    /// The point that sprites turn about, in pixels of the untrimmed frame [default: its centre]
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    #[arg(help_heading = SHEET)]
    pivot: Option<[f64; 2]>,

    /// Use only these colours: a list such as "#000,#f80,white", or a .hex, .gpl, .txt or .png file
    #[arg(long, value_name = "COLORS", help_heading = PIXEL_ART)]
    palette: Option<PathBuf>,
    /// Show what lies between palette colours, or between clear and opaque, as a 4x4 pattern
    #[arg(long, help_heading = PIXEL_ART)]
    dither: bool,
    /// Make each pixel either clear or opaque
    #[arg(long, help_heading = PIXEL_ART)]
    hard_alpha: bool,
    /// Repeat each pixel N times each way
    #[arg(long, value_name = "N", help_heading = PIXEL_ART)]
    upscale: Option<u32>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum StdoutFormat {
    Rgba,
    Y4m,
}

impl OutputArgs {
    pub fn options(&self) -> Result<OutputOptions> {
        let palette = self.palette.as_deref().map(encode::read_palette).transpose()?;
        Ok(OutputOptions {
            stdout_format: self.format.map(|format| match format {
                StdoutFormat::Rgba => Format::RGBA,
                StdoutFormat::Y4m => Format::Y4M,
            }),
            quality: self.quality,
            colors: self.colors,
            fast: self.fast,
            plays: self.plays,
            max_size: self.max_size,
            matte: self.matte,
            sheet: self.sheet,
            columns: self.columns,
            padding: self.padding.unwrap_or(0),
            extrude: self.extrude.unwrap_or(0),
            power_of_two: self.power_of_two,
            max_side: self.max_side,
            pivot: self.pivot,
            trim: self.trim,
            premultiplied: self.premultiplied,
            additive: self.additive,
            bit_depth: self.bit_depth,
            reverse: self.reverse,
            ping_pong: self.ping_pong,
            audio: self.audio.clone(),
            palette: palette.unwrap_or_default(),
            dither: self.dither,
            hard_alpha: self.hard_alpha,
            upscale: self.upscale,
            pass: None,
            trimmed: None,
        })
    }

    /// The scene's `[export]`, for frames at `scale` and with the sound of `--over`. In
    /// [`options`](Self::options) a flag of 0 looks like no flag, so those are put in here.
    pub fn defaults(&self, scene: &Scene, scale: f64) -> Export {
        let own = scene.spec().export.scaled(scale);
        // Its sound would not go with frames in another order.
        let is_in_order = !(self.reverse || self.ping_pong || own.reverse || own.ping_pong);
        let footage = scene.source().over.as_ref().and_then(Over::sound).filter(|_| is_in_order);
        Export {
            audio: footage.map(|file| SoundFile(file.into())).or(own.audio),
            padding: self.padding.or(own.padding),
            extrude: self.extrude.or(own.extrude),
            ..own
        }
    }

    /// The file that the flags read, which no output may replace.
    pub fn input_file(&self) -> Option<PathBuf> {
        self.palette.clone().filter(|path| path.is_file())
    }
}

/// A megabyte is a million bytes, the smaller reading, so the file fits a limit meant either way.
fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::parse_size(text.trim()).ok();
    bytes.filter(|&bytes| bytes > 0).ok_or("give a size above 0, such as 5MB, 800kB or 2MiB")
}

fn matte(text: &str) -> Result<[u8; 3], &'static str> {
    match Srgba::parse(text).map(Srgba::to_bytes) {
        Some([r, g, b, 255]) => Ok([r, g, b]),
        _ => Err("give an opaque CSS colour, such as white or \"#202030\""),
    }
}

fn point(text: &str) -> Result<[f64; 2], &'static str> {
    let read = |(x, y): (&str, &str)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]);
    text.split_once(',').and_then(read).ok_or("give two numbers, such as 64,120")
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_read_in_decimal_and_binary_units() {
        let read = ["5MB", "1.5 mb", "800k", "2MiB", "123", "0", "-1MB", "5 parsecs", "MB"]
            .map(|text| super::size(text).ok());
        let sizes = [5_000_000, 1_500_000, 800_000, 2_097_152, 123].map(Some);
        assert_eq!((&read[..5], &read[5..]), (&sizes[..], &[None; 4][..]));
    }
}
