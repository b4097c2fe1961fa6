//! What `test` and `diff` share: the flags for tolerances and reports, and saying the outcome.

use super::{Status, console, run_args::CommonArgs};
use crate::{
    Error, ErrorKind, Result,
    base::files::{self, AtomicFile},
    golden::{Allowance, Levels, Run, Tolerance, Verdict, report},
};
use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Comparison")]
pub struct ComparisonArgs {
    /// Forgive a pixel that is off by at most this of 255 in each channel: N, or R,G,B,A
    #[arg(long, value_name = "LEVELS")]
    tolerance: Option<Levels>,
    /// Forgive a pixel that looks at most this different: Oklab distance × 100, where 2 is just
    /// noticeable
    #[arg(long, value_name = "X", value_parser = delta_e)]
    max_delta_e: Option<f32>,
    /// Allow this many other differing pixels in a frame: a count, or a share such as 0.1%
    #[arg(long, value_name = "N")]
    max_pixels: Option<Allowance>,
    /// Write one self-contained page that shows the differences
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
}

fn delta_e(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|x| (0.0..=100.0).contains(x)).ok_or("give a number from 0 to 100")
}

impl ComparisonArgs {
    pub fn tolerance(&self) -> Tolerance {
        Tolerance {
            levels: self.tolerance.unwrap_or_default(),
            delta_e: self.max_delta_e,
            pixels: self.max_pixels.unwrap_or_default(),
        }
    }

    /// Finds a report that cannot be written before any work is done. `allow` may refuse its path.
    pub fn check_reports(&self, allow: impl Fn(&Path) -> Result<()>) -> Result<()> {
        let reports =
            [("--report", &self.report, &["html", "htm"][..]), ("--junit", &self.junit, &["xml"])];
        for (flag, path, extensions) in reports {
            let Some(path) = path else { continue };
            // Otherwise `--report a.toml b.toml`, with the report's name forgotten, loses a scene.
            require_extension(flag, path, extensions)?;
            allow(path)?;
            AtomicFile::create(path)?;
        }
        Ok(())
    }

    /// Writes the reports, and gives the exit status.
    pub fn finish(&self, run: &Run, common: &CommonArgs) -> Result<Status> {
        if let Some(path) = &self.report {
            files::write(path, report::html(run).as_bytes())?;
            common.note(&format!("the report is {}", path.display()));
        }
        if let Some(path) = &self.junit {
            files::write(path, report::junit(run).as_bytes())?;
        }
        if common.json {
            print(report::json(run))?;
        }
        Ok(match run.exit_code() {
            0 => Status::Success,
            1 => Status::Different,
            _ => Status::Trouble,
        })
    }
}

pub fn require_extension(flag: &str, path: &Path, allowed: &[&str]) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    if allowed.iter().any(|allowed| extension.eq_ignore_ascii_case(allowed)) {
        return Ok(());
    }
    Err(Error::input(format!("{flag} {}: end the name with .{}", path.display(), allowed[0])))
}

/// Prints a verdict. Failures are shown whatever the flags, but never among JSON, and so is what a
/// pass left unjudged.
pub fn announce(verdict: &Verdict, common: &CommonArgs) -> Result<()> {
    match verdict.status.exit_code() {
        0 if common.quiet || common.json => {
            for warning in verdict.warnings() {
                console::tell(format_args!("warning: {}: {warning}", verdict.name));
            }
            Ok(())
        }
        0 | 1 if !common.json => print(verdict),
        _ => {
            console::tell(verdict);
            Ok(())
        }
    }
}

/// A reader that leaves early, as `head` does, must not turn a failure into a success.
pub fn print(line: impl Display) -> Result<()> {
    console::print(line).or_else(|error| match error.kind() {
        ErrorKind::ClosedPipe => Ok(()),
        _ => Err(error),
    })
}
