//! `sparkreel diff`.

use super::{
    Status,
    comparison::{ComparisonArgs, announce, require_extension},
    run_args::CommonArgs,
};
use crate::{
    Result,
    encode::png_files,
    files,
    golden::{Run, compare_files},
    interrupt,
    paths::Inputs,
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// What is expected: a PNG, a GIF, an animated PNG or a folder of PNG frames
    #[arg(value_name = "A")]
    expected: PathBuf,
    /// What to compare with it
    #[arg(value_name = "B")]
    actual: PathBuf,
    /// Write a diff picture of the first frame that differs
    #[arg(long, short, value_name = "FILE.png")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub common: CommonArgs,
    #[command(flatten)]
    comparison: ComparisonArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let Args { expected, actual, output, common, comparison } = args;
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
    let mut verdict = compare_files(expected, actual, &comparison.tolerance(), &interrupt::check)?;
    if let Some(output) = output
        && let Some(png) = verdict.exhibits.iter().find_map(|exhibit| exhibit.diff.as_ref())
    {
        files::write(output, png)?;
        verdict.messages.push(format!("the diff picture is {}", output.display()));
    }
    announce(&verdict, common)?;
    comparison.finish(&Run { verdicts: vec![verdict], orphans: Vec::new() }, common)
}
