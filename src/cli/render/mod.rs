//! `sparkreel render`: each scene with each seed, one after another.

mod batch;
mod fingerprint;
mod passes;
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
    base::{
        clip::{Clip, ClipInfo},
        files::paths::Inputs,
    },
    encode::{Output, OutputOptions, Written},
    render::Stats,
    scene::Override,
};
use batch::{Batch, Planned};
use fingerprint::Fingerprint;
use passes::PassArgs;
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
    #[arg(help = format!("{}; {{name}}, {{seed}} and {{pass}} are filled in", Output::names()))]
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
    #[command(flatten)]
    passes: PassArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.run.common.start_threads()?;
    let options = args.output.options()?;
    let targets = args.passes.targets(&args.out, &options)?;
    let reporter = Reporter::new(&args.run.common, &args.out)?;
    let mut inputs = args.run.input_files(&args.scenes);
    inputs.add(args.output.input_file());
    let mut batch = Batch::new(&args.run, &targets, inputs);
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
                for outcome in job.run(&targets) {
                    match outcome {
                        Ok(summary) => reporter.success(&summary)?,
                        Err(error) => {
                            reporter.failure(
                                &mut status,
                                &planned.source.label,
                                Some(seed),
                                error,
                            )?;
                        }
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

/// One of the outputs that each job writes. Its name has `{name}` and `{seed}` yet to be filled in.
#[derive(Clone)]
pub struct Target {
    out: PathBuf,
    options: OutputOptions,
}

/// An output that this run may write.
struct Claim<'a> {
    output: &'a Output,
    ledger: Option<Ledger<'a>>,
    /// The frames to draw, and how many more of the run's share are finished already.
    left: Vec<u32>,
    skipped: usize,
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

    fn output(&self, target: &Target) -> Result<Output> {
        let out = Template::new(&target.out).fill(&self.planned.source.name, self.seed)?;
        Output::new(&out, &target.options)
    }

    /// How each target's output ended.
    fn run(&self, targets: &[Target]) -> Vec<Result<Summary>> {
        match targets {
            [only] if only.options.pass.is_none() => vec![self.run_one(only)],
            _ => self.run_passes(targets).unwrap_or_else(|error| vec![Err(error)]),
        }
    }

    fn run_one(&self, target: &Target) -> Result<Summary> {
        let (run, start, scene) = (&self.args.run, Instant::now(), self.scene()?);
        let (output, asked) = (self.output(target)?, run.clip(&scene)?);
        let info = asked.info().clone();
        let claim =
            self.claim(&output, &info, &|| Fingerprint::of(&scene, run.scale(), self.options))?;
        let clip = asked.only(claim.left.clone()).for_passes(self.options);
        let watched = Watched { clip: &clip, quiet: run.common.quiet };
        let written = output.spare(&watched, self.inputs)?.write()?;
        self.finish(target, claim, written, clip.stats(), start)
    }

    fn claim<'o>(
        &self,
        output: &'o Output,
        info: &'o ClipInfo,
        job: &dyn Fn() -> Result<Fingerprint>,
    ) -> Result<Claim<'o>> {
        let Args { shard, resume, .. } = self.args;
        let share = shard.map_or_else(|| info.frames.clone(), |shard| shard.take(&info.frames));
        let ledger = match output.frame_file(info, 0) {
            Some(_) => Ledger::new(output, info, job()?),
            None if shard.is_some() || *resume => return Err(needs_frame_files(output.path())),
            None => None,
        };
        let existing = if *resume { Existing::Resume } else { Existing::Replace };
        let left = match &ledger {
            Some(ledger) => ledger.begin(&share, existing)?,
            None => share.clone(),
        };
        Ok(Claim { output, ledger, skipped: share.len() - left.len(), left })
    }

    fn finish(
        &self,
        target: &Target,
        Claim { output, ledger, left: drawn, skipped }: Claim,
        mut written: Written,
        stats: Stats,
        start: Instant,
    ) -> Result<Summary> {
        written.notes.extend(Template::new(&target.out).notes(output));
        let foreign = ledger.map_or(Ok(Vec::new()), |ledger| ledger.finish(&drawn))?;
        // A shard sees the frames that the other shards have yet to replace.
        if let (Some(first), None) = (foreign.first(), self.args.shard) {
            written.notes.push(format!(
                "{} frames, from {} on, are left from another scene, seed or override",
                foreign.len(),
                first.display()
            ));
        }
        Ok(Summary {
            scene: self.planned.source.label.clone(),
            seed: Some(self.seed),
            pass: target.options.pass,
            out: output.path().into(),
            frames: drawn.len(),
            skipped,
            written,
            stats,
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
