//! `sparkreel encode`.

use super::{
    Status,
    console::{self, Watched},
    output::OutputArgs,
    render::resume,
    run_args::{CommonArgs, OPEN_END, frame_range, frame_rate, scale},
    template,
};
use crate::{
    Error, Result,
    base::{
        clip::{Clip, ClipInfo},
        files::paths::Inputs,
        limits,
    },
    encode::{Footage, FrameFolder, Output, OutputOptions, Resized, Setting},
};
use serde_json::json;
use std::{ops::Range, path::PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A GIF, an APNG, a WebP, a video, or a folder of PNG frames in the order of their numbers
    #[arg(value_name = "FILE_OR_DIR")]
    input: PathBuf,
    #[arg(short, long = "output", value_name = "OUT", help = Output::names())]
    pub out: PathBuf,
    /// Frames a second, such as 12.5 or 30000/1001; a file keeps its duration [default: a file's own, or 25]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = frame_rate)]
    fps: Option<f64>,
    /// Only this frame, counting from 0
    #[arg(long, value_name = "N", conflicts_with = "frames")]
    #[arg(value_parser = clap::value_parser!(u32).range(..i64::from(limits::FRAMES)))]
    frame: Option<u32>,
    /// Only frames from A up to but not including B; either may be left out
    #[arg(long, value_name = "A..B", value_parser = frame_range)]
    frames: Option<Range<u32>>,
    /// Resize to this many times the size
    #[arg(long, value_name = "X", value_parser = scale, allow_negative_numbers = true)]
    scale: Option<f64>,
    /// Resize to this width, keeping the shape
    #[arg(long, value_name = "PX", conflicts_with = "scale")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(limits::SIDE)))]
    width: Option<u32>,
    #[command(flatten)]
    pub common: CommonArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.common.start_threads()?;
    let options = args.output.options()?;
    let output = Output::new(&args.out, &options)?;
    args.common.check_output(&args.out)?;
    if let Some(fps) = args.fps.filter(|&fps| fps <= 0.0) {
        return Err(Error::input(format!("--fps must be above 0, not {fps}")));
    }
    if args.input.is_file() { from_file(args, output, options) } else { from_folder(args, &output) }
}

fn from_folder(args: &Args, output: &Output) -> Result<Status> {
    let mut folder = FrameFolder::open(&args.input, args.fps.unwrap_or(25.0))?;
    folder.select(args.range(folder.info())?);
    let clip = Resized::new(&folder, args.size(folder.info())?);
    write(args, output, &clip, folder.files(), Vec::new())
}

fn from_file(args: &Args, mut output: Output, mut options: OutputOptions) -> Result<Status> {
    let (mut footage, format) = (Footage::open(&args.input)?, output.format());
    args.fps.map_or(Ok(()), |fps| footage.resample(fps))?;
    footage.select(args.range(footage.info())?);
    let mut notes = Vec::new();
    if footage.is_uneven() && !format.has_delays() {
        if !format.is_still() {
            let fps = footage.info().fps;
            footage.resample(fps)?;
            notes.push(format!("the frames last for different times, which are kept at {fps} fps"));
        } else if footage.info().frames.len() > 1 {
            notes.push("the frames last for different times, which files do not keep; give --fps to repeat them".into());
        }
    }
    if format.takes(Setting::Audio) && options.audio.is_none() && !options.reorders() {
        options.audio = footage.sound().map(PathBuf::from);
        output = Output::new(&args.out, &options)?;
    }
    let size = args.size(footage.info())?;
    footage.decode_at(size);
    write(args, &output, &Resized::new(&footage, size), std::slice::from_ref(&args.input), notes)
}

impl Args {
    fn range(&self, &ClipInfo { length, .. }: &ClipInfo) -> Result<Range<u32>> {
        let asked = self.frame.map(|frame| frame..frame + 1).or(self.frames.clone());
        let Range { start, end } = asked.unwrap_or(0..OPEN_END);
        let end = if end == OPEN_END { length } else { end };
        if start < length && end <= length {
            return Ok(start..end);
        }
        Err(Error::input(format!(
            "{} has no frame {}; it has {length}, so --frames goes up to 0..{length}",
            self.input.display(),
            start.max(end - 1)
        )))
    }

    fn size(&self, info: &ClipInfo) -> Result<[u32; 2]> {
        let by_width = self.width.map(|width| f64::from(width) / f64::from(info.width));
        let scale = by_width.or(self.scale).unwrap_or(1.0);
        let [width, height] =
            [info.width, info.height].map(|side| (f64::from(side) * scale).round().max(1.0));
        if width.max(height) > f64::from(limits::SIDE) {
            return Err(Error::input(format!(
                "{} makes frames of {width}x{height}; the limit is {} a side",
                if by_width.is_some() { "--width" } else { "--scale" },
                limits::SIDE
            )));
        }
        Ok([width as u32, height as u32])
    }
}

/// `sources` are the files that the clip reads.
fn write(
    args: &Args,
    output: &Output,
    clip: &dyn Clip,
    sources: &[PathBuf],
    notes: Vec<String>,
) -> Result<Status> {
    let common = &args.common;
    let inputs = Inputs::of(sources.iter().chain(&args.output.input_file()));
    let mut written = output.write_over(&Watched { clip, quiet: common.quiet }, &inputs)?;
    written.notes.extend(notes.into_iter().chain(template::literal_notes(output)));
    written.notes.iter().for_each(|note| common.note(note));
    // The output is probably wrong, so even --quiet does not hide this.
    if let Some(doubt) = resume::doubt(sources).filter(|_| args.input.is_dir()) {
        console::tell(format_args!("warning: {doubt}"));
        written.notes.push(doubt);
    }
    if common.json {
        let files: Vec<_> = written.files.iter().map(|file| file.to_string_lossy()).collect();
        let frames = output.arranged(clip.info()).frames.len();
        console::print(json!({
            "ok": true,
            "error": null,
            "files": files,
            "frames": frames,
            "bytes": written.bytes,
            "notes": written.notes,
        }))?;
    }
    Ok(Status::Success)
}
