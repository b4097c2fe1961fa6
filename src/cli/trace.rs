//! `sparkreel trace`.

use super::{Status, run_args::RunArgs};
use crate::{
    Error, Result, Scene,
    render::{self, TraceFormat},
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A scene file, the name of a shipped scene, or - for standard input
    scene: PathBuf,
    /// Only this layer; repeat it for several [default: all]
    #[arg(long = "layer", value_name = "NAME")]
    layers: Vec<String>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.run.common.start_threads()?;
    let scene = args.run.load(&args.scene)?;
    let layers = layers(&scene, &args.layers)?;
    let format = if args.run.common.json { TraceFormat::JsonLines } else { TraceFormat::Csv };
    let frames = args.run.frame_numbers(&scene)?;
    render::write_trace(&scene, &frames, &layers, format, &mut std::io::stdout().lock())?;
    Ok(Status::Success)
}

/// The indices of the layers that were asked for, in the scene's order.
fn layers(scene: &Scene, asked: &[String]) -> Result<Vec<usize>> {
    let spec = scene.spec();
    let traced = || spec.particle_layers().map(|(index, _)| (index, &spec.layers[index].name));
    if let Some(wrong) = asked.iter().find(|&name| traced().all(|(_, known)| known != name)) {
        let hint = crate::scene::suggest(wrong, traced().map(|(_, name)| name.as_str()));
        let message = format!("--layer: there is no layer of particles `{wrong}`; {hint}");
        return Err(Error::input(message).about(&scene.source().label));
    }
    let wanted = traced().filter(|(_, name)| asked.is_empty() || asked.contains(name));
    Ok(wanted.map(|(index, _)| index).collect())
}
