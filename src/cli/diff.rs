//! `sparkreel diff`.

use super::{
    Status,
    comparison::{ComparisonArgs, announce, require_extension},
    run_args::{CommonArgs, frame_rate},
};
use crate::{
    Result,
    base::files::{self, interrupt, paths::Inputs},
    encode::png_files,
    golden::{Pairing, Run, compare_files},
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// What is expected: a picture, an animated GIF, PNG or WebP, or a folder of PNG files
    #[arg(value_name = "A")]
    expected: PathBuf,
    /// What to compare with it
    #[arg(value_name = "B")]
    actual: PathBuf,
    /// Write a diff picture of the first frame that differs
    #[arg(long, short, value_name = "FILE.png")]
    output: Option<PathBuf>,
    /// Pair the frames by when they are shown, so that a held frame equals its repeats
    #[arg(long)]
    by_time: bool,
    /// With --by-time, the frames a second of a folder
    #[arg(long, value_name = "N", default_value_t = 25.0, value_parser = rate, requires = "by_time")]
    fps: f64,
    #[command(flatten)]
    pub common: CommonArgs,
    #[command(flatten)]
    comparison: ComparisonArgs,
}

fn rate(text: &str) -> Result<f64, String> {
    let rate = Some(frame_rate(text)?).filter(|rate| (0.001..=1000.0).contains(rate));
    rate.ok_or("give a rate from 0.001 to 1000".into())
}

pub fn run(args: &Args) -> Result<Status> {
    let Args { expected, actual, output, by_time, fps, common, comparison } = args;
    common.start_threads()?;
    let mut inputs = Inputs::default();
    for clip in [expected, actual] {
        inputs.add_clip(clip, &png_files(clip).unwrap_or_default());
    }
    if let Some(output) = output {
        require_extension("-o", output, &["png"])?;
        inputs.spare(output)?;
    }
    comparison.check_reports(|path| inputs.spare(path))?;
    let pairing = if *by_time { Pairing::ByTime { fps: *fps } } else { Pairing::Plain };
    let mut verdict =
        compare_files(expected, actual, pairing, &comparison.tolerance(), &interrupt::check)?;
    if let Some(output) = output
        && let Some(png) = verdict.exhibits.iter().find_map(|exhibit| exhibit.diff.as_ref())
    {
        files::write(output, png)?;
        verdict.messages.push(format!("the diff picture is {}", output.display()));
    }
    announce(&verdict, common)?;
    comparison.finish(&Run { verdicts: vec![verdict], orphans: Vec::new() }, common)
}
