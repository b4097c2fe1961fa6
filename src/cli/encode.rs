//! `sparkreel encode`.

use super::{
    Status,
    console::{self, Watched},
    output::OutputArgs,
    run_args::CommonArgs,
};
use crate::{
    Error, Result,
    clip::Clip,
    encode::{FrameFolder, Output},
    paths::Inputs,
};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of PNG frames, which are read in the order of their numbers
    dir: PathBuf,
    /// x.gif, x.apng, x.png, x_%04d.png, dir/, x.mp4, x.webm, or -
    #[arg(short, long = "output", value_name = "OUT")]
    out: PathBuf,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = 25.0, allow_negative_numbers = true)]
    fps: f64,
    #[command(flatten)]
    common: CommonArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let common = &args.common;
    common.start_threads()?;
    let output = Output::new(&args.out, &args.output.options()?)?;
    if common.json && output.is_stdout() {
        return Err(Error::input("--json and `-o -` both need standard output; drop one of them"));
    }
    let folder = FrameFolder::open(&args.dir, args.fps)?;
    let mut inputs = Inputs::default();
    inputs.add(folder.files().iter().chain(&args.output.input_file()));
    output.files(folder.info()).iter().try_for_each(|file| inputs.spare(file))?;
    let mut written = output.write(&Watched { clip: &folder, quiet: common.quiet })?;
    written.notes.extend(crate::resume::doubt(folder.files()));
    written.notes.iter().for_each(|note| common.note(note));
    if common.json {
        let files: Vec<_> = written.files.iter().map(|file| file.to_string_lossy()).collect();
        let frames = folder.info().length;
        console::print(
            json!({ "frames": frames, "files": files, "bytes": written.bytes, "notes": written.notes }),
        )?;
    }
    Ok(Status::Success)
}
