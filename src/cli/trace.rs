//! `sparkreel trace`.

use super::{Status, run_args::RunArgs};
use crate::{Result, pipeline};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A scene file, or the name of a shipped scene
    scene: PathBuf,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.run.common.start_threads()?;
    let scene = args.run.load(&args.scene)?;
    let layers: Vec<usize> = (0..scene.spec().layers.len()).collect();
    pipeline::write_trace(
        &scene,
        &args.run.frame_numbers(&scene)?,
        &layers,
        &mut std::io::stdout().lock(),
    )?;
    Ok(Status::Success)
}
