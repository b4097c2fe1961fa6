//! `sparkreel render`: each scene with each row and each seed, one after another.

mod atlas;
mod batch;
mod fingerprint;
mod job;
mod passes;
mod receipt;
pub mod resume;
mod rows;
mod shard;
mod targets;

pub use batch::variant;

use super::{
    Status,
    output::OutputArgs,
    run_args::RunArgs,
    summary::{Reporter, Summary},
};
use crate::{Error, ErrorKind, Result, encode::Output};
use atlas::Atlas;
use batch::{Batch, Failed};
use job::Job;
use passes::PassArgs;
use rows::RowArgs;
use shard::Shard;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Scene files, names of shipped scenes, or - for standard input
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[arg(short, long = "output", value_name = "OUT", default_value = "{name}.gif")]
    #[arg(help = format!("{}; {{name}}, {{seed}}, {{row}} and {{pass}} are filled in", Output::names()))]
    pub out: PathBuf,
    /// Render only every Nth frame, starting with the Ith: one of N machines' shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep the frames, or the rows' files, that this same job has already finished
    #[arg(long)]
    resume: bool,
    /// Put all the scenes, seeds or rows in one sheet, with an animation for each
    #[arg(long, help_heading = "Sprite sheets")]
    atlas: bool,
    /// What each animation of an atlas is called, with the placeholders of OUT [default: {name},
    /// and _{row} and _{seed} if those vary]
    #[arg(long, value_name = "NAME", help_heading = "Sprite sheets")]
    animation: Option<String>,
    #[command(flatten)]
    rows: RowArgs,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    passes: PassArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.run.common.start_threads()?;
    if args.atlas {
        targets::check_atlas(args)?;
    }
    let reporter = Reporter::new(&args.run.common, &args.out)?;
    let mut status = Status::Success;
    match render(args, &reporter, &mut status) {
        // What failed before the reader left has still failed.
        Err(error) if error.kind() == ErrorKind::ClosedPipe => Ok(status.max(Status::of(&error))),
        outcome => outcome.map(|()| status),
    }
}

fn render(args: &Args, reporter: &Reporter, status: &mut Status) -> Result<()> {
    let mut batch = Batch::new(args)?;
    for path in &args.scenes {
        for Failed { row, error } in batch.add(path)? {
            reporter.failure(status, &path.to_string_lossy(), None, row, error)?;
        }
    }
    batch.check()?;
    let (atlases, all_loaded) = (Atlas::all(batch.jobs())?, *status == Status::Success);
    let mut report = |job: Job, seed, row, outcomes: Vec<Result<Summary>>| {
        outcomes.into_iter().try_for_each(|outcome| match outcome {
            Ok(summary) => reporter.success(&summary),
            Err(error) => reporter.failure(status, &job.planned.source.label, seed, row, error),
        })
    };
    for job in batch.jobs().filter(|job| job.planned.targets.animation.is_none()) {
        report(job, Some(job.seed), job.row(), job.run())?;
    }
    if !all_loaded && !atlases.is_empty() {
        return Err(Error::input("no atlas is written, since it would lack what did not load"));
    }
    atlases.iter().try_for_each(|atlas| report(atlas.first(), None, None, atlas.run()))
}
