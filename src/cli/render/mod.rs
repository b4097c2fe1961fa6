//! `sparkreel render`: each scene with each seed, one after another.

mod batch;
mod fingerprint;
pub mod resume;
mod shard;

use super::{
    Status,
    console::Watched,
    output::OutputArgs,
    run_args::RunArgs,
    summary::{Reporter, Summary},
    template::Template,
};
use crate::{
    Error, ErrorKind, Result, Scene,
    base::{clip::Clip, files::paths::Inputs},
    encode::{Output, OutputOptions},
    scene::Override,
};
use batch::{Batch, Planned};
use fingerprint::Fingerprint;
use resume::{Existing, Ledger};
use shard::Shard;
use std::{
    path::{Path, PathBuf},
    time::Instant,
};

#[derive(clap::Args)]
pub struct Args {
    /// Scene files, names of shipped scenes, or - for standard input
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[arg(short, long = "output", value_name = "OUT", default_value = "{name}.gif")]
    #[arg(help = format!("{}; {{name}} and {{seed}} are filled in", Output::names()))]
    pub out: PathBuf,
    /// Render only every Nth frame, starting with the Ith: one of N machines' shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep the frames that this same job has already finished
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.run.common.start_threads()?;
    let options = args.output.options()?;
    let template = Template::new(&args.out);
    let reporter = Reporter::new(&args.run.common, &args.out)?;
    let mut inputs = args.run.input_files(&args.scenes);
    inputs.add(args.output.input_file());
    let mut batch = Batch::new(&args.run, &template, &options, inputs);
    let mut status = Status::Success;
    let mut work = || {
        for path in &args.scenes {
            if let Err(error) = batch.add(path) {
                reporter.failure(&mut status, &path.to_string_lossy(), None, error)?;
            }
        }
        batch.check()?;
        for planned in batch.scenes() {
            for seed in planned.seeds.clone() {
                let job = Job { args, options: &options, inputs: batch.inputs(), planned, seed };
                match template.fill(&planned.source.name, seed).and_then(|out| job.run(&out)) {
                    Ok(summary) => reporter.success(&summary)?,
                    Err(error) => {
                        reporter.failure(&mut status, &planned.source.label, Some(seed), error)?;
                    }
                }
            }
        }
        Ok::<(), Error>(())
    };
    match work() {
        // What failed before the reader left has still failed.
        Err(error) if error.kind() == ErrorKind::ClosedPipe => Ok(status.max(Status::of(&error))),
        outcome => outcome.map(|()| status),
    }
}

/// One scene with one seed.
struct Job<'a> {
    args: &'a Args,
    options: &'a OutputOptions,
    inputs: &'a Inputs,
    planned: &'a Planned,
    seed: u64,
}

impl Job<'_> {
    fn scene(&self) -> Result<Scene> {
        if let Some(scene) = self.planned.kept.as_ref().filter(|s| s.spec().seed == self.seed) {
            return Ok(scene.clone());
        }
        let mut source = self.planned.source.clone();
        source.overrides.push(Override::new("seed", self.seed));
        Scene::new(source)
    }

    fn run(&self, out: &Path) -> Result<Summary> {
        let Args { run, shard, resume, .. } = self.args;
        let (start, scene) = (Instant::now(), self.scene()?);
        let output = Output::new(out, self.options)?;
        let asked = run.clip(&scene)?;
        let info = asked.info().clone();
        let share = shard.map_or_else(|| info.frames.clone(), |shard| shard.take(&info.frames));
        let ledger = match output.frame_file(&info, 0) {
            Some(_) => {
                Ledger::new(&output, &info, Fingerprint::of(&scene, run.scale(), self.options)?)
            }
            None if shard.is_some() || *resume => return Err(needs_frame_files(out)),
            None => None,
        };
        let existing = if *resume { Existing::Resume } else { Existing::Replace };
        let left = match &ledger {
            Some(ledger) => ledger.begin(&share, existing)?,
            None => share.clone(),
        };
        let clip = asked.only(left).for_passes(self.options);
        let drawn = &clip.info().frames;
        let watched = Watched { clip: &clip, quiet: run.common.quiet };
        let mut written = output.spare(&watched, self.inputs)?.write()?;
        written.notes.extend(Template::new(&self.args.out).notes(&output));
        let foreign = ledger.map_or(Ok(Vec::new()), |ledger| ledger.finish(drawn))?;
        // A shard sees the frames that the other shards have yet to replace.
        if let (Some(first), None) = (foreign.first(), shard) {
            written.notes.push(format!(
                "{} frames, from {} on, are left from another scene, seed or override",
                foreign.len(),
                first.display()
            ));
        }
        Ok(Summary {
            scene: scene.source().label.clone(),
            seed: Some(self.seed),
            out: out.into(),
            frames: drawn.len(),
            skipped: share.len() - drawn.len(),
            written,
            stats: clip.stats(),
            total: start.elapsed(),
        })
    }
}

fn needs_frame_files(out: &Path) -> Error {
    Error::input(format!(
        "--shard and --resume need a file for each frame, and `{0}` is not that; render with \
         -o frames/, and then run `sparkreel encode frames/ -o {0}`",
        out.display()
    ))
}
