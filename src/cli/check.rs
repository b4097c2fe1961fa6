//! `sparkreel check`, `list` and `schema`.

use super::{Status, console, run_args::RunArgs};
use crate::{Result, base::clip::Clip, scene::shipped};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// Scene files, names of shipped scenes, or - for standard input
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    pub run: RunArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.run.common.start_threads()?;
    let mut status = Status::Success;
    for path in &args.scenes {
        let outcome = summary(&args.run, path);
        if let Err(error) = &outcome {
            status = status.max(Status::of(error));
        }
        if args.run.common.json {
            let error = outcome.err().map(|error| error.to_string());
            console::print(
                serde_json::json!({ "scene": path.to_string_lossy(), "ok": error.is_none(), "error": error }),
            )?;
        } else if let (Ok(summary), false) = (outcome, args.run.common.quiet) {
            console::print(format_args!("{}: ok, {summary}", path.display()))?;
        }
    }
    Ok(status)
}

fn summary(run: &RunArgs, path: &Path) -> Result<String> {
    let scene = run.load(path)?;
    let info = run.clip(&scene)?.info().clone();
    // Here alone, since a short render of the scene has no use for them.
    let tested = scene.for_goldens()?;
    let last = tested.golden_frames().into_iter().flatten().max();
    if let Some(frame) = last.filter(|&&frame| frame >= tested.frame_count()) {
        run.common.note(&format!(
            "{}: `golden_frames` names frame {frame}, and the clip has frames 0 to {}, so \
             `sparkreel test --update` will refuse it",
            scene.source().label,
            tested.frame_count() - 1
        ));
    }
    Ok(format!("{}x{}, {} frames at {} fps", info.width, info.height, info.length, info.fps))
}

/// Only a terminal gets the headings, so that a script reads one scene from each line.
pub fn list() -> Result<Status> {
    for scenes in shipped::SCENES.chunk_by(|a, b| a.kind == b.kind) {
        if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            console::print(format_args!("\n{}", scenes[0].kind))?;
        }
        for scene in scenes {
            console::print(format_args!("{:12} {}", scene.name, scene.description()))?;
        }
    }
    Ok(Status::Success)
}

pub fn schema() -> Result<Status> {
    console::print(format_args!("{:#}", crate::scene::schema::schema()))?;
    Ok(Status::Success)
}
