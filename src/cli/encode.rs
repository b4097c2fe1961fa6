//! `sparkreel encode`.

use super::{
    Status,
    console::{self, Watched},
    output::OutputArgs,
    render::resume,
    run_args::{CommonArgs, frame_rate},
    template,
};
use crate::{
    Result,
    base::{clip::Clip, files::paths::Inputs},
    encode::{FrameFolder, Output},
};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of PNG frames, which are read in the order of their numbers
    dir: PathBuf,
    #[arg(short, long = "output", value_name = "OUT", help = Output::names())]
    pub out: PathBuf,
    /// Frames a second, such as 25, 12.5 or 30000/1001
    #[arg(long, value_name = "N", default_value_t = 25.0, allow_negative_numbers = true)]
    #[arg(value_parser = frame_rate)]
    fps: f64,
    #[command(flatten)]
    pub common: CommonArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let common = &args.common;
    common.start_threads()?;
    let output = Output::new(&args.out, &args.output.options()?)?;
    common.check_output(&args.out)?;
    let folder = FrameFolder::open(&args.dir, args.fps)?;
    let inputs = Inputs::of(folder.files().iter().chain(&args.output.input_file()));
    let mut written =
        output.write_over(&Watched { clip: &folder, quiet: common.quiet }, &inputs)?;
    written.notes.extend(template::literal_notes(&output));
    written.notes.iter().for_each(|note| common.note(note));
    // The output is probably wrong, so even --quiet does not hide this.
    if let Some(doubt) = resume::doubt(folder.files()) {
        console::tell(format_args!("warning: {doubt}"));
        written.notes.push(doubt);
    }
    if common.json {
        let files: Vec<_> = written.files.iter().map(|file| file.to_string_lossy()).collect();
        let frames = folder.info().length;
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
