//! `sparkreel render`.

use super::{
    Status,
    console::{self, Watched},
    output::OutputArgs,
    run_args::RunArgs,
};
use crate::{Result, clip::Clip, encode::Output};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A scene file, or the name of a shipped scene
    scene: PathBuf,
    /// x.gif, x.apng, x.png, x_%04d.png, dir/, x.mp4, x.webm, or - [default: NAME.gif]
    #[arg(short, long = "output", value_name = "OUT")]
    out: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let common = &args.run.common;
    common.start_threads()?;
    let scene = args.run.load(&args.scene)?;
    let out = args.out.clone().unwrap_or_else(|| format!("{}.gif", scene.name()).into());
    let output = Output::new(&out, &args.output.options()?)?;
    let render = args.run.render(&scene)?;
    scene.protect_inputs(&output.files(render.info()))?;
    let written = output.write(&Watched { clip: &render, quiet: common.quiet })?;
    written.notes.iter().for_each(|note| common.note(note));
    if !common.quiet && !output.is_stdout() && std::io::IsTerminal::is_terminal(&std::io::stderr())
    {
        console::tell(format_args!(
            "wrote {} ({})",
            out.display(),
            indicatif::DecimalBytes(written.bytes)
        ));
    }
    Ok(Status::Success)
}
