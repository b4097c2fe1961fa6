//! `sparkreel sweep`.

use crate::cli::{
    Status,
    console::Watched,
    output::OutputArgs,
    run_args::RunArgs,
    summary::{Reporter, Summary},
    template::Template,
};
use crate::{
    Error, Result, Scene,
    base::{clip::Clip, files::interrupt},
    cli::sweep::{Axis, Grid, Variants},
    encode::Output,
    render::SceneClip,
    scene::export::Export,
};
use std::{collections::BTreeSet, path::PathBuf, time::Instant};

#[derive(clap::Args)]
pub struct Args {
    /// A scene file, the name of a shipped scene, or - for standard input
    scene: PathBuf,
    /// A key and its values: KEY=A,B,C, or KEY=A..B:STEP with B not included; once or twice
    #[arg(long = "vary", value_name = "KEY=VALUES", required = true)]
    axes: Vec<Axis>,
    /// x.png for a still (the middle frame, or --frame), x.gif for an animation, or as for `render`
    #[arg(short, long = "output", value_name = "OUT")]
    pub out: PathBuf,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.run.common.start_threads()?;
    let reporter = Reporter::new(&args.run.common, &args.out)?;
    let mut status = Status::Success;
    match sweep(args) {
        Ok(summary) => reporter.success(&summary)?,
        Err(error) => {
            reporter.failure(&mut status, &args.scene.to_string_lossy(), None, None, error)?
        }
    }
    Ok(status)
}

fn sweep(args: &Args) -> Result<Summary> {
    let (start, run) = (Instant::now(), &args.run);
    let variants = Variants::new(&args.axes)?;
    let scenes = load(args, &variants)?;
    let cells = scenes.iter().map(|scene| SceneClip::new(scene, run.scale(), Vec::new()));
    let cells = cells.collect::<Result<Vec<_>>>()?;
    let mut grid = Grid::new(&cells, &variants)?;

    let first = &scenes[0];
    let out = Template::new(&args.out).fill(first.name(), first.spec().seed)?;
    // A grid is a picture to look at, and no sprite.
    let export = args.output.defaults(first, run.scale());
    let export = Export { sheet: false, atlas: false, trim: false, ..export };
    let output = Output::new(&out, &export.options_for(&out, &args.output.options()?))?;
    let (length, asked) = (grid.info().length, run.frame_range(grid.info().length));
    if let Some(frame) = [asked.start(), asked.end()].into_iter().find(|&&frame| frame >= length) {
        let message =
            format!("there is no frame {frame}; the sweep has frames 0 to {}", length - 1);
        return Err(Error::input(message).about(&first.source().label));
    }
    let frames: Vec<u32> = asked.collect();
    // Most effects have not begun at frame 0.
    grid.select(if output.is_still() { vec![frames[frames.len() / 2]] } else { frames });

    let mut inputs = run.input_files(std::slice::from_ref(&args.scene));
    inputs.add(scenes.iter().flat_map(Scene::files).chain(&args.output.input_file()));
    let mut written =
        output.write_over(&Watched { clip: &grid, quiet: run.common.quiet }, &inputs)?;
    written.notes.extend(Template::new(&args.out).notes(&output));
    Ok(Summary {
        scene: first.source().label.clone(),
        seed: grid.info().seed,
        row: None,
        pass: None,
        out,
        frames: grid.info().frames.len(),
        skipped: 0,
        written,
        stats: grid.stats(),
        total: start.elapsed(),
    })
}

/// Every variant, checked before any is drawn. A note that several share is printed once.
fn load(args: &Args, variants: &Variants) -> Result<Vec<Scene>> {
    let source = args.run.source(&args.scene)?;
    let variant = |changes: &Vec<_>| {
        interrupt::check()?;
        let mut source = source.clone();
        source.overrides.extend_from_slice(changes);
        Scene::new(source)
    };
    let scenes = variants.cells.iter().map(variant).collect::<Result<Vec<_>>>()?;
    for note in scenes.iter().flat_map(Scene::warnings).collect::<BTreeSet<_>>() {
        args.run.common.note(&format!("{}: {note}", source.label));
    }
    Ok(scenes)
}
